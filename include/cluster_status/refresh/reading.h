// From settings to a reading: the cache where it is fresh, else the cluster.
#pragma once

#include "cluster_status/config/settings.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/report.h"
#include "cluster_status/slurm/script.h"

namespace cs::refresh {

struct Ask {
  /// Everything now, whatever the cache or a back-off says.
  bool force = false;
  /// Wait for another run's refresh, and never settle for the last result.
  bool wait = false;
  bool cached_only = false;
  /// The caller comes back at `Reading::next_at`, so needs no slack.
  bool looping = false;
  /// Sections that the widgets never ask for: `JobDetail` and `Log`.
  std::vector<slurm::Section> extra = {};
};

struct Reading {
  Report report;
  slurm::Capture capture;
  /// What this call itself read from the cluster, and what has happened since the refresh before.
  std::vector<slurm::Section> fresh;
  std::vector<Event> events;
  /// When it is worth calling again, in milliseconds on this machine's clock.
  Int next_at = 0;
};

/// Never throws for what the cluster, the network or the cache does.
Reading read_cluster(const Settings& settings, const Ask& ask);
/// Whether `read_cluster` would do more than read the cache.
bool is_due(const Settings& settings, const Ask& ask);
/// Changes whenever any run finishes a refresh.
std::string cache_stamp(const Settings& settings);

/// One more query, outside the cache.
struct Exchange {
  Failure failure;
  /// Points into `text`.
  slurm::Reply reply;
  std::shared_ptr<const void> text;
};
Exchange ask_cluster(const Settings& settings, slurm::Query query);

/// Opens the shared connection on this terminal, and forgets earlier refusals. Returns ssh's exit status.
int sign_in(const Settings& settings);

/// "en" or "zh".
std::string language(const Settings& settings);

}  // namespace cs::refresh
