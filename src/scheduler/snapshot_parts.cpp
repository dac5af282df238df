#include "cluster_status/scheduler/snapshot_parts.h"

#include <algorithm>
#include <chrono>

#include "cluster_status/model/job.h"
#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/oversized_jobs.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::scheduler {
namespace {

void read_cluster_clock(const Capture& capture, Snapshot& snapshot) {
  const sys_seconds local_now =
      whole_seconds(capture.read_at(Topic::Nodes).value_or(sys_milliseconds()));
  std::string_view text = trim(capture.text(kClock));
  snapshot.now = parse_unix_time(take_until(text, ' ')).value_or(local_now);
  snapshot.utc_offset = parse_zone(text).value_or(local_offset(local_now));
  snapshot.skew = local_now - snapshot.now;
  // A second or two is the time that the query took to get there.
  if (std::chrono::abs(snapshot.skew) < 5s) {
    snapshot.skew = 0s;
  }
}

}  // namespace

std::string_view identity_value(std::string_view identity, std::string_view key) {
  for (std::string_view value : split_lines(identity)) {
    if (take_until(value, '=') == key) return value;
  }
  return {};
}

Snapshot begin_snapshot(const Capture& capture, std::string_view user) {
  Snapshot snapshot;
  read_cluster_clock(capture, snapshot);
  const std::string_view identity = capture.text(kIdentity);
  snapshot.user = first_non_empty({identity_value(identity, "user"), user});
  snapshot.groups = split_words(identity_value(identity, "groups"));
  return snapshot;
}

seconds lag_of_own_jobs(const Capture& capture) {
  const auto nodes_at = capture.read_at(Topic::Nodes);
  const auto jobs_at = capture.read_at(Topic::OwnJobs);
  return nodes_at && jobs_at ? whole_seconds(*nodes_at - *jobs_at) : 0s;
}

void advance_job_clocks(const Capture& capture, Snapshot& snapshot) {
  const seconds lag = lag_of_own_jobs(capture);
  if (lag == 0s) return;
  for (Job& job : snapshot.jobs) {
    if (job.state != JobState::Running || !job.elapsed) continue;
    job.elapsed = std::max(0s, *job.elapsed + lag);
    job.elapsed_text = format_clock(*job.elapsed);
  }
}

bool own_jobs_correct_queue(const Capture& capture) {
  if (capture.simultaneous || capture.find(Topic::OwnJobs) == nullptr) return false;
  const bool queue_is_newer = capture.read_at(Topic::Queue) > capture.read_at(Topic::OwnJobs);
  return !queue_is_newer || lag_of_own_jobs(capture) <= 0s;
}

void finish_listed_jobs(const Capture& capture, Snapshot& snapshot) {
  snapshot.keeps_recorded_ends = capture.simultaneous;
  advance_job_clocks(capture, snapshot);
  count_own_use_of_partitions(snapshot);
  mark_oversized_jobs(snapshot);
  refine_wait_causes(snapshot.jobs);
  fill_queue_from_jobs(snapshot, capture.find(Topic::AllJobs) != nullptr);
  name_certain_cards(snapshot);
}

}  // namespace cs::scheduler
