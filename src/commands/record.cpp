#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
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

// It is not deleted, since a damaged file can often be mended, and one that is no database may not
// be ours at all.
void set_history_aside(const std::string& link) {
  const std::string path = os::target_of(link);
  const std::string aside =
      fmt::format("{}.damaged-{}", path, format_local(os::now(), "%Y%m%d-%H%M%S"));
  if (const std::error_code error = os::move_file(path, aside)) {
    throw std::runtime_error(fmt::format("Cannot move {}: {}", path, error.message()));
  }
  os::move_file(path + "-journal", aside + "-journal");
  os::set_permissions(aside, 0600);
  os::print(fmt::format("The file was damaged. It is now {}, and the history begins anew.\n",
                        printable(aside)));
}

void reset_history(const refresh::ChosenClusters& clusters, bool without_asking) {
  const Settings& settings = clusters.first().settings;
  if (!os::exists(settings.history_db)) {
    os::print("Nothing is recorded.\n");
    return;
  }
  const bool of_all = clusters.chosen_name.empty();
  const std::string subject = of_all ? "all the history" : "the history of " + settings.id();
  if (!without_asking &&
      !user_confirms(fmt::format("Erase {} in {}?", subject, settings.history_db))) {
    throw std::runtime_error("Nothing was erased");
  }

  try {
    if (auto store = refresh::open_history(clusters.first())) {
      store->reset(of_all ? "" : refresh::history_name(settings).host);
    }
    os::print("Erased.\n");
  } catch (const history::DamagedHistory&) {
    if (!of_all) {
      throw std::runtime_error(fmt::format(
          "{} is damaged, so it can only be reset for all clusters: leave out --cluster",
          settings.history_db));
    }
    set_history_aside(settings.history_db);
  }
}

refresh::ChosenClusters clusters_to_record(const refresh::ClusterChoice& choice) {
  refresh::ChosenClusters clusters = refresh::choose_clusters(choice);
  for (refresh::Cluster& cluster : clusters.list) {
    // A file that cannot be used is refused before the cluster is asked.
    const history::Store usable(cluster.settings.history_db, kRecordPatience);
    // We record here, so the refresh need not do so in passing.
    cluster.settings.history = false;
  }
  return clusters;
}

struct RecordPass {
  /// Every cluster was read, with its jobs.
  bool is_whole = true;
  int64_t new_events = 0;
  sys_milliseconds next_at;
};

void tell_progress(const refresh::ImportProgress& progress) {
  os::print_error(fmt::format("Imported up to {}: {}%, {}\n",
                              format_local(progress.reached, "%F %H:%M"), progress.percent,
                              format_count(progress.new_events, "new event")));
}

bool lacks_jobs(const refresh::Reading& reading) {
  return std::ranges::any_of(reading.failed, [](const scheduler::Section& section) {
    return is_one_of(section.topic, {scheduler::Topic::AllJobs, scheduler::Topic::JobLog});
  });
}

void record_cluster(const refresh::ChosenClusters& clusters, size_t index,
                    const refresh::Reading& reading, std::optional<sys_seconds> since,
                    RecordPass& pass) {
  const Report& report = reading.report;
  if (since && sections_about(*clusters.list[index].scheduler, scheduler::Topic::JobLog).empty()) {
    tell_error(fmt::format("--since works only on Slurm and PBS, and {} runs {}",
                           report.title_or_id(), report.terms.name));
    pass.is_whole = false;
    return;
  }
  refresh::Recorder recorder(clusters.config, clusters.list[index], kRecordPatience);
  const refresh::ImportProgress imported =
      since ? recorder.import_since(*since, report, tell_progress)
            : recorder.catch_up(reading, tell_progress);
  if (imported.trouble) {
    tell_error(fmt::format("{} failed at {}: {}", report.terms.list_ended_jobs,
                           format_local(imported.reached, "%F"), *imported.trouble));
  }
  pass.new_events += imported.new_events + recorder.record(reading);
  if (imported.trouble || (!since && lacks_jobs(reading))) {
    pass.is_whole = false;
  }
}

// `told` has each cluster's troubles as they were last told, so that they are not told at every
// pass.
RecordPass record_clusters(const refresh::ChosenClusters& clusters, refresh::ReadOptions options,
                           std::optional<sys_seconds> since, std::vector<std::string>& told) {
  options.wait = true;
  options.wait_for_all = true;
  options.with_all_jobs = true;
  options.with_job_log = true;
  told.resize(clusters.list.size());
  RecordPass pass{.next_at = os::now_precise() + 5min};
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    if (os::stop_requested()) {
      pass.is_whole = false;
      break;
    }
    const refresh::Reading reading = refresh::read_one(clusters, i, options);
    const Report& report = reading.report;
    const std::string troubles = report.failure.message + join(report.warning_texts(), "");
    if (troubles != told[i] && !os::stop_requested()) {
      tell_troubles(report, clusters.has_several());
    }
    told[i] = troubles;

    if (report.failure) {
      pass.is_whole = false;
    } else {
      record_cluster(clusters, i, reading, since, pass);
    }
    pass.next_at = std::min(pass.next_at, reading.next_at);
  }
  return pass;
}

void announce_recording(const refresh::ChosenClusters& clusters) {
  for (const refresh::Cluster& cluster : clusters.list) {
    refresh::announce_recorder(cluster.settings);
  }
}

// A config that cannot be used leaves the last one in force.
void record_until_stopped(const refresh::ClusterChoice& choice, refresh::ChosenClusters clusters,
                          sys_milliseconds next_at, std::vector<std::string>& told) {
  std::string config_stamp = clusters.config.stamp;
  while (os::sleep_for(std::min<milliseconds>(next_at - os::now_precise(), 1s))) {
    const std::string latest_stamp = os::file_stamp(clusters.config.path);
    // A time further off than any pause means that the clock was set back.
    const milliseconds left = next_at - os::now_precise();
    if (left > 0ms && left <= 5min && latest_stamp == config_stamp) continue;
    reload_time_zone();
    try {
      if (std::exchange(config_stamp, latest_stamp) != latest_stamp) {
        clusters = clusters_to_record(choice);
        os::print_error(fmt::format("The config has changed; recording in {}\n",
                                    printable(clusters.first().settings.history_db)));
      }
      announce_recording(clusters);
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

  if (flags.reset) {
    reset_history(refresh::choose_clusters(flags.choice), flags.yes);
    return ExitCode::Success;
  }

  const refresh::ChosenClusters clusters = clusters_to_record(flags.choice);
  const std::string& path = clusters.first().settings.history_db;
  if (!flags.once) {
    announce_recording(clusters);
  }
  std::vector<std::string> told;
  const RecordPass pass = record_clusters(clusters, {.force = flags.choice.refresh}, since, told);
  if (flags.once || since) {
    if (flags.json) {
      os::print(to_json_line(
          {{"ok", pass.is_whole}, {"new_events", pass.new_events}, {"history", path}}));
    } else if (pass.is_whole) {
      os::print(fmt::format("Recorded {} in {}\n", format_count(pass.new_events, "new job event"),
                            printable(path)));
    } else {
      tell_error(fmt::format("The record is not whole: {} in {}",
                             format_count(pass.new_events, "new job event"), path));
    }
    return pass.is_whole ? ExitCode::Success : ExitCode::ClusterUnreadable;
  }

  const auto has_source = [](const refresh::Cluster& cluster) {
    return cluster.settings.has_source();
  };
  if (std::ranges::none_of(clusters.list, has_source)) return ExitCode::ClusterUnreadable;
  os::print_error(fmt::format("Recording in {}; Ctrl-C stops.\n", printable(path)));
  record_until_stopped(flags.choice, clusters, pass.next_at, told);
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
