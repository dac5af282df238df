#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/job_files.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/job_files.h"
#include "cluster_status/views/job_page.h"
#include "cluster_status/views/jobs.h"
#include "cluster_status/views/translator.h"
#include "command.h"
#include "own_jobs.h"

namespace cs::commands {
namespace {

struct JobsFlags {
  refresh::ClusterChoice choice;
  std::optional<std::string> job;
  bool json = false;
  int64_t lines = 20;
};

ExitCode show_one_job(const std::string& word, const JobsFlags& flags) {
  OwnJobs own(flags.choice, /*with_error_lines=*/false);
  auto match = own.find(word);
  if (!match) return ExitCode::ClusterUnreadable;

  const Report& report = own.overview().clusters[match->cluster];
  const refresh::Cluster& cluster = own.clusters().list[match->cluster];
  ChosenJob chosen = std::move(match->jobs.front());
  if (const Job* waiting = first_waiting_member(chosen)) {
    own.read_queue_for(match->cluster, *waiting);
    own.add_usual_waits(waiting->whole_id());
    if (std::vector<ChosenJob> latest = choose_jobs(*report.snapshot, chosen.id); !latest.empty()) {
      chosen = std::move(latest.front());
    }
  }

  const views::JobFiles files =
      refresh::fetch_job_files(cluster, *report.snapshot, chosen, flags.lines);
  const Job* waiting = first_waiting_member(chosen);
  const views::WaitFacts wait =
      waiting == nullptr ? views::WaitFacts()
                         : refresh::fetch_wait_facts(cluster, *report.snapshot, *waiting);
  const views::Translator tr(own.overview().language);
  const views::JobPage page{
      .tr = tr, .report = report, .chosen = chosen, .files = files, .wait = wait};
  os::print(flags.json ? to_json_line(views::job_page_json(page))
                       : views::job_page_text(page, os::terminal_size().columns));
  return ExitCode::Success;
}

ExitCode list_jobs(const JobsFlags& flags) {
  OwnJobs own(flags.choice, /*with_error_lines=*/true);
  own.read_for_list();
  own.add_usual_waits();
  own.tell_troubles();

  const Overview& overview = own.overview();
  const bool is_readable =
      std::ranges::any_of(overview.clusters, [](const Report& report) { return !report.failure; });
  if (flags.json) {
    os::print(to_json_line(views::jobs_json(overview)));
  } else if (is_readable) {
    os::print(views::jobs_table(overview, os::terminal_size().columns));
  }
  return is_readable ? ExitCode::Success : ExitCode::ClusterUnreadable;
}

}  // namespace

void add_jobs(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<JobsFlags>();
  CLI::App* command = program.add_subcommand("jobs", "Your running, waiting and ended jobs");
  command
      ->add_option_function<std::string>(
          "JOB", [flags](const std::string& word) { flags->job = word; },
          "An id, a task or a name: only that job, with why it waits or failed, and the end of its "
          "output")
      ->check(job_word());
  command->add_flag("--json", flags->json, "Print JSON");
  command->add_option("-n,--lines", flags->lines, "Lines of output to show")
      ->transform(whole_number(0, 1000))
      ->capture_default_str();
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] {
    outcome.exit_code = flags->job ? show_one_job(*flags->job, *flags) : list_jobs(*flags);
  });
}

}  // namespace cs::commands
