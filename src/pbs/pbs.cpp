#include "cluster_status/pbs/pbs.h"

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "anonymise.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/asking.h"
#include "cluster_status/scheduler/command_table.h"
#include "cluster_status/scheduler/gpu_probe.h"
#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "embedded.h"
#include "job_table.h"
#include "job_tools.h"
#include "jobs.h"
#include "qsub_request.h"
#include "qsub_resources.h"
#include "read_capture.h"
#include "records.h"
#include "sections.h"
#include "vnodes.h"

namespace cs::pbs {
namespace {

using scheduler::Query;
using scheduler::Script;
using scheduler::SectionCommand;
using scheduler::Submission;

constexpr SchedulerTerms kTerms{
    .name = "PBS",
    .submit = "qsub",
    .list_nodes = "pbsnodes -av",
    .list_ended_jobs = "qstat -x",
    .array_id = "'{}[]'",
    .release_job = "qrls {}",
    .shorten_job = "qalter -l walltime=... {}",
    .drop_dependency = "qrls -h s {}",
    .late_output =
        "PBS may keep a job's output on its node until the job ends. With qsub -k oed it writes to "
        "the file at once",
    .no_gpu_nodes = "PBS shows no node with the resource ngpus",
    .how_to_count_gpus = "Ask the administrators to give the resource ngpus the flags nh.",
};

// It is empty, or begins with a record that has the attribute.
bool lists(std::string_view text, std::string_view heading, std::string_view attribute) {
  text = trim(text);
  return text.empty() ||
         (text.starts_with(heading) && !first_record(text, heading)[attribute].empty());
}

bool lists_jobs(std::string_view text) { return lists(text, kJobHeading, "job_state"); }
bool lists_reservations(std::string_view text) {
  return lists(text, kReservationHeading, "reserve_state");
}
bool lists_queues(std::string_view text) {
  return !first_record(text, kQueueHeading)["queue_type"].empty();
}
bool describes_server(std::string_view text) {
  return !first_record(text, kServerHeading).attributes.empty();
}

constexpr auto kCommands = std::to_array<SectionCommand>({
    {kNodes, "pbsnodes -av", "ask_nodes", lists_vnodes},
    {kQueues, "qstat -Qf -w", "", lists_queues},
    {kOwnJobs, "qstat -f -w", "ask_own_jobs", lists_jobs},
    {kServer, "qstat -Bf -w", "ask_server", describes_server},
    {kReservations, "pbs_rstat -f", "ask_reservations", lists_reservations},
    {kEndedJobs, "qstat -x -f -w", "ask_ended_jobs", lists_jobs},
    {kQueue, "qstat -w -t", "ask_queue", is_job_table},
    {kAllJobs, "qstat -f -w", "ask_all_jobs", lists_jobs},
    {kJobLog, "qstat -x -f -w", "ask_job_log", lists_jobs},
    {scheduler::kNodeGpus, "nvidia-smi", "probe_nodes"},
});

void set_list_variables(const Query& query, Script& script) {
  const std::string* reserved = find_value(query.notes, kReservations.name);
  script.set_variable("KNOWN_RESERVED", reserved == nullptr ? "" : *reserved);
  script.set_variable("LIST_RECORDS", scheduler::compact_shell(embedded::kListRecordsSh));
  script.set_variable("KEEP_WANTED", scheduler::compact_shell(embedded::kKeepWantedAwk));
  scheduler::set_ended_job_variables(query, script);
}

class Pbs final : public scheduler::TableScheduler {
 public:
  std::string_view key() const override { return "pbs"; }
  const SchedulerTerms& terms() const override { return kTerms; }

  std::string_view cluster_variable() const override { return "PBS_CONF_FILE"; }

  // Its programs cannot work without that file, and Slurm has wrappers of their names.
  bool is_set_up_here(const os::Environment& exported) const override {
    return exported.contains(cluster_variable()) || os::get_env(cluster_variable()) ||
           os::exists("/etc/pbs.conf");
  }

  std::span<const Section> sections() const override { return kSections; }

  void add_commands(const Query& query, Script& script) const override {
    add_session(query, "pbsnodes", "PBS_CONF_FILE PBS_SERVER PBS_DEFAULT", script);
    script.define(embedded::kCommandsSh);
    script.call({"set_up_pbs"});
    if (!query.sections.empty()) {
      set_list_variables(query, script);
    }
    if (query.asks_for(Topic::NodeGpus)) {
      scheduler::define_gpu_probe(query, script);
    }
    add_calls(query, script);
    if (query.asks_for(Topic::Nodes) && !contains(query.sections, kReservations)) {
      script.call({"ask_reservations_if_changed"});
    }
  }

  Snapshot read_snapshot(const scheduler::Capture& capture,
                         const scheduler::ReadingHints& hints) const override {
    return read_pbs_capture(capture, hints);
  }

  bool keeps_accounting(const scheduler::Capture& capture) const override {
    return keeps_job_history(capture);
  }

  std::vector<Job> read_jobs(const Section& section, std::string_view text,
                             const Snapshot& snapshot) const override {
    if (section == kQueue) return read_job_table(text);
    return pbs::read_jobs(text, {.now = snapshot.now,
                                 .utc_offset = snapshot.utc_offset,
                                 .gpu_type_resource = snapshot.site.gpu_type_resource});
  }

  scheduler::Capture anonymise(const scheduler::Capture& capture,
                               const Snapshot& snapshot) const override {
    return anonymise_pbs_capture(capture, snapshot);
  }

  std::vector<std::string> read_flags(const std::vector<std::string>& words,
                                      Submission& submission) const override {
    return scheduler::read_plain_flags(kQsubSyntax, words, submission);
  }

  void read_script(std::string_view text, std::string_view name,
                   Submission& submission) const override {
    scheduler::read_plain_script(kQsubSyntax, text, name, submission);
  }

  void settle_request(Submission& submission) const override { settle_qsub_request(submission); }

  std::vector<std::string> flags_for(const Request& request, const Submission& submission,
                                     const Snapshot& snapshot) const override {
    return qsub_flags_for(request, submission, snapshot);
  }

  std::string submit_line(const std::vector<std::string>& flags,
                          const Submission& submission) const override {
    return qsub_line(flags, submission);
  }

  const scheduler::JobTools& job_tools() const override { return pbs_job_tools(); }

 protected:
  std::span<const SectionCommand> commands() const override { return kCommands; }
};

}  // namespace

const scheduler::Scheduler& pbs_scheduler() {
  static const Pbs kPbs;
  return kPbs;
}

}  // namespace cs::pbs
