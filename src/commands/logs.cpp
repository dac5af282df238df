#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/job_files.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_files.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/log_printer.h"
#include "cluster_status/views/translator.h"
#include "command.h"
#include "follow_log.h"
#include "output.h"
#include "own_jobs.h"
#include "window.h"

namespace cs::commands {
namespace {

struct LogsFlags {
  refresh::ClusterChoice choice;
  std::string job;
  int64_t lines = 50;
  bool follow = false;
  bool window = false;
};

// Of a sweep, the task that has something to show from now on.
Job member_to_follow(const ChosenJob& chosen) {
  const auto running = std::ranges::find(chosen.members, JobState::Running, &Job::state);
  if (running != chosen.members.end()) return *running;
  const auto waiting =
      std::ranges::find_if(chosen.members, [](const Job& job) { return !is_over(job.state); });
  return waiting == chosen.members.end() ? most_telling_member(chosen) : *waiting;
}

Job job_to_show(const ChosenJob& chosen, const Snapshot& snapshot, bool follow) {
  Job job = follow ? member_to_follow(chosen) : most_telling_member(chosen);
  if (!job.is_task_range()) return job;
  const std::vector<std::string> ids = task_ids(job);
  const std::vector<ChosenJob> first =
      ids.empty() ? std::vector<ChosenJob>() : choose_jobs(snapshot, ids.front());
  return first.empty() ? job : first.front().first();
}

// Empty if it has some, or may yet.
std::string why_it_has_no_log(const Job& job, const Report& report, const views::Translator& tr,
                              bool follow) {
  if (job.output.is_terminal) {
    return fmt::format("Job {} wrote to your terminal, and into no file", job.id);
  }
  const bool has_no_path = job.output.out.empty() && job.output.errors.empty();
  if (has_no_path && job.work_dir.empty()) {
    return fmt::format("{} does not tell where job {} writes", report.terms.name, job.id);
  }
  if (refresh::has_run(job, *report.snapshot)) return "";
  if (is_over(job.state)) {
    return fmt::format("Job {} ended before it started, so it has no output", job.id);
  }
  if (follow) return "";
  return fmt::format("Job {} has not started: {}. Add -f to wait for it", job.id,
                     in_mid_sentence(views::waiting_reason_text(tr, job)));
}

void tell_of_earlier_runs(const Job& job, const Snapshot& snapshot) {
  const bool was_requeued = job.restarts > 0 || snapshot.earlier_runs.contains(job.id);
  if (!was_requeued) return;
  tell_note(job.nodes.empty()
                ? fmt::format("Job {} was requeued; this is from its earlier run", job.id)
                : fmt::format("Job {} was requeued. A new run overwrites the output of the last, "
                              "unless the job appends to it",
                              job.id));
}

void tell_of_late_output(const refresh::Cluster& cluster) {
  if (const std::string_view note = cluster.scheduler->terms().late_output; !note.empty()) {
    tell_note(note);
  }
}

ExitCode print_logs(const refresh::Cluster& cluster, const Snapshot& snapshot, const Job& job,
                    int64_t lines) {
  using FileOutcome = scheduler::FileText::Outcome;
  const std::vector<views::JobLog> logs = refresh::fetch_logs(cluster, snapshot, job, lines);
  os::print(views::logs_text(logs));

  const bool has_any =
      std::ranges::any_of(logs, [](const views::JobLog& log) { return log.tail.was_read(); });
  ExitCode exit_code = has_any ? ExitCode::Success : ExitCode::No;
  for (const views::JobLog& log : logs) {
    if (!log.caveat.empty()) {
      warn(log.caveat);
    }
    if (!log.tail.was_read()) {
      tell_error(fmt::format("{} {}", log.file.path, log.tail.trouble));
    }
    if (is_one_of(log.tail.outcome, {FileOutcome::Hung, FileOutcome::NotAsked})) {
      exit_code = ExitCode::ClusterUnreadable;
    }
  }
  if (!has_any && !is_over(job.state)) {
    tell_of_late_output(cluster);
  }
  if (!has_any && cluster.scheduler->job_tools().failed_to_open_output(job)) {
    tell_note(
        "The job failed because it could not create that file. Its folder must exist, and be yours "
        "to write in");
  }
  return exit_code;
}

ExitCode run_logs(const LogsFlags& flags) {
  OwnJobs own(flags.choice, /*with_error_lines=*/false);
  auto match = own.find(flags.job);
  // It may have started since the cache was filled.
  if (match && most_telling_member(match->jobs.front()).state == JobState::Pending) {
    own.read_anew();
    match->jobs = choose_jobs(*own.overview().clusters[match->cluster].snapshot,
                              std::string(match->jobs.front().id));
  }
  if (!match || match->jobs.empty()) return ExitCode::ClusterUnreadable;

  const refresh::Cluster& cluster = own.clusters().list[match->cluster];
  const Report& report = own.overview().clusters[match->cluster];
  const Snapshot& snapshot = *report.snapshot;
  const views::Translator tr(own.overview().language);
  const Job job =
      refresh::with_output_known(cluster, job_to_show(match->jobs.front(), snapshot, flags.follow));
  if (job.id != flags.job) {
    tell_note(fmt::format("Job {} ({}): {}", job.id, excerpt(job.name, 60),
                          views::state_text(tr, job.state)));
  }
  if (const std::string reason = why_it_has_no_log(job, report, tr, flags.follow);
      !reason.empty()) {
    throw std::runtime_error(reason);
  }
  tell_of_earlier_runs(job, snapshot);

  if (!flags.follow || is_over(job.state) || cluster.settings.is_simulated()) {
    return print_logs(cluster, snapshot, job, flags.lines);
  }
  tell_of_late_output(cluster);
  return follow_log(
      {.clusters = own.clusters(), .cluster = match->cluster, .tr = tr, .first_lines = flags.lines},
      job, snapshot);
}

void show_logs_in_window(const LogsFlags& flags) {
  std::vector<std::string> words{"logs", "-n", std::to_string(flags.lines)};
  if (flags.follow) {
    words.emplace_back("-f");
  }
  if (!flags.job.empty()) {
    words.push_back(flags.job);
  }
  run_in_new_window(refresh::choose_clusters(flags.choice),
                    "logs-" + digest(flags.choice.cluster + shell_line(words)), words);
}

}  // namespace

void add_logs(CLI::App& program, Outcome& outcome) {
  constexpr int64_t kMostLines = 1'000'000;
  const auto flags = std::make_shared<LogsFlags>();
  CLI::App* command =
      program.add_subcommand("logs", "The end of a job's standard output and standard error");
  command->add_option("JOB", flags->job, "An id, a task or a name; without one, your latest job")
      ->check(job_word());
  command->add_flag("-f,--follow", flags->follow,
                    "Wait for the job to start, and go on until it ends");
  command->add_option("-n,--lines", flags->lines, "Lines to show of each file")
      ->transform(whole_number(0, kMostLines))
      ->capture_default_str();
  command->add_flag("--window", flags->window, "Do it in a new Terminal window (macOS)");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] {
    if (flags->window) {
      show_logs_in_window(*flags);
    } else {
      outcome.exit_code = run_logs(*flags);
    }
  });
}

}  // namespace cs::commands
