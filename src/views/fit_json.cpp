#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/fit_reasons.h"
#include "cluster_status/views/wait_text.h"
#include "fit_options.h"

namespace cs::views {
namespace {

using scheduler::ClusterFit;

std::optional<sys_seconds> start_on_our_clock(const FitOption& option, const Snapshot& snapshot) {
  return snapshot.to_local_clock(option.later ? option.later->time : snapshot.now);
}

ordered_json option_json(const FitOption& option, const ClusterFit& answer) {
  const Snapshot& snapshot = *answer.report.snapshot;
  return {
      {"cluster", answer.report.id},
      {"partition", option.partition()},
      {"nodes", option.nodes},
      {"gpus", model_labels(option)},
      {"sbatch_args", answer.flags_for(option)},
      {"command", answer.submit_line_for(option)},
      {"mig", option.mig},
      {"preemptible",
       answer.report.terms.tells_preemption ? ordered_json(option.preemptible) : nullptr},
      {"preempts", option.preempts},
      {"tasks_now", option.tasks_now},
      {"plans_known", are_plans_known(snapshot)},
      {"notes", option_notes(option, answer.submission.request, snapshot)},
  };
}

ordered_json alternative_json(const Alternative& alternative, const ClusterFit& answer) {
  const FitOption& option = alternative.option;
  ordered_json json = option_json(option, answer);
  json["change"] = change_text(alternative);
  json["starts_now"] = !option.later;
  json["start_estimate"] = start_on_our_clock(option, *answer.report.snapshot);
  return json;
}

ordered_json rejection_json(const FitRejection& rejection, const ClusterFit& answer) {
  const Report& report = answer.report;
  std::optional<sys_seconds> start;
  std::optional<std::vector<std::string>> flags;
  if (rejection.queued) {
    start = start_on_our_clock(*rejection.queued, *report.snapshot);
    flags = answer.flags_for(*rejection.queued);
  }
  return {
      {"cluster", report.id},
      {"partition", rejection.partition},
      {"reason", rejection_text(rejection, *report.snapshot, report.terms, Hints::Shown)},
      {"never", rejection.never},
      {"start_estimate", start},
      {"free_at", start},
      {"usual_wait_s", forecast_json(rejection.usual_wait)},
      {"sbatch_args", flags},
  };
}

ordered_json trial_json(const scheduler::Trial& trial) {
  using Verdict = scheduler::Trial::Verdict;
  std::optional<bool> accepted;
  if (trial.verdict != Verdict::Unknown) {
    accepted = trial.verdict == Verdict::Accepted;
  }
  return {{"accepted", accepted}, {"message", trial.message}};
}

}  // namespace

std::vector<std::string> submission_warnings(const std::vector<ClusterFit>& answers) {
  std::vector<std::string> warnings;
  for (const ClusterFit& answer : answers) {
    for (const std::string& warning : answer.submission.warnings) {
      add_unique(warnings, warning);
    }
  }
  return warnings;
}

ordered_json fit_json(const std::vector<ClusterFit>& answers) {
  const bool fits = scheduler::fits_anywhere(answers);
  ordered_json options = ordered_json::array();
  ordered_json rejected = ordered_json::array();
  ordered_json alternatives = ordered_json::array();
  ordered_json verification;
  std::vector<std::string> warnings = submission_warnings(answers);
  for (const ClusterFit& answer : answers) {
    const Report& report = answer.report;
    append(warnings, report.warning_texts());
    if (report.failure) {
      rejected.push_back({
          {"cluster", report.id},
          {"partition", ""},
          {"reason", "the cluster cannot be read: " + report.failure.message},
          {"start_estimate", nullptr},
      });
    }
    for (const FitOption& option : answer.fit.options) {
      options.push_back(option_json(option, answer));
    }
    for (const FitRejection& rejection : answer.fit.rejected) {
      rejected.push_back(rejection_json(rejection, answer));
    }
    for (const Alternative& alternative : answer.fit.alternatives) {
      if (!fits && alternatives.size() < kMostAlternatives) {
        alternatives.push_back(alternative_json(alternative, answer));
      }
    }
    if (answer.trial) {
      verification = trial_json(*answer.trial);
    }
  }
  return {
      {"fits", fits},
      {"options", options},
      {"rejected", rejected},
      {"alternatives", alternatives},
      {"verification", verification},
      {"warnings", warnings},
  };
}

}  // namespace cs::views
