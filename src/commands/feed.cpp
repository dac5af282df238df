#include "feed.h"

#include <atomic>
#include <thread>

#include "cluster_status/os/files.h"

namespace cs::commands {

struct Feed::Poller {
  Poller(const std::shared_ptr<const Clusters>& clusters, size_t index, bool force) : forced(force) {
    read(*clusters, index, {false, false, true});
    thread = std::thread([this, clusters, index] { run(*clusters, index); });
  }
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  ~Poller() { thread.join(); }

  Int read(const Clusters& clusters, size_t index, const refresh::Ask& ask) {
    try {
      refresh::Reading reading = read_one(clusters, index, ask);
      const std::lock_guard guard(mutex);
      report = std::move(reading.report);
      return reading.next_at;
    } catch (const std::exception& error) {
      const std::lock_guard guard(mutex);
      report.failure = {"internal", error.what(), "Please report it."};
      report.stale = report.epoch.has_value();
      return os::wall_ms() + 15'000;
    }
  }

  void run(const Clusters& clusters, size_t index) {
    const Settings& settings = clusters.config.clusters[index];
    std::string stamp;
    Int last = os::wall_ms();
    for (Int next = 0; !quit && !os::stop_requested(); os::sleep_ms(250)) {
      // After a sleep, what is on show must turn stale before the refresh has come back.
      const bool jumped = std::abs(os::wall_ms() - last) > 30'000;
      if (jumped) read(clusters, index, {false, false, true});
      const bool due = jumped || forced || os::wall_ms() >= next;
      if (due || stamp != refresh::cache_stamp(settings)) {
        const Int later = read(clusters, index, {forced.exchange(false), false, !due, true});
        next = due || later > next ? later : next;
        stamp = refresh::cache_stamp(settings);
      }
      last = os::wall_ms();
    }
    done = true;
  }

  std::atomic<bool> forced, quit = false, done = false;
  std::mutex mutex;
  Report report;
  std::thread thread;
};

Feed::Feed(Choice choice) : choice_(std::move(choice)) {
  os::catch_signals();
  start(choice_.refresh);
}

Feed::~Feed() { os::request_stop(); }

void Feed::start(bool force) {
  for (auto& poller : pollers_) poller.quit = true;
  retired_.splice(retired_.end(), pollers_);
  retired_.remove_if([](const Poller& poller) { return poller.done.load(); });
  config_stamp_ = os::file_stamp(config_path());
  clusters_ = std::make_shared<const Clusters>(choose_quietly(choice_));
  for (size_t i = 0; i < clusters_->size(); ++i) pollers_.emplace_back(clusters_, i, force);
}

Overview Feed::overview() {
  if (os::file_stamp(config_path()) != config_stamp_) start(false);
  std::vector<Report> reports;
  for (auto& poller : pollers_) {
    const std::lock_guard guard(poller.mutex);
    reports.push_back(poller.report);
    reports.back().now = os::now();
  }
  return overview_of(*clusters_, std::move(reports));
}

void Feed::refresh() {
  for (auto& poller : pollers_) poller.forced = true;
}

}  // namespace cs::commands
