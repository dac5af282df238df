#include "cluster_status/scheduler/asking.h"

#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {
namespace {

std::string unix_time_or_empty(std::optional<sys_seconds> time) {
  return time ? std::to_string(to_unix(*time)) : "";
}

}  // namespace

void set_session_variables(const Query& query, Script& script) {
  script.set_variable("SHORT_BUDGET", std::to_string(std::max(1s, query.budget / 3).count()));
  // Slow jobs must leave time for the rules, without which the counts may be too high.
  script.set_variable("JOBS_BUDGET", std::to_string(std::max(1s, query.budget * 2 / 3).count()));
  script.set_variable("NODES_EXTRA", std::to_string(query.extra_for_nodes.count()));
  script.set_variable(
      "ME", query.asks_for(Topic::Identity) ? "" : identity_value(query.identity, "user"));
}

void set_ended_job_variables(const Query& query, Script& script) {
  script.set_variable("ONLY_JOB", query.only_job);
  script.set_variable("LOG_REACH", std::to_string(query.log.reach.count()));
  script.set_variable("LOG_FROM", unix_time_or_empty(query.log.from));
  script.set_variable("LOG_TO", unix_time_or_empty(query.log.to));
}

Failure explain_complaint(std::string_view command, const Answer& answer,
                          const Complaints& complaints) {
  const std::string said = to_lower(answer.error) + to_lower(answer.output.view.substr(0, 2000));
  const auto was_said = [&](std::string_view words) { return contains(said, words); };
  const std::string message = fmt::format("{} failed: {}", command, answer.cause());
  if (std::ranges::any_of(complaints.of_denial, was_said)) {
    return {.kind = Failure::Kind::Denied,
            .message = message,
            .remedy = std::string(complaints.remedy_for_denial)};
  }
  if (answer.timed_out() || std::ranges::any_of(complaints.of_silence, was_said)) {
    return {.kind = Failure::Kind::Controller,
            .message = fmt::format("The {} does not answer: {}", complaints.server, message),
            .remedy =
                "Nothing to do here: it is asked again by itself. If it lasts, tell the "
                "administrators."};
  }
  return {.kind = Failure::Kind::Scheduler,
          .message = message,
          .remedy = fmt::format("Run {} on the login node to see the whole message.", command)};
}

}  // namespace cs::scheduler
