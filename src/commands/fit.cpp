#include <utility>

#include "cluster_status/os/files.h"
#include "cluster_status/slurm/sbatch.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/words.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

constexpr View kExamples =
    "Examples:\n  cluster-status fit 4                  four GPUs on one node\n  cluster-status fit a100:4 -t 2:00:00  "
    "with sbatch's flags: --gres, --gpus, -N, -c, --mem, -p, -C, -A, -q, ...\n"
    "  cluster-status fit job.sh             what its #SBATCH lines ask for\n  cluster-status fit 8 --wait && sbatch "
    "job.sh\n\nExits 0 if it fits, 1 if not, 3 if the cluster cannot be read. It never submits.\n";

// As for sbatch, the command line beats the script.
slurm::Submission read_request(const Strings& words) {
  if (words.empty()) wrong_call("fit needs a request, such as 4, a100:4, sbatch's flags or a job script");
  slurm::Submission submission;
  Request scratch;
  Strings shorthands;
  for (const auto& word : slurm::read_flags(words, submission)) {
    if ((to_int(word) || !os::exists(word)) && slurm::read_gpu_shorthand(word, scratch)) {
      shorthands.push_back(word);
    } else if (!std::exchange(submission.script, word).empty()) {
      wrong_call("fit takes one job script, and \"{}\" would be a second", word);
    }
  }
  if (shorthands.size() > 1 || (!shorthands.empty() && submission.request.wants_gpus()))
    wrong_call("the number of GPUs is given twice");
  if (const std::string script = submission.script; !script.empty()) {
    const auto text = os::read_file(script, 16 << 20);
    if (!text)
      wrong_call("\"{}\" is neither COUNT, TYPE:COUNT nor a script that can be read: {}", script, os::last_error());
    submission = {};
    submission.script = script;
    slurm::read_directives(*text, script, submission);
    // Names, output files and the like stay in the script.
    std::erase_if(submission.other_flags, [&](View flag) {
      return !any(submission.warnings,
                  [&](View warning) { return warning.starts_with(fill("{} ", before(flag, '='))); });
    });
    slurm::read_flags(words, submission);
  }
  if (!shorthands.empty()) slurm::read_gpu_shorthand(shorthands[0], submission.request);
  if (!submission.script.empty() && !submission.request.wants_gpus())
    submission.warnings.push_back(submission.script + " asks for no GPU");
  slurm::check_request(submission.request);
  return submission;
}

struct Answer {
  Report report;
  Fit fit;
};
using Answers = std::vector<Answer>;

bool fits(const Answers& answers) {
  return any(answers, [](const Answer& answer) { return !answer.fit.options.empty(); });
}
bool readable(const Answers& answers) {
  return any(answers, [](const Answer& answer) { return !answer.report.failure; });
}

Answer answer_from(const Report& report, const Settings& settings, const Request& request) {
  return {report, report.failure ? Fit() : find_fit(*report.snapshot, request, settings.partitions)};
}

Answers ask_all(const Clusters& clusters, const Request& request, bool force, Int& next_at, Int grace = 2000) {
  Answers answers;
  next_at = os::wall_ms() + 300'000;
  for (const auto& reading : read_all(clusters, {force, true}, grace)) {
    answers.push_back(answer_from(reading.report, clusters.config.clusters[answers.size()], request));
    next_at = std::min(next_at, reading.next_at);
  }
  const bool unheard =
      clusters.size() > 1 && any(answers, [](const Answer& answer) { return answer.report.failure.kind == "busy"; });
  return unheard && !fits(answers) && grace < 60'000 ? ask_all(clusters, request, false, next_at, 60'000) : answers;
}

// Everyone's jobs are the dearest thing to read, so only where it would help, and at most once a QUEUE_INTERVAL.
void add_free_times(Answers& answers, const Clusters& clusters, const Request& request) {
  for (size_t i = 0; i < answers.size(); ++i) {
    if (!any(answers[i].fit.rejected, [](const FitRejection& rejection) { return rejection.busy; })) continue;
    const Report report = read_one(clusters, i, {false, true, false, false, {slurm::Section::JobDetail}}).report;
    if (!report.failure) answers[i] = answer_from(report, clusters.config.clusters[i], request);
  }
}

std::string reason_of(const FitRejection& rejection, const Snapshot& snapshot) {
  if (!rejection.free_at) return rejection.reason;
  return fill("{}; running jobs' limits free enough in {} ({})", rejection.reason,
              span_text(std::max<Int>(0, *rejection.free_at - snapshot.now)),
              views::moment_text(*rejection.free_at, snapshot));
}

Strings flags_of(const FitOption& option, const slurm::Submission& submission) {
  Strings flags = slurm::sbatch_flags(option.request);
  flags.insert(flags.end(), submission.other_flags.begin(), submission.other_flags.end());
  return flags;
}

Json answers_json(const Answers& answers, const slurm::Submission& submission, const Strings& warnings) {
  Json options = Json::array();
  Json rejected = Json::array();
  for (const auto& [report, fit] : answers) {
    if (report.failure)
      rejected.push(Json::object({{"cluster", report.id},
                                  {"partition", ""},
                                  {"reason", "the cluster cannot be read: " + report.failure.message}}));
    for (const auto& option : fit.options)
      options.push(Json::object({{"cluster", report.id},
                                 {"partition", option.request.partitions[0]},
                                 {"nodes", option.nodes},
                                 {"sbatch_args", flags_of(option, submission)},
                                 {"mig", option.mig},
                                 {"preemptible", option.preempts}}));
    for (const auto& rejection : fit.rejected)
      rejected.push(
          Json::object({{"cluster", report.id},
                        {"partition", rejection.partition},
                        {"reason", reason_of(rejection, *report.snapshot)},
                        {"free_at", rejection.free_at ? Json(*rejection.free_at + report.snapshot->skew) : Json()}}));
  }
  return Json::object({{"fits", fits(answers)}, {"options", options}, {"rejected", rejected}, {"warnings", warnings}});
}

std::string answers_text(const Answers& answers, const slurm::Submission& submission) {
  std::string text = fits(answers) ? "Fits now:\n" : "Does not fit now.\n";
  std::vector<Strings> rejected;
  for (const auto& [report, fit] : answers) {
    const std::string prefix = answers.size() > 1 ? report.id + "/" : "";
    for (const auto& option : fit.options) {
      Strings notes{"room on " + cut(join(option.nodes, ","), 40)};
      if (option.pending > 0) notes.push_back(fill("{} waiting here may go first", option.pending));
      if (option.mig) notes.emplace_back("MIG slices, not whole cards");
      if (option.preempts) notes.emplace_back("may be preempted");
      text += printable(fill("  {}{}: {}", prefix, option.request.partitions[0], join(notes, "; "))) + "\n";
      text += printable(fill("    sbatch {} {}", shell_line(flags_of(option, submission)),
                             shell_word(submission.script.empty() ? "job.sh" : submission.script))) +
              "\n";
    }
    for (const auto& rejection : fit.rejected)
      rejected.push_back({"  " + prefix + rejection.partition, reason_of(rejection, *report.snapshot)});
  }
  return text + (rejected.empty() || !fits(answers) ? "" : "Not in:\n") + table_text(rejected);
}

// Waiting cures neither a missing setting nor a refused sign-in.
bool hopeless(const Answers& answers) {
  return !any(answers, [](const Answer& answer) {
    return !answer.report.failure.needs_sign_in() &&
           !one_of(answer.report.failure.kind, {"config", "mock", "slurm_missing", "denied"});
  });
}

}  // namespace

int fit(const Strings& arguments) {
  Choice choice;
  bool json = false, wait = false;
  std::string timeout;
  Options options("fit [COUNT | TYPE:COUNT] [SBATCH FLAGS] [SCRIPT]", "Where can this job start now?", kExamples);
  options.flag("--json", json, "Print JSON").flag("--wait", wait, "Return once it fits");
  options.text("--timeout", timeout, "With --wait: give up after this long, as in 90, 15m or 2:00:00");
  choice.add_to(options);
  const slurm::Submission submission = read_request(options.parse(arguments, Options::Rest::Anything));
  const auto patience = timeout.empty() ? std::optional(kDay * 365 * 100) : parse_span(timeout);
  if (!patience || (!timeout.empty() && !wait))
    wrong_call("--timeout goes with --wait, and takes a time such as 90, 15m or 2:00:00");
  const Clusters clusters = choose(choice);
  for (const auto& warning : submission.warnings) warn(warning);

  const Int deadline = os::wall_ms() + std::min(*patience, kDay * 365 * 100) * 1000;
  Int next_at = 0;
  Answers answers = ask_all(clusters, submission.request, choice.refresh, next_at);
  if (wait && !fits(answers) && os::is_terminal(2)) os::print_error(answers_text(answers, submission) + "Waiting...\n");
  while (wait && !fits(answers) && !hopeless(answers) && os::wall_ms() < deadline) {
    if (!os::sleep_ms(std::min(next_at, deadline) - os::wall_ms())) return kNo;
    answers = ask_all(clusters, submission.request, false, next_at);
  }
  if (!wait) add_free_times(answers, clusters, submission.request);

  Strings warnings = submission.warnings;
  for (const auto& answer : answers) {
    if (answer.report.failure) tell_failure(answer.report, answers.size() > 1);
    for (const auto& warning : answer.report.warnings) {
      warn(warning);
      warnings.push_back(warning);
    }
  }
  if (json) os::print(answers_json(answers, submission, warnings).dump() + "\n");
  if (!json && readable(answers)) os::print(answers_text(answers, submission));
  return fits(answers) ? 0 : readable(answers) ? kNo : kUnreadable;
}

}  // namespace cs::commands
