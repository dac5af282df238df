// Who holds cards and does not use them.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"
#include "squares.h"

namespace cs::heatmap {

struct IdleJob {
  const Job* job = nullptr;
  int64_t idle = 0;
  int64_t held = 0;
};

struct IdleUser {
  std::string name;
  /// A card that several of their jobs share counts once.
  int64_t idle = 0;
  std::vector<IdleJob> jobs;
};

struct IdleCards {
  /// Users, and each one's jobs, come worst first: by idle cards, and then by how long held.
  std::vector<IdleUser> users;
  // Of the cards that are held.
  int64_t idle = 0;
  int64_t measured = 0;
  int64_t unmeasured = 0;
  /// Those of `idle` for which no job can be named.
  int64_t of_unknown_jobs = 0;
  /// Those of `idle` that have no mean, so that it may be only a pause.
  int64_t by_one_sample = 0;
};

/// A card is idle where its recent mean and its last sample are both under `percent`, as far as
/// they are known. Squares that a search passed over do not count. `now` is on the cluster's clock.
IdleCards find_idle_cards(const std::vector<MapNode>& nodes, int64_t percent, sys_seconds now);

}  // namespace cs::heatmap
