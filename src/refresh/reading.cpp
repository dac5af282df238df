#include "cluster_status/refresh/reading.h"

#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "assemble.h"
#include "cache.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "file_cache.h"
#include "mock.h"
#include "refresher.h"
#include "ssh_transport.h"
#include "state.h"

namespace cs::refresh {
namespace {

/// The real clock, transport and cache of one cluster.
struct RealSurroundings {
  explicit RealSurroundings(const Cluster& cluster)
      : cache(cluster), transport(cluster, cache.folder()) {}

  Surroundings get() {
    return {.clock = clock, .transport = transport, .cache = cache, .random = os::random_number};
  }

  os::SystemClock clock;
  FileCache cache;
  SshTransport transport;
};

Reading reading_without_host(const Cluster& cluster, Failure failure) {
  Reading reading{.report = make_report(cluster, {}, {}, os::now()),
                  .next_at = os::now_precise() + kDefaultPause};
  reading.report.failure = std::move(failure);
  if (reading.report.vpn_configured) {
    reading.report.vpn = VpnState(VpnState::Status::Unknown);
  }
  return reading;
}

}  // namespace

Reading read_cluster(const Cluster& cluster, const ReadOptions& options) {
  if (cluster.settings.is_simulated()) return read_mock(cluster, options);
  if (Failure failure = ssh::check_host(cluster.settings)) {
    return reading_without_host(cluster, std::move(failure));
  }
  RealSurroundings real(cluster);
  return Refresher(cluster, options, real.get()).run();
}

bool is_due(const Cluster& cluster, const ReadOptions& options) {
  if (cluster.settings.is_simulated() || ssh::check_host(cluster.settings)) return false;
  RealSurroundings real(cluster);
  return Refresher(cluster, options, real.get()).has_work();
}

std::string cache_stamp(const Cluster& cluster) {
  return cluster.settings.is_simulated() ? "" : FileCache(cluster).stamp();
}

ssh::Exchange query_cluster(const Cluster& cluster, scheduler::Query query) {
  if (cluster.settings.is_simulated()) {
    return {.failure = {.kind = Failure::Kind::Mock,
                        .message = "A mock or the demo has no login node",
                        .remedy = "Use a real cluster."}};
  }
  if (Failure failure = ssh::check_host(cluster.settings)) return {.failure = std::move(failure)};

  RealSurroundings real(cluster);
  for (const scheduler::Section& section :
       scheduler::sections_about(*cluster.scheduler, scheduler::Topic::Identity)) {
    if (const auto part = real.cache.load_part(section)) {
      query.identity = part->text.view;
    }
  }
  State state = real.cache.load_state();
  return real.transport.exchange(
      query, {.timeout = query.budget + 5s, .may_dial = state.sign_in.refusals == 0}, state.route);
}

bool sign_in(const Cluster& cluster) {
  const Settings& settings = cluster.settings;
  if (const Failure failure = ssh::check_host(settings)) {
    throw std::runtime_error(fmt::format("{}. {}", failure.message, failure.remedy));
  }
  FileCache cache(cluster);
  if (const std::error_code error = os::make_dirs(cache.folder())) {
    throw std::runtime_error(cache_failure(settings, error).message);
  }

  ssh::Route route;
  if (!ssh::Link(settings, cache.folder(), route).sign_in()) return false;

  const os::steady_time deadline = os::steady_now() + 20s;
  while (cache.try_lock().is_held_by_another() && os::steady_now() < deadline) {
    if (!os::sleep_for(100ms)) break;
  }
  State state = cache.load_state();
  state.route = route;
  state.allow_another_try();
  cache.store_state(state);
  return true;
}

}  // namespace cs::refresh
