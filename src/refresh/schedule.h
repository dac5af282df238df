// Which sections are due. No I/O.
#pragma once

#include "cluster_status/refresh/reading.h"
#include "state.h"

namespace cs::refresh {

struct Schedule {
  const Settings& settings;
  const Ask& ask;
  const State& state;
  const slurm::Capture& capture;
  bool wants_accounting = false;

  /// The sections that this run has a use for, in the cache or not.
  std::vector<slurm::Section> wanted() const;
  /// What to ask for now. Empty when nothing is worth a call.
  std::vector<slurm::Section> due(Int now, bool force) const;
  /// When the next call will be worth it.
  Int next_at() const;
  /// Milliseconds between reads, pacing included.
  Int interval(slurm::Section section) const;
  /// The partitions for the next probe of the nodes; empty for all.
  Strings probe_partitions() const;

 private:
  bool lacks(slurm::Section section) const;
  bool expired(slurm::Section section, Int now) const;
  bool accounting_due(Int now) const;
};

}  // namespace cs::refresh
