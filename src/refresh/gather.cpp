#include "cluster_status/refresh/gather.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "cluster_status/config/config.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/notify/notify.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/dashboard.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/collections.h"
#include "freshness.h"
#include "system_language.h"

namespace cs::refresh {
namespace {

constexpr milliseconds kLongestWaitForWorkers = 2min;
// Another writer may hold the history, and a front end must not wait for long.
constexpr milliseconds kHistoryPatience = 1s;

// Where the settings lead to no cluster at all.
Failure config_failure(const ChosenClusters& clusters, const Settings& settings) {
  if (!clusters.mistake.empty()) {
    return {
        .kind = Failure::Kind::Config, .message = clusters.mistake, .remedy = "Correct --cluster."};
  }
  if (!clusters.config.refusal.empty() && !settings.has_source()) {
    return {.kind = Failure::Kind::Config,
            .message = clusters.config.refusal,
            .remedy = "Correct or replace the file; config.example shows the form."};
  }
  return {};
}

void add_config_warnings(Report& report, const Config& config, const Settings& settings) {
  std::vector<Warning> warnings;
  for (const std::string& text : config.warnings) {
    warnings.push_back({.source = Warning::Source::Config, .text = text});
  }
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  if (!config.refusal.empty() && settings.has_source()) {
    report.warn(config.refusal, Warning::Source::Config);
  }
}

// A worker is a process, so that a slow cluster's refresh still lands in the cache after we have
// printed and gone.
std::unique_ptr<os::Child> start_worker(const Cluster& cluster, const ReadOptions& options) {
  os::Command command{.argv = {os::own_path(), kWorkerFlag}};
  if (cluster.place > 0) {
    append(command.argv, {"--cluster", std::to_string(cluster.place)});
  }
  if (options.force) {
    command.argv.emplace_back("--refresh");
  }
  if (options.wait) {
    command.argv.emplace_back(kWorkerWaitsFlag);
  }
  return std::make_unique<os::Child>(command, os::Child::Mode::Detached);
}

struct PendingReading {
  /// Null where the cache was fresh.
  std::unique_ptr<os::Child> worker;
  std::optional<Reading> reading;
};

}  // namespace

Reading read_one(const ChosenClusters& clusters, size_t index, const ReadOptions& options) {
  const Cluster& cluster = clusters.list.at(index);
  const Settings& settings = cluster.settings;
  // A refresh has children and a lock to clean up.
  os::catch_signals();

  Reading reading;
  if (Failure failure = config_failure(clusters, settings)) {
    reading.report = {.place = cluster.place,
                      .terms = cluster.scheduler->terms(),
                      .now = os::now(),
                      .failure = std::move(failure)};
    reading.next_at = os::now_precise() + kDefaultPause;
  } else {
    reading = read_cluster(cluster, options);
  }
  if (index == 0) {
    add_config_warnings(reading.report, clusters.config, settings);
  }

  if (settings.notify && !reading.events.empty()) {
    notify::send_notifications(settings, display_language(settings), reading.events);
  }
  if (settings.history && !reading.fresh.empty()) {
    try {
      Recorder(clusters.config, cluster, kHistoryPatience).record(reading);
    } catch (const std::runtime_error& error) {
      reading.report.warn(error.what());
    }
  }
  return reading;
}

void read_in_background(const ChosenClusters& clusters, const ReadOptions& options) {
  repeat_background_reads(options, [&](const ReadOptions& next) {
    return !os::stop_requested() && read_one(clusters, 0, next).has_asked;
  });
}

void repeat_background_reads(ReadOptions options,
                             const std::function<bool(const ReadOptions&)>& read) {
  // By the end of one slow call another may be due, and we must not outlive the front ends for
  // long.
  constexpr int kMostCalls = 8;
  for (int calls = 0; calls < kMostCalls && read(options); ++calls) {
    options.force = false;
  }
}

std::vector<Reading> read_all(const ChosenClusters& clusters, const ReadOptions& options,
                              seconds grace) {
  std::vector<Reading> readings;
  if (!clusters.has_several()) {
    readings.push_back(read_one(clusters, 0, options));
    return readings;
  }

  std::vector<PendingReading> pending(clusters.list.size());
  for (size_t i = 0; i < pending.size(); ++i) {
    if (is_due(clusters.list[i], options)) {
      pending[i].worker = start_worker(clusters.list[i], options);
    }
  }

  ReadOptions from_cache = options;
  from_cache.cached_only = true;
  os::steady_time deadline = os::steady_now() + kLongestWaitForWorkers;
  const auto is_done = [](const PendingReading& one) { return one.reading.has_value(); };
  do {
    for (size_t i = 0; i < pending.size(); ++i) {
      PendingReading& one = pending[i];
      if (is_done(one) || (one.worker && !one.worker->ends_within(0ms))) continue;
      one.reading = read_one(clusters, i, from_cache);
      if (!one.reading->report.failure) {
        deadline = std::min(deadline, os::steady_now() + grace);
      }
    }
  } while (!std::ranges::all_of(pending, is_done) && os::steady_now() < deadline &&
           os::sleep_for(5ms));

  for (size_t i = 0; i < pending.size(); ++i) {
    if (is_done(pending[i])) {
      readings.push_back(std::move(*pending[i].reading));
      continue;
    }
    readings.push_back(read_one(clusters, i, from_cache));
    if (options.wait) {
      readings.back().report.failure =
          busy_failure("The cluster has not answered yet", "Try again in a moment.");
    }
  }
  return readings;
}

Overview make_overview(const ChosenClusters& clusters, std::vector<Report> reports) {
  const Settings& settings = clusters.first().settings;
  return {.clusters = std::move(reports),
          .language = display_language(settings),
          .dashboard_url = find_dashboard(settings)};
}

Overview read_overview_at_once(const ChosenClusters& clusters, const ReadOptions& options) {
  std::vector<Report> reports;
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    ReadOptions from_cache = options;
    from_cache.cached_only = true;
    reports.push_back(read_one(clusters, i, from_cache).report);
    if (is_due(clusters.list[i], options)) {
      start_worker(clusters.list[i], options);
    }
  }
  return make_overview(clusters, std::move(reports));
}

std::vector<Report> read_reports_within(const ChosenClusters& clusters, const ReadOptions& options,
                                        milliseconds patience) {
  std::vector<std::unique_ptr<os::Child>> workers;
  for (const Cluster& cluster : clusters.list) {
    if (is_due(cluster, options)) {
      workers.push_back(start_worker(cluster, options));
    }
  }
  const os::steady_time deadline = os::steady_now() + patience;
  for (const auto& worker : workers) {
    worker->ends_within(std::max(0ms, deadline - os::steady_now()));
  }

  ReadOptions from_cache = options;
  from_cache.cached_only = true;
  std::vector<Report> reports;
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    reports.push_back(read_one(clusters, i, from_cache).report);
  }
  return reports;
}

Overview read_overview(const ChosenClusters& clusters, const ReadOptions& options) {
  std::vector<Report> reports;
  for (Reading& reading : read_all(clusters, options)) {
    reports.push_back(std::move(reading.report));
  }
  return make_overview(clusters, std::move(reports));
}

}  // namespace cs::refresh
