#pragma once

#include <string>
#include <string_view>

#include "cluster_status/config/config.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"
#include "support/dice.h"
#include "support/fake_clock.h"
#include "support/fake_transport.h"
#include "support/memory_cache.h"

namespace cs {

/// Thrown to end a run at once, as `kill -9` does.
struct Killed {};

/// One user's front end and cluster. Each poll is a run of its own, as with the real binary.
class Simulation {
 public:
  explicit Simulation(std::string_view config_text = "");
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation() { clock.stop_processes(); }

  refresh::Reading poll(const refresh::ReadOptions& options = {});
  /// Begins a poll every `pause` until `duration` has passed, and gives the last reading.
  refresh::Reading poll_for(seconds duration, seconds pause = 15s);
  /// Polls every 15 s until there is no failure, and says how long that took. It gives up after a
  /// day.
  seconds time_to_recover();

  FakeClock clock;
  MemoryDisk disk;
  FakeTransport login{clock};
  Config config;
  refresh::Cluster cluster;
  /// What all runs so far would have notified, also those in the background.
  std::vector<Event> events;
  /// How long the slowest poll of `poll_for` has kept its front end waiting.
  milliseconds longest_poll = 0ms;

 private:
  void read_in_background(refresh::ReadOptions options);

  Dice dice_{1};
};

/// One of alice's, which has run for so long on one card.
std::string running_job_record(std::string_view name, seconds elapsed);

std::string all_warnings(const Report& report);

}  // namespace cs
