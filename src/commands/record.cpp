#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

// For other writers of the history.
constexpr milliseconds kRecordPatience = 1min;

struct RecordFlags {
  refresh::ClusterChoice choice;
  bool once = false;
  std::string since;
  bool reset = false;
  bool yes = false;
  bool json = false;
};

bool user_confirms(const std::string& question) {
  os::print_error(printable(question) + " [y/N] ");
  std::array<char, 16> answer{};
  if (std::fgets(answer.data(), answer.size(), stdin) == nullptr) return false;
  return equals_any(to_lower(trim(answer.data())), {"y", "yes"});
}

void reset_history(const refresh::ChosenClusters& clusters, bool without_asking) {
  const Settings& settings = clusters.first().settings;
  auto store = refresh::open_history(clusters.first());
  if (!store) {
    os::print("Nothing is recorded.\n");
    return;
  }
  const bool of_all = clusters.chosen_name.empty();
  const std::string subject = of_all ? "all the history" : "the history of " + settings.id();
  if (!without_asking &&
      !user_confirms(fmt::format("Erase {} in {}?", subject, settings.history_db))) {
    throw std::runtime_error("Nothing was erased");
  }
  store->reset(of_all ? "" : refresh::history_name(settings).host);
  os::print("Erased.\n");
}

struct RecordPass {
  /// Every cluster was read.
  bool is_whole = true;
  int64_t new_events = 0;
  sys_milliseconds next_at;
};

void import_since(const refresh::Cluster& cluster, const Report& report, sys_seconds since,
                  RecordPass& pass) {
  history::Store store(cluster.settings.history_db, kRecordPatience);
  const auto tell_progress = [](const refresh::ImportProgress& progress) {
    os::print_error(fmt::format("Imported up to {}: {}%, {} new events\n",
                                format_local(progress.reached, "%F %H:%M"), progress.percent,
                                progress.new_events));
  };
  const refresh::ImportProgress result =
      refresh::import_jobs(cluster, *report.snapshot, since, store, tell_progress);
  pass.new_events += result.new_events;
  if (!result.trouble) return;
  pass.is_whole = false;
  tell_error(fmt::format("{} failed at {}: {}", report.terms.list_ended_jobs,
                         format_local(result.reached, "%F"), *result.trouble));
}

// `told` has each cluster's troubles as they were last told, so that they are not told at every
// pass.
RecordPass record_clusters(const refresh::ChosenClusters& clusters, refresh::ReadOptions options,
                           std::optional<sys_seconds> since, std::vector<std::string>& told) {
  options.wait = true;
  options.with_all_jobs = true;
  options.with_job_log = true;
  RecordPass pass{.next_at = os::now_precise() + 5min};
  for (size_t i = 0; i < clusters.list.size() && !os::stop_requested(); ++i) {
    const refresh::Reading reading = refresh::read_one(clusters, i, options);
    const Report& report = reading.report;
    const std::string troubles = report.failure.message + join(report.warning_texts(), "");
    if (troubles != told[i] && !os::stop_requested()) {
      tell_troubles(report, clusters.has_several());
    }
    told[i] = troubles;

    if (report.failure) {
      pass.is_whole = false;
    } else if (since) {
      import_since(clusters.list[i], report, *since, pass);
    }
    pass.new_events += refresh::record_reading(clusters.list[i], reading, kRecordPatience);
    pass.next_at = std::min(pass.next_at, reading.next_at);
  }
  return pass;
}

void record_until_stopped(const refresh::ChosenClusters& clusters, sys_milliseconds next_at,
                          std::vector<std::string>& told) {
  while (os::sleep_for(next_at - os::now_precise())) {
    try {
      next_at = record_clusters(clusters, {.looping = true}, std::nullopt, told).next_at;
    } catch (const std::runtime_error& error) {
      warn(error.what());
      next_at = os::now_precise() + refresh::kDefaultPause;
    }
  }
}

ExitCode run_record(const RecordFlags& flags) {
  if (flags.choice.demo) {
    throw UsageError("the demo has its own made-up history, and is never recorded");
  }
  if (flags.reset && (flags.once || !flags.since.empty())) {
    throw UsageError("--reset goes with neither --once nor --since");
  }
  std::optional<sys_seconds> since;
  if (!flags.since.empty()) {
    since = require_moment("--since", flags.since, os::now());
  }
  if (since > os::now()) {
    throw UsageError("--since is in the future");
  }

  refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  if (flags.reset) {
    reset_history(clusters, flags.yes);
    return ExitCode::Success;
  }
  for (refresh::Cluster& cluster : clusters.list) {
    // A file that cannot be used is refused before the cluster is asked.
    const history::Store usable(cluster.settings.history_db, kRecordPatience);
    // We record here, so the refresh need not do so in passing.
    cluster.settings.history = false;
  }

  const std::string& path = clusters.first().settings.history_db;
  std::vector<std::string> told(clusters.list.size());
  const RecordPass pass = record_clusters(clusters, {.force = flags.choice.refresh}, since, told);
  if (flags.once || since) {
    if (flags.json) {
      os::print(to_json_line(
          {{"ok", pass.is_whole}, {"new_events", pass.new_events}, {"history", path}}));
    } else if (pass.is_whole) {
      os::print(
          fmt::format("Recorded {} new job events in {}\n", pass.new_events, printable(path)));
    }
    return pass.is_whole ? ExitCode::Success : ExitCode::ClusterUnreadable;
  }

  const auto has_source = [](const refresh::Cluster& cluster) {
    return cluster.settings.has_source();
  };
  if (std::ranges::none_of(clusters.list, has_source)) return ExitCode::ClusterUnreadable;
  os::print_error(fmt::format("Recording in {}; Ctrl-C stops.\n", printable(path)));
  record_until_stopped(clusters, pass.next_at, told);
  return ExitCode::Success;
}

}  // namespace

void add_record(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<RecordFlags>();
  CLI::App* command =
      program.add_subcommand("record",
                             "Keep a history of availability, GPU use and jobs\n"
                             "It records every job's changes of state, until it is stopped.");
  command->add_flag("--once", flags->once, "Record one refresh, and exit");
  command
      ->add_option("--since", flags->since,
                   "Import the jobs since this date (or as long ago as 7d), and exit")
      ->type_name("DATE");
  command->add_flag("--reset", flags->reset, "Erase the history, after asking");
  command->add_flag("-y,--yes", flags->yes, "With --reset: do not ask");
  command->add_flag("--json", flags->json, "With --once or --since: print JSON");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_record(*flags); });
}

}  // namespace cs::commands
