#include "workflows.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

/// Disjoint sets, each known by its lowest member.
class JobSets {
 public:
  explicit JobSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  size_t first_of(size_t job) {
    while (parents_[job] != job) {
      parents_[job] = parents_[parents_[job]];
      job = parents_[job];
    }
    return job;
  }

  void unite(size_t a, size_t b) {
    const size_t first_a = first_of(a);
    const size_t first_b = first_of(b);
    parents_[std::max(first_a, first_b)] = std::min(first_a, first_b);
  }

 private:
  std::vector<size_t> parents_;
};

// For each id in a dependency, the places of the jobs that it may mean. It names a job by its id,
// its plain number, or its array's id.
std::unordered_map<std::string_view, std::vector<size_t>> candidates_by_id(
    const std::vector<LoggedJob>& jobs) {
  std::unordered_map<std::string_view, std::vector<size_t>> candidates;
  for (const LoggedJob& job : jobs) {
    for (const std::string& id : job.depends_on) {
      candidates.try_emplace(id);
    }
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    const std::string_view id = jobs[i].id;
    for (const std::string_view name :
         {id, std::string_view(jobs[i].number), id.substr(0, id.find_first_of("_+["))}) {
      std::vector<size_t>* places = find_value(candidates, name);
      if (places != nullptr && (places->empty() || places->back() != i)) {
        places->push_back(i);
      }
    }
  }
  return candidates;
}

// Ids are used again. A dependency means the latest submission of its id that came no later than
// the job itself, which for an array is many jobs.
void unite_with_dependency(JobSets& sets, const std::vector<LoggedJob>& jobs, size_t job,
                           const std::vector<size_t>& candidates) {
  std::optional<sys_seconds> meant;
  for (auto other = candidates.rbegin(); other != candidates.rend(); ++other) {
    const sys_seconds submitted = jobs[*other].first_seen();
    const bool came_later = submitted > jobs[job].first_seen() && *other != candidates.front();
    if (jobs[*other].cluster != jobs[job].cluster || came_later || (meant && submitted != meant)) {
      continue;
    }
    meant = submitted;
    sets.unite(job, *other);
  }
}

}  // namespace

std::vector<size_t> find_workflows(const std::vector<LoggedJob>& jobs) {
  const auto candidates = candidates_by_id(jobs);
  JobSets sets(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].earlier_run) {
      sets.unite(i, i - *jobs[i].earlier_run);
    }
    for (const std::string& id : jobs[i].depends_on) {
      unite_with_dependency(sets, jobs, i, candidates.at(id));
    }
  }
  std::vector<size_t> first_jobs(jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    first_jobs[i] = sets.first_of(i);
  }
  return first_jobs;
}

}  // namespace cs::mining
