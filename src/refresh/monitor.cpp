#include "cluster_status/refresh/monitor.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "cluster_status/config/config.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

class Monitor::Poller {
 public:
  Poller(std::shared_ptr<const ChosenClusters> clusters, size_t index, bool force)
      : clusters_(std::move(clusters)), index_(index), force_(force) {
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

  void force() { force_ = true; }
  void retire() { retired_ = true; }
  bool has_finished() const { return finished_; }

 private:
  // Returns when to read again.
  sys_milliseconds read(ReadOptions options) {
    options.with_error_lines = true;
    try {
      Reading reading = read_one(*clusters_, index_, options);
      const std::lock_guard guard(mutex_);
      report_ = std::move(reading.report);
      return reading.next_at;
    } catch (const std::exception& error) {
      const std::lock_guard guard(mutex_);
      report_.failure = {
          .kind = Failure::Kind::Internal, .message = error.what(), .remedy = "Please report it."};
      return os::now_precise() + kDefaultPause;
    }
  }

  void poll_until_stopped() {
    constexpr seconds kLongestStep = 30s;
    const Cluster& cluster = clusters_->list[index_];
    std::string stamp;
    sys_milliseconds next_at;
    sys_milliseconds last_step = os::now_precise();
    while (!retired_ && !os::stop_requested()) {
      // After a sleep, what is on show must turn stale before the refresh has come back.
      const bool clock_jumped = std::chrono::abs(os::now_precise() - last_step) > kLongestStep;
      if (clock_jumped) {
        read({.cached_only = true});
      }

      if (clock_jumped || force_ || os::now_precise() >= next_at) {
        next_at = read({.force = force_.exchange(false), .looping = true});
        stamp = cache_stamp(cluster);
      } else if (stamp != cache_stamp(cluster)) {
        // Another run has refreshed, which may put our own turn off.
        next_at = std::max(next_at, read({.cached_only = true, .looping = true}));
        stamp = cache_stamp(cluster);
      }
      last_step = os::now_precise();
      os::sleep_for(250ms);
    }
    finished_ = true;
  }

  std::shared_ptr<const ChosenClusters> clusters_;
  size_t index_;
  std::atomic<bool> force_;
  std::atomic<bool> retired_ = false;
  std::atomic<bool> finished_ = false;
  std::mutex mutex_;
  /// Guarded by `mutex_`.
  Report report_;
  std::thread thread_;
};

Monitor::Monitor(ClusterChoice choice) : choice_(std::move(choice)) {
  os::catch_signals();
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
    pollers_.push_back(std::make_unique<Poller>(clusters_, i, force));
  }
}

Overview Monitor::overview() {
  reload_time_zone();
  if (os::file_stamp(config_path()) != clusters_->config.stamp) {
    start_pollers(/*force=*/false);
  }
  std::vector<Report> reports;
  for (const auto& poller : pollers_) {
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
