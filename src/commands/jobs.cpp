#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/job_files.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/jobs.h"
#include "cluster_status/views/translator.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct JobsFlags {
  refresh::ClusterChoice choice;
  std::optional<std::string> id;
  bool json = false;
  int64_t lines = 20;
};

bool is_single_job_id(std::string_view id) {
  return !id.empty() && is_digit(id.front()) &&
         id.find_first_not_of("0123456789_+") == std::string_view::npos;
}

ExitCode show_one_job(const refresh::ChosenClusters& clusters, const Overview& overview,
                      const std::string& id, const JobsFlags& flags) {
  const auto find_in = [&](const Report& report) {
    return find_job_row(*report.snapshot, report.summary.jobs, id);
  };
  const auto has_it = [&](const Report& report) { return find_in(report).has_value(); };

  bool some_are_unreadable = false;
  for (size_t i = 0; i < overview.clusters.size(); ++i) {
    const Report& report = overview.clusters[i];
    some_are_unreadable = some_are_unreadable || report.failure;
    const auto row = find_in(report);
    if (report.failure || !row) continue;
    if (std::ranges::count_if(overview.clusters, has_it) > 1) {
      warn(fmt::format("Another cluster has a job {} too; this is {}'s. --cluster chooses", id,
                       report.id));
    }

    const views::Translator tr(overview.language);
    const views::JobFiles files =
        refresh::fetch_job_files(clusters.list[i], *row->job, flags.lines);
    os::print(flags.json ? to_json_line(views::job_detail_json(tr, *row, report, files))
                         : views::job_detail_text(tr, *row, report, files));
    return ExitCode::Success;
  }
  if (some_are_unreadable) return ExitCode::ClusterUnreadable;
  throw std::runtime_error(
      fmt::format("You have no job {} running, waiting, or ended in the last day", id));
}

ExitCode run_jobs(const JobsFlags& flags) {
  if (flags.id && !is_single_job_id(*flags.id)) {
    throw UsageError("jobs takes one id, such as 123 or 123_4");
  }
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  Overview overview =
      refresh::read_overview(clusters, {.force = flags.choice.refresh, .wait = true});
  for (Report& report : overview.clusters) {
    if (!report.failure && (!report.own_jobs.read_at || report.own_jobs.failed)) {
      report.failure = {.kind = Failure::Kind::Scheduler,
                        .message = "Your jobs could not be read",
                        .remedy =
                            "Try again in a moment. Where they are slow to come, they are being "
                            "read in the background."};
    }
    tell_troubles(report, clusters.has_several());
  }
  if (flags.id) return show_one_job(clusters, overview, *flags.id, flags);

  const bool is_readable =
      std::ranges::any_of(overview.clusters, [](const Report& report) { return !report.failure; });
  if (flags.json) {
    os::print(to_json_line(views::jobs_json(overview)));
  } else if (is_readable) {
    os::print(views::jobs_table(overview));
  }
  return is_readable ? ExitCode::Success : ExitCode::ClusterUnreadable;
}

}  // namespace

void add_jobs(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<JobsFlags>();
  CLI::App* command = program.add_subcommand("jobs", "Your running, waiting and ended jobs");
  command->add_option_function<std::string>(
      "ID", [flags](const std::string& id) { flags->id = id; },
      "Only this job, with the tail of its output");
  command->add_flag("--json", flags->json, "Print JSON");
  command->add_option("-n,--lines", flags->lines, "Lines of output to show")
      ->transform(whole_number(0, 1000))
      ->capture_default_str();
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_jobs(*flags); });
}

}  // namespace cs::commands
