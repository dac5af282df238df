// One record of a saved sacct file, whatever form the file has.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/saved_log.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

inline constexpr std::string_view kHowToSave =
    "Save one with: sacct -a -X -P -S now-60days -o "
    "JobID,User,Account,Partition,Submit,Eligible,Start,End,Timelimit,ReqTRES,AllocTRES,State";

/// A title or a prompt may stand above the heading.
inline constexpr int kMostLinesAboveHeading = 20;

/// As sacct -P writes it. It is unset where the file has no such column.
using SavedCell = std::optional<std::string_view>;

struct SavedRow {
  SavedCell id;
  SavedCell cluster;
  SavedCell name;
  SavedCell user;
  SavedCell group;
  SavedCell account;
  SavedCell partition;
  SavedCell state;
  SavedCell submit;
  SavedCell eligible;
  SavedCell start;
  SavedCell end;
  SavedCell elapsed;
  SavedCell elapsed_seconds;
  SavedCell limit;
  SavedCell requested;
  SavedCell allocated;
  SavedCell cpus;
  SavedCell nodes;
  SavedCell submit_line;

  bool is_step = false;
};

/// Where a reader is in its file.
struct SavedPlace {
  std::string_view file;
  /// In JSON, the job's place in the list.
  int64_t line = 0;
  bool is_json = false;

  /// Throws `UsageError`.
  [[noreturn]] void refuse(std::string_view message) const;
};

struct SavedRowReceiver {
  /// Before the rows, and again where another heading comes. It tells only which cells are set.
  std::function<void(const SavedRow& columns, const SavedPlace& place)> on_columns;
  /// The cells last only for the call.
  std::function<void(const SavedRow& row, const SavedPlace& place)> on_row;
};

/// Throws `UsageError`.
void read_saved_rows(const scheduler::SavedLog& log, const SavedRowReceiver& receiver);

inline std::string_view text_of_cell(const SavedCell& cell) { return cell.value_or(""); }
/// The fixed columns end what they cut short with a plus.
inline bool is_cut_short(const SavedCell& cell) { return text_of_cell(cell).ends_with('+'); }

struct SavedTimes {
  std::optional<sys_seconds> submit;
  std::optional<sys_seconds> eligible;
  std::optional<sys_seconds> start;
  std::optional<sys_seconds> end;
  /// Nothing in the row says that it never started.
  bool may_have_run = true;
};

/// Turns a date that was read as if it were in UTC into the moment that it stands for.
using ZoneRule = std::function<sys_seconds(sys_seconds)>;

/// Elapsed stands in for a missing Start or End.
SavedTimes read_saved_times(const SavedRow& row, const SavedPlace& place, const ZoneRule& to_utc);
/// One for each of a range of waiting tasks, up to 1,000. Otherwise the row's own.
std::vector<std::string> saved_task_ids(const SavedRow& row);

/// It is one of sacct's words for a time that has not come.
bool is_no_time(std::string_view text);
bool is_no_limit(std::string_view text);
/// Also where the fixed columns have cut it short.
std::optional<Job> identify_saved_job(std::string_view id, std::string_view state);

}  // namespace cs::slurm
