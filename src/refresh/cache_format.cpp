#include "cache_format.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "sign_ins.h"

namespace cs::refresh {
namespace {

// Each `visit_..._fields` below lists a type's plain fields once. It is called with one of these
// three.
struct FieldWriter {
  ordered_json& json;

  template <class Value>
  void operator()(const char* key, const Value& value) const {
    json[key] = value;
  }
};

/// For a type of which there are many, and whose fields begin as their own types do.
struct FilledFieldWriter {
  ordered_json& json;

  template <class Value>
  void operator()(const char* key, const Value& value) const {
    if (value != Value()) {
      json[key] = value;
    }
  }
};

struct FieldReader {
  const ordered_json& json;

  template <class Value>
  void operator()(const char* key, Value& value) const {
    if (json.contains(key)) {
      value = json.at(key).get<Value>();
    }
  }
};

void visit_attempt_fields(auto& attempt, const auto& visit) {
  visit("at", attempt.at);
  visit("took", attempt.took);
  visit("lasted", attempt.lasted);
  visit("owed", attempt.is_owed);
  visit("error", attempt.error);
  visit("covers", attempt.note);
  visit("published", attempt.is_published);
  visit("version", attempt.version);
}

void visit_sign_in_fields(auto& record, const auto& visit) {
  visit("failed_in_a_row", record.failures_in_a_row);
  visit("refusals", record.refusals);
  visit("refused_at", record.refused_at);
  visit("refusal_is_specific", record.refusal.remedy_is_specific);
  visit("stalled", record.stalled);
  visit("refuses_sessions", record.refuses_sessions);
  visit("refused_with", record.refused_credentials);
  visit("insisted_at", record.insisted_at);
}

void visit_state_fields(auto& state, const auto& visit) {
  visit_sign_in_fields(state.sign_in, visit);
  visit("snapshot_trouble", state.snapshot_trouble);
  visit("snapshot_interval", state.snapshot_interval);
  visit("finished_at", state.finished_at);
  visit("forced_at", state.forced_at);
  visit("logs_read_at", state.logs_read_at);
  visit("logs_hung_at", state.logs_hung_at);
  visit("failures", state.backoff.failures);
  visit("retry_at", state.backoff.retry_at);
  visit("clock_gap", state.backoff.clock_gap);
  visit("startup", state.startup.took);
  visit("startup_is_shell", state.startup.is_shell_alone);
  visit("startup_ran_out", state.startup.ran_out);
  visit("failed_with", state.failed_configs);
  visit("own_socket", state.route.own_socket);
  visit("login_socket", state.route.login_socket);
  visit("user_socket", state.route.user_socket);
  visit("route_stamp", state.route.stamp);
  visit("remedy_is_specific", state.failure.remedy_is_specific);
  visit("connects", state.vpn_tries.count);
  visit("connected_at", state.vpn_tries.last_at);
}

void visit_memory_fields(auto& memory, const auto& visit) {
  visit("since", memory.since);
  visit("updated", memory.updated);
  visit("stuck_told", memory.stuck_told);
  visit("wants_accounting", memory.wants_accounting);
  visit("fit_request", memory.fit.request);
  visit("fit_armed", memory.fit.armed);
  visit("unfit_since", memory.fit.unfit_since);
}

// Of the job, only what a notification or the list of ended jobs shows is kept.
void visit_tracked_job_fields(auto& tracked, const auto& visit) {
  visit("id", tracked.job.id);
  visit("number", tracked.job.number);
  visit("name", tracked.job.name);
  visit("partition", tracked.job.partition);
  visit("user", tracked.job.user);
  visit("nodes", tracked.job.nodes);
  visit("tasks", tracked.job.tasks);
  visit("elapsed", tracked.job.elapsed_text);
  visit("limit", tracked.job.limit_text);
  visit("elapsed_s", tracked.job.elapsed);
  visit("limit_s", tracked.job.limit);
  visit("submit", tracked.job.submit);
  visit("start", tracked.job.start);
  visit("end", tracked.job.end);
  visit("output", tracked.job.output.out);
  visit("errors", tracked.job.output.errors);
  visit("output_is_certain", tracked.job.output.is_certain);
  visit("output_is_terminal", tracked.job.output.is_terminal);
  visit("output_is_withheld", tracked.job.output.is_withheld);
  visit("error_line", tracked.job.error_line);
  visit("command", tracked.job.command);
  visit("restarts", tracked.job.restarts);
  visit("work_dir", tracked.job.work_dir);
  visit("exit_code", tracked.job.exit_code);
  visit("signal", tracked.job.signal);
  visit("peak_memory", tracked.job.peak_memory);
  visit("idle_gpus", tracked.job.idle_gpus);
  visit("end_told", tracked.end_told);
  visit("limit_told", tracked.limit_told);
  visit("idle_told", tracked.idle_told);
  visit("held_since", tracked.held_since);
  visit("missing_since", tracked.missing_since);
}

constexpr std::array kRememberedResources{resource::kGpu, resource::kMemory, resource::kCpu,
                                          resource::kNode};

std::vector<std::string> failure_to_list(const Failure& failure) {
  return {std::string(failure_name(failure.kind)), failure.message, failure.remedy};
}

Failure failure_from_list(const ordered_json& list) {
  return {.kind = failure_named(list.at(0).get<std::string>()),
          .message = list.at(1).get<std::string>(),
          .remedy = list.at(2).get<std::string>()};
}

ordered_json tracked_job_to_json(const TrackedJob& tracked) {
  ordered_json json;
  visit_tracked_job_fields(tracked, FilledFieldWriter{json});
  json["state"] = state_name(tracked.job.state);
  for (const char* name : kRememberedResources) {
    FilledFieldWriter{json}(name, tracked.job.amount(name));
  }
  json["idle"] = ordered_json::array();
  for (const auto& [card, run] : tracked.idle_runs) {
    json["idle"].push_back({{"card", card}, {"from", run.first}, {"to", run.latest}});
  }
  return json;
}

TrackedJob tracked_job_from_json(const ordered_json& json) {
  TrackedJob tracked;
  visit_tracked_job_fields(tracked, FieldReader{json});
  tracked.job.state = state_named(json.at("state").get<std::string>()).value_or(JobState::Gone);
  for (const char* name : kRememberedResources) {
    if (const auto amount = as_integer(member_of(json, name))) {
      tracked.job.resources.emplace(name, *amount);
    }
  }
  for (const ordered_json& run : json.at("idle")) {
    tracked.idle_runs[run.at("card").get<std::string>()] = {
        .first = run.at("from").get<sys_seconds>(), .latest = run.at("to").get<sys_seconds>()};
  }
  return tracked;
}

State state_from_json(const ordered_json& json) {
  State state;
  state.failure = failure_from_list(json.at("failure"));
  state.sign_in.refusal = failure_from_list(json.at("refusal"));
  visit_state_fields(state, FieldReader{json});

  for (const ordered_json& failure : json.value("failed_sign_ins", ordered_json::array())) {
    state.sign_in.failures.push_back(
        {.date = failure.at("at").get<sys_milliseconds>(),
         .awake = os::steady_time(failure.at("awake").get<milliseconds>())});
  }
  const ordered_json& vpn = json.at("vpn");
  state.vpn = VpnState::from_word(vpn.at(0).get<std::string>(), vpn.at(1).get<std::string>());
  for (const auto& attempt : json.at("attempts").items()) {
    visit_attempt_fields(state.attempts[attempt.key()], FieldReader{attempt.value()});
  }
  return state;
}

JobMemory memory_from_json(const ordered_json& json) {
  JobMemory memory;
  visit_memory_fields(memory, FieldReader{json});
  for (const ordered_json& job : json.at("jobs")) {
    memory.jobs[job.at("id").get<std::string>()] = tracked_job_from_json(job);
  }
  return memory;
}

template <class Value>
Value read_unless_damaged(std::string_view text, Value (*from_json)(const ordered_json&)) {
  const ordered_json json = parse_outside_json(text);
  if (!json.is_object()) return {};
  try {
    return from_json(json);
  } catch (const ordered_json::exception&) {
    return {};
  }
}

}  // namespace

std::string state_to_text(const State& state) {
  ordered_json attempts = ordered_json::object();
  for (const auto& [section, attempt] : state.attempts) {
    visit_attempt_fields(attempt, FilledFieldWriter{attempts[section]});
  }

  ordered_json json;
  visit_state_fields(state, FieldWriter{json});
  json["failure"] = failure_to_list(state.failure);
  json["refusal"] = failure_to_list(state.sign_in.refusal);
  json["failed_sign_ins"] = ordered_json::array();
  for (const Moment& failure : state.sign_in.failures) {
    json["failed_sign_ins"].push_back(
        {{"at", failure.date}, {"awake", failure.awake.time_since_epoch()}});
  }
  json["vpn"] = std::vector<std::string>{state.vpn.word(), state.vpn.doubt()};
  json["attempts"] = std::move(attempts);
  return to_json_line(json);
}

State state_from_text(std::string_view text) { return read_unless_damaged(text, state_from_json); }

// A line with the size of a job and their number, then their bytes, then their names.
std::string folded_jobs_to_text(const FoldedJobs& folded) {
  static_assert(std::has_unique_object_representations_v<FoldedJob>);
  const size_t bytes = folded.jobs.size() * sizeof(FoldedJob);
  std::string text = fmt::format("{} {}\n", sizeof(FoldedJob), folded.jobs.size());
  text.reserve(text.size() + bytes + folded.names.size());
  text.append(reinterpret_cast<const char*>(folded.jobs.data()), bytes);
  return text.append(folded.names);
}

FoldedJobs folded_jobs_from_text(std::string_view text) {
  const bool has_our_layout = take_until(text, ' ') == std::to_string(sizeof(FoldedJob));
  const auto count = static_cast<size_t>(parse_count(take_until(text, '\n')).value_or(0));
  const size_t bytes = count * sizeof(FoldedJob);
  if (!has_our_layout || count == 0 || bytes > text.size()) return {};

  FoldedJobs folded{.jobs = std::vector<FoldedJob>(count),
                    .names = std::string(text.substr(bytes))};
  std::memcpy(folded.jobs.data(), text.data(), bytes);
  const auto is_sound = [&](const FoldedJob& job) {
    return is_over(job.state) && job.state <= JobState::Gone && job.name_at <= folded.names.size();
  };
  if (!std::ranges::all_of(folded.jobs, is_sound)) return {};
  return folded;
}

std::string memory_to_text(const JobMemory& memory) {
  ordered_json jobs = ordered_json::array();
  for (const auto& [id, tracked] : memory.jobs) {
    jobs.push_back(tracked_job_to_json(tracked));
  }

  ordered_json json;
  visit_memory_fields(memory, FieldWriter{json});
  json["jobs"] = std::move(jobs);
  return to_json_line(json);
}

JobMemory memory_from_text(std::string_view text) {
  return read_unless_damaged(text, memory_from_json);
}

}  // namespace cs::refresh
