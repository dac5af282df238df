#include "cluster_status/views/fit_answer.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/fit_reasons.h"
#include "cluster_status/views/wait_text.h"
#include "fit_options.h"

namespace cs::views {
namespace {

using scheduler::ClusterFit;

constexpr size_t kMostOptionsInFull = 3;

std::string caveat_of(const FitOption& option) {
  if (option.mig) return " (MIG slices)";
  if (option.preemptible) return " (may be preempted)";
  return option.preempts > 0 ? " (by preempting)" : "";
}

class FitTextWriter {
 public:
  explicit FitTextWriter(const std::vector<ClusterFit>& answers) : answers_(answers) {}

  std::string text() const {
    if (scheduler::fits_anywhere(answers_)) {
      return options_text() + trial_text() +
             with_heading("Not now in:\n", rejections_text(Hints::Shown));
    }
    const std::string alternatives = alternatives_text();
    return wait_heading() + rejections_text(alternatives.empty() ? Hints::Shown : Hints::Hidden) +
           queued_text() + trial_text() + with_heading("From the history:\n", usual_waits_text()) +
           with_heading(scheduler::soonest_cluster(answers_) ? "Sooner:\n" : "Instead:\n",
                        alternatives);
  }

 private:
  static std::string with_heading(std::string_view heading, const std::string& body) {
    return body.empty() ? "" : std::string(heading) + body;
  }

  std::string name_of(const ClusterFit& answer, std::string_view partition) const {
    return answers_.size() > 1 ? fmt::format("{}/{}", answer.report.id, partition)
                               : std::string(partition);
  }

  std::string option_lines(const FitOption& option, const ClusterFit& answer,
                           std::string_view lead = "") const {
    const std::string notes =
        join(option_notes(option, answer.submission.request, *answer.report.snapshot), "; ");
    const std::string line = answer.submit_line_for(option);
    const std::string title = fmt::format("{}{}{}{}", lead, name_of(answer, option.partition()),
                                          notes.empty() ? "" : ": ", notes);
    return fmt::format("  {}\n    {}\n", printable(title), printable(line));
  }

  std::string options_text() const {
    std::string lines;
    bool plans_are_hidden = false;
    for (const ClusterFit& answer : answers_) {
      const std::vector<FitOption>& options = answer.fit.options;
      std::vector<std::string> others;
      for (size_t i = 0; i < options.size(); ++i) {
        if (i < kMostOptionsInFull) {
          lines += option_lines(options[i], answer);
        } else {
          others.push_back(name_of(answer, options[i].partition()) + caveat_of(options[i]));
        }
      }
      if (!others.empty()) {
        lines += fmt::format("  Also in {}.\n", printable(join(others, ", ")));
      }
      plans_are_hidden =
          plans_are_hidden || (!options.empty() && answer.report.snapshot->site.hides_jobs);
    }
    return (plans_are_hidden ? "May start now, unless a job that the site hides goes first:\n"
                             : "Fits now:\n") +
           lines;
  }

  std::string wait_heading() const {
    const auto is_hopeless = [](const ClusterFit& answer) {
      return !answer.report.failure && answer.fit.is_hopeless();
    };
    if (std::ranges::all_of(answers_, is_hopeless)) {
      return "Does not fit, and no wait would help.\n";
    }
    if (!scheduler::soonest_cluster(answers_)) return "Does not fit now.\n";
    return "Does not fit now. These estimates take every job to run until its time limit.\n";
  }

  // A partition that lacks the type or is closed to the user is listed only if they named it, or if
  // there is nothing else to say.
  std::string rejections_text(Hints hints) const {
    TableRows telling;
    TableRows all;
    for (const ClusterFit& answer : answers_) {
      const Report& report = answer.report;
      for (const FitRejection& rejection : answer.fit.rejected) {
        all.push_back({"  " + name_of(answer, rejection.partition),
                       rejection_text(rejection, *report.snapshot, report.terms, hints)});
        if (!rejection.is_beside_the_point() || !answer.submission.request.partitions.empty()) {
          telling.push_back(all.back());
        }
      }
    }
    if (!telling.empty()) return format_table(telling);
    if (scheduler::fits_anywhere(answers_)) return "";
    const auto is_like_the_first = [&](const std::vector<std::string>& row) {
      return row.back() == all.front().back();
    };
    if (all.size() > 1 && std::ranges::all_of(all, is_like_the_first)) {
      all = {{"  each partition", all.front().back()}};
    }
    return format_table(all);
  }

  std::string queued_text() const {
    const auto index = scheduler::soonest_cluster(answers_);
    if (!index) return "";
    const ClusterFit& answer = answers_[*index];
    return "To wait for it:\n" + option_lines(*answer.fit.soonest(), answer);
  }

  // A refusal to say is worth a line only where nothing else can be said.
  std::string usual_waits_text() const {
    TableRows told;
    TableRows declined;
    for (const ClusterFit& answer : answers_) {
      for (const FitRejection& rejection : answer.fit.rejected) {
        if (!rejection.usual_wait) continue;
        (rejection.usual_wait->has_time() ? told : declined)
            .push_back({"  " + name_of(answer, rejection.partition),
                        forecast_text(Translator(Language::English), *rejection.usual_wait)});
      }
    }
    declined.resize(std::min<size_t>(declined.size(), 1));
    return format_table(told.empty() ? declined : told);
  }

  std::string alternatives_text() const {
    std::string lines;
    size_t count = 0;
    for (const ClusterFit& answer : answers_) {
      for (const Alternative& alternative : answer.fit.alternatives) {
        if (++count > kMostAlternatives) break;
        const FitOption& option = alternative.option;
        const Snapshot& snapshot = *answer.report.snapshot;
        const std::string_view now = snapshot.site.hides_jobs ? "maybe now" : "now";
        const std::string when =
            option.later ? estimate_text(*option.later, snapshot) : std::string(now);
        const std::string change = alternative.change == Alternative::Change::Partition
                                       ? ""
                                       : " " + change_text(alternative) + ",";
        lines += option_lines(option, answer,
                              fmt::format("{}{} in ", when, change.empty() ? "," : change));
      }
    }
    return lines;
  }

  // A refusal is among the rejections.
  std::string trial_text() const {
    using Verdict = scheduler::Trial::Verdict;
    for (const ClusterFit& answer : answers_) {
      if (!answer.trial || answer.trial->verdict == Verdict::Refused) continue;
      if (answer.trial->verdict == Verdict::Accepted) {
        return fmt::format("Verified: {} accepts the first line above.\n",
                           answer.report.terms.submit);
      }
      return fmt::format("Not verified: {}\n", printable(answer.trial->message));
    }
    return "";
  }

  const std::vector<ClusterFit>& answers_;
};

}  // namespace

std::string fit_text(const std::vector<ClusterFit>& answers) {
  return FitTextWriter(answers).text();
}

}  // namespace cs::views
