#include "cluster_status/refresh/monitor.h"

#include <algorithm>
#include <any>
#include <atomic>
#include <chrono>
#include <ctime>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "cluster_status/config/config.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {
namespace {

// A huge sweep that keeps changing would keep a laptop warm at the usual pace. The longest pause
// ends before the data is stale.
milliseconds pause_after_reading(const Report& report, std::clock_t processor_time) {
  constexpr int kPausePerWork = 150;
  constexpr milliseconds kLongestCoolingPause = 50s;
  if (report.snapshot->folded_jobs.empty()) return 0ms;
  const milliseconds work(static_cast<int64_t>(processor_time) * 1000 / CLOCKS_PER_SEC);
  return std::min(kPausePerWork * work, kLongestCoolingPause);
}

}  // namespace

class Monitor::Poller {
 public:
  Poller(std::shared_ptr<const ChosenClusters> clusters, size_t index, bool force,
         const os::Bell& news)
      : clusters_(std::move(clusters)), index_(index), news_(news), force_(force) {
    read({.cached_only = true});
    thread_ = std::thread([this] { poll_until_stopped(); });
  }

  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  ~Poller() { thread_.join(); }

  Report report() {
    const std::lock_guard guard(mutex_);
    return report_;
  }

  void force() {
    force_ = true;
    alarm_.ring();
  }

  void retire() {
    retired_ = true;
    alarm_.ring();
  }

  bool has_finished() const { return finished_; }

  /// Its own timer stands still while the machine sleeps, and knows nothing of other runs.
  void wake_if_needed() {
    std::unique_lock lock(mutex_);
    const std::optional<Rest> rest = rest_;
    lock.unlock();
    if (rest && (rest->is_outdated() || rest->stamp != cache_stamp(cluster()))) {
      alarm_.ring();
    }
  }

 private:
  /// The wait between two reads.
  struct Rest {
    sys_milliseconds from;
    sys_milliseconds until;
    /// The cache's, as we have read it.
    std::string stamp;

    bool clock_jumped() const {
      constexpr seconds kLongestStep = 30s;
      const sys_milliseconds now = os::now_precise();
      return now < from - kLongestStep || now > until + kLongestStep;
    }
    bool is_outdated() const { return clock_jumped() || os::now_precise() >= until; }
  };

  const Cluster& cluster() const { return clusters_->list[index_]; }

  // Returns when to read again.
  sys_milliseconds read(ReadOptions options) {
    options.with_error_lines = true;
    options.may_fold_jobs = true;
    options.may_use_snapshot = true;
    options.memo = &memo_;
    sys_milliseconds next_at;
    try {
      const std::clock_t began = std::clock();
      Reading reading = read_one(*clusters_, index_, options);
      next_at = reading.next_at;
      if (reading.has_asked || cluster().settings.is_simulated()) {
        next_at = std::max(
            next_at, os::now_precise() + pause_after_reading(reading.report, std::clock() - began));
      }
      const std::lock_guard guard(mutex_);
      report_ = std::move(reading.report);
    } catch (const std::exception& error) {
      const std::lock_guard guard(mutex_);
      report_.failure = {
          .kind = Failure::Kind::Internal, .message = error.what(), .remedy = "Please report it."};
      next_at = os::now_precise() + kDefaultPause;
    }
    news_.ring();
    return next_at;
  }

  void set_rest(std::optional<Rest> rest) {
    const std::lock_guard guard(mutex_);
    rest_ = std::move(rest);
  }

  void poll_until_stopped() {
    Rest rest{.from = os::now_precise(), .until = os::now_precise()};
    while (!retired_ && !os::stop_requested()) {
      // After a sleep, what is on show must turn stale before the refresh has come back.
      if (rest.clock_jumped()) {
        read({.cached_only = true});
      }

      if (force_ || rest.is_outdated()) {
        rest.until = read({.force = force_.exchange(false), .looping = true});
        rest.stamp = cache_stamp(cluster());
      } else if (std::string stamp = cache_stamp(cluster()); stamp != rest.stamp) {
        // Another run has refreshed, which may put our own turn off.
        rest.until = std::max(rest.until, read({.cached_only = true, .looping = true}));
        rest.stamp = std::move(stamp);
      }

      rest.from = os::now_precise();
      set_rest(rest);
      alarm_.wait(rest.until - rest.from + 1ms);
      set_rest(std::nullopt);
    }
    finished_ = true;
  }

  std::shared_ptr<const ChosenClusters> clusters_;
  size_t index_;
  const os::Bell& news_;
  os::Bell alarm_;
  std::any memo_;
  std::atomic<bool> force_;
  std::atomic<bool> retired_ = false;
  std::atomic<bool> finished_ = false;
  std::mutex mutex_;
  // Guarded by `mutex_`. There is no rest during a read.
  Report report_;
  std::optional<Rest> rest_;
  std::thread thread_;
};

Monitor::Monitor(ClusterChoice choice) : choice_(std::move(choice)) {
  os::catch_signals();
  os::return_freed_memory();
  start_pollers(choice_.refresh);
}

Monitor::~Monitor() { os::request_stop(); }

void Monitor::start_pollers(bool force) {
  for (auto& poller : pollers_) {
    poller->retire();
    retired_.push_back(std::move(poller));
  }
  pollers_.clear();
  std::erase_if(retired_, [](const auto& poller) { return poller->has_finished(); });

  clusters_ = std::make_shared<const ChosenClusters>(choose_clusters_leniently(choice_));
  for (size_t i = 0; i < clusters_->list.size(); ++i) {
    pollers_.push_back(std::make_unique<Poller>(clusters_, i, force, bell_));
  }
}

Overview Monitor::overview() {
  reload_time_zone();
  if (os::file_stamp(config_path()) != clusters_->config.stamp) {
    start_pollers(/*force=*/false);
  }
  std::vector<Report> reports;
  for (const auto& poller : pollers_) {
    poller->wake_if_needed();
    reports.push_back(poller->report());
    reports.back().now = os::now();
  }
  return make_overview(*clusters_, std::move(reports));
}

void Monitor::force_refresh() {
  for (const auto& poller : pollers_) {
    poller->force();
  }
}

}  // namespace cs::refresh
