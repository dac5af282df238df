#include "cluster_status/views/job_page.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/gpu_report.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/log_printer.h"
#include "job_facts.h"
#include "job_notes.h"
#include "wait_page.h"

namespace cs::views {
namespace {

constexpr int64_t kLabelWidth = 11;
constexpr size_t kMostLinesOfAFact = 6;
constexpr size_t kMostFailuresListed = 8;
constexpr size_t kMostRunsListed = 10;
constexpr size_t kMostTasksListed = 20;

// It is never cut inside a number, which would name another task.
std::string short_range(const std::vector<int64_t>& tasks) {
  constexpr size_t kLongest = 40;
  const std::string range = format_range(tasks);
  return range.size() <= kLongest ? range : range.substr(0, range.rfind(',', kLongest)) + ",…";
}

class JobPageWriter {
 public:
  JobPageWriter(const JobPage& page, int64_t width) : page_(page), width_(width) {}

  std::string write() {
    add_facts();
    add_earlier_runs();
    add_files();
    add_cards();
    if (page_.chosen.is_array) {
      add_running_tasks();
      add_failures();
    }
    add_rerun();
    for (const gpu::GpuReport& report : files_.gpu_reports) {
      text_ += "\n" + gpu_report_text(report);
    }
    if (const Job* waiting = first_waiting_member(page_.chosen)) {
      text_ += wait_page_text(page_, *waiting, width_);
    }
    add_logs();
    return text_;
  }

 private:
  void add_fact(std::string_view label, std::string_view value) {
    if (value.empty()) return;
    text_ += pad_right(label, kLabelWidth) +
             indented_text(value, kLabelWidth, width_, kMostLinesOfAFact).substr(kLabelWidth);
  }

  void add_prose(std::string_view text, int64_t indent = 0) {
    text_ += indented_text(text, indent, width_, kMostLinesOfAFact);
  }

  std::string moment(std::optional<sys_seconds> time) const {
    return time ? format_local(snapshot_.to_local_clock(*time), "%F %T") : "";
  }

  std::string gpus_fact() const {
    const std::string count = count_or_unknown(job_.amount(resource::kGpu));
    const std::string type = gpu_type_of(job_, snapshot_);
    return type.empty() ? count : fmt::format("{} × {}", count, type);
  }

  void add_facts() {
    const bool is_array = page_.chosen.is_array;
    const auto add_amount = [&](std::string_view label, const std::string& amount) {
      add_fact(label, is_array && !equals_any(amount, {"", "0", "?"}) ? amount + " for each task"
                                                                      : amount);
    };
    const auto memory = job_.amount(resource::kMemory);

    add_fact("Job", fmt::format("{} ({})", row_.id, job_.whole_name()));
    add_fact("State", row_state_text(tr_, row_));
    if (!is_array && !files_.failures.empty()) {
      add_fact("Error", files_.failures.front().error.value_or(ErrorLine()).text);
    }
    add_fact("Partition", job_.partition);
    add_fact("Nodes", is_array ? "" : job_.nodes);
    add_amount("GPUs", gpus_fact());
    add_amount("CPUs", count_or_unknown(job_.amount(resource::kCpu)));
    add_amount("Memory", memory ? format_memory(*memory) : "?");
    add_amount("Time", is_array ? job_.limit_text : job_.elapsed_text + " / " + job_.limit_text);
    add_fact("Submitted", moment(job_.submit));
    add_fact("Started", is_array || job_.nodes.empty() ? "" : moment(job_.start));
    add_fact("Ended", page_.chosen.is_over() ? moment(row_.last_end) : "");
    add_fact("Note", note());
  }

  // An array's counts have their own line.
  std::string note() const {
    if (!page_.chosen.is_array) return note_on_row(tr_, row_, page_.report, NoteScope::OnOwnPage);
    if (row_.waiting != nullptr)
      return note_on_row(tr_, {.job = row_.waiting}, page_.report, NoteScope::OnOwnPage);
    return page_.chosen.is_over() ? tr_.list(use_texts(tr_, row_)) : "";
  }

  void add_earlier_runs() {
    const std::span<const Job> runs = earlier_runs_of(page_);
    for (size_t i = runs.size() - std::min(runs.size(), kMostRunsListed); i < runs.size(); ++i) {
      const Job& run = runs[i];
      add_fact(fmt::format("Run {}", i + 1),
               fmt::format("{} at {}, after {} on {}", state_text(tr_, run.state), moment(run.end),
                           run.elapsed ? format_duration(*run.elapsed) : "?", run.nodes));
    }
  }

  void add_files() {
    const auto add_path = [&](std::string_view label, const std::string& path) {
      text_ += pad_right(label, kLabelWidth) + printable(path) + '\n';
    };
    if (job_.output.is_terminal) {
      add_fact("Output", "It went to your terminal, and into no file");
    }
    for (const JobLog& log : files_.logs) {
      add_path(log.file.stream == scheduler::LogFile::Stream::Errors ? "Errors" : "Output",
               log.file.path);
      add_fact("", log.tail.trouble.empty() ? log.caveat : "It " + log.tail.trouble);
    }
  }

  void add_cards() {
    if (page_.chosen.is_array) return;
    for (const Card& card : job_.gpus) {
      add_fact(fmt::format("GPU {}", card.index),
               fmt::format("{} {}: {}% busy, {}/{} MiB", card.node, card.name,
                           count_or_unknown(card.util), count_or_unknown(card.mem_used),
                           count_or_unknown(card.mem_total)));
    }
  }

  void add_running_tasks() {
    TableRows rows;
    for (const Job& job : page_.chosen.members) {
      if (job.state == JobState::Running && rows.size() < kMostTasksListed) {
        rows.push_back({job.id, excerpt(job.nodes, 20), job.elapsed_text,
                        note_on_row(tr_, {.job = &job}, page_.report, NoteScope::OnOwnPage)});
      }
    }
    if (rows.empty()) return;

    const int64_t running = row_.counts.at(JobState::Running);
    text_ += running > count_of(rows)
                 ? fmt::format("\nRunning, the first {} of {}:\n", rows.size(), running)
                 : "\nRunning:\n";
    text_ += indented_table(rows, 2, width_);
  }

  void add_failure(const TaskFailure& failure) {
    const Job& job = *failure.jobs.front();
    const std::string cause = failure_text(tr_, job);
    add_prose(fmt::format("{} ({}): {}", format_count(failure.count(), "task"),
                          short_range(failure.tasks()),
                          cause.empty() ? state_text(tr_, job.state) : cause),
              2);
    if (failure.error) {
      add_prose(failure.error->text, 4);
    } else if (count_read(files_.failures) > 0) {
      add_prose("Their output was not read.", 4);
    }
  }

  void add_failures() {
    const std::vector<TaskFailure>& failures = files_.failures;
    if (failures.empty()) return;

    text_ += "\nFailed:\n";
    int64_t failed = 0;
    int64_t unlisted = 0;
    for (size_t i = 0; i < failures.size(); ++i) {
      failed += failures[i].count();
      if (i < kMostFailuresListed) {
        add_failure(failures[i]);
      } else {
        unlisted += failures[i].count();
      }
    }
    if (unlisted > 0) {
      add_prose(fmt::format("and {} more, which --json lists", unlisted), 2);
    }
    if (const int64_t read = count_read(failures); read > 0 && read < failed) {
      add_prose(
          fmt::format("The errors are those of a sample: {} of the {} failed tasks.", read, failed),
          2);
    }
  }

  void add_rerun() {
    if (files_.rerun.line.empty()) return;
    text_ += page_.chosen.is_array ? "\nTo run just those again:\n" : "\nTo run it again:\n";
    text_ += fmt::format("  {}\n", printable(files_.rerun.line));
    for (const std::string& note : rerun_notes(files_)) {
      add_prose(note);
    }
  }

  void add_logs() {
    if (std::ranges::all_of(files_.logs, [](const JobLog& log) { return log.tail.text.empty(); })) {
      return;
    }
    text_ += page_.chosen.is_array ? fmt::format("\nThe output of {} ends:\n", files_.id) : "\n";
    text_ += logs_text(files_.logs);
  }

  const JobPage& page_;
  const Translator& tr_ = page_.tr;
  const JobFiles& files_ = page_.files;
  const Snapshot& snapshot_ = *page_.report.snapshot;
  const JobRow row_ = row_of(page_);
  const Job& job_ = *row_.job;
  int64_t width_;
  std::string text_;
};

}  // namespace

std::string job_page_text(const JobPage& page, int64_t width) {
  return JobPageWriter(page, width).write();
}

}  // namespace cs::views
