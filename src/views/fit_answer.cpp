#include "cluster_status/views/fit_answer.h"

#include <algorithm>
#include <string_view>
#include <utility>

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

using Options = std::vector<FitParagraph::Option>;

class FitWriter {
 public:
  explicit FitWriter(const std::vector<ClusterFit>& answers) : answers_(answers) {}

  std::vector<FitParagraph> write() {
    if (scheduler::fits_anywhere(answers_)) {
      paragraphs_.push_back({.heading = start_heading(), .options = options_now()});
      add_trial();
      add_unless_empty({.heading = "Not now in:", .reasons = rejection_rows(Hints::Shown)});
      return std::move(paragraphs_);
    }
    const Options sooner = alternatives();
    paragraphs_.push_back(
        {.heading = wait_heading(),
         .reasons = rejection_rows(sooner.empty() ? Hints::Shown : Hints::Hidden)});
    add_unless_empty({.heading = "To wait for it:", .options = queued_option()});
    add_trial();
    add_unless_empty({.heading = "From the history:", .reasons = usual_wait_rows()});
    add_unless_empty({.heading = scheduler::soonest_cluster(answers_) ? "Sooner:" : "Instead:",
                      .options = sooner});
    return std::move(paragraphs_);
  }

 private:
  void add_unless_empty(FitParagraph paragraph) {
    if (!paragraph.reasons.empty() || !paragraph.options.empty()) {
      paragraphs_.push_back(std::move(paragraph));
    }
  }

  std::string name_of(const ClusterFit& answer, std::string_view partition) const {
    return answers_.size() > 1 ? fmt::format("{}/{}", answer.report.id, partition)
                               : std::string(partition);
  }

  FitParagraph::Option option_of(const FitOption& option, const ClusterFit& answer,
                                 std::string_view lead = "") const {
    const std::string notes =
        join(option_notes(option, answer.submission.request, *answer.report.snapshot), "; ");
    return {.title = fmt::format("{}{}{}{}", lead, name_of(answer, option.partition()),
                                 notes.empty() ? "" : ": ", notes),
            .command = answer.submit_line_for(option)};
  }

  Options options_now() const {
    Options listed;
    for (const ClusterFit& answer : answers_) {
      const std::vector<FitOption>& options = answer.fit.options;
      std::vector<std::string> others;
      for (size_t i = 0; i < options.size(); ++i) {
        if (i < kMostOptionsInFull) {
          listed.push_back(option_of(options[i], answer));
        } else {
          others.push_back(name_of(answer, options[i].partition()) + caveat_of(options[i]));
        }
      }
      if (!others.empty()) {
        listed.push_back({.title = fmt::format("Also in {}.", join(others, ", "))});
      }
    }
    return listed;
  }

  std::string start_heading() const {
    const bool plans_are_hidden = std::ranges::any_of(answers_, [](const ClusterFit& answer) {
      return !answer.fit.options.empty() && answer.report.snapshot->site.hides_jobs;
    });
    return plans_are_hidden ? "May start now, unless a job that the site hides goes first:"
                            : "Fits now:";
  }

  std::string wait_heading() const {
    const auto is_hopeless = [](const ClusterFit& answer) {
      return !answer.report.failure && answer.fit.is_hopeless();
    };
    if (std::ranges::all_of(answers_, is_hopeless)) {
      return "Does not fit, and no wait would help.";
    }
    if (!scheduler::soonest_cluster(answers_)) return "Does not fit now.";
    return "Does not fit now. These estimates take every job to run until its time limit.";
  }

  // A partition that lacks the type or is closed to the user is listed only if they named it, or if
  // there is nothing else to say.
  TableRows rejection_rows(Hints hints) const {
    TableRows telling;
    TableRows all;
    for (const ClusterFit& answer : answers_) {
      const Report& report = answer.report;
      for (const FitRejection& rejection : answer.fit.rejected) {
        all.push_back({name_of(answer, rejection.partition),
                       rejection_text(rejection, *report.snapshot, report.terms, hints)});
        if (!rejection.is_beside_the_point() || !answer.submission.request.partitions.empty()) {
          telling.push_back(all.back());
        }
      }
    }
    if (!telling.empty()) return telling;
    if (scheduler::fits_anywhere(answers_)) return {};
    const auto is_like_the_first = [&](const std::vector<std::string>& row) {
      return row.back() == all.front().back();
    };
    if (all.size() > 1 && std::ranges::all_of(all, is_like_the_first)) {
      all = {{"each partition", all.front().back()}};
    }
    return all;
  }

  Options queued_option() const {
    const auto index = scheduler::soonest_cluster(answers_);
    if (!index) return {};
    const ClusterFit& answer = answers_[*index];
    return {option_of(*answer.fit.soonest(), answer)};
  }

  // A refusal to say is worth a line only where nothing else can be said.
  TableRows usual_wait_rows() const {
    TableRows told;
    TableRows declined;
    for (const ClusterFit& answer : answers_) {
      for (const FitRejection& rejection : answer.fit.rejected) {
        if (!rejection.usual_wait) continue;
        (rejection.usual_wait->has_time() ? told : declined)
            .push_back({name_of(answer, rejection.partition),
                        forecast_text(Translator(Language::English), *rejection.usual_wait)});
      }
    }
    declined.resize(std::min<size_t>(declined.size(), 1));
    return told.empty() ? declined : told;
  }

  Options alternatives() const {
    Options listed;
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
        listed.push_back(option_of(option, answer,
                                   fmt::format("{}{} in ", when, change.empty() ? "," : change)));
      }
    }
    return listed;
  }

  // A refusal is among the rejections.
  void add_trial() {
    using Verdict = scheduler::Trial::Verdict;
    for (const ClusterFit& answer : answers_) {
      if (!answer.trial || answer.trial->verdict == Verdict::Refused) continue;
      if (answer.trial->verdict == Verdict::Accepted) {
        paragraphs_.push_back({.heading = fmt::format("Verified: {} accepts the first line above.",
                                                      answer.report.terms.submit)});
      } else {
        paragraphs_.push_back({.heading = "Not verified: " + answer.trial->message});
      }
    }
  }

  const std::vector<ClusterFit>& answers_;
  std::vector<FitParagraph> paragraphs_;
};

}  // namespace

std::vector<FitParagraph> fit_paragraphs(const std::vector<ClusterFit>& answers) {
  return FitWriter(answers).write();
}

std::string fit_text(const std::vector<ClusterFit>& answers) {
  std::string text;
  for (FitParagraph& paragraph : fit_paragraphs(answers)) {
    text += printable(paragraph.heading) + '\n';
    for (std::vector<std::string>& row : paragraph.reasons) {
      row.front().insert(0, "  ");
    }
    text += format_table(paragraph.reasons);
    for (const FitParagraph::Option& option : paragraph.options) {
      text += fmt::format("  {}\n", printable(option.title));
      if (!option.command.empty()) {
        text += fmt::format("    {}\n", printable(option.command));
      }
    }
  }
  return text;
}

}  // namespace cs::views
