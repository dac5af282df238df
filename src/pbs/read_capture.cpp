#include "read_capture.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cluster_status/model/own_jobs.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "job_table.h"
#include "jobs.h"
#include "nodes.h"
#include "queues.h"
#include "records.h"
#include "reservations.h"
#include "sections.h"
#include "vnodes.h"

namespace cs::pbs {
namespace {

using scheduler::Capture;

void read_site(const Capture& capture, const Record& server, Snapshot& snapshot) {
  Site& site = snapshot.site;
  site.charges_whole_nodes = false;
  site.can_exclude_nodes = false;
  site.reservations_are_queues = true;
  site.keeps_accounting = keeps_job_history(capture);
  site.hides_jobs = !server.name.empty() && !server.is_true("query_other_jobs");
  // A job's id may end in another name than the server's own.
  std::string_view id = first_record(capture.text(kOwnJobs), kJobHeading).name;
  take_until(id, '.');
  site.server_name = before(first_non_empty({id, server.name}), '.');

  if (site.hides_jobs) {
    snapshot.warnings.emplace_back(
        "This site hides other users' jobs (query_other_jobs): running and pending count an array "
        "as one job");
  }
  if (server.is_false("scheduling")) {
    snapshot.warnings.emplace_back("PBS starts no jobs at the moment (scheduling is off)");
  }
}

// A chunk lies on one host. PBS lets a job wait for ever whose chunk is larger than any.
void mark_oversized_chunks(std::string_view own_jobs, const std::vector<Vnode>& vnodes,
                           Snapshot& snapshot) {
  if (std::ranges::none_of(snapshot.jobs, waits_only_for_room)) return;
  std::unordered_map<std::string_view, int64_t> by_host;
  int64_t most = 0;
  for (const Vnode& vnode : vnodes) {
    most = std::max(most, by_host[vnode.host] += vnode.total.gpus);
  }
  if (most == 0) return;

  const auto chunks = largest_chunks(own_jobs);
  for (Job& job : snapshot.jobs) {
    const int64_t* gpus = find_value(chunks, job.whole_id());
    if (waits_only_for_room(job) && gpus != nullptr && *gpus > most) {
      job.cause = WaitCause::TooLarge;
      job.competing_tasks = 0;
    }
  }
}

std::vector<Job> jobs_in(const Capture& capture, const Section& section, const Snapshot& snapshot) {
  const bool is_own = section == kOwnJobs;
  return read_jobs(capture.text(section),
                   {.now = snapshot.now - (is_own ? scheduler::lag_of_own_jobs(capture) : 0s),
                    .utc_offset = snapshot.utc_offset,
                    .gpu_type_resource = snapshot.site.gpu_type_resource});
}

}  // namespace

bool keeps_job_history(const Capture& capture) {
  const Record server = first_record(capture.text(kServer), kServerHeading);
  return server.name.empty() || server.is_true("job_history_enable");
}

Snapshot read_pbs_capture(const Capture& capture, const scheduler::ReadingHints& hints) {
  Snapshot snapshot = scheduler::begin_snapshot(capture, hints.user);
  const Record server = first_record(capture.text(kServer), kServerHeading);
  const std::vector<Record> queues = read_records(capture.text(kQueues), kQueueHeading);
  read_site(capture, server, snapshot);

  std::vector<Vnode> vnodes = read_vnodes(capture.text(kNodes));
  add_partitions(queues, server, vnodes, snapshot);
  name_nodes(vnodes);
  add_reservations(capture.text(kReservations), queues, vnodes, snapshot);
  add_nodes(vnodes, hints.gpu_type_resource, snapshot);
  link_reservations(snapshot);
  scheduler::settle_partitions(hints.queue_nodes, snapshot);

  snapshot.jobs = jobs_in(capture, kOwnJobs, snapshot);
  snapshot.all_jobs = jobs_in(capture, kAllJobs, snapshot);
  mark_oversized_chunks(capture.text(kOwnJobs), vnodes, snapshot);
  snapshot.queue_known = capture.has(kQueue);
  count_jobs(capture.text(kQueue), queues, scheduler::own_jobs_correct_queue(capture), snapshot);
  scheduler::finish_listed_jobs(capture, snapshot);

  merge_accounted_jobs(jobs_in(capture, kEndedJobs, snapshot), snapshot);
  count_each_task_once(snapshot.jobs);
  return snapshot;
}

}  // namespace cs::pbs
