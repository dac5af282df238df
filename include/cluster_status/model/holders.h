// Who holds the cards, and who waits for them. Moments are on the cluster's clock.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"

namespace cs {

struct CardTally {
  int64_t held = 0;
  /// Those of `held` whose jobs another could preempt.
  int64_t preemptible = 0;
  /// Those of `held` that sit idle. Empty where none was measured.
  std::optional<int64_t> idle;
  /// What all waiting jobs ask for, with an array's tasks one by one.
  int64_t waiting = 0;
  /// The part of that whose jobs wait only for room, within their arrays' throttles.
  int64_t competing = 0;
  /// How many of `held` reach their jobs' time limits when.
  std::map<sys_seconds, int64_t> ends;
};

/// A user or an account.
struct Holder {
  std::string name;
  CardTally cards;
  /// By our name for the type, which is empty where it cannot be told.
  std::map<std::string, int64_t> held_by_type;
};

/// A waiting job that could take several types counts for each.
struct TypeHoldings {
  std::string name;
  /// On the nodes that are in service, by the nodes' own word.
  int64_t total = 0;
  int64_t used = 0;
  CardTally cards;
};

struct Holdings {
  /// The strongest first.
  std::vector<TypeHoldings> types;
  // Those that hold most come first.
  std::vector<Holder> users;
  std::vector<Holder> accounts;
  /// Held on nodes with several types, by jobs that do not say which they have.
  int64_t of_unknown_type = 0;
};

/// A card that a job holds, as it was measured.
struct MeasuredCard {
  std::string job_id;
  CardId card;
  bool is_idle = false;
};

struct HoldingsInput {
  const Snapshot& snapshot;
  const GpuNames& names;
  /// Everyone's that run or wait, as far as the site shows them.
  std::span<const Job> jobs;
  std::span<const MeasuredCard> measured;
  /// Our names for the types to count. Empty for all.
  std::vector<std::string> types;
};

Holdings count_holdings(const HoldingsInput& input);

}  // namespace cs
