#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "cluster_status/model/report.h"
#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/waits.h"
#include "command.h"
#include "mining_flags.h"
#include "output.h"

namespace cs::commands {
namespace {

constexpr int64_t kMostJobsReviewed = 1'000'000;
// Each is compared with thousands of others.
constexpr size_t kMostJobsForecast = 250'000;

struct WaitsFlags {
  refresh::ClusterChoice choice;
  std::string log;
  std::string columns;
  std::string forecasts;
  bool json = false;
};

void print_waits(const views::WaitsPage& page, const WaitsFlags& flags) {
  os::print(flags.json ? to_json_line(views::waits_json(page)) : views::waits_text(page));
}

void write_forecasts(const WaitEvidence& evidence, const std::string& path) {
  const size_t count = evidence.past.jobs().size();
  if (count > kMostJobsForecast) {
    throw UsageError(fmt::format(
        "--forecasts takes up to {} GPU jobs, and there are {}; give --log a shorter span",
        kMostJobsForecast, count));
  }
  write_output(path, views::forecasts_csv(evidence.past.ids(), replay_forecasts(evidence)));
}

ExitCode show_waits(const WaitEvidence& evidence, views::WaitsPage page, const WaitsFlags& flags) {
  if (!flags.forecasts.empty()) {
    write_forecasts(evidence, flags.forecasts);
  }
  if (!equals_any(flags.forecasts, {"-", "/dev/stdout"})) {
    page.review = review_waits(evidence);
    print_waits(page, flags);
  }
  return ExitCode::Success;
}

ExitCode waits_in_file(const WaitsFlags& flags) {
  const bool is_piped = flags.log == "-";
  if (!is_piped && !flags.forecasts.empty() && os::is_same_file(flags.log, flags.forecasts)) {
    throw UsageError("--forecasts would overwrite the file of --log");
  }
  const std::string name = is_piped ? "standard input" : flags.log;
  const auto bytes = is_piped ? os::read_standard_input() : os::read_file(flags.log);
  if (!bytes) {
    throw UsageError(fmt::format("cannot read {}: {}", name, os::why_unread(os::kLargestFile)));
  }
  WaitEvidence evidence;
  const std::string text = decode_text_file(*bytes);
  scheduler::read_saved_waits({.text = text, .name = name, .columns = flags.columns},
                              evidence.past);
  if (evidence.past.jobs().empty()) {
    throw std::runtime_error(fmt::format(
        "No job in {} asks for a GPU. A site that does not account for them records none", name));
  }
  evidence.has_only_own_jobs = evidence.past.has_one_user();
  return show_waits(
      evidence,
      {.source = name, .has_only_own_jobs = evidence.has_only_own_jobs, .is_from_file = true},
      flags);
}

std::string import_command(const refresh::ChosenClusters& clusters) {
  const std::string command = "cluster-status record --since 28d";
  return clusters.first().place == 0
             ? command
             : fmt::format("{} --cluster {}", command, shell_word(clusters.first().settings.id()));
}

ExitCode waits_in_history(const WaitsFlags& flags) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  if (clusters.has_several()) {
    tell_note(fmt::format("This is {}; --cluster chooses another", clusters.first().settings.id()));
  }
  // The cluster only lends its names for the cards, so its history is shown also without it.
  const Report report =
      refresh::read_one(clusters, 0, {.force = flags.choice.refresh, .wait = true}).report;
  warn_all(report.warning_texts());
  const auto evidence = refresh::load_wait_evidence(
      clusters.first(), report,
      {.most_jobs = kMostJobsReviewed, .with_ids = !flags.forecasts.empty()});
  if (!evidence) {
    tell_error("The history has no GPU jobs of the last weeks");
    if (report.read_at && !report.snapshot->site.keeps_accounting) {
      tell_note(
          "  This site keeps no accounting to import. Set HISTORY=1, and it fills as you watch.");
    } else {
      tell_note("  To import them from the accounting, run once: " + import_command(clusters));
    }
    return ExitCode::No;
  }
  if (!report.demo && os::now() - evidence->past.seen_until() > days(3)) {
    warn(fmt::format("The history ends on {}. To bring it up to date, run: {}",
                     format_local(evidence->past.seen_until(), "%F"), import_command(clusters)));
  }
  return show_waits(
      *evidence, {.source = report.title_or_id(), .has_only_own_jobs = evidence->has_only_own_jobs},
      flags);
}

}  // namespace

void add_waits(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<WaitsFlags>();
  CLI::App* command =
      program.add_subcommand("waits",
                             "How long do GPU jobs usually wait?\nIt reads the history, and tells "
                             "how often our forecasts would have held on it.");
  CLI::Option* log =
      command
          ->add_option("--log", flags->log,
                       "Read a file saved from the accounting, in place of the history")
          ->type_name("FILE");
  add_columns_flag(*command, flags->columns)->needs(log);
  command
      ->add_option("--forecasts", flags->forecasts,
                   "Also write what each job would have been told, as CSV")
      ->type_name("FILE");
  command->add_flag("--json", flags->json, "Print JSON");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] {
    ending_of_output(flags->forecasts, {"csv"});
    outcome.exit_code = flags->log.empty() ? waits_in_history(*flags) : waits_in_file(*flags);
  });
}

}  // namespace cs::commands
