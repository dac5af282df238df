#include "job_watch.h"

#include <fmt/format.h>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/text/errors.h"

namespace cs::refresh {

std::optional<Event> watch_fit(const Cluster& cluster, WatchedFit& watched,
                               const Snapshot& snapshot, seconds interval) {
  const Settings& settings = cluster.settings;
  if (settings.notify_fit.empty()) return std::nullopt;
  if (trouble_with_watched_fit(cluster)) {
    watched.request.clear();
    return std::nullopt;
  }

  const Request request = scheduler::read_request(*cluster.scheduler, settings.notify_fit).request;
  const std::vector<FitOption> options = find_options(snapshot, request, settings.partitions);
  if (!track_fit(watched, settings.notify_fit, !options.empty(), snapshot.now, interval)) {
    return std::nullopt;
  }
  return Event{.kind = Event::Kind::Fits,
               .job = {.name = settings.notify_fit, .partition = options.front().partition()}};
}

std::vector<Event> watch_jobs(const Cluster& cluster, JobMemory& memory, const Snapshot& snapshot,
                              seconds interval, bool accounting_read, bool errors_follow) {
  const TrackingRules rules{
      .idle_time = cluster.settings.idle_gpu_time,
      .idle_percent = cluster.settings.idle_gpu_percent,
      .interval = interval,
      .accounting_asked = accounting_read || !snapshot.site.keeps_accounting,
      .awaits_error_lines = errors_follow && cluster.settings.notifies_error_lines()};
  return track_jobs(memory, snapshot, rules);
}

std::optional<std::string> trouble_with_watched_fit(const Cluster& cluster) {
  try {
    scheduler::read_request(*cluster.scheduler, cluster.settings.notify_fit);
    return std::nullopt;
  } catch (const UsageError& error) {
    return fmt::format("NOTIFY_FIT: {}", error.what());
  }
}

}  // namespace cs::refresh
