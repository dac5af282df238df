#include "job_rows.h"

#include <string>
#include <unordered_map>

#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_states.h"
#include "table.h"

namespace cs::lsf {

bool lists_job_rows(std::string_view text) {
  std::string_view row = before(without_notices(text), '\n');
  if (row.empty() || says_there_is_none(text)) return true;
  take_until(row, '|');
  return state_of(take_until(row, '|')).has_value();
}

void count_job_rows(std::string_view text, bool trusts_own_jobs, Snapshot& snapshot) {
  std::unordered_map<std::string_view, Partition*> partitions;
  for (Partition& partition : snapshot.partitions) {
    partitions.emplace(partition.name, &partition);
  }
  const bool has_one_for_all = partitions.contains(kAnyPartition);
  const auto count = [&](std::string_view queue, JobState state, int64_t tasks, bool are_own) {
    if (Partition* const* partition =
            find_value(partitions, has_one_for_all ? kAnyPartition : queue)) {
      count_tasks_in(**partition, state, tasks, are_own);
    }
  };

  while (!text.empty()) {
    std::string_view row = take_line(text);
    const std::string_view queue = take_until(row, '|');
    const auto state = state_of(take_until(row, '|'));
    const bool is_own = take_until(row, '|') == snapshot.user;
    if (state && !(is_own && trusts_own_jobs)) {
      count(queue, *state, 1, is_own);
    }
  }
  if (!trusts_own_jobs) return;
  for (const Job& job : snapshot.jobs) {
    count(job.partition, job.state, job.tasks, /*are_own=*/true);
  }
}

std::vector<Job> read_job_rows(std::string_view text) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    std::string_view row = take_line(text);
    const std::string_view queue = take_until(row, '|');
    const auto state = state_of(take_until(row, '|'));
    const std::string_view user = take_until(row, '|');
    const std::string_view number = before(take_until(row, '|'), '[');
    if (!state || !(parse_int(number) > 0)) continue;
    jobs.push_back({.id = id_of(number, row),
                    .partition = std::string(queue),
                    .user = std::string(user),
                    .state = *state});
  }
  return jobs;
}

}  // namespace cs::lsf
