#include "saved_log.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"

namespace cs::slurm {
namespace {

constexpr std::string_view kHowToSave =
    "Save one with: sacct -a -X -P -S now-60days -o "
    "JobID,User,Partition,Submit,Eligible,Start,End,Timelimit,ReqTRES,AllocTRES,State";
// A title or a prompt may stand above the heading.
constexpr int64_t kMostLinesAboveHeading = 20;
constexpr int64_t kMostTasksOfARow = 1000;

// A spreadsheet may have put it in quotes.
std::string_view take_saved_cell(std::string_view& line, char separator) {
  if (!consume_prefix(line, "\"")) return trim(take_until(line, separator));
  const std::string_view cell = take_until(line, '"');
  take_until(line, separator);
  return trim(cell);
}

class SavedLogReader {
 public:
  SavedLogReader(std::string_view text, std::string_view name, JobTrace& trace)
      : rest_(text), name_(name), trace_(trace) {}

  void read() {
    read_heading();
    while (!rest_.empty()) {
      split_next_line();
      // Files may have been joined, each with its heading. A dot marks a job's step.
      const std::string_view id = cell(id_);
      const bool is_blank = std::ranges::all_of(cells_, &std::string_view::empty);
      if (!is_blank && id != heading_[id_.value_or(0)] && !contains(id, '.')) {
        read_job();
      }
    }
  }

 private:
  using Column = std::optional<size_t>;

  [[noreturn]] void refuse(std::string_view message) const {
    throw UsageError(fmt::format("{}:{}: {}", name_, line_number_, message));
  }

  void split_next_line() {
    std::string_view line = take_line(rest_);
    ++line_number_;
    const bool ends_in_empty_cell = line.ends_with(separator_);
    cells_.clear();
    while (!line.empty()) {
      cells_.push_back(take_saved_cell(line, separator_));
    }
    if (ends_in_empty_cell) {
      cells_.emplace_back();
    }
  }

  Column column_named(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      const auto found = std::ranges::find(heading_, name, to_lower);
      if (found != heading_.end()) return static_cast<size_t>(found - heading_.begin());
    }
    return std::nullopt;
  }

  Column require_column(std::string_view title, Column column) const {
    if (!column) {
      refuse(fmt::format("there is no column {}. {}", title, kHowToSave));
    }
    return column;
  }

  void read_heading() {
    while (!rest_.empty() && line_number_ < kMostLinesAboveHeading && !id_) {
      const std::string_view line = before(rest_, '\n');
      const size_t separator_at = line.find_first_of("|\t;,");
      separator_ = separator_at == std::string_view::npos ? '|' : line[separator_at];
      split_next_line();
      heading_ = cells_;
      id_ = heading_.size() > 1 && !contains(heading_.front(), ' ')
                ? column_named({"jobid", "jobidraw"})
                : std::nullopt;
    }
    if (!id_) {
      throw UsageError(
          fmt::format("{} has no heading of sacct -P with JobID in it. {}", name_, kHowToSave));
    }
    submit_ = require_column("Submit", column_named({"submit"}));
    start_ = require_column("Start", column_named({"start"}));
    end_ = require_column("End", column_named({"end"}));
    partition_ = require_column("Partition", column_named({"partition"}));
    requested_ = require_column("ReqTRES or AllocTRES", column_named({"reqtres", "alloctres"}));
    allocated_ = column_named({"alloctres"});
    limit_ = column_named({"timelimit", "timelimitraw"});
    eligible_ = column_named({"eligible"});
    state_ = column_named({"state"});
    user_ = column_named({"user", "uid"});
  }

  std::string_view cell(Column column) const {
    return column && *column < cells_.size() ? cells_[*column] : std::string_view();
  }

  // The zone does not matter, since only differences are used.
  sys_seconds time_in(Column column) const {
    const std::string_view text = cell(column);
    if (equals_any(text, {"", "Unknown", "None", "N/A"})) return kNotYet;
    const auto time = read_time(text, 0s);
    if (!time) {
      refuse(fmt::format("\"{}\" is no time as sacct writes it, such as 2026-03-01T14:05:00",
                         excerpt(text)));
    }
    return *time;
  }

  seconds limit() const {
    const std::string_view text = cell(limit_);
    const auto time = parse_clock(text);
    if (!time && !equals_any(text, {"", "UNLIMITED", "Partition_Limit", "INVALID"})) {
      refuse(fmt::format("\"{}\" is no time limit as sacct writes it, such as 1-12:00:00",
                         excerpt(text)));
    }
    return time.value_or(0s);
  }

  TracedJob times() const {
    TracedJob job{.submit = time_in(submit_), .start = time_in(start_), .end = time_in(end_)};
    if (job.submit == kNotYet) {
      refuse("the job has no time of submission");
    }
    // A job that was cancelled while it waited has a start too.
    if (cell(state_).starts_with("CANCELLED") && job.start == job.end && cell(allocated_).empty()) {
      job.start = kNotYet;
    }
    job.is_deferred = !cell(eligible_).empty() && time_in(eligible_) > job.submit + 1min;
    return job;
  }

  void read_job() {
    // A line may lack only the empty cell that `sacct -p` ends with.
    if (cells_.size() != heading_.size() &&
        !(heading_.back().empty() && cells_.size() + 1 == heading_.size())) {
      refuse(fmt::format(
          "it has {} cells and the heading {}, so it is cut short, or a cell has a \"{}\" in it",
          cells_.size(), heading_.size(), separator_));
    }
    const Resources resources = read_tres(first_non_empty({cell(requested_), cell(allocated_)}));
    const WaitShape shape{.partition = std::string(cell(partition_)),
                          .gpu_type = only_gpu_type_in(resources),
                          .gpus = amount_of(resources, resource::kGpu).value_or(0),
                          .limit = limit()};
    const TracedJob job = times();
    const Job named{.id = std::string(cell(id_))};
    std::vector<std::string> ids = task_ids(named);
    ids.resize(std::min<size_t>(ids.size(), kMostTasksOfARow));
    for (const std::string& id : ids) {
      trace_.add(shape, cell(user_), job, id);
    }
  }

  std::string_view rest_;
  std::string_view name_;
  JobTrace& trace_;

  char separator_ = '|';
  int64_t line_number_ = 0;
  std::vector<std::string_view> heading_;
  std::vector<std::string_view> cells_;
  Column id_;
  Column user_;
  Column partition_;
  Column submit_;
  Column eligible_;
  Column start_;
  Column end_;
  Column limit_;
  Column requested_;
  Column allocated_;
  Column state_;
};

}  // namespace

void read_saved_sacct(std::string_view text, std::string_view name, JobTrace& trace) {
  SavedLogReader(text, name, trace).read();
}

}  // namespace cs::slurm
