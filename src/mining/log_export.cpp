#include "cluster_status/mining/log_export.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "workflows.h"

namespace cs::mining {
namespace {

struct JobAttribute {
  std::string_view name;
  /// Empty where it is unknown.
  std::string value;
  bool is_number = false;
};

constexpr const char* kUserAttribute = "org:resource";

std::vector<JobAttribute> attributes_of(const LoggedJob& job) {
  const auto number = [](std::string_view name, std::optional<int64_t> value) {
    return JobAttribute{
        .name = name, .value = value ? std::to_string(*value) : "", .is_number = true};
  };
  return {
      {.name = kUserAttribute, .value = job.user},
      {.name = "org:group", .value = job.group},
      {.name = "job_id", .value = job.key},
      {.name = "account", .value = job.account},
      {.name = "command", .value = job.command.empty() ? job.name : job.command},
      {.name = "dependencies", .value = join(job.depends_on, " ")},
      {.name = "partition", .value = job.partition},
      number("cpus", job.cpus),
      number("memory_mib", job.memory),
      number("gpus", job.gpus),
  };
}

std::string offset_time_text(sys_milliseconds time) {
  return replace_all(format_iso(whole_seconds(time)), "Z", "+00:00");
}

std::string log_csv(const EventLog& log, const std::vector<LoggedJob>& jobs) {
  std::string csv = "case:concept:name,concept:name,time:timestamp,exact_time";
  for (const JobAttribute& attribute : attributes_of({})) {
    csv += fmt::format(",{}", attribute.name);
  }
  csv += '\n';
  for (const Case& one : log.cases) {
    for (const Step& step : one.steps) {
      csv += fmt::format("{},{},{},{}", csv_cell(one.name), csv_cell(log.activities[step.activity]),
                         offset_time_text(step.time), step.exact);
      for (const JobAttribute& attribute : attributes_of(jobs[step.job])) {
        csv += "," + csv_cell(attribute.value);
      }
      csv += '\n';
    }
  }
  return csv;
}

std::string xes_item(std::string_view type, std::string_view key, std::string_view value) {
  return fmt::format(R"(<{} key="{}" value="{}"/>)", type, key,
                     escape_markup(replace_all(value, "\n", " ")));
}

std::string xes_extension(std::string_view name, std::string_view prefix) {
  return fmt::format(
      "<extension name=\"{0}\" prefix=\"{1}\" "
      "uri=\"http://www.xes-standard.org/{1}.xesext\"/>\n",
      name, prefix);
}

std::string xes_head() {
  const std::string name = xes_item("string", "concept:name", "unknown");
  const std::string time = xes_item("date", "time:timestamp", offset_time_text({}));
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml +=
      "<log xes.version=\"1849-2016\" xes.features=\"\" xmlns=\"http://www.xes-standard.org/\">\n";
  xml += xes_extension("Concept", "concept");
  xml += xes_extension("Time", "time");
  xml += xes_extension("Organizational", "org");
  xml += xes_extension("Lifecycle", "lifecycle");
  xml += fmt::format("<global scope=\"trace\">{}</global>\n", name);
  xml += fmt::format("<global scope=\"event\">{}{}</global>\n", name, time);
  return xml + "<classifier name=\"Activity\" keys=\"concept:name\"/>\n";
}

std::string xes_event(const Step& step, std::string_view activity, const LoggedJob& job) {
  std::string xml = "<event>";
  xml += xes_item("string", "concept:name", activity);
  xml += xes_item("date", "time:timestamp", offset_time_text(step.time));
  xml += xes_item("string", "lifecycle:transition", "complete");
  xml += xes_item("boolean", "exact_time", step.exact ? "true" : "false");
  for (const JobAttribute& attribute : attributes_of(job)) {
    if (!attribute.value.empty()) {
      xml += xes_item(attribute.is_number ? "int" : "string", attribute.name, attribute.value);
    }
  }
  return xml + "</event>\n";
}

std::string log_xes(const EventLog& log, const std::vector<LoggedJob>& jobs) {
  std::string xml = xes_head();
  for (const Case& one : log.cases) {
    xml += "<trace>" + xes_item("string", "concept:name", one.name) + "\n";
    for (const Step& step : one.steps) {
      xml += xes_event(step, log.activities[step.activity], jobs[step.job]);
    }
    xml += "</trace>\n";
  }
  return xml + "</log>\n";
}

/// It writes each event and object as text at once, since a tree of a million events would not fit
/// in memory.
class OcelWriter {
 public:
  OcelWriter(const EventLog& log, const std::vector<LoggedJob>& jobs)
      : log_(log), jobs_(jobs), workflows_(find_workflows(jobs)) {}

  std::string write() {
    for (const Case& one : log_.cases) {
      for (const Step& step : one.steps) {
        add_event(step);
      }
    }
    for (const size_t job : used_jobs_) {
      add_job_object(jobs_[job]);
    }

    ordered_json object_types = ordered_json::array({job_type()});
    for (const auto& [type, ids] : other_objects_) {
      object_types.push_back(plain_type(type));
      for (const std::string_view id : ids) {
        add_object(type, id, ordered_json::array());
      }
    }
    ordered_json event_types = ordered_json::array();
    for (const std::string& activity : log_.activities) {
      event_types.push_back(plain_type(activity));
    }

    return fmt::format(
        "{{\"objectTypes\":{},\n\"eventTypes\":{},\n\"objects\":[\n{}],\n\"events\":[\n{}]}}\n",
        text_of(object_types), text_of(event_types), join(objects_, ",\n"), join(events_, ",\n"));
  }

 private:
  static std::string text_of(const ordered_json& json) {
    return std::string(trim(to_json_line(json)));
  }
  static ordered_json plain_type(std::string_view name) {
    return {{"name", name}, {"attributes", ordered_json::array()}};
  }
  static ordered_json relation(std::string_view type, std::string_view id) {
    return {{"objectId", fmt::format("{}:{}", type, id)}, {"qualifier", type}};
  }

  // The user is an object, and so no attribute of the job.
  static ordered_json job_type() {
    ordered_json type = plain_type("job");
    for (const JobAttribute& attribute : attributes_of({})) {
      if (attribute.name != kUserAttribute) {
        type["attributes"].push_back(
            {{"name", attribute.name}, {"type", attribute.is_number ? "integer" : "string"}});
      }
    }
    return type;
  }

  void add_event(const Step& step) {
    const LoggedJob& job = jobs_[step.job];
    used_jobs_.insert(step.job);
    ordered_json relations = ordered_json::array({relation("job", job.key)});
    const auto relate = [&](std::string_view type, std::string_view id) {
      if (id.empty()) return;
      other_objects_[type].insert(id);
      relations.push_back(relation(type, id));
    };
    relate("workflow", jobs_[workflows_[step.job]].key);
    relate("user", job.user);
    relate("account", job.account);
    relate("partition", job.partition);

    events_.push_back(text_of({
        {"id", fmt::format("e{}", events_.size() + 1)},
        {"type", log_.activities[step.activity]},
        {"time", format_iso(whole_seconds(step.time))},
        {"attributes", ordered_json::array()},
        {"relationships", std::move(relations)},
    }));
  }

  void add_job_object(const LoggedJob& job) {
    ordered_json attributes = ordered_json::array();
    for (const JobAttribute& attribute : attributes_of(job)) {
      if (attribute.name == kUserAttribute || attribute.value.empty()) continue;
      const ordered_json value = attribute.is_number ? ordered_json(parse_int(attribute.value))
                                                     : ordered_json(attribute.value);
      // OCEL dates the values that never change at 1970.
      attributes.push_back({{"name", attribute.name}, {"time", format_iso({})}, {"value", value}});
    }
    add_object("job", job.key, attributes);
  }

  void add_object(std::string_view type, std::string_view id, const ordered_json& attributes) {
    objects_.push_back(text_of({
        {"id", fmt::format("{}:{}", type, id)},
        {"type", type},
        {"attributes", attributes},
        {"relationships", ordered_json::array()},
    }));
  }

  const EventLog& log_;
  const std::vector<LoggedJob>& jobs_;
  std::vector<size_t> workflows_;
  std::set<size_t> used_jobs_;
  /// Ids by type.
  std::map<std::string_view, std::set<std::string_view>> other_objects_{
      {"workflow", {}}, {"user", {}}, {"account", {}}, {"partition", {}}};
  std::vector<std::string> events_;
  std::vector<std::string> objects_;
};

}  // namespace

std::string export_log(LogFormat format, const std::vector<LoggedJob>& jobs, CaseNotion notion) {
  const EventLog log = make_log(jobs, notion);
  if (format == LogFormat::Xes) return log_xes(log, jobs);
  if (format == LogFormat::Ocel) return OcelWriter(log, jobs).write();
  return log_csv(log, jobs);
}

}  // namespace cs::mining
