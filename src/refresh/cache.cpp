#include "cache.h"

#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"

namespace cs::refresh {
namespace {

const std::initializer_list<std::pair<View, std::string Job::*>> kTexts{
    {"number", &Job::number}, {"name", &Job::name},     {"partition", &Job::partition},
    {"user", &Job::user},     {"nodes", &Job::nodes},   {"elapsed", &Job::elapsed},
    {"limit", &Job::limit},   {"output", &Job::output}, {"work_dir", &Job::work_dir}};
const std::initializer_list<std::pair<View, std::optional<Int> Job::*>> kNumbers{{"elapsed_s", &Job::elapsed_s},
                                                                                 {"limit_s", &Job::limit_s},
                                                                                 {"submit", &Job::submit},
                                                                                 {"start", &Job::start},
                                                                                 {"end", &Job::end},
                                                                                 {"exit_code", &Job::exit_code},
                                                                                 {"signal", &Job::signal},
                                                                                 {"peak_memory", &Job::peak_memory}};
const std::initializer_list<std::pair<View, bool TrackedJob::*>> kFlags{{"end_told", &TrackedJob::end_told},
                                                                        {"limit_told", &TrackedJob::limit_told},
                                                                        {"idle_told", &TrackedJob::idle_told}};

Json tracked_json(const TrackedJob& tracked) {
  const Job& job = tracked.job;
  Json json = Json::object({{"id", job.id},
                            {"state", state_name(job.state)},
                            {"tasks", job.tasks},
                            {"idle_gpus", job.idle_gpus},
                            {"missing_since", tracked.missing_since},
                            {"gpu", job.amount("gpu")},
                            {"mem", job.amount("mem")}});
  for (const auto& [name, field] : kTexts) json.set(name, job.*field);
  for (const auto& [name, field] : kNumbers) json.set(name, job.*field);
  for (const auto& [name, field] : kFlags) json.set(name, tracked.*field);
  return json.set("idle", Json::array(tracked.idle, [](const auto& run) {
                    return Json::object({{"card", run.first}, {"from", run.second.first}, {"to", run.second.second}});
                  }));
}

TrackedJob tracked_from(JsonView json) {
  TrackedJob tracked;
  Job& job = tracked.job;
  job.id = json["id"].text();
  job.state = state_named(json["state"].text()).value_or(JobState::Gone);
  job.tasks = json["tasks"].integer().value_or(1);
  job.idle_gpus = json["idle_gpus"].integer().value_or(0);
  tracked.missing_since = json["missing_since"].integer();
  for (const View name : {"gpu", "mem"}) {
    if (const auto amount = json[name].integer()) job.resources.emplace(name, *amount);
  }
  for (const auto& [name, field] : kTexts) job.*field = json[name].text();
  for (const auto& [name, field] : kNumbers) job.*field = json[name].integer();
  for (const auto& [name, field] : kFlags) tracked.*field = json[name].is_true();
  for (const JsonView run : json["idle"].items())
    tracked.idle[run["card"].text()] = {run["from"].integer().value_or(0), run["to"].integer().value_or(0)};
  return tracked;
}

}  // namespace

Cache::Cache(const Settings& settings) {
  // Homes may be shared between clusters, and one machine may reach several.
  const auto conf = settings.exported.find("SLURM_CONF");
  const std::string key =
      !settings.local ? settings.ssh_host
                      : fill("local {} {}", os::host_name(),
                             conf != settings.exported.end() ? conf->second : os::env("SLURM_CONF").value_or(""));
  std::string name(before(key, ' ').substr(0, 24));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_word(c); }, '-');
  folder_ = fill("{}/{}-{}", settings.cache_dir, name, digest(key).substr(0, 8));
}

State Cache::load_state() const { return State::from(os::read_file(path("state"), 1 << 20).value_or("")); }
std::string Cache::store(const State& state) const { return os::replace_file(path("state"), {state.text()}); }

JobMemory Cache::load_memory() const {
  const Json parsed = Json::parse(os::read_file(path("memory")).value_or(""));
  const JsonView json = parsed.view();
  JobMemory memory{json["since"].integer(),
                   json["updated"].integer().value_or(0),
                   {},
                   json["wants_accounting"].is_true(),
                   json["fit_request"].text(),
                   json["fit_armed"].is_true(),
                   json["unfit_since"].integer()};
  for (const JsonView job : json["jobs"].items()) memory.jobs[job["id"].text()] = tracked_from(job);
  return memory;
}

std::string Cache::store(const JobMemory& memory) const {
  Json json = Json::object({{"since", memory.since},
                            {"updated", memory.updated},
                            {"wants_accounting", memory.wants_accounting},
                            {"fit_request", memory.fit_request},
                            {"fit_armed", memory.fit_armed},
                            {"unfit_since", memory.unfit_since}});
  json.set("jobs", Json::array(memory.jobs, [](const auto& entry) { return tracked_json(entry.second); }));
  return os::replace_file(path("memory"), {json.dump()});
}

// A section's first line is "READ_AT DIGEST".
void Cache::load(slurm::Section section, slurm::Capture& capture) const {
  const auto bytes = os::map_file(path(name_of(section)), os::kLargestFile + 64);
  if (!bytes) return;
  View text = bytes->view;
  View header = take(text, '\n');
  const auto read_at = to_int(take(header, ' '));
  if (read_at && header == digest(text)) capture.parts[section] = {text, bytes->owner, *read_at};
}

std::string Cache::store(slurm::Section section, const slurm::Part& part) const {
  return os::replace_file(path(name_of(section)), {fill("{} {}\n", part.read_at, digest(part.text)), part.text});
}

void Cache::sweep() const {
  for (const auto& name : os::list_dir(folder_)) {
    if (contains(name, ".tmp")) os::remove_file(path(name));
  }
}

}  // namespace cs::refresh
