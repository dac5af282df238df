#include <array>
#include <cstdio>
#include <utility>

#include "cluster_status/os/files.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "commands.h"
#include "past.h"

namespace cs::commands {
namespace {

using slurm::Section;
constexpr Int kPatience = 60'000;

int reset(const Clusters& clusters, bool one_cluster, bool yes) {
  const Settings& settings = clusters.first();
  auto store = open_history(settings);
  if (!store) return os::print("Nothing is recorded.\n") ? 0 : kNo;
  if (!yes) {
    os::print_error(
        printable(fill("Erase {} in {}? [y/N] ", one_cluster ? "the history of " + settings.id() : "all the history",
                       settings.history_db)));
    std::array<char, 16> answer{};
    yes =
        std::fgets(answer.data(), answer.size(), stdin) != nullptr && one_of(lower(trim(answer.data())), {"y", "yes"});
  }
  if (!yes) fail("Nothing was erased");
  store->reset(one_cluster ? history_name(settings).host : "");
  return os::print("Erased.\n") ? 0 : kNo;
}

// A day at first, and longer stretches while they hold few jobs, so that no one query is heavy for slurmdbd.
std::optional<Int> import_jobs(const Settings& settings, const Snapshot& snapshot, Int since) {
  history::Store store(settings.history_db, kPatience);
  Int added = 0;
  for (Int from = since, length = kDay; from <= snapshot.now;) {
    slurm::Query query;
    query.sections = {Section::Log};
    query.budget = 300;
    query.log_from = std::max<Int>(from, kDay);
    query.log_to = from + length > snapshot.now ? 0 : from + length;
    const refresh::Exchange exchange = refresh::ask_cluster(settings, query);
    const auto answer = exchange.reply.answers.find(name_of(Section::Log));
    if (exchange.failure || answer == exchange.reply.answers.end() || answer->second.status != 0) {
      os::print_error(
          printable(fill("cluster-status: sacct failed at {}: {}", local_text(from, "%F"),
                         exchange.failure || answer == exchange.reply.answers.end() ? exchange.failure.message
                                                                                    : answer->second.cause())) +
          "\n");
      return std::nullopt;
    }
    auto jobs = slurm::read_accounting(answer->second.text, snapshot.zone);
    from += length;
    length = jobs.size() < 5000     ? std::min(2 * length, 365 * kDay)
             : jobs.size() > 50'000 ? std::max(length / 2, kHour)
                                    : length;
    added += store.record(history_name(settings), {0, 0, {}, {}, {{"", os::wall_ms(), snapshot.now, std::move(jobs)}}});
    os::print_error(fill("Imported up to {}: {}%, {} new events\n",
                         local_text(std::min(from, snapshot.now), "%F %H:%M"),
                         std::min<Int>(100, 100 * (from - since) / std::max<Int>(1, snapshot.now - since)), added));
  }
  return added;
}

struct Recorder {
  const Clusters& clusters;
  Strings troubles = Strings(clusters.size());
  Int added = 0, next_at = 0;

  // Returns whether every cluster was read.
  bool pass(bool force, bool looping, std::optional<Int> since) {
    bool whole = true;
    next_at = os::wall_ms() + 300'000;
    for (size_t i = 0; i < clusters.size() && !os::stop_requested(); ++i) {
      const Settings& settings = clusters.config.clusters[i];
      const refresh::Reading reading =
          read_one(clusters, i, {force, true, false, looping, {Section::JobDetail, Section::Log}});
      const Report& report = reading.report;
      next_at = std::min(next_at, reading.next_at);
      const std::string trouble = report.failure.message + join(report.warnings, "");
      if (trouble != std::exchange(troubles[i], trouble) && !os::stop_requested()) {
        if (report.failure) tell_failure(report, clusters.size() > 1);
        for (const auto& warning : report.warnings) warn(warning);
      }
      const auto imported = since && !report.failure ? import_jobs(settings, *report.snapshot, *since) : 0;
      whole = whole && !report.failure && imported;
      added += imported.value_or(0) + remember(settings, reading, kPatience);
    }
    return whole;
  }
};

}  // namespace

int record(const Strings& arguments) {
  Choice choice;
  bool once = false, erase = false, yes = false, json = false;
  std::string since;
  Options options(
      "record", "Records availability, GPU use and every job's changes of state in the history, until it is stopped.");
  options.flag("--once", once, "Record one refresh, and exit")
      .text("--since", since, "Import the jobs since this date (or as long ago as 7d) from sacct, and exit");
  options.flag("--reset", erase, "Erase the history, after asking")
      .flag("-y,--yes", yes, "With --reset: do not ask")
      .flag("--json", json, "With --once or --since: print JSON");
  choice.add_to(options);
  options.parse(arguments);
  if (choice.demo) wrong_call("the demo has its own made-up history, and is never recorded");
  if (erase && (once || !since.empty())) wrong_call("--reset goes with neither --once nor --since");
  const auto from = since.empty() ? std::nullopt : std::optional(read_moment("--since", since));
  if (from > os::now()) wrong_call("--since is in the future");
  Clusters clusters = choose(choice);
  if (erase) return reset(clusters, !choice.cluster.empty(), yes);
  // So that a file that cannot be used is refused before the cluster is asked; and here, not in passing, is where it is
  // written.
  for (auto& settings : clusters.config.clusters) {
    const history::Store usable(settings.history_db, kPatience);
    settings.history = false;
  }

  Recorder recorder{clusters};
  const bool whole = recorder.pass(choice.refresh, false, from);
  if (once || from) {
    if (json || whole)
      os::print(
          json ? Json::object({{"ok", whole}, {"new_events", recorder.added}, {"history", clusters.first().history_db}})
                         .dump() +
                     "\n"
               : fill("Recorded {} new job events in {}\n", recorder.added, printable(clusters.first().history_db)));
    return whole ? 0 : kUnreadable;
  }
  if (!any(clusters.config.clusters, std::mem_fn(&Settings::has_source))) return kUnreadable;
  os::print_error(fill("Recording in {}; Ctrl-C stops.\n", printable(clusters.first().history_db)));
  while (os::sleep_ms(recorder.next_at - os::wall_ms()) && !os::stop_requested()) {
    try {
      recorder.pass(false, true, std::nullopt);
    } catch (const std::runtime_error& error) {
      warn(error.what());
      recorder.next_at = os::wall_ms() + 15'000;
    }
  }
  return 0;
}

}  // namespace cs::commands
