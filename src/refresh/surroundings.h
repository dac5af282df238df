#pragma once

#include <cstdint>
#include <functional>

#include "cache.h"
#include "cluster_status/os/clock.h"
#include "transport.h"

namespace cs::refresh {

/// All that a refresh touches outside itself. Tests pass stand-ins, and so run days in moments.
struct Surroundings {
  os::Clock& clock;
  Transport& transport;
  Cache& cache;
  std::function<uint64_t()> random;
  /// Starts a process that reads with `ReadOptions::in_background`, and may outlive this one.
  std::function<void(bool force)> start_background_reader;
};

}  // namespace cs::refresh
