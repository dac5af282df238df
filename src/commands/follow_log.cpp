#include "follow_log.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/own_jobs.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/job_files.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/file_answers.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/text/log_text.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/log_printer.h"
#include "output.h"

namespace cs::commands {
namespace {

using scheduler::FileGrowth;
using scheduler::LogFile;

constexpr int64_t kMostGrowth = 4 << 20;
// A call whose connection has died ends by itself on the login node.
constexpr seconds kLongestWatch = 30s;
// Each may leave a process behind on a hung file system.
constexpr int kMostFailuresInARow = 3;

std::optional<int64_t> width_of_output() {
  if (!os::output_is_terminal()) return std::nullopt;
  return os::terminal_size().columns;
}

class LogFollower {
 public:
  LogFollower(const FollowOptions& options, Job job) : options_(options), job_(std::move(job)) {}

  ExitCode run(const Snapshot& snapshot) {
    if (refresh::has_run(job_, snapshot)) {
      find_files();
      show_what_is_there();
    }
    tell_state();

    while (!os::stop_requested() && !os::output_is_closed()) {
      const sys_milliseconds next_at = read_job();
      const bool is_last_look = is_over(job_.state);
      const milliseconds pause =
          std::clamp<milliseconds>(next_at - os::now_precise(), 1s, kLongestWatch);
      if (is_reachable_ && !files_.empty()) {
        watch(is_last_look ? 0s : std::chrono::ceil<seconds>(pause), kMostGrowth);
      } else if (!is_last_look) {
        os::sleep_for(pause);
      }

      if (failures_in_a_row_ >= kMostFailuresInARow) {
        os::print(printer_.finish());
        tell_error("Cannot follow the output: " + last_failure_);
        return ExitCode::ClusterUnreadable;
      }
      if (is_last_look && is_reachable_ && failures_in_a_row_ == 0) return finish();
    }
    os::print(printer_.finish());
    return ExitCode::Success;
  }

 private:
  const refresh::Cluster& cluster() const { return options_.clusters.list[options_.cluster]; }

  void say(std::string_view text) {
    os::print(printer_.finish());
    tell_note(text);
  }

  void tell_state() {
    if (job_.state == JobState::Pending) {
      say(fmt::format("Waiting for job {} to start: {}", job_.id,
                      in_mid_sentence(views::waiting_reason_text(options_.tr, job_))));
    }
  }

  // Returns when to do so again.
  sys_milliseconds read_job() {
    const refresh::Reading reading =
        refresh::read_one(options_.clusters, options_.cluster, {.looping = true});
    const Report& report = reading.report;
    if (std::exchange(is_reachable_, !report.failure) && report.failure && !os::stop_requested()) {
      say(fmt::format("{}. Still trying", report.failure.message));
    }

    const std::vector<ChosenJob> found = choose_jobs(*report.snapshot, job_.id);
    if (!found.empty() && is_reachable_) {
      update(found.front().first());
    } else if (is_reachable_ && report.own_jobs.read_at && !report.own_jobs.is_old &&
               !report.snapshot->site.keeps_accounting) {
      job_.state = JobState::Gone;
    }
    return reading.next_at;
  }

  void update(Job latest) {
    complete_job_from(job_, latest);
    const JobState last_state = std::exchange(job_, std::move(latest)).state;
    if (!job_.nodes.empty()) {
      find_files();
    }
    if (last_state == job_.state) return;
    if (last_state == JobState::Pending && job_.state == JobState::Running) {
      say(fmt::format("Job {} has started on {}", job_.id, excerpt(job_.nodes, 60)));
    }
    tell_state();
  }

  void find_files() {
    std::vector<LogFile> files = cluster().scheduler->job_tools().log_files(job_);
    if (files == files_) return;
    files_ = std::move(files);
    positions_.clear();
    for (const LogFile& file : files_) {
      positions_.push_back({.path = file.path});
    }
  }

  void show_what_is_there() {
    is_first_look_ = true;
    watch(0s, refresh::bytes_for_lines(options_.first_lines));
    is_first_look_ = failures_in_a_row_ > 0;
  }

  void watch(seconds duration, int64_t most_bytes) {
    const ssh::Exchange exchange = refresh::query_cluster(
        cluster(),
        {.watch = {.files = positions_, .duration = duration, .most_bytes = most_bytes},
         .budget = duration + 20s},
        [this](std::string_view name, const scheduler::Answer& answer) {
          const auto growth = scheduler::read_growth(name, answer);
          if (growth && growth->file < files_.size()) {
            show(*growth);
          }
        });

    if (exchange.reply.complete || os::stop_requested()) {
      failures_in_a_row_ = 0;
      is_first_look_ = false;
      return;
    }
    ++failures_in_a_row_;
    last_failure_ = exchange.fault.failure.message;
    os::sleep_for(cluster().settings.refresh_interval);
  }

  void show(const FileGrowth& growth) {
    const LogFile& file = files_[growth.file];
    scheduler::FilePosition& position = positions_[growth.file];
    std::string_view text = growth.text;
    if (growth.from != position.offset && growth.from > 0 && last_lines(text, 1) != text) {
      take_until(text, '\n');
    }
    if (is_first_look_) {
      text = last_lines(text, options_.first_lines);
    } else if (growth.from < position.offset) {
      say(fmt::format("{} is being written anew", file.path));
    } else if (growth.from > position.offset) {
      say(fmt::format("{} grows too fast; {} bytes are left out", file.path,
                      growth.from - position.offset));
    }

    position.offset = growth.to;
    position.seam = growth.seam;
    if (!os::print(printer_.add(file, text, /*with_heading=*/files_.size() > 1))) {
      os::request_stop();
    }
  }

  ExitCode finish() {
    say(fmt::format("Job {}: {}", job_.id, views::ending_text(options_.tr, job_)));
    const bool has_shown_any = std::ranges::any_of(
        positions_, [](const scheduler::FilePosition& position) { return position.offset > 0; });
    if (!has_shown_any && !files_.empty()) {
      tell_note(fmt::format("{} is empty, or not on the login node", files_.front().path));
    }
    return ExitCode::Success;
  }

  const FollowOptions& options_;
  Job job_;
  /// None until the job has started. Each has the position at its index.
  std::vector<LogFile> files_;
  std::vector<scheduler::FilePosition> positions_;
  views::LogPrinter printer_{width_of_output()};
  bool is_first_look_ = false;
  bool is_reachable_ = true;
  int failures_in_a_row_ = 0;
  std::string last_failure_;
};

}  // namespace

ExitCode follow_log(const FollowOptions& options, const Job& job, const Snapshot& snapshot) {
  return LogFollower(options, job).run(snapshot);
}

}  // namespace cs::commands
