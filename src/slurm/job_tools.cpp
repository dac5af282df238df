#include "job_tools.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "job_fields.h"
#include "output_path.h"
#include "queued_job.h"
#include "rerun.h"
#include "submit_line.h"

namespace cs::slurm {
namespace {

using scheduler::LogFile;

// slurmstepd's error of input and output, read as a wait status.
constexpr int64_t kOutputErrorSignal = 53;

struct KillNotice {
  std::string_view words;
  JobState ending;
};

// The first that a notice has decides.
constexpr auto kKillNotices = std::to_array<KillNotice>({
    {"oom-kill event", JobState::OutOfMemory},
    {"oom_kill event", JobState::OutOfMemory},
    {"xceeded job memory limit", JobState::OutOfMemory},
    {"xceeded memory limit", JobState::OutOfMemory},
    {"DUE TO TIME LIMIT", JobState::TimedOut},
    {"DUE TO PREEMPTION", JobState::Preempted},
    {"DUE TO NODE FAILURE", JobState::NodeFailed},
    {"DUE TO JOB REQUEUE", JobState::Requeued},
});

// "slurmstepd: error: WHAT", "srun: error: WHAT", or from 25.05 on "[TIME] error: WHAT".
std::optional<SchedulerNotice> read_slurm_notice(std::string_view line) {
  constexpr std::string_view kLevel = "error: ";
  const size_t level_at = line.find(kLevel);
  if (level_at == std::string_view::npos) return std::nullopt;
  const std::string_view writer = line.substr(0, level_at);
  std::string_view text = line.substr(level_at + kLevel.size());
  const auto* kill = std::ranges::find_if(
      kKillNotices, [&](const KillNotice& one) { return contains(text, one.words); });
  const bool is_kill = kill != kKillNotices.end();
  // A notice follows a progress bar on the same line.
  if (!contains_any(writer, {"slurmstepd", "srun: "}) && !(is_kill && writer.ends_with("] "))) {
    return std::nullopt;
  }

  if (is_kill) {
    consume_prefix(text, "*** ");
    consume_suffix(text, " ***");
    // A step may have a shorter limit than its job, and the job goes on without it.
    const bool is_steps = text.starts_with("STEP ");
    // The rest only guesses at what the first sentence means.
    SchedulerNotice notice{.text = std::string(text.substr(0, text.find(". Some of ")))};
    if (!is_steps) {
      notice.ending = kill->ending;
    }
    return notice;
  }
  // Any other is a cause like the job's own, such as a program that is not there.
  const bool repeats_an_ending = contains_any(text, {": task ", ": tasks ", "CANCELLED AT"});
  if (!repeats_an_ending) return std::nullopt;
  return SchedulerNotice{.text = std::string(text)};
}

class SlurmJobTools final : public scheduler::JobTools {
 public:
  std::vector<LogFile> log_files(const Job& job) const override {
    const JobOutput& output = job.output;
    if (output.is_terminal || (output.out.empty() && job.work_dir.empty())) return {};
    return scheduler::log_files_at(output_path(output.out, job),
                                   output.errors.empty() ? "" : output_path(output.errors, job));
  }

  std::string script_path(const Job& job) const override { return job_script_path(job); }

  void read_output_from_script(std::string_view script, Job& job) const override {
    const SubmitLine directives{.flags = directives_of(script)};
    if (job.output.out.empty()) {
      job.output.out = directives.value_of("output");
    }
    if (job.output.errors.empty()) {
      job.output.errors = directives.value_of("error");
    }
  }

  bool failed_to_open_output(const Job& job) const override {
    return job.state == JobState::Failed && job.signal == kOutputErrorSignal;
  }

  std::optional<SchedulerNotice> read_notice(std::string_view line) const override {
    return read_slurm_notice(line);
  }

  scheduler::Rerun rerun(const Job& job, const std::vector<int64_t>& tasks,
                         const LargerRequest& larger, std::string_view script) const override {
    return sbatch_rerun(job, tasks, larger, script);
  }

  std::vector<std::string> cancel_command(const std::vector<ChosenJob>& jobs) const override {
    std::vector<std::string> command{"scancel", "--"};
    for (const ChosenJob& job : jobs) {
      // The user may have spelt a range as PBS and LSF do.
      const bool lacks_underscore = names_tasks(job.id) && !contains(job.id, '_');
      command.push_back(
          without_throttle(lacks_underscore ? replace_all(job.id, "[", "_[") : job.id));
    }
    return command;
  }

  // An array's own id would list each of its tasks.
  std::vector<std::string> request_command(const Job& job) const override {
    const std::vector<int64_t> tasks = task_indices(job);
    return {"scontrol", "-o", "show", "job",
            tasks.empty() ? job.id : fmt::format("{}_{}", job.array_id(), tasks.front())};
  }

  std::optional<Request> read_request(std::string_view text, const Job& job,
                                      const Snapshot& snapshot) const override {
    return read_queued_request(text, job, snapshot);
  }

  std::vector<std::string> priority_command(const std::vector<int64_t>& numbers) const override {
    return sprio_command(numbers);
  }

  std::vector<scheduler::JobPriority> read_priorities(std::string_view text) const override {
    return read_sprio(text);
  }

  std::string change_line(const Job& job, const JobChange& change) const override {
    return update_line(job, change);
  }
};

}  // namespace

const scheduler::JobTools& slurm_job_tools() {
  static const SlurmJobTools kTools;
  return kTools;
}

}  // namespace cs::slurm
