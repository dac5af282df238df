#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/model/cluster_fit.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/fit_search.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/fit_answer.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

constexpr std::string_view kFitHelp =
    R"(A request is COUNT or TYPE:COUNT, {0}'s flags, a job script, or a mix:
  cluster-status fit 4                  four GPUs on one node
  cluster-status fit a100:4 -t 2:00:00  with flags: {1}, ...
  cluster-status fit job.sh             what its directives ask for
  cluster-status fit 8 --wait && {0} job.sh

Exits 0 if it fits, 1 if not, 3 if the cluster cannot be read. It never submits.
)";

struct FitFlags {
  refresh::ClusterChoice choice;
  bool json = false;
  bool wait = false;
  std::string timeout;
};

seconds patience_of(const FitFlags& flags) {
  constexpr seconds kEndlessWait = days(365 * 100);
  if (flags.timeout.empty()) return kEndlessWait;
  const auto patience = parse_duration(flags.timeout);
  if (!patience || !flags.wait) {
    throw UsageError("--timeout goes with --wait, and takes a time such as 90, 15m or 2:00:00");
  }
  return std::min(*patience, kEndlessWait);
}

ExitCode run_fit(const FitFlags& flags, const std::vector<std::string>& words) {
  const scheduler::Scheduler& dialect = scheduler::default_scheduler();
  const scheduler::Submission submission = scheduler::read_submission(dialect, words);
  const sys_milliseconds deadline = os::now_precise() + patience_of(flags);
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  warn_all(submission.warnings);

  refresh::FitSearch search(clusters, submission.request, flags.choice.refresh);
  const std::vector<ClusterFit>& answers = search.answers();
  if (flags.wait) {
    if (!fits_anywhere(answers) && os::errors_go_to_terminal()) {
      os::print_error(views::fit_text(answers, submission, dialect) + "Waiting...\n");
    }
    if (!search.wait_until(deadline)) return ExitCode::No;
  } else {
    search.add_times_of_room();
  }

  for (const ClusterFit& answer : answers) {
    tell_troubles(answer.report, clusters.has_several());
  }
  if (flags.json) {
    os::print(to_json_line(views::fit_json(answers, submission, dialect)));
  } else if (any_is_readable(answers)) {
    os::print(views::fit_text(answers, submission, dialect));
  }
  if (fits_anywhere(answers)) return ExitCode::Success;
  return any_is_readable(answers) ? ExitCode::No : ExitCode::ClusterUnreadable;
}

}  // namespace

void add_fit(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<FitFlags>();
  const SchedulerTerms& terms = scheduler::default_scheduler().terms();
  CLI::App* command = program.add_subcommand("fit", "Where can this job start now?");
  command->footer(fmt::format(kFitHelp, terms.submit, terms.usual_flags));
  command->add_flag("--json", flags->json, "Print JSON");
  command->add_flag("--wait", flags->wait, "Return once it fits");
  command
      ->add_option("--timeout", flags->timeout,
                   "With --wait: give up after this long, as in 90, 15m or 2:00:00")
      ->type_name("TIME");
  add_cluster_flags(*command, flags->choice);
  // All other words are the request, which the scheduler reads.
  command->allow_extras();
  command->callback(
      [flags, command, &outcome] { outcome.exit_code = run_fit(*flags, command->remaining()); });
}

}  // namespace cs::commands
