#include "cluster_status/refresh/reading.h"

#include <functional>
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
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "file_cache.h"
#include "mock.h"
#include "refresher.h"
#include "scheduler_choice.h"
#include "sign_ins.h"
#include "ssh_transport.h"
#include "state.h"
#include "surroundings.h"

namespace cs::refresh {
namespace {

void start_background_reader(const Cluster& cluster, const ReadOptions& options, bool force) {
  os::Command command{.argv = {os::own_path(), kBackgroundFlag}};
  if (cluster.place > 0) {
    append(command.argv, {"--cluster", std::to_string(cluster.place)});
  }
  if (force) {
    command.argv.emplace_back("--refresh");
  }
  if (options.wants_all_jobs_of(cluster)) {
    command.argv.emplace_back(kWithAllJobsFlag);
  }
  if (options.with_job_log) {
    command.argv.emplace_back(kWithJobLogFlag);
  }
  const os::Child reader(command, os::Child::Mode::Detached);
}

/// The real clock, transport and cache of one cluster.
struct RealSurroundings {
  explicit RealSurroundings(const Cluster& cluster)
      : cluster(cluster), cache(cluster), transport(cluster, cache.folder()) {
    adopt_remembered_scheduler(cluster, cache);
  }

  Surroundings get(const ReadOptions& options) {
    return {.clock = clock,
            .transport = transport,
            .cache = cache,
            .random = os::random_number,
            .start_background_reader = [this, options](bool force) {
              start_background_reader(cluster, options, force);
            }};
  }

  /// A refresh that holds the lock for too long is not waited for.
  void change_state(const std::function<void(State&)>& change) {
    wait_for_lock(cache, Cache::Lock::Main, clock, clock.steady() + 20s);
    State state = cache.load_state();
    change(state);
    cache.store_state(state);
    cache.unlock(Cache::Lock::Main);
  }

  const Cluster& cluster;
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
  return refresh_with_right_scheduler(cluster, options, real.get(options));
}

bool is_due(const Cluster& cluster, const ReadOptions& options) {
  if (cluster.settings.is_simulated() || ssh::check_host(cluster.settings)) return false;
  RealSurroundings real(cluster);
  return Refresher(cluster, options, real.get(options)).has_work();
}

std::string cache_stamp(const Cluster& cluster) {
  return cluster.settings.is_simulated() ? "" : FileCache(cluster).stamp();
}

ssh::Exchange query_cluster(const Cluster& cluster, scheduler::Query query,
                            const scheduler::AnswerStream::Receiver& on_answer) {
  if (cluster.settings.is_simulated()) {
    return {.fault = {.failure = {.kind = Failure::Kind::Mock,
                                  .message = "A mock or the demo has no login node",
                                  .remedy = "Use a real cluster."}}};
  }
  if (Failure failure = ssh::check_host(cluster.settings)) {
    return {.fault = {.failure = std::move(failure)}};
  }

  RealSurroundings real(cluster);
  for (const scheduler::Section& section :
       scheduler::sections_about(*cluster.scheduler, scheduler::Topic::Identity)) {
    if (const auto part = real.cache.load_part(section)) {
      query.identity = part->text.view;
    }
  }
  State state = real.cache.load_state();
  const bool is_paused = state.sign_in.is_paused(Moment::on(real.clock));
  ssh::Exchange exchange =
      real.transport.exchange(query,
                              {.timeout = query.budget + 2 * state.startup.took + 5s,
                               .may_dial = !is_paused,
                               .on_answer = on_answer},
                              state.route);
  if (exchange.fault.sign_in != ssh::Fault::SignIn::Unharmed) {
    real.change_state([&](State& latest) {
      latest.sign_in.note(exchange, Moment::on(real.clock));
      latest.sign_in.remember_refused(real.transport.credentials(ssh::KnownHosts::Include));
    });
  }
  return exchange;
}

os::Command tunnel_through_login_node(const Cluster& cluster, const std::string& host,
                                      int64_t port) {
  const FileCache cache(cluster);
  State state = cache.load_state();
  const ssh::Link link(cluster.settings, cache.folder(), state.route);
  if (!link.is_open()) {
    throw std::runtime_error("ssh has no shared connection open to the login node");
  }
  return link.tunnel(host, port);
}

bool sign_in(const Cluster& cluster) {
  const Settings& settings = cluster.settings;
  if (const Failure failure = ssh::check_host(settings)) {
    throw std::runtime_error(fmt::format("{}. {}", failure.message, failure.remedy));
  }
  RealSurroundings real(cluster);
  if (const std::error_code error = os::make_dirs(real.cache.folder())) {
    throw std::runtime_error(cache_failure(settings, error).message);
  }

  ssh::Route route;
  if (!ssh::Link(settings, real.cache.folder(), route).sign_in()) return false;

  real.change_state([&](State& state) {
    state.route = route;
    state.backoff = {};
    state.sign_in.note_success();
  });
  return true;
}

}  // namespace cs::refresh
