#include "cluster_status/lsf/lsf.h"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "anonymise.h"
#include "bsub_request.h"
#include "bsub_shape.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/scheduler/command_table.h"
#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "embedded.h"
#include "hosts.h"
#include "job_records.h"
#include "job_rows.h"
#include "job_tools.h"
#include "jobs.h"
#include "queues.h"
#include "sections.h"
#include "table.h"

namespace cs::lsf {
namespace {

using scheduler::Capture;
using scheduler::Query;
using scheduler::SectionCommand;
using scheduler::Submission;

constexpr SchedulerTerms kTerms{
    .name = "LSF",
    .caveat =
        "Support for LSF is built from its manuals and from published samples, and has never met a "
        "real LSF",
    .submit = "bsub",
    .list_nodes = "bhosts -w -X",
    .list_ended_jobs = "bjobs -a",
    .release_job = "bresume {}",
    .shorten_job = "bmod -W ... {}",
    .drop_dependency = "bmod -wn {}",
    .late_output =
        "LSF may keep a job's output to itself until the job ends. bpeek shows it meanwhile",
    .no_gpu_nodes = "bhosts -gpu shows no card",
};

constexpr auto kCommands = std::to_array<SectionCommand>({
    {kHosts, "bhosts -w -X", "ask_nodes", lists_hosts},
    {kGpus, "bhosts -gpu -w", "", lists_gpus},
    {kOwnJobs, "bjobs -a -json", "ask_own_jobs", lists_jobs},
    {kQueues, "bqueues -l", "ask_queues", lists_queues},
    {kGroups, "bmgroup -w -r", "ask_groups", lists_groups},
    {kOwnQueues, "bqueues -u", "ask_own_queues", lists_queue_names},
    {kVersion, "lsid", "ask_version"},
    {kQueue, "bjobs -u all", "ask_queue", lists_job_rows},
    {kAllJobs, "bjobs -a -u all -json", "ask_all_jobs", lists_jobs},
    {kGpuLoad, "lsload -gpuload -w", "ask_gpu_load", lists_gpu_load},
});

Snapshot read_lsf_capture(const Capture& capture, const scheduler::ReadingHints& hints) {
  Snapshot snapshot = scheduler::begin_snapshot(capture, hints.user);
  snapshot.site = {.counts_memory = false,
                   .tells_memory = false,
                   .charges_whole_nodes = false,
                   .can_exclude_nodes = false,
                   .keeps_accounting = false};
  add_hosts(capture.text(kHosts), capture.text(kGpus), snapshot);
  if (!capture.has(kGpus)) {
    snapshot.warnings.emplace_back("The GPUs are not known, since bhosts -gpu -w was not read");
  }
  add_gpu_load(capture.text(kGpuLoad),
               whole_seconds(capture.read_at(Topic::NodeGpus).value_or(sys_milliseconds())),
               snapshot);

  QueueTexts queues{.queues = capture.text(kQueues), .groups = capture.text(kGroups)};
  if (capture.has(kOwnQueues)) {
    queues.own_queues = capture.text(kOwnQueues);
  }
  add_queues(queues, snapshot);
  scheduler::settle_partitions(hints.queue_nodes, snapshot);

  snapshot.jobs =
      read_jobs(capture.text(kOwnJobs), snapshot.now - scheduler::lag_of_own_jobs(capture),
                snapshot.utc_offset);
  for (Job& job : snapshot.jobs) {
    job.user = snapshot.user;
  }
  snapshot.all_jobs = read_jobs(capture.text(kAllJobs), snapshot.now, snapshot.utc_offset);
  snapshot.queue_known = capture.has(kQueue);
  count_job_rows(capture.text(kQueue), scheduler::own_jobs_correct_queue(capture), snapshot);
  scheduler::finish_listed_jobs(capture, snapshot);
  return snapshot;
}

class Lsf final : public scheduler::TableScheduler {
 public:
  std::string_view key() const override { return "lsf"; }
  const SchedulerTerms& terms() const override { return kTerms; }

  std::string_view cluster_variable() const override { return "LSF_ENVDIR"; }

  bool is_set_up_here(const os::Environment& exported) const override {
    return !os::find_program("bhosts", exported).empty();
  }

  std::span<const Section> sections() const override { return kSections; }

  void add_commands(const Query& query, scheduler::Script& script) const override {
    add_session(query, "bhosts", "LSF_ENVDIR LSF_SERVERDIR LSF_LIBDIR LSF_BINDIR LD_LIBRARY_PATH",
                script);
    script.set_variable("OWN_JOB_FIELDS", job_fields(/*with_paths=*/true));
    script.set_variable("JOB_FIELDS", job_fields(/*with_paths=*/false));
    script.set_variable("ROW_FIELDS", kRowFields);
    script.define(embedded::kCommandsSh);
    script.call({"set_up_lsf"});
    add_calls(query, script);
  }

  Snapshot read_snapshot(const Capture& capture,
                         const scheduler::ReadingHints& hints) const override {
    return read_lsf_capture(capture, hints);
  }

  // bjobs lists a job for about an hour after its end, and we read nothing older.
  bool keeps_accounting(const Capture& /*capture*/) const override { return false; }

  std::vector<Job> read_jobs(const Section& section, std::string_view text,
                             const Snapshot& snapshot) const override {
    if (section == kQueue) return read_job_rows(text);
    return lsf::read_jobs(text, snapshot.now, snapshot.utc_offset);
  }

  Capture anonymise(const Capture& capture, const Snapshot& snapshot) const override {
    return anonymise_lsf_capture(capture, snapshot);
  }

  std::vector<std::string> read_flags(const std::vector<std::string>& words,
                                      Submission& submission) const override {
    return scheduler::read_plain_flags(kBsubSyntax, words, submission);
  }

  void read_script(std::string_view text, std::string_view name,
                   Submission& submission) const override {
    scheduler::read_plain_script(kBsubSyntax, text, name, submission);
  }

  void settle_request(Submission& submission) const override { settle_bsub_request(submission); }

  std::vector<std::string> flags_for(const Request& request, const Submission& submission,
                                     const Snapshot& /*snapshot*/) const override {
    return bsub_flags_for(request, submission);
  }

  std::string submit_line(const std::vector<std::string>& flags,
                          const Submission& submission) const override {
    return bsub_line(flags, submission);
  }

  const scheduler::JobTools& job_tools() const override { return lsf_job_tools(); }

 protected:
  std::span<const SectionCommand> commands() const override { return kCommands; }

  // That a list is empty may come as a complaint, and with a status of failure.
  std::optional<os::SharedText> text_of(const scheduler::Answer& answer) const override {
    if (answer.timed_out()) return std::nullopt;
    if (says_there_is_none(answer.output.view)) return answer.output;
    if (!says_there_is_none(answer.error)) return TableScheduler::text_of(answer);
    const bool has_no_list = without_notices(answer.output.view).empty();
    return has_no_list ? os::SharedText::from(answer.error) : answer.output;
  }
};

}  // namespace

const scheduler::Scheduler& lsf_scheduler() {
  static const Lsf kLsf;
  return kLsf;
}

}  // namespace cs::lsf
