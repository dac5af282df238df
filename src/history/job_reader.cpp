#include "job_reader.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::history {
namespace {

LoggedJob take_logged_job(Row& row) {
  LoggedJob job;

  job.id = row.take_text();
  job.number = row.take_text();
  job.name = row.take_text();
  job.user = row.take_text();
  job.group = row.take_text();
  job.account = row.take_text();
  job.partition = row.take_text();
  job.command = row.take_text();
  job.depends_on = split_list(row.take_text());
  job.cpus = row.take_optional();
  job.memory = row.take_optional();
  job.gpus = row.take_optional();
  if (const int64_t submit = row.take_number(); submit >= 0) {
    job.submit = from_unix(submit);
  }
  return job;
}

struct LoadedJobs {
  std::vector<LoggedJob> jobs;
  bool are_of_several_clusters = false;
};

LoadedJobs load_jobs(Database& database, const std::vector<ClusterRow>& clusters) {
  // CROSS JOIN fixes the order of the loops, so that the rows come sorted without a sort.
  constexpr const char* kSelect = R"(
      SELECT jobs.id, cluster, events.state, at, exact, job_id, number, name, user, unix_group,
        account, partition, command, after, cpus, memory, gpus, submit
      FROM jobs CROSS JOIN events ON job = jobs.id ORDER BY jobs.id)";
  std::vector<LoggedJob> jobs;
  jobs.reserve(static_cast<size_t>(database.query_number("SELECT count(*) FROM jobs").value_or(0)));
  std::set<int64_t> clusters_seen;
  int64_t last_row = 0;
  database.run(kSelect, {}, [&](Row& row) {
    const int64_t job_row = row.take_number();
    const auto cluster = std::ranges::find(clusters, row.take_number(), &ClusterRow::id);
    if (cluster == clusters.end()) return;
    const JobEvent event{.state = state_named(row.take_text()).value_or(JobState::Gone),
                         .time = row.take_time(),
                         .exact = row.take_flag()};
    if (job_row != last_row) {
      jobs.push_back(take_logged_job(row));
      jobs.back().cluster =
          std::ranges::find(clusters, cluster->first_twin, &ClusterRow::id)->title;
      clusters_seen.insert(cluster->first_twin);
    }
    jobs.back().events.push_back(event);
    last_row = job_row;
  });
  return {.jobs = std::move(jobs), .are_of_several_clusters = clusters_seen.size() > 1};
}

// Twins have recorded the same jobs. Of each, the copy with the most exact events stays.
void drop_copies(std::vector<LoggedJob>& jobs) {
  const auto exactness = [](const LoggedJob& job) {
    return std::ranges::count(job.events, true, &JobEvent::exact);
  };
  std::map<std::tuple<std::string_view, std::string_view, std::optional<sys_seconds>>, LoggedJob*>
      best;
  for (LoggedJob& job : jobs) {
    LoggedJob*& kept = best[{job.cluster, job.id, job.submit}];
    LoggedJob* other = &job;
    if (kept == nullptr || exactness(job) > exactness(*kept)) {
      std::swap(kept, other);
    }
    if (other != nullptr) {
      other->events.clear();
    }
  }
  std::erase_if(jobs, [](const LoggedJob& job) { return job.events.empty(); });
}

// Suspensions alternate with running, and all endings are one stage.
JobState stage_of(JobState state) {
  if (state == JobState::Suspended) return JobState::Running;
  return std::min(state, JobState::Completed);
}

// A state that we noticed late, or that has only the time of the start, still belongs where the
// life cycle puts it.
void put_events_in_order(std::vector<JobEvent>& events) {
  std::ranges::sort(events, {}, [](const JobEvent& event) {
    return std::tuple(stage_of(event.state), event.time, !event.exact);
  });
  for (size_t i = events.size() - 1; i > 0; --i) {
    JobEvent& earlier = events[i - 1];
    if (!earlier.exact) {
      earlier.time = std::min(earlier.time, events[i].time);
    }
  }
  for (size_t i = 1; i < events.size(); ++i) {
    events[i].time = std::max(events[i].time, events[i - 1].time);
  }
}

}  // namespace

std::vector<LoggedJob> read_logged_jobs(Database& database, const std::vector<ClusterRow>& clusters,
                                        const JobFilter& filter) {
  LoadedJobs loaded = load_jobs(database, clusters);
  std::vector<LoggedJob> jobs = std::move(loaded.jobs);
  if (std::ranges::any_of(clusters,
                          [](const ClusterRow& row) { return row.first_twin != row.id; })) {
    drop_copies(jobs);
  }
  for (LoggedJob& job : jobs) {
    put_events_in_order(job.events);
  }
  if (!std::ranges::is_sorted(jobs, {}, &LoggedJob::first_seen)) {
    std::ranges::stable_sort(jobs, {}, &LoggedJob::first_seen);
  }

  name_and_filter(jobs, filter, loaded.are_of_several_clusters);
  return jobs;
}

JobNames read_job_names(Database& database, const std::vector<ClusterRow>& clusters) {
  JobNames names;
  database.run("SELECT DISTINCT cluster, user, account, partition FROM jobs", {}, [&](Row& row) {
    if (std::ranges::find(clusters, row.take_number(), &ClusterRow::id) == clusters.end()) return;
    names.users.emplace(row.take_text());
    names.accounts.emplace(row.take_text());
    for (std::string& partition : split_list(row.take_text())) {
      names.partitions.insert(std::move(partition));
    }
  });
  names.users.erase("");
  names.accounts.erase("");
  return names;
}

}  // namespace cs::history
