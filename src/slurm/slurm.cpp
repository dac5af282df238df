#include "cluster_status/slurm/slurm.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "anonymise.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "commands.h"
#include "job_detail.h"
#include "job_tools.h"
#include "queue.h"
#include "read_capture.h"
#include "sacct.h"
#include "sbatch_reading.h"
#include "sbatch_request.h"
#include "sbatch_writing.h"
#include "sections.h"
#include "site.h"
#include "site_sharing.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

constexpr SchedulerTerms kTerms{
    .name = "Slurm",
    .explains_waits = true,
    .tells_preemption = true,
    .submit = "sbatch",
    .list_nodes = "scontrol -d -o show node",
    .list_ended_jobs = "sacct",
    .release_job = "scontrol release {}",
    .shorten_job = "scontrol update job={} TimeLimit=...",
    .drop_dependency = "scontrol update job={} Dependency=",
    .usual_flags = "--gres, --gpus, -N, -c, --mem, -p, -C, -A, -q",
    .account_and_qos_flags = "-A and -q",
    .no_gpu_nodes = "Slurm shows no node with Gres=gpu",
    .how_to_count_gpus = "Ask the administrators to add gres/gpu to AccountingStorageTRES.",
    .job_probe_cost =
        "It costs one srun step in up to 8 jobs every {} s, each of which shows in sacct and "
        "counts toward the job's MaxStepCount",
    .try_job_probe = "srun --jobid=ID --overlap nvidia-smi",
};

constexpr std::array kUsualConfigs{"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                   "/run/slurm/conf/slurm.conf"};

class Slurm final : public scheduler::Scheduler {
 public:
  std::string_view key() const override { return kSlurmKey; }
  const SchedulerTerms& terms() const override { return kTerms; }

  std::string_view cluster_variable() const override { return "SLURM_CONF"; }

  // A distribution's package may be there with no cluster, and its programs would then search the
  // network for one. A site's own build has its config where we cannot know.
  bool is_set_up_here(const os::Environment& exported) const override {
    const std::string program = os::find_program("scontrol", exported);
    if (program.empty()) return false;
    const auto is_set = [&](std::string_view name) {
      return exported.contains(name) || os::get_env(name);
    };
    const bool is_packaged = equals_any(program, {"/usr/bin/scontrol", "/bin/scontrol"});
    return !is_packaged || is_set("SLURM_CONF") || is_set("SLURM_CONF_SERVER") ||
           std::ranges::any_of(kUsualConfigs, os::exists);
  }

  std::span<const Section> sections() const override { return kSections; }
  bool queue_tells_requests() const override { return true; }

  void add_commands(const scheduler::Query& query, scheduler::Script& script) const override {
    add_slurm_commands(query, script);
  }

  Failure check_reply(const scheduler::Query& query, const scheduler::Reply& reply) const override {
    return check_slurm_reply(query, reply);
  }

  bool keep_answer(const Section& section, const scheduler::Answer& answer,
                   sys_milliseconds read_at, scheduler::Capture& capture) const override {
    return keep_slurm_answer(section, answer, read_at, capture);
  }

  const scheduler::SiteSharing* site_sharing() const override { return &slurm_site_sharing(); }

  Snapshot read_snapshot(const scheduler::Capture& capture,
                         const scheduler::ReadingHints& hints) const override {
    return read_slurm_capture(capture, hints);
  }

  bool keeps_accounting(const scheduler::Capture& capture) const override {
    return read_site(capture.text(kConfig)).keeps_accounting;
  }

  std::vector<Job> read_jobs(const Section& section, std::string_view text,
                             const Snapshot& snapshot) const override {
    const seconds utc_offset = snapshot.utc_offset;
    switch (section.topic) {
      case Topic::OwnJobs:
        return read_own_jobs(text, utc_offset);
      case Topic::Queue:
        return read_queue(text, utc_offset);
      case Topic::AllJobs:
        return read_job_detail(text, utc_offset);
      case Topic::EndedJobs:
      case Topic::JobLog:
        return read_accounting(text, utc_offset);
      default:
        return {};
    }
  }

  scheduler::Capture anonymise(const scheduler::Capture& capture,
                               const Snapshot& snapshot) const override {
    return anonymise_slurm_capture(capture, snapshot);
  }

  std::vector<std::string> read_flags(const std::vector<std::string>& words,
                                      scheduler::Submission& submission) const override {
    return read_sbatch_flags(words, submission);
  }

  void read_script(std::string_view text, std::string_view name,
                   scheduler::Submission& submission) const override {
    read_sbatch_script(text, name, submission);
  }

  void read_environment(std::string_view variables,
                        scheduler::Submission& submission) const override {
    read_sbatch_environment(variables, submission);
  }

  void settle_request(scheduler::Submission& submission) const override {
    settle_sbatch_request(submission);
  }

  std::vector<std::string> flags_for(const Request& request,
                                     const scheduler::Submission& submission,
                                     const Snapshot& /*snapshot*/) const override {
    return sbatch_flags_for(request, submission);
  }

  std::string submit_line(const std::vector<std::string>& flags,
                          const scheduler::Submission& submission) const override {
    return sbatch_line(flags, submission);
  }

  std::vector<std::string> trial_command(const std::vector<std::string>& flags,
                                         const scheduler::Submission& submission) const override {
    return sbatch_trial_command(flags, submission);
  }

  scheduler::Trial read_trial(const scheduler::Answer& answer) const override {
    return read_sbatch_trial(answer);
  }

  const scheduler::JobTools& job_tools() const override { return slurm_job_tools(); }
};

}  // namespace

const scheduler::Scheduler& slurm_scheduler() {
  static const Slurm kSlurm;
  return kSlurm;
}

}  // namespace cs::slurm
