#include "read_capture.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/oversized_jobs.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/own_use.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "job_detail.h"
#include "limits.h"
#include "nodes.h"
#include "queue.h"
#include "rules.h"
#include "sacct.h"
#include "sections.h"
#include "site.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

using scheduler::Capture;

// The section is `date '+%s %z'`. Without it, the cluster's clock is taken to be ours.
void read_cluster_clock(const Capture& capture, Snapshot& snapshot) {
  const sys_seconds local_now =
      whole_seconds(capture.read_at(Topic::Nodes).value_or(sys_milliseconds()));
  std::string_view text = trim(capture.text(kClock));
  snapshot.now = read_time(take_until(text, ' '), 0s).value_or(local_now);
  snapshot.utc_offset = parse_zone(text).value_or(local_offset(local_now));
  snapshot.skew = local_now - snapshot.now;
  // A second or two is the time that the query took to get there.
  if (std::chrono::abs(snapshot.skew) < 5s) {
    snapshot.skew = 0s;
  }
}

// A mock's `jobs` decides what runs, and its `myjobs` tells more about those.
void merge_mock_jobs(std::string_view text, Snapshot& snapshot) {
  std::vector<Job> jobs = read_mock_jobs(text);
  for (Job& known : snapshot.jobs) {
    const auto same = std::ranges::find(jobs, known.id, &Job::id);
    if (same != jobs.end()) {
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

// How long before the nodes the user's jobs were read.
seconds lag_of_own_jobs(const Capture& capture) {
  const auto nodes_at = capture.read_at(Topic::Nodes);
  const auto jobs_at = capture.read_at(Topic::OwnJobs);
  return nodes_at && jobs_at ? whole_seconds(*nodes_at - *jobs_at) : 0s;
}

// All of a snapshot's clocks hold at the moment of its nodes.
void advance_job_clocks(seconds lag, Snapshot& snapshot) {
  if (lag == 0s) return;
  for (Job& job : snapshot.jobs) {
    if (job.state != JobState::Running || !job.elapsed) continue;
    job.elapsed = std::max(0s, *job.elapsed + lag);
    job.elapsed_text = format_clock(*job.elapsed);
  }
}

OwnJobSource better_source_of_own_jobs(const Capture& capture) {
  if (capture.simultaneous || !capture.has(kOwnJobs)) return OwnJobSource::Queue;
  const bool queue_is_newer = capture.read_at(Topic::Queue) > capture.read_at(Topic::OwnJobs);
  return queue_is_newer && lag_of_own_jobs(capture) > 0s ? OwnJobSource::Queue
                                                         : OwnJobSource::Snapshot;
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
    update_own_use(snapshot, read_own_jobs(jobs_then, snapshot.utc_offset));
  }
}

void read_everyones_jobs(const Capture& capture, Snapshot& snapshot) {
  const std::string_view text = capture.text(kQueue);
  snapshot.queue_known = capture.has(kQueue);
  read_whole_queue(text, better_source_of_own_jobs(capture), snapshot);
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

Snapshot read_slurm_capture(const Capture& capture, std::string_view user) {
  Snapshot snapshot;
  read_cluster_clock(capture, snapshot);
  const std::string_view identity = capture.text(kIdentity);
  snapshot.user = first_non_empty({identity_value(identity, "user"), user});
  snapshot.groups = split_words(identity_value(identity, "groups"));

  snapshot.site = read_site(capture.text(kConfig));
  read_nodes(first_non_empty({capture.text(kAllNodes), capture.text(kNodes)}), snapshot);
  read_partitions(capture.text(kPartitions), snapshot);
  if (capture.has(kPartitions)) {
    read_hidden_partitions(capture.text(kAllPartitions), capture.text(kPartitions), snapshot);
  }
  read_reservations(capture.text(kReservations), snapshot);

  snapshot.jobs = read_own_jobs(capture.text(kOwnJobs), snapshot.utc_offset);
  advance_job_clocks(lag_of_own_jobs(capture), snapshot);
  if (capture.has(kMockJobs)) {
    merge_mock_jobs(capture.text(kMockJobs), snapshot);
  }
  snapshot.all_jobs = read_job_detail(capture.text(kAllJobs), snapshot.utc_offset);
  read_everyones_jobs(capture, snapshot);
  read_limits_and_use(capture, snapshot);
  mark_oversized_jobs(snapshot);
  refine_wait_causes(snapshot.jobs);
  merge_accounted_jobs(read_accounting(capture.text(kEndedJobs), snapshot.utc_offset), snapshot);
  count_each_task_once(snapshot.jobs);

  warn_of_hidden_data(snapshot);
  return snapshot;
}

}  // namespace cs::slurm
