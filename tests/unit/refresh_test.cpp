#include <algorithm>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "refresh/cache.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fake_transport.h"
#include "support/simulation.h"
#include "support/snapshots.h"

namespace cs {

namespace {

using Kind = Failure::Kind;

std::vector<milliseconds> pauses_between(const std::vector<FakeTransport::Call>& calls) {
  std::vector<milliseconds> pauses;
  for (size_t i = 1; i < calls.size(); ++i) {
    pauses.push_back(calls[i].at - calls[i - 1].at);
  }
  return pauses;
}

}  // namespace

TEST_CASE("Over two days, each section is asked at its own pace and no faster") {
  Simulation simulation("REFRESH_INTERVAL=60\nQUEUE_INTERVAL=120");
  const refresh::Reading last = simulation.poll_for(48h, 30s);

  CHECK(count_of(simulation.login.calls) == 48h / 1min);
  CHECK(simulation.login.times_asked(slurm::kNodes) == 48h / 1min);
  CHECK(simulation.login.times_asked(slurm::kQueue) == 48h / 2min);
  CHECK(simulation.login.times_asked(slurm::kPartitions) == 48h / 5min);
  CHECK(simulation.login.times_asked(slurm::kEndedJobs) == 1);
  CHECK(simulation.login.times_asked(scheduler::kJobGpus) == 0);
  CHECK_FALSE(last.report.failure);
  CHECK(last.report.summary.idle.available == 4);
}

TEST_CASE("A slow command waits 30 times its own duration, and five minutes at most") {
  Simulation simulation;
  simulation.login.outputs[slurm::kNodes].took = 4s;
  simulation.login.outputs[slurm::kQueue].took = 11s;
  const refresh::Reading last = simulation.poll_for(1h);

  CHECK(simulation.login.times_asked(slurm::kNodes) == 1h / 2min);
  CHECK(simulation.login.times_asked(slurm::kQueue) == 1h / 5min);
  CHECK(last.report.stale_after() > 2min);
}

TEST_CASE("Data does not count as stale between two refreshes of a long interval") {
  CHECK(Simulation("REFRESH_INTERVAL=600").poll().report.stale_after() > 600s);
}

TEST_CASE("A cluster that turns us away for a day is asked ever less and is found again") {
  Simulation simulation;
  simulation.poll_for(15s);
  simulation.login.calls.clear();
  simulation.login.fail_with(kPortClosed);
  const refresh::Reading away = simulation.poll_for(24h);

  CHECK(away.report.failure.kind == Kind::Network);
  CHECK(away.report.is_stale());
  CHECK(away.report.read_at == kNow);
  CHECK(away.report.summary.idle.available == 4);

  // Each pause is from three quarters to the whole of 15 s, 30 s, 1 min and so on up to 5 min.
  const std::vector<milliseconds> pauses = pauses_between(simulation.login.calls);
  REQUIRE(count_of(pauses) >= 24h / 5min);
  milliseconds full = 15s;
  for (const milliseconds pause : pauses) {
    REQUIRE(pause >= full * 3 / 4);
    REQUIRE(pause <= full);
    full = std::min<milliseconds>(2 * full, 5min);
  }

  simulation.login.fail_with("");
  CHECK_FALSE(simulation.poll_for(5min + 15s).report.failure);
  simulation.login.calls.clear();
  simulation.poll_for(1min);
  CHECK(simulation.login.times_asked(slurm::kNodes) == 4);
}

TEST_CASE("After a weekend's sleep there is one call, which also asks what has ended") {
  Simulation simulation;
  simulation.poll_for(10min);
  simulation.login.calls.clear();
  simulation.clock.suspend(60h);

  CHECK(simulation.poll().report.read_at == whole_seconds(simulation.clock.now()));
  simulation.poll_for(10s, 1s);
  CHECK(simulation.login.calls.size() == 1);
  CHECK(simulation.login.times_asked(slurm::kEndedJobs) == 1);
}

TEST_CASE("Waking without a network shows the old data as old") {
  Simulation simulation;
  simulation.poll();
  simulation.clock.suspend(9h);
  simulation.login.fail_with(kPortClosed);

  const Report report = simulation.poll().report;
  CHECK(report.is_stale());
  CHECK(report.read_at == kNow);
}

TEST_CASE("A clock that is set back stops neither refreshes nor retries") {
  Simulation simulation;
  simulation.poll();
  simulation.clock.set_error(-24h);
  simulation.login.fail_with(kPortClosed);
  simulation.poll();
  CHECK(simulation.login.calls.size() == 2);

  simulation.clock.set_error(-48h);
  simulation.login.fail_with("");
  CHECK_FALSE(simulation.poll().report.failure);
}

TEST_CASE("A queue that stops answering is shown with its age, and the nodes stay fresh") {
  Simulation simulation;
  simulation.login.outputs[slurm::kQueue].text = "gpu|PENDING|bob|7\n";
  CHECK(simulation.poll().report.snapshot->partitions.at(0).pending == 1);

  simulation.login.outputs[slurm::kQueue] = {.status = 124};
  const Report report = simulation.poll_for(10min).report;
  CHECK_FALSE(report.failure);
  CHECK(report.snapshot->partitions.at(0).pending == 1);
  CHECK(contains(all_warnings(report),
                 "The queue could not be read (no answer in time); showing what was read at " +
                     format_local(kNow, "%b %d %H:%M")));
}

TEST_CASE("A queue that has never answered is unknown, not empty") {
  Simulation simulation;
  simulation.login.outputs[slurm::kQueue] = {.status = 124};
  const Report report = simulation.poll_for(10min).report;
  CHECK_FALSE(report.failure);
  CHECK_FALSE(report.snapshot->queue_known);
}

TEST_CASE("With the VPN down for a day, the cluster is not asked and connecting backs off") {
  Simulation simulation("TB_CONFIG=Uni\nAUTO_CONNECT=1");
  simulation.login.vpn = VpnState(VpnState::Status::Disconnected);
  CHECK(simulation.poll_for(24h, 1min).report.failure.kind == Kind::Vpn);
  CHECK(simulation.login.calls.empty());
  // At minutes 0, 2, 6, 14 and 30, and then every half hour.
  CHECK(simulation.login.vpn_connects == 4 + 47);

  simulation.login.vpn = VpnState(VpnState::Status::Connected);
  CHECK_FALSE(simulation.poll().report.failure);
}

TEST_CASE("The cluster is not asked while another run asks, or when the cache is unwritable") {
  Simulation simulation;

  SECTION("Another run") {
    simulation.disk.holders[refresh::Cache::Lock::Main] = &simulation;
    CHECK(simulation.poll().report.failure.kind == Kind::Busy);
  }

  SECTION("A full disk") {
    simulation.disk.error = std::make_error_code(std::errc::no_space_on_device);
    CHECK(simulation.poll_for(1h).report.failure.kind == Kind::Cache);
  }

  CHECK(simulation.login.calls.empty());
}

}  // namespace cs
