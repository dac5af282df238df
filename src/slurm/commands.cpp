#include "commands.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"
#include "queue_row.h"
#include "sacct.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

using scheduler::Answer;
using scheduler::Query;
using scheduler::Script;

constexpr std::string_view kGpuQuery =
    "nvidia-smi --query-gpu=index,name,memory.used,memory.total,utilization.gpu "
    "--format=csv,noheader,nounits";
constexpr std::string_view kMeanQuery = "nvidia-smi -q -d UTILIZATION";
// The rows of the first, and what `gpu::use_mean_utilisation` needs of the second.
constexpr std::string_view kWantedLines = "^[0-9]|^GPU |Samples$|Avg";

struct RemoteFunction {
  Section section;
  std::string_view file;
  const char* name;
};

// In the order in which they run, after the nodes and the user's jobs. The slowest come last.
constexpr auto kRemoteFunctions = std::to_array<RemoteFunction>({
    {kAllNodes, embedded::kSubmissionSh, "ask_all_nodes"},
    {kPartitions, embedded::kRulesSh, "ask_partitions"},
    {kAllPartitions, embedded::kRulesSh, "ask_all_partitions"},
    {kReservations, embedded::kNodesAndJobsSh, "ask_reservations"},
    {kConfig, embedded::kRulesSh, "ask_config"},
    {kLimits, embedded::kRulesSh, "ask_limits"},
    {kFairShares, embedded::kRulesSh, "ask_fair_share"},

    {kAssociations, embedded::kRulesSh, "ask_associations"},
    {kQos, embedded::kRulesSh, "ask_qos"},
    {kEnvironment, embedded::kSubmissionSh, "ask_environment"},
    {kEndedJobs, embedded::kAccountingSh, "ask_ended_jobs"},
    {kQueue, embedded::kAllJobsSh, "ask_queue"},
    {kAllJobs, embedded::kAllJobsSh, "ask_all_jobs"},
    {kJobLog, embedded::kAccountingSh, "ask_job_log"},
    {scheduler::kJobGpus, embedded::kJobProbeSh, "probe_jobs"},
    {scheduler::kNodeGpus, embedded::kNodeProbeSh, "probe_nodes"},
});

std::string unix_time_or_empty(std::optional<sys_seconds> time) {
  return time ? std::to_string(to_unix(*time)) : "";
}

void add_setup(const Query& query, Script& script) {
  const seconds short_budget = std::max(1s, query.budget / 3);
  script.set_variable("SHORT_BUDGET", std::to_string(short_budget.count()));
  script.set_variable(
      "ME", query.asks_for(Topic::Identity) ? "" : identity_value(query.identity, "user"));
  script.set_variable("VERSION", identity_value(query.identity, "version"));
  script.set_variable("SAVED_PATH", identity_value(query.identity, "path"));
  script.set_variable("SAVED_CONF", identity_value(query.identity, "conf"));
  script.define(embedded::kSetupSh);
  script.call({"set_up_slurm"});
}

void add_nodes_and_jobs(const Query& query, Script& script) {
  const std::string* reserved = find_value(query.notes, kReservations.name);
  script.set_variable("KNOWN_RESERVED", reserved == nullptr ? "" : *reserved);
  script.set_variable("NODES_EXTRA", std::to_string(query.extra_for_nodes.count()));
  // Slow jobs must leave time for the rules, without which the counts may be too high.
  script.set_variable("JOBS_BUDGET", std::to_string(std::max(1s, query.budget * 2 / 3).count()));
  script.set_variable("JOB_FORMAT", own_jobs_format());
  script.set_variable("OLD_JOB_FORMAT", old_own_jobs_format());
  script.define(embedded::kNodesAndJobsSh);

  const bool with_nodes = query.asks_for(Topic::Nodes);
  const bool with_jobs = query.asks_for(Topic::OwnJobs);
  if (with_nodes && with_jobs && !query.asks_for(Topic::NodeGpus)) {
    script.call({"ask_nodes_beside_jobs"});
    return;
  }
  if (with_nodes) {
    script.call({"ask_nodes"});
  }
  if (with_jobs) {
    script.call({"ask_own_jobs"});
  }
}

void set_accounting_variables(const Query& query, Script& script) {
  script.set_variable("FIELD_SEPARATOR", std::string(1, kFieldSeparator));
  script.set_variable("ACCOUNTING_FORMAT", join(accounting_columns(), ","));
  script.set_variable("SHORT_SACCT", scheduler::compact_shell(embedded::kShortSacctSh));
  script.set_variable("ONLY_JOB", query.only_job);
  script.set_variable("LOG_REACH", std::to_string(query.log.reach.count()));
  script.set_variable("LOG_FROM", unix_time_or_empty(query.log.from));
  script.set_variable("LOG_TO", unix_time_or_empty(query.log.to));
}

void set_probe_variables(const Query& query, Script& script) {
  script.set_variable("GPU_QUERY", kGpuQuery);
  script.set_variable("MEAN_QUERY", kMeanQuery);
  script.set_variable("WANTED_LINES", kWantedLines);
  script.set_variable("PROBE_PARTITIONS", join(query.probe_partitions, ","));
  script.set_variable("PROBE_TIMEOUT", std::to_string(query.probe_timeout.count()));
  script.set_variable("PROBE_ONE_NODE", scheduler::compact_shell(embedded::kProbeOneNodeSh));
  script.set_variable("PROBE_IN_JOB", scheduler::compact_shell(embedded::kProbeInJobSh));
}

Failure explain_failed_command(std::string_view command, const Answer& answer) {
  if (answer.was_not_found()) {
    return {.kind = Failure::Kind::SchedulerMissing,
            .message = fmt::format("Slurm's {} was not found, even on the login PATH", command),
            .remedy =
                "Point SSH_HOST at a Slurm login node, or put Slurm on the PATH in your shell "
                "profile there."};
  }

  const std::string said = to_lower(answer.error) + to_lower(answer.output.view.substr(0, 2000));
  const std::string message = fmt::format("{} failed: {}", command, answer.cause());
  if (contains_any(said, {"access/permission denied", "access denied"})) {
    return {.kind = Failure::Kind::Denied,
            .message = message,
            .remedy = "This site hides that from users (PrivateData); ask its administrators."};
  }
  const bool controller_is_silent = contains_any(
      said,
      {"unable to contact", "timed out", "connection refused", "zero bytes", "connection failure"});
  if (answer.timed_out() || controller_is_silent) {
    return {.kind = Failure::Kind::Controller,
            .message = "The Slurm controller does not answer: " + message,
            .remedy =
                "Nothing to do here: it is asked again by itself. If it lasts, tell the "
                "administrators."};
  }
  return {.kind = Failure::Kind::Scheduler,
          .message = message,
          .remedy = fmt::format("Run {} on the login node to see the whole message.", command)};
}

bool has_worked(const Section& section, const Answer& answer) {
  // Some versions exit 1 when there is none.
  if (section == kReservations && contains(answer.output.view, "No reservations")) return true;
  // squeue exits 0 after this, with the column left out.
  if (section == kOwnJobs && contains(answer.error, "Invalid job format")) return false;
  return answer.status == 0;
}

}  // namespace

void add_slurm_commands(const Query& query, Script& script) {
  add_setup(query, script);
  if (query.asks_for(Topic::Nodes) || query.asks_for(Topic::OwnJobs)) {
    add_nodes_and_jobs(query, script);
  }
  if (query.asks_for(Topic::Queue)) {
    script.set_variable("QUEUE_FORMAT", queue_format());
    script.set_variable("OLD_QUEUE_FORMAT", old_queue_format());
  }
  if (query.asks_for(Topic::EndedJobs) || query.asks_for(Topic::JobLog)) {
    set_accounting_variables(query, script);
  }
  if (query.asks_for(Topic::JobGpus) || query.asks_for(Topic::NodeGpus)) {
    set_probe_variables(query, script);
  }

  for (const RemoteFunction& function : kRemoteFunctions) {
    if (contains(query.sections, function.section)) {
      script.define(function.file);
      script.call({function.name});
    } else if (function.section == kReservations && query.asks_for(Topic::Nodes)) {
      script.call({"ask_reservations_if_changed"});
    }
  }
}

Failure check_slurm_reply(const Query& query, const scheduler::Reply& reply) {
  if (!query.asks_for(Topic::Nodes)) return {};
  const Answer* answer = reply.find(kNodes.name);
  if (answer == nullptr) {
    return {.kind = Failure::Kind::Scheduler,
            .message = "scontrol did not run",
            .remedy = "Run: cluster-status doctor"};
  }
  if (answer->status != 0) return explain_failed_command("scontrol", *answer);
  if (contains(answer->output.view, "NodeName=")) return {};
  return {
      .kind = Failure::Kind::Scheduler,
      .message = "scontrol shows no node",
      .remedy = "Run scontrol show node on the login node: the site may hide its nodes from you."};
}

bool keep_slurm_answer(const Section& section, const Answer& answer, sys_milliseconds read_at,
                       scheduler::Capture& capture) {
  if (!has_worked(section, answer)) return false;

  if (section == kLimits && capture.read_at(Topic::OwnJobs) == read_at) {
    capture.set(section,
                fmt::format("{}{}{}", answer.output.view, kRecordSeparator, capture.text(kOwnJobs)),
                read_at);
  } else {
    capture.parts[section] = {.text = answer.output, .read_at = read_at};
  }
  return true;
}

}  // namespace cs::slurm
