#include "read_capture.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/oversized_jobs.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/own_use.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "job_detail.h"
#include "limits.h"
#include "nodes.h"
#include "queue.h"
#include "rules.h"
#include "sections.h"
#include "site.h"
#include "squeue.h"
#include "sweeps.h"

namespace cs::slurm {
namespace {

using scheduler::Capture;

// A mock's `jobs` decides what runs, and its `myjobs` tells more about those.
void merge_mock_jobs(std::string_view text, Snapshot& snapshot) {
  std::vector<Job> jobs = read_mock_jobs(text);
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < jobs.size(); ++i) {
    places.emplace(jobs[i].id, i);
  }
  for (Job& known : snapshot.jobs) {
    if (const size_t* place = find_value(places, known.id)) {
      Job* same = &jobs[*place];
      same->number = known.number;
      same->resources = known.resources;
      same->start = known.start;
      same->account = known.account;
      same->qos = known.qos;
    } else if (known.state != JobState::Running) {
      jobs.push_back(std::move(known));
    }
  }
  for (Job& job : jobs) {
    job.user = snapshot.user;
  }
  snapshot.jobs = std::move(jobs);
}

void read_limits_and_use(const Capture& capture, Snapshot& snapshot) {
  const std::string_view text = capture.text(kLimits);
  std::string_view jobs_then = text;
  const std::string_view assoc_mgr = take_until(jobs_then, kRecordSeparator);
  read_limits({.assoc_mgr = assoc_mgr,
               .associations = capture.text(kAssociations),
               .qos = capture.text(kQos),
               .fair_shares = capture.text(kFairShares)},
              snapshot);
  // Without the list of accounts, its being empty says nothing.
  if (!capture.has(kLimits)) {
    snapshot.site.enforces_accounts = false;
  }
  if (capture.has(kOwnJobs) && contains(text, kRecordSeparator)) {
    if (jobs_then == capture.text(kOwnJobs)) {
      update_own_use(snapshot, snapshot.jobs);
    } else {
      const OwnJobTexts texts{.queued = jobs_then, .utc_offset = snapshot.utc_offset};
      update_own_use(snapshot, read_own_job_lists(texts, /*may_fold=*/true).queued);
    }
  }
}

void read_everyones_jobs(const Capture& capture, Snapshot& snapshot) {
  const std::string_view text = capture.text(kQueue);
  snapshot.queue_known = capture.has(kQueue);
  const OwnJobSource own_jobs =
      scheduler::own_jobs_correct_queue(capture) ? OwnJobSource::Snapshot : OwnJobSource::Queue;
  read_whole_queue(text, own_jobs, snapshot);
  if (!snapshot.queue.origins.empty()) return;

  if (capture.has(kMockPlans)) {
    read_mock_plans(capture.text(kMockPlans), text, snapshot);
  }
  if (capture.simultaneous && capture.has(kAllJobs)) {
    take_running_jobs_from_detail(snapshot);
  }
}

void warn_of_hidden_data(Snapshot& snapshot) {
  const Site& site = snapshot.site;
  if (site.hides_jobs) {
    snapshot.warnings.emplace_back(
        "This site hides other users' jobs (PrivateData): running and pending count only yours");
  }
  if (site.hides_reservations) {
    snapshot.warnings.emplace_back(
        "This site hides others' reservations (PrivateData): coming ones are unknown");
  }
  if (site.hides_usage && site.keeps_accounting) {
    snapshot.warnings.emplace_back(
        "This site hides accounts or usage (PrivateData): some of your limits are unknown");
  }
}

}  // namespace

Snapshot read_slurm_capture(const Capture& capture, const scheduler::ReadingHints& hints) {
  Snapshot snapshot = scheduler::begin_snapshot(capture, hints.user);
  snapshot.site = read_site(capture.text(kConfig));
  read_nodes(first_non_empty({capture.text(kAllNodes), capture.text(kNodes)}), snapshot);
  read_partitions(capture.text(kPartitions), snapshot);
  if (capture.has(kPartitions)) {
    read_hidden_partitions(capture.text(kAllPartitions), capture.text(kPartitions), snapshot);
  }
  read_reservations(capture.text(kReservations), snapshot);

  OwnJobLists own = read_own_job_lists({.queued = capture.text(kOwnJobs),
                                        .accounted = capture.text(kEndedJobs),
                                        .utc_offset = snapshot.utc_offset},
                                       hints.may_fold_jobs, hints.memo);
  snapshot.jobs = std::move(own.queued);
  scheduler::advance_job_clocks(capture, snapshot);
  if (capture.has(kMockJobs)) {
    merge_mock_jobs(capture.text(kMockJobs), snapshot);
  }
  snapshot.all_jobs = read_job_detail(capture.text(kAllJobs), snapshot.utc_offset);
  read_everyones_jobs(capture, snapshot);
  read_limits_and_use(capture, snapshot);
  mark_oversized_jobs(snapshot);
  refine_wait_causes(snapshot.jobs);
  own.copy_causes_from(snapshot.jobs);
  snapshot.folded_jobs = std::move(own.folded);
  merge_accounted_jobs(std::move(own.accounted), snapshot);
  count_each_task_once(snapshot.jobs, snapshot.folded_jobs);

  warn_of_hidden_data(snapshot);
  return snapshot;
}

}  // namespace cs::slurm
