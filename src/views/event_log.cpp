#include "cluster_status/views/event_log.h"

#include <array>
#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"

namespace cs::views {
namespace {

using mining::Step;

constexpr std::array<View, 10> kAttributes{"org:resource", "org:group", "job_id", "account",    "command",
                                           "dependencies", "partition", "cpus",   "memory_mib", "gpus"};
constexpr size_t kFirstNumber = 7;

// Empty where unknown.
std::array<std::string, kAttributes.size()> attributes_of(const LoggedJob& job) {
  const auto text = [](std::optional<Int> number) { return number ? std::to_string(*number) : ""; };
  return {job.user,
          job.group,
          job.key,
          job.account,
          job.command.empty() ? job.name : job.command,
          join(job.after, " "),
          job.partition,
          text(job.cpus),
          text(job.memory),
          text(job.gpus)};
}

std::string stamp(const Step& step) { return replace_all(iso_text(step.time / 1000), "Z", "+00:00"); }
std::string xes_item(View type, View key, View value) {
  return fill(R"(<{} key="{}" value="{}"/>)", type, key, markup(replace_all(value, "\n", " ")));
}

Json relation(View type, View id, View qualifier) {
  return Json::object({{"objectId", fill("{}:{}", type, id)}, {"qualifier", qualifier}});
}
Json type_json(View name, Json attributes = Json::array()) {
  return Json::object({{"name", name}}).set("attributes", std::move(attributes));
}

}  // namespace

std::string log_csv(const mining::Log& log, const std::vector<LoggedJob>& jobs) {
  std::string text = "case:concept:name,concept:name,time:timestamp,exact_time," +
                     join({kAttributes.begin(), kAttributes.end()}, ",") + "\n";
  for (const auto& one : log.cases) {
    for (const auto& step : one.steps) {
      text += fill("{},{},{},{}", csv_cell(one.name), csv_cell(log.activities[static_cast<size_t>(step.activity)]),
                   stamp(step), step.exact ? "true" : "false");
      for (const auto& value : attributes_of(jobs[static_cast<size_t>(step.job)])) text += "," + csv_cell(value);
      text += '\n';
    }
  }
  return text;
}

std::string log_xes(const mining::Log& log, const std::vector<LoggedJob>& jobs) {
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<log xes.version=\"1849-2016\" xes.features=\"\" "
      "xmlns=\"http://www.xes-standard.org/\">\n";
  for (const auto& [name, prefix] :
       {std::pair("Concept", "concept"), {"Time", "time"}, {"Organizational", "org"}, {"Lifecycle", "lifecycle"}})
    text +=
        fill("<extension name=\"{0}\" prefix=\"{1}\" uri=\"http://www.xes-standard.org/{1}.xesext\"/>\n", name, prefix);
  text += fill(
      "<global scope=\"trace\">{0}</global>\n<global scope=\"event\">{0}{1}</global>\n<classifier name=\"Activity\" "
      "keys=\"concept:name\"/>\n",
      xes_item("string", "concept:name", "unknown"), xes_item("date", "time:timestamp", stamp({})));
  for (const auto& one : log.cases) {
    text += "<trace>" + xes_item("string", "concept:name", one.name) + "\n";
    for (const auto& step : one.steps) {
      text += "<event>" + xes_item("string", "concept:name", log.activities[static_cast<size_t>(step.activity)]) +
              xes_item("date", "time:timestamp", stamp(step)) + xes_item("string", "lifecycle:transition", "complete") +
              xes_item("boolean", "exact_time", step.exact ? "true" : "false");
      const auto values = attributes_of(jobs[static_cast<size_t>(step.job)]);
      for (size_t i = 0; i < values.size(); ++i)
        text +=
            values.at(i).empty() ? "" : xes_item(i < kFirstNumber ? "string" : "int", kAttributes.at(i), values.at(i));
      text += "</event>\n";
    }
    text += "</trace>\n";
  }
  return text + "</log>\n";
}

std::string log_ocel(const mining::Log& log, const std::vector<LoggedJob>& jobs) {
  const auto firsts = mining::workflows(jobs);
  std::map<View, std::set<std::string>> others{{"workflow", {}}, {"user", {}}, {"account", {}}, {"partition", {}}};
  std::set<size_t> used;
  Strings events;
  for (const auto& one : log.cases) {
    for (const auto& step : one.steps) {
      const auto index = static_cast<size_t>(step.job);
      const LoggedJob& job = jobs[index];
      used.insert(index);
      Json related = Json::array().push(relation("job", job.key, "job"));
      for (const auto& [type, id] : {std::pair<View, View>("workflow", jobs[firsts[index]].key),
                                     {"user", job.user},
                                     {"account", job.account},
                                     {"partition", job.partition}}) {
        if (id.empty()) continue;
        others[type].emplace(id);
        related.push(relation(type, id, type));
      }
      events.push_back(Json::object({{"id", fill("e{}", events.size() + 1)},
                                     {"type", log.activities[static_cast<size_t>(step.activity)]},
                                     {"time", iso_text(step.time / 1000)},
                                     {"attributes", Json::array()},
                                     {"relationships", related}})
                           .dump());
    }
  }
  Strings objects;
  for (const size_t index : used) {
    const auto values = attributes_of(jobs[index]);
    Json attributes = Json::array();
    for (size_t i = 1; i < values.size(); ++i) {
      if (!values.at(i).empty())
        attributes.push(Json::object({{"name", kAttributes.at(i)}, {"time", iso_text(0)}, {"value", values.at(i)}}));
    }
    objects.push_back(Json::object({{"id", "job:" + jobs[index].key},
                                    {"type", "job"},
                                    {"attributes", attributes},
                                    {"relationships", Json::array()}})
                          .dump());
  }
  Json job_attributes = Json::array();
  for (size_t i = 1; i < kAttributes.size(); ++i)
    job_attributes.push(Json::object({{"name", kAttributes.at(i)}, {"type", i < kFirstNumber ? "string" : "integer"}}));
  Json types = Json::array().push(type_json("job", job_attributes));
  for (const auto& [type, ids] : others) {
    types.push(type_json(type));
    for (const auto& id : ids)
      objects.push_back(Json::object({{"id", fill("{}:{}", type, id)},
                                      {"type", type},
                                      {"attributes", Json::array()},
                                      {"relationships", Json::array()}})
                            .dump());
  }
  return fill("{{\"objectTypes\":{},\n\"eventTypes\":{},\n\"objects\":[\n{}],\n\"events\":[\n{}]}}\n", types.dump(),
              Json::array(log.activities, [](View name) { return type_json(name); }).dump(), join(objects, ",\n"),
              join(events, ",\n"));
}

}  // namespace cs::views
