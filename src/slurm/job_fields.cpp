#include "job_fields.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

struct SlurmJobState {
  std::string_view name;
  JobState state;
  JobPhase phase = JobPhase::Ordinary;
};

constexpr auto kJobStates = std::to_array<SlurmJobState>({
    {"PENDING", JobState::Pending},
    {"RUNNING", JobState::Running},
    {"COMPLETED", JobState::Completed},
    {"FAILED", JobState::Failed},
    {"CANCELLED", JobState::Cancelled},
    {"TIMEOUT", JobState::TimedOut},
    {"OUT_OF_MEMORY", JobState::OutOfMemory},
    {"PREEMPTED", JobState::Preempted},
    {"NODE_FAIL", JobState::NodeFailed},
    {"CONFIGURING", JobState::Configuring},
    {"SUSPENDED", JobState::Suspended},
    {"COMPLETING", JobState::Completing},
    {"REQUEUED", JobState::Pending, JobPhase::Requeued},
    {"REQUEUE_FED", JobState::Pending},
    {"REQUEUE_HOLD", JobState::Pending},
    {"RESV_DEL_HOLD", JobState::Pending},
    {"SPECIAL_EXIT", JobState::Pending},
    {"EXPEDITING", JobState::Pending},
    {"POWER_UP_NODE", JobState::Configuring},
    {"RESIZING", JobState::Running},
    {"SIGNALING", JobState::Running, JobPhase::Signalling},
    {"STOPPED", JobState::Suspended},
    {"STAGE_OUT", JobState::Completing, JobPhase::StagingOut},
    {"BOOT_FAIL", JobState::NodeFailed},
    {"DEADLINE", JobState::TimedOut},
    {"LAUNCH_FAILED", JobState::Failed},
    {"RECONFIG_FAIL", JobState::Failed},
    {"REVOKED", JobState::Cancelled},
});

// sacct writes "CANCELLED by 1000", and ends a word that it has cut with a plus.
std::optional<SlurmJobState> read_job_state(std::string_view text) {
  const std::string_view word = before(before(text, ' '), '+');
  if (const SlurmJobState* known = find_by_name(kJobStates, word)) return *known;
  if (word.starts_with("REQUEUE")) return SlurmJobState{.name = word, .state = JobState::Pending};
  return std::nullopt;
}

}  // namespace

bool is_job_id(std::string_view text) {
  return !text.empty() && is_digit(text.front()) &&
         text.find_first_not_of("0123456789_[]-,%:+.") == std::string_view::npos;
}

int64_t count_tasks(std::string_view id) {
  const size_t open = id.find('[');
  if (open == std::string_view::npos) return 1;
  return std::max<int64_t>(1, count_range(before(id.substr(open + 1), ']')));
}

std::string without_throttle(std::string_view id) {
  return std::string(before(id, '%')) + (contains(id, '%') ? "]" : "");
}

std::optional<Job> identify_job(std::string_view id, std::string_view state) {
  const auto known = read_job_state(state);
  if (!known || !is_job_id(id)) return std::nullopt;
  Job job;
  job.id = id;
  job.tasks = count_tasks(id);
  job.state = known->state;
  job.phase = known->phase;
  job.state_text = before(state, ' ');
  return job;
}

void set_elapsed_and_limit(Job& job, std::string_view elapsed, std::string_view limit) {
  job.elapsed_text = elapsed;
  job.limit_text = limit;
  job.elapsed = parse_clock(elapsed);
  job.limit = equals_any(limit, {"UNLIMITED", "infinite"}) ? kUnlimited : parse_clock(limit);
  // Slurm prints INVALID for more than a year.
  if (!job.limit && job.state == JobState::Running && job.start && job.end > job.start) {
    job.limit = *job.end - *job.start;
  }
}

void set_exit(Job& job, std::string_view text) {
  const bool never_ran = job.state == JobState::Cancelled && job.nodes.empty();
  if (!is_over(job.state) || never_ran) return;

  const bool is_pair = contains(text, ':');
  const auto first = parse_count(take_until(text, ':'));
  if (!first) return;
  int64_t signal = 0;
  if (is_pair) {
    job.exit_code = *first;
    signal = parse_count(text).value_or(0);
  } else {
    job.exit_code = (*first >> 8) & 0xff;
    signal = *first & 0x7f;
  }
  if (signal > 0) {
    job.signal = signal;
  }
}

void set_dependencies(Job& job, std::string_view dependency) {
  constexpr size_t kMostDependencies = 10'000;
  if (contains(dependency, '?')) {
    job.dependency_rule = DependencyRule::Any;
  } else if (contains(dependency, "aftercorr")) {
    job.dependency_rule = DependencyRule::SameTask;
  }

  std::vector<std::string>& ids = job.depends_on;
  while (contains(dependency, ':') && ids.size() < kMostDependencies) {
    take_until(dependency, ':');
    std::string_view id = take_while(dependency, [](char c) { return is_digit(c) || c == '_'; });
    // "3_*" is the whole array.
    consume_suffix(id, "_");
    if (is_job_id(id)) {
      add_unique(ids, id);
    }
  }
}

void complete_gpu_count(Job& job, const GpuRequests& asked) {
  constexpr int64_t kMostGpus = 1'000'000;
  const int64_t count =
      std::max({job.amount(resource::kGpu).value_or(0), count_gpus(asked.per_job).value_or(0),
                count_gpus(asked.per_node).value_or(0) * asked.nodes,
                count_gpus(asked.per_task).value_or(0) * asked.tasks});
  job.resources[resource::kGpu] = std::min(count, kMostGpus);
  for (const std::string_view list : {asked.per_job, asked.per_node, asked.per_task}) {
    for (const Gres& gres : read_gres_list(list)) {
      if (gres.is_gpu() && job.gpu_type.empty()) {
        job.gpu_type = gres.type;
      }
    }
  }
}

}  // namespace cs::slurm
