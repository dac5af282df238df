#include "saved_row.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "job_fields.h"
#include "saved_json.h"
#include "saved_table.h"

namespace cs::slurm {
namespace {

std::optional<sys_seconds> read_saved_time(const SavedCell& cell, const SavedPlace& place,
                                           const ZoneRule& to_utc) {
  const std::string_view text = text_of_cell(cell);
  if (is_no_time(text)) return std::nullopt;
  if (const auto time = parse_unix_time(text)) return time;
  if (const auto time = parse_iso(text, 0s)) return to_utc(*time);
  place.refuse(fmt::format("\"{}\" is no time as sacct writes it, such as 2026-03-01T14:05:00",
                           excerpt(text)));
}

std::optional<seconds> read_saved_elapsed(const SavedRow& row) {
  if (const auto count = parse_count(text_of_cell(row.elapsed_seconds))) return seconds(*count);
  return parse_clock(text_of_cell(row.elapsed));
}

// A job that was cancelled while it waited has a start too, and a waiting one may have a plan.
bool never_ran(const SavedRow& row, const SavedTimes& times) {
  const std::string_view state = text_of_cell(row.state);
  if (state == "PENDING" || text_of_cell(row.nodes).starts_with("None")) return true;
  if (row.start && !times.start) return true;
  if (!starts_with_any(state, {"CANCELLED", "DEADLINE", "REVOKED"})) return false;
  if (!text_of_cell(row.allocated).empty() || !text_of_cell(row.nodes).empty()) return false;
  if (row.start && row.end) return times.start == times.end;
  return read_saved_elapsed(row) == 0s || row.allocated || row.cpus == "0";
}

}  // namespace

void SavedPlace::refuse(std::string_view message) const {
  if (is_json) throw UsageError(fmt::format("{}, job {} of the list: {}", file, line, message));
  throw UsageError(fmt::format("{}:{}: {}", file, line, message));
}

void read_saved_rows(const scheduler::SavedLog& log, const SavedRowReceiver& receiver) {
  if (const auto json = find_sacct_json(log.text)) {
    read_sacct_json(*json, log.name, receiver);
  } else {
    read_sacct_table(log, receiver);
  }
}

SavedTimes read_saved_times(const SavedRow& row, const SavedPlace& place, const ZoneRule& to_utc) {
  SavedTimes times{.submit = read_saved_time(row.submit, place, to_utc),
                   .eligible = read_saved_time(row.eligible, place, to_utc),
                   .start = read_saved_time(row.start, place, to_utc),
                   .end = read_saved_time(row.end, place, to_utc)};
  times.may_have_run = !never_ran(row, times);
  const bool may_go_on =
      equals_any(text_of_cell(row.state), {"", "PENDING", "RUNNING", "SUSPENDED"});
  const auto elapsed = read_saved_elapsed(row);
  if (!row.end && times.start && elapsed && !may_go_on) {
    times.end = *times.start + *elapsed;
  }
  if (!row.start && times.end && elapsed) {
    times.start = *times.end - *elapsed;
  }
  if (!times.may_have_run) {
    times.start.reset();
  }
  return times;
}

std::vector<std::string> saved_task_ids(const SavedRow& row) {
  constexpr size_t kMostTasks = 1000;
  const std::string id(text_of_cell(row.id));
  if (is_cut_short(row.id)) return {id};
  std::vector<std::string> ids = task_ids(Job{.id = id});
  ids.resize(std::min(ids.size(), kMostTasks));
  return ids;
}

bool is_no_time(std::string_view text) { return equals_any(text, {"", "Unknown", "None", "N/A"}); }

bool is_no_limit(std::string_view text) {
  return equals_any(text, {"", "UNLIMITED", "INVALID"}) || text.starts_with("Partition");
}

std::optional<Job> identify_saved_job(std::string_view id, std::string_view state) {
  return identify_job(id, state.starts_with("OUT_OF_M") ? "OUT_OF_MEMORY" : state);
}

}  // namespace cs::slurm
