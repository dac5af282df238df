#include "cluster_status/views/fit_answer.h"

#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/fit_reasons.h"

namespace cs::views {
namespace {

using scheduler::Scheduler;
using scheduler::Submission;

std::vector<std::string> submit_flags(const FitOption& option, const Submission& submission,
                                      const Scheduler& scheduler) {
  std::vector<std::string> flags = scheduler.flags_for(option.request);
  for (const Submission::OtherFlag& flag : submission.other_flags) {
    flags.push_back(flag.text);
  }
  return flags;
}

std::string option_notes(const FitOption& option) {
  std::vector<std::string> notes{"room on " + ellipsize(join(option.nodes, ","), 40)};
  if (option.pending > 0) {
    notes.push_back(fmt::format("{} waiting here may go first", option.pending));
  }
  if (option.mig) {
    notes.emplace_back("MIG slices, not whole cards");
  }
  if (option.preemptible) {
    notes.emplace_back("may be preempted");
  }
  return join(notes, "; ");
}

ordered_json rejection_json(const FitRejection& rejection, const Report& report) {
  std::optional<sys_seconds> free_at;
  if (rejection.free_at) {
    free_at = report.snapshot->to_local_clock(*rejection.free_at);
  }
  return {
      {"cluster", report.id},
      {"partition", rejection.partition},
      {"reason", rejection_text(rejection, *report.snapshot, report.terms)},
      {"free_at", free_at},
  };
}

}  // namespace

ordered_json fit_json(const std::vector<ClusterFit>& answers, const Submission& submission,
                      const Scheduler& scheduler) {
  ordered_json options = ordered_json::array();
  ordered_json rejected = ordered_json::array();
  std::vector<std::string> warnings = submission.warnings;
  for (const auto& [report, fit] : answers) {
    append(warnings, report.warning_texts());
    if (report.failure) {
      rejected.push_back({
          {"cluster", report.id},
          {"partition", ""},
          {"reason", "the cluster cannot be read: " + report.failure.message},
      });
    }
    for (const FitOption& option : fit.options) {
      options.push_back({
          {"cluster", report.id},
          {"partition", option.partition()},
          {"nodes", option.nodes},
          {"sbatch_args", submit_flags(option, submission, scheduler)},
          {"mig", option.mig},
          {"preemptible", option.preemptible},
      });
    }
    for (const FitRejection& rejection : fit.rejected) {
      rejected.push_back(rejection_json(rejection, report));
    }
  }
  return {
      {"fits", fits_anywhere(answers)},
      {"options", options},
      {"rejected", rejected},
      {"warnings", warnings},
  };
}

std::string fit_text(const std::vector<ClusterFit>& answers, const Submission& submission,
                     const Scheduler& scheduler) {
  const std::string_view script = first_non_empty({submission.script, "job.sh"});
  std::string options;
  TableRows rejected;
  for (const auto& [report, fit] : answers) {
    const std::string prefix = answers.size() > 1 ? fmt::format("  {}/", report.id) : "  ";
    for (const FitOption& option : fit.options) {
      const std::string line =
          scheduler.submit_line(submit_flags(option, submission, scheduler), script);
      options +=
          printable(fmt::format("{}{}: {}", prefix, option.partition(), option_notes(option)));
      options += fmt::format("\n    {}\n", printable(line));
    }
    for (const FitRejection& rejection : fit.rejected) {
      rejected.push_back({prefix + rejection.partition,
                          rejection_text(rejection, *report.snapshot, report.terms)});
    }
  }

  if (options.empty()) return "Does not fit now.\n" + format_table(rejected);
  std::string text = "Fits now:\n" + options;
  if (!rejected.empty()) {
    text += "Not in:\n" + format_table(rejected);
  }
  return text;
}

}  // namespace cs::views
