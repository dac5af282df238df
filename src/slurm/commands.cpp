#include "commands.h"

#include <array>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/scheduler/asking.h"
#include "cluster_status/scheduler/gpu_probe.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/site_snapshot.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"
#include "queue_row.h"
#include "sacct.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

using scheduler::Answer;
using scheduler::identity_value;
using scheduler::Query;
using scheduler::Script;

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

void add_setup(const Query& query, Script& script) {
  scheduler::set_session_variables(query, script);
  script.set_variable("VERSION", identity_value(query.identity, "version"));
  script.set_variable("SAVED_PATH", identity_value(query.identity, "path"));
  script.set_variable("SAVED_CONF", identity_value(query.identity, "conf"));
  script.define(embedded::kSetupSh);
  script.call({"set_up_slurm"});
}

void add_nodes_and_jobs(const Query& query, Script& script) {
  const std::string* reserved = find_value(query.notes, kReservations.name);
  script.set_variable("KNOWN_RESERVED", reserved == nullptr ? "" : *reserved);
  script.set_variable("JOB_FORMAT", own_jobs_format());
  script.set_variable("OLD_JOB_FORMAT", old_own_jobs_format());
  script.define(embedded::kNodesAndJobsSh);

  if (!query.site_token.empty()) {
    script.set_variable("EVERYONES_JOB_FORMAT", everyones_jobs_format(query.site_token));
    script.define(embedded::kAllJobsSh);
    if (query.asks_for(Topic::Nodes)) {
      script.call({"ask_every_node"});
    }
    if (query.asks_for(Topic::OwnJobs)) {
      script.call({"ask_everyones_jobs"});
    }
    return;
  }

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
    script.call({"unless_published", std::string(kOwnJobs.name), "ask_own_jobs"});
  }
}

void set_accounting_variables(const Query& query, Script& script) {
  script.set_variable("FIELD_SEPARATOR", std::string(1, kFieldSeparator));
  script.set_variable("ACCOUNTING_FORMAT", join(accounting_columns(), ","));
  script.set_variable("SHORT_SACCT", scheduler::compact_shell(embedded::kShortSacctSh));
  scheduler::set_ended_job_variables(query, script);
}

void set_probe_variables(const Query& query, Script& script) {
  scheduler::define_gpu_probe(query, script);
  script.set_variable("PROBE_PARTITIONS", join(query.probe_partitions, ","));
  script.set_variable("PROBE_IN_JOB", scheduler::compact_shell(embedded::kProbeInJobSh));
}

Failure explain_failed_command(std::string_view command, const Answer& answer) {
  if (answer.was_not_found()) {
    return {.kind = Failure::Kind::SchedulerMissing,
            .message = fmt::format("Slurm's {} was not found, even on the login PATH", command),
            .remedy =
                "Point SSH_HOST at a login node of Slurm, PBS or LSF, or put the scheduler on the "
                "PATH in your shell profile there."};
  }

  return scheduler::explain_complaint(
      command, answer,
      {.of_denial = {"access/permission denied", "access denied"},
       .remedy_for_denial =
           "This site hides that from users (PrivateData); ask its administrators.",
       .of_silence = {"unable to contact", "timed out", "connection refused", "zero bytes",
                      "connection failure"},
       .server = "Slurm controller"});
}

std::string own_jobs_without_paths(std::string_view text) {
  std::string jobs;
  while (!trim(text).empty()) {
    jobs += without_paths(take_until(text, kRecordSeparator)) + "\n";
  }
  return jobs;
}

}  // namespace

bool has_worked(const Section& section, const Answer& answer) {
  // Some versions exit 1 when there is none.
  if (section == kReservations && contains(answer.output.view, "No reservations")) return true;
  // squeue exits 0 after this, with the column left out.
  if (section == kOwnJobs && contains(answer.error, "Invalid job format")) return false;
  return answer.status == 0;
}

void add_slurm_commands(const Query& query, Script& script) {
  add_setup(query, script);
  scheduler::add_snapshot_reader(query, kSlurmKey, script);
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
      script.call({"unless_published", std::string(function.section.name), function.name});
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

  const auto* own_jobs = capture.find(Topic::OwnJobs);
  if (section == kLimits && own_jobs != nullptr &&
      (own_jobs->read_at == read_at || own_jobs->is_just_published)) {
    capture.set(section,
                fmt::format("{}{}{}", answer.output.view, kRecordSeparator, own_jobs->text.view),
                read_at);
  } else if (section == kOwnJobs && answer.is_published) {
    // Whoever writes the snapshot must not choose which of the user's files we read.
    capture.set(section, own_jobs_without_paths(answer.output.view), read_at);
  } else {
    capture.parts[section] = {.text = answer.output, .read_at = read_at};
  }
  return true;
}

}  // namespace cs::slurm
