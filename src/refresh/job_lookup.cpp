#include "cluster_status/refresh/job_lookup.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "assemble.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

bool add_job_from_accounting(const Cluster& cluster, std::string_view id, Report& report) {
  if (cluster.settings.is_simulated() || !report.snapshot->site.keeps_accounting) return true;
  const scheduler::Query query{
      .sections = scheduler::sections_about(*cluster.scheduler, scheduler::Topic::EndedJobs),
      .only_job = std::string(before(whole_id_of(id), '+'))};
  const ssh::Exchange exchange = query_cluster(cluster, query);

  Snapshot snapshot = *report.snapshot;
  for (const scheduler::Section& section : query.sections) {
    const scheduler::Answer* answer = exchange.reply.find(section.name);
    if (answer == nullptr || answer->status != 0) return false;
    std::vector<Job> jobs = cluster.scheduler->read_jobs(section, answer->output.view, snapshot);
    // Not every scheduler can be asked for an id and its owner at once.
    std::erase_if(jobs, [&](const Job& job) { return job.user != snapshot.user; });
    merge_accounted_jobs(std::move(jobs), snapshot);
  }
  count_each_task_once(snapshot.jobs);

  report.snapshot = std::make_shared<const Snapshot>(std::move(snapshot));
  report.summary = summarize_for(cluster.settings, *report.snapshot);
  return true;
}

bool is_partly_known(const ChosenJob& chosen, const Snapshot& snapshot) {
  if (!snapshot.site.keeps_accounting) return false;
  return std::ranges::any_of(chosen.members, [&](const Job& job) {
    const std::vector<Job>* runs = find_value(snapshot.earlier_runs, job.id);
    const bool lacks_runs = job.restarts > (runs == nullptr ? 0 : count_of(*runs));
    const bool is_old_array = chosen.is_array && job.submit < snapshot.now - 23h;
    return lacks_runs || is_old_array || (went_wrong(job.state) && job.submit_line.empty());
  });
}

}  // namespace cs::refresh
