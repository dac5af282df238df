#include "cluster_status/model/folded_jobs.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

int32_t folded_number(std::optional<int64_t> number) {
  const bool fits = number && *number >= 0 && *number <= kLargestCount;
  return fits ? static_cast<int32_t>(*number) : kNotKnown;
}

std::string id_of(const FoldedJob& job) {
  const JobKey& key = job.key;
  if (!key.is_task()) return std::to_string(key.number);
  return job.spelling == FoldedJob::Spelling::Brackets ? fmt::format("{}[{}]", key.number, key.task)
                                                       : fmt::format("{}_{}", key.number, key.task);
}

}  // namespace

std::optional<JobKey> key_of(std::string_view id) {
  const auto number = parse_int(take_while(id, is_digit));
  if (!number) return std::nullopt;
  if (id.empty()) return JobKey{.number = *number};

  const bool is_task =
      consume_prefix(id, "_") || (consume_prefix(id, "[") && consume_suffix(id, "]"));
  const auto task = parse_count(id);
  if (!is_task || !task) return std::nullopt;
  return JobKey{.number = *number, .task = *task};
}

FoldedJob fold_job(const Job& job, JobKey key) {
  return {.key = key,
          .end = job.end.value_or(sys_seconds()),
          .state = job.state,
          .cause = job.cause,
          .elapsed_seconds = job.elapsed ? folded_number(job.elapsed->count()) : kNotKnown,
          .gpus = folded_number(job.amount(resource::kGpu)),
          .exit_code = folded_number(job.exit_code),
          .spelling = job.id.ends_with(']') ? FoldedJob::Spelling::Brackets
                                            : FoldedJob::Spelling::Underscore};
}

std::optional<double> gpu_hours(const FoldedJob& job) {
  if (job.gpus == kNotKnown || job.elapsed_seconds == kNotKnown) return std::nullopt;
  return static_cast<double>(job.gpus) * job.elapsed_seconds / 3600;
}

const FoldedJob* FoldedJobs::find(std::optional<JobKey> key) const {
  if (!key) return nullptr;
  const auto found = std::ranges::lower_bound(jobs, *key, std::less(), &FoldedJob::key);
  return found != jobs.end() && found->key == *key ? &*found : nullptr;
}

std::span<const FoldedJob> FoldedJobs::tasks_of(std::string_view array_id) const {
  const auto number = parse_int(array_id);
  if (!number) return {};
  const auto place_of = [&](JobKey key) {
    return std::ranges::lower_bound(jobs, key, std::less(), &FoldedJob::key);
  };
  return {place_of({.number = *number, .task = 0}), place_of({.number = *number + 1})};
}

void FoldedJobs::unfold(const FoldedJob& job, Job& whole) const {
  whole.id = id_of(job);
  whole.name = name_of(job);
  whole.state = job.state;
  whole.cause = job.cause;
  if (job.gpus != kNotKnown) {
    whole.resources[resource::kGpu] = job.gpus;
  }
  if (!is_over(job.state)) return;
  whole.end = job.end;
  if (job.elapsed_seconds != kNotKnown) {
    whole.elapsed = seconds(job.elapsed_seconds);
  }
  if (job.exit_code != kNotKnown) {
    whole.exit_code = job.exit_code;
  }
}

void FoldedJobs::append(FoldedJob job, std::string_view name) {
  // Neighbours mostly have one name.
  if (!names.ends_with(name)) {
    names += name;
  }
  job.name_at = static_cast<uint32_t>(names.size() - name.size());
  job.name_size = static_cast<uint32_t>(name.size());
  jobs.push_back(job);
}

void FoldedJobs::merge(const FoldedJobs& others) {
  if (others.empty()) return;
  FoldedJobs both;
  both.jobs.reserve(jobs.size() + others.jobs.size());
  auto other = others.jobs.begin();
  for (const FoldedJob& job : jobs) {
    for (; other != others.jobs.end() && !(job.key < other->key); ++other) {
      if (other->key != job.key) {
        both.append(*other, others.name_of(*other));
      }
    }
    both.append(job, name_of(job));
  }
  for (; other != others.jobs.end(); ++other) {
    both.append(*other, others.name_of(*other));
  }
  *this = std::move(both);
}

void FoldedJobs::remove(std::vector<JobKey> keys) {
  if (keys.empty()) return;
  std::sort(keys.begin(), keys.end());
  std::erase_if(jobs, [&](const FoldedJob& job) {
    return std::binary_search(keys.begin(), keys.end(), job.key);
  });
}

FoldedJobs FoldedJobs::those_that(const std::function<bool(const FoldedJob&)>& test) const {
  FoldedJobs chosen;
  for (const FoldedJob& job : jobs) {
    if (test(job)) {
      chosen.append(job, name_of(job));
    }
  }
  return chosen;
}

bool JobSampler::keeps(const Candidate& job) {
  const bool is_task = job.key.is_task();
  Seen& seen = seen_[{job.state, is_task, job.reason}];
  const bool is_among_first = ++seen.jobs <= kMostWholeJobs;
  const bool is_first_of_its_like =
      seen.likenesses_by_array[is_task ? job.key.number : 0].insert(job.likeness).second;
  if (is_task) return is_among_first || is_first_of_its_like;

  // Jobs of one name share a row, so a sweep must not crowd out the names that follow it.
  size_t* of_its_name = seen.by_name.size() < kMostWholeJobs ? &seen.by_name[job.name]
                                                             : find_value(seen.by_name, job.name);
  const bool begins_a_row = of_its_name != nullptr && ++*of_its_name <= kFewestAlike;
  return is_among_first || is_first_of_its_like || begins_a_row;
}

}  // namespace cs
