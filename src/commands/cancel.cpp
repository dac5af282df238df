// The one command that changes anything on the cluster.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/translator.h"
#include "command.h"
#include "output.h"
#include "own_jobs.h"
#include "window.h"

namespace cs::commands {
namespace {

constexpr const char* kCancelCommand = "cancel";
constexpr size_t kMostRowsShown = 50;

struct CancelFlags {
  refresh::ClusterChoice choice;
  std::vector<std::string> jobs;
  bool yes = false;
  bool window = false;
};

/// What is to be cancelled, all on one cluster.
struct CancelPlan {
  size_t cluster = 0;
  std::vector<ChosenJob> jobs;
};

int64_t count_unfinished(const ChosenJob& chosen) {
  int64_t count = 0;
  for (const Job& job : chosen.members) {
    count += has_stopped(job.state) ? 0 : job.tasks;
  }
  return count;
}

// Any word that is not the user's job stops all.
CancelPlan plan_cancelling(const OwnJobs& own, const std::vector<std::string>& words) {
  CancelPlan plan;
  std::set<size_t> clusters;
  std::set<std::string> planned;
  for (const std::string& word : words) {
    const std::vector<OwnJobs::Match> matches = own.matches(word);
    if (matches.empty()) {
      throw std::runtime_error(fmt::format("{}{} Nothing was cancelled", own.no_such_job_text(word),
                                           own.no_such_job_text(word).ends_with('?') ? "" : "."));
    }

    bool has_unfinished = false;
    for (const OwnJobs::Match& match : matches) {
      for (const ChosenJob& chosen : match.jobs) {
        if (count_unfinished(chosen) == 0) continue;
        has_unfinished = true;
        clusters.insert(match.cluster);
        plan.cluster = match.cluster;
        if (planned.insert(chosen.id).second) {
          plan.jobs.push_back(chosen);
        }
      }
    }
    if (!has_unfinished) {
      tell_note(fmt::format("Job {} has already ended", excerpt(word, 60)));
    }
  }

  if (clusters.size() > 1) {
    throw UsageError("more than one cluster has such jobs; choose one with --cluster");
  }
  // A task that is named beside its whole array is counted with that.
  std::erase_if(plan.jobs, [&](const ChosenJob& chosen) {
    return names_tasks(chosen.id) && planned.contains(std::string(whole_id_of(chosen.id)));
  });
  return plan;
}

int64_t count_unfinished(const CancelPlan& plan) {
  int64_t count = 0;
  for (const ChosenJob& chosen : plan.jobs) {
    count += count_unfinished(chosen);
  }
  return count;
}

std::string plan_text(const CancelPlan& plan, const views::Translator& tr) {
  TableRows rows;
  for (const ChosenJob& chosen :
       std::span(plan.jobs).first(std::min(plan.jobs.size(), kMostRowsShown))) {
    const Job& job = chosen.first();
    std::map<JobState, int64_t> counts = chosen.counts();
    std::erase_if(counts, [](const auto& entry) { return has_stopped(entry.first); });
    std::string state = chosen.members.size() > 1 || job.tasks > 1
                            ? views::counts_text(tr, counts)
                            : views::state_text(tr, job.state);
    if (chosen.members.size() == 1 && job.state == JobState::Running && job.elapsed) {
      state += " for " + format_duration(*job.elapsed);
    }
    rows.push_back({"", excerpt(chosen.id, 30), cut_in_middle(printable(job.name), 30), state});
  }
  const size_t more = plan.jobs.size() - rows.size();
  return format_table(rows) + (more > 0 ? fmt::format("  and {} more\n", more) : "");
}

bool user_agrees(int64_t count) {
  os::print_error(count == 1 ? "Cancel it? [y/N] "
                             : fmt::format("Cancel these {} jobs? [y/N] ", count));
  return equals_any(to_lower(trim(os::read_typed_line().value_or(""))), {"y", "yes"});
}

// The scheduler is silent about a job that ended meanwhile, so we look. That also tells the front
// ends.
ExitCode tell_what_came_of(const CancelPlan& plan, const refresh::ChosenClusters& clusters,
                           sys_milliseconds sent_at) {
  const Report report =
      refresh::read_one(clusters, plan.cluster, {.wait = true, .jobs_not_before = sent_at}).report;
  int64_t cancelled = count_unfinished(plan);
  for (const ChosenJob& chosen : plan.jobs) {
    for (const ChosenJob& now :
         chosen.is_array ? std::vector<ChosenJob>() : choose_jobs(*report.snapshot, chosen.id)) {
      if (now.is_over() && !is_one_of(now.first().state, {JobState::Cancelled, JobState::Gone})) {
        tell_note(fmt::format("Job {} had ended by itself meanwhile", chosen.id));
        cancelled -= count_unfinished(chosen);
      }
    }
  }
  os::print(fmt::format("Cancelled {}.\n", format_count(cancelled, "job")));
  return ExitCode::Success;
}

// It is sent once. Whatever goes wrong, it is the user who decides on another try.
ExitCode carry_out(const CancelPlan& plan, const refresh::ChosenClusters& clusters) {
  const refresh::Cluster& cluster = clusters.list[plan.cluster];
  const ssh::Exchange exchange = refresh::query_cluster(
      cluster, {.extras = {{.name = kCancelCommand,
                            .argv = cluster.scheduler->job_tools().cancel_command(plan.jobs)}},
                .changes_cluster = true,
                .budget = 60s});

  const scheduler::Answer* answer = exchange.reply.find(kCancelCommand);
  if (answer == nullptr || answer->timed_out()) {
    tell_error(answer == nullptr ? exchange.fault.failure.message
                                 : "The scheduler gave no answer in time");
    os::print_error(
        "  It is not known whether anything was cancelled, and it is not tried again. See: "
        "cluster-status jobs\n");
    return ExitCode::ClusterUnreadable;
  }
  if (answer->status != 0) {
    throw std::runtime_error(fmt::format("Not all could be cancelled: {}", answer->cause()));
  }
  return tell_what_came_of(plan, clusters, os::now_precise());
}

ExitCode run_cancel(const CancelFlags& flags) {
  if (!flags.yes && !os::input_is_terminal()) {
    throw UsageError("cancel asks first, and there is no terminal to ask on; add --yes");
  }
  OwnJobs own(flags.choice, /*with_error_lines=*/false);
  own.read_anew();
  own.tell_troubles();
  if (!own.are_all_readable()) {
    // The job that is meant may be on the very cluster that cannot be read.
    tell_error(own.clusters().has_several()
                   ? "Nothing was cancelled. --cluster chooses one that can be read"
                   : "Nothing was cancelled");
    return ExitCode::ClusterUnreadable;
  }

  const CancelPlan plan = plan_cancelling(own, flags.jobs);
  if (plan.jobs.empty()) return ExitCode::No;
  const Settings& settings = own.clusters().list[plan.cluster].settings;
  const std::string place =
      own.clusters().config.clusters.size() > 1 ? " on " + printable(settings.id()) : "";
  // The question goes to standard error, and must not stand there alone.
  const std::string list = fmt::format("To be cancelled{}:\n{}", place,
                                       plan_text(plan, views::Translator(own.overview().language)));
  if (flags.yes || os::output_is_terminal()) {
    os::print(list);
  } else {
    os::print_error(list);
  }

  if (settings.is_simulated()) {
    throw std::runtime_error("These jobs are made up, so nothing was cancelled");
  }
  if (!flags.yes && !user_agrees(count_unfinished(plan))) {
    os::print_error("Nothing was cancelled.\n");
    return ExitCode::No;
  }
  return carry_out(plan, own.clusters());
}

// It never passes --yes on: the window is there to ask.
void cancel_in_window(const CancelFlags& flags) {
  std::vector<std::string> words{kCancelCommand};
  append(words, flags.jobs);
  run_in_new_window(refresh::choose_clusters(flags.choice),
                    "cancel-" + digest(flags.choice.cluster + shell_line(words)), words);
}

}  // namespace

void add_cancel(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<CancelFlags>();
  CLI::App* command =
      program.add_subcommand(kCancelCommand,
                             "Cancel jobs of your own\nIt shows what it will cancel, and asks "
                             "first. A name means all your jobs of that name.");
  command->add_option("JOB", flags->jobs, "Ids, tasks such as 7_3 or '7_[3-9]', or names")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(job_word())
      ->required();
  CLI::Option* yes = command->add_flag("-y,--yes", flags->yes, "Do not ask");
  command->add_flag("--window", flags->window, "Ask in a new Terminal window (macOS)")
      ->excludes(yes);
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] {
    if (flags->window) {
      cancel_in_window(*flags);
    } else {
      outcome.exit_code = run_cancel(*flags);
    }
  });
}

}  // namespace cs::commands
