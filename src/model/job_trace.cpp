#include "cluster_status/model/job_trace.h"

#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"

namespace cs {

WaitShape wait_shape_of(const Job& job) {
  return {.partition = job.partition,
          .gpu_type = job.gpu_type,
          .gpus = job.amount(resource::kGpu).value_or(0),
          .limit = std::max(0s, job.limit.value_or(0s))};
}

bool is_deferred(const Job& job) {
  const bool waits_for_more_than_room =
      job.state == JobState::Pending &&
      is_one_of(job.cause,
                {WaitCause::Dependency, WaitCause::DeadDependency, WaitCause::StuckDependency,
                 WaitCause::HeldByUser, WaitCause::HeldByAdmin, WaitCause::LaunchFailed,
                 WaitCause::BeginTime, WaitCause::Reservation});
  return waits_for_more_than_room || job.was_deferred || !job.depends_on.empty();
}

uint32_t JobTrace::index_of(const WaitShape& shape) {
  key_.assign(shape.partition).append("\n").append(shape.gpu_type);
  for (const int64_t number : {shape.gpus, static_cast<int64_t>(shape.limit.count())}) {
    key_.append("\n").append(fmt::format_int(number).c_str());
  }
  const auto [entry, is_new] = shape_indices_.try_emplace(key_, shapes_.size());
  if (is_new) {
    shapes_.push_back(shape);
  }
  return entry->second;
}

void JobTrace::add(const WaitShape& shape, std::string_view user, TracedJob job,
                   std::optional<std::string_view> id) {
  if (shape.gpus <= 0) return;
  job.shape = index_of(shape);
  job.user = user_numbers_.try_emplace(std::string(user), user_numbers_.size()).first->second;
  // Clocks get set back, and a local time may go through one hour twice.
  job.start = std::max(job.start, job.submit);
  job.end = std::max(job.end, job.start == kNotYet ? job.submit : job.start);
  for (const sys_seconds time : {job.submit, job.start, job.end}) {
    if (time != kNotYet) {
      extend_to(time);
    }
  }
  jobs_.push_back(job);
  if (id) {
    ids_.emplace_back(*id);
  }
}

bool JobTrace::has_one_user() const {
  return std::ranges::all_of(jobs_, [](const TracedJob& job) { return job.user == 1; });
}

void JobTrace::add(const Job& job, int64_t most_tasks) {
  if (!job.submit) return;
  const TracedJob traced{.submit = *job.submit,
                         .start = job.nodes.empty() ? kNotYet : job.start.value_or(*job.submit),
                         .end = has_stopped(job.state) ? job.end.value_or(kNotYet) : kNotYet,
                         .is_deferred = is_deferred(job)};
  const WaitShape shape = wait_shape_of(job);
  for (int64_t task = 0; task < std::min(job.tasks, most_tasks); ++task) {
    add(shape, job.user, traced);
  }
}

void JobTrace::rename_gpu_types(const std::function<std::string(const WaitShape&)>& type_of) {
  shape_indices_.clear();
  std::vector<uint32_t> new_indices;
  for (WaitShape& shape : std::exchange(shapes_, {})) {
    shape.gpu_type = type_of(shape);
    new_indices.push_back(index_of(shape));
  }
  for (TracedJob& job : jobs_) {
    job.shape = new_indices[job.shape];
  }
}

}  // namespace cs
