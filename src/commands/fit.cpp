#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/fit_search.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/fit_answer.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

using scheduler::ClusterFit;

constexpr std::string_view kFitHelp =
    R"(A request is COUNT or TYPE:COUNT, {0}'s flags, a job script, or a mix:
  cluster-status fit 4                  four GPUs on one node
  cluster-status fit 4xa100 -t 2h       with flags: {1}, ...
  cluster-status fit 2 --vram 40G       two of any card with that much memory
  cluster-status fit job.sh             what its directives ask for
  cluster-status fit 8 --wait && {0} job.sh

On PBS and LSF it takes -t, -c, --mem, -N, -p and -A, their own flags, and #PBS or #BSUB lines.
Where it does not start now, fit says when it might, and what would start sooner.
Exits 0 if it starts now, 1 if not, 3 if the cluster cannot be read. It never submits.
)";

struct FitFlags {
  refresh::ClusterChoice choice;
  bool json = false;
  bool wait = false;
  bool interactive = false;
  bool verify = false;
  std::string timeout;
  std::optional<std::string> vram;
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

scheduler::TypedRequest request_of(const FitFlags& flags, const std::vector<std::string>& words) {
  scheduler::Submission submission{.interactive = flags.interactive};
  if (flags.vram) {
    submission.vram = parse_vram(*flags.vram);
    if (!submission.vram) {
      throw UsageError(
          fmt::format("--vram needs a size such as 40G, not \"{}\"", excerpt(*flags.vram)));
    }
  }
  return {words, submission};
}

ExitCode run_fit(const FitFlags& flags, const std::vector<std::string>& words) {
  scheduler::TypedRequest request = request_of(flags, words);
  const sys_milliseconds deadline = os::now_precise() + patience_of(flags);
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);

  refresh::FitSearch search(clusters, request, flags.choice.refresh);
  const std::vector<ClusterFit>& answers = search.answers();
  warn_all(views::submission_warnings(answers));
  if (flags.wait && search.is_worth_waiting()) {
    if (os::errors_go_to_terminal()) {
      os::print_error(views::fit_text(answers) + "Waiting...\n");
    }
    if (!search.wait_until(deadline)) return ExitCode::No;
  }
  if (flags.verify) {
    search.verify();
  }
  search.add_usual_waits();

  for (const ClusterFit& answer : answers) {
    tell_troubles(answer.report, clusters.has_several());
  }
  if (flags.json) {
    os::print(to_json_line(views::fit_json(answers)));
  } else if (scheduler::any_is_readable(answers)) {
    os::print(views::fit_text(answers));
  }
  if (scheduler::fits_anywhere(answers)) return ExitCode::Success;
  return scheduler::any_is_readable(answers) ? ExitCode::No : ExitCode::ClusterUnreadable;
}

}  // namespace

void add_fit(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<FitFlags>();
  const SchedulerTerms& terms = scheduler::default_scheduler().terms();
  CLI::App* command = program.add_subcommand("fit", "Where can this job start, and when?");
  command->footer(fmt::format(kFitHelp, terms.submit, terms.usual_flags));
  command->add_flag("--json", flags->json, "Print JSON");
  command
      ->add_option("--vram", flags->vram, "Take any card with at least this much memory, as in 40G")
      ->type_name("SIZE");
  command->add_flag("--interactive", flags->interactive,
                    "Print a line that opens a shell on the node");
  command->add_flag("--verify", flags->verify,
                    "Ask the scheduler once whether it accepts the first line, without submitting");
  command->add_flag("--wait", flags->wait, "Return once it fits, or at once if it never can");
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
