#include "saved_json.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

// Older versions write a bare number, with these two for "none" and "infinite". Newer ones write
// {"set": true, "infinite": false, "number": 5}.
std::optional<int64_t> json_number(const ordered_json& json) {
  constexpr int64_t kNoValue = 0xfffffffe;
  if (json.is_object()) {
    const bool has_one = member_of(json, "set") == true && member_of(json, "infinite") != true;
    return has_one ? as_integer(member_of(json, "number")) : std::nullopt;
  }
  const auto number = as_integer(json);
  return number >= 0 && number < kNoValue ? number : std::nullopt;
}

// In these places 0 means "none".
std::string positive_text(const ordered_json& json) {
  const int64_t number = json_number(json).value_or(0);
  return number > 0 ? std::to_string(number) : "";
}

// Some versions write the waiting tasks as a mask in hex, in which bit 0 is task 0.
std::string task_list_in(std::string_view text) {
  if (!consume_prefix(text, "0x")) return std::string(text);
  constexpr int kBitsOfADigit = 4;
  std::string lowest_first = to_lower(text);
  std::ranges::reverse(lowest_first);
  std::vector<int64_t> tasks;
  int64_t first_task = 0;
  for (const char digit : lowest_first) {
    const size_t value = std::string_view("0123456789abcdef").find(digit);
    if (value == std::string_view::npos) return "";
    for (int bit = 0; bit < kBitsOfADigit; ++bit) {
      if (((value >> bit) & 1U) != 0) {
        tasks.push_back(first_task + bit);
      }
    }
    first_task += kBitsOfADigit;
  }
  return format_range(std::move(tasks));
}

std::string json_job_id(const ordered_json& job) {
  const ordered_json& array = member_of(job, "array");
  if (const std::string whole = positive_text(member_of(array, "job_id")); !whole.empty()) {
    if (const auto task = json_number(member_of(array, "task_id"))) {
      return fmt::format("{}_{}", whole, *task);
    }
    const std::string tasks = task_list_in(as_text(member_of(array, "task")));
    if (!tasks.empty()) return fmt::format("{}_[{}]", whole, tasks);
  }
  const ordered_json& het = member_of(job, "het");
  if (const std::string whole = positive_text(member_of(het, "job_id")); !whole.empty()) {
    return fmt::format("{}+{}", whole, json_number(member_of(het, "job_offset")).value_or(0));
  }
  return positive_text(member_of(job, "job_id"));
}

// A word, or from 23.11 a list of the state and its flags.
std::string json_state(const ordered_json& job) {
  const ordered_json& state = member_of(member_of(job, "state"), "current");
  if (!state.is_array() || state.empty()) return as_text(state);
  for (const ordered_json& word : state) {
    if (word == "REQUEUED") return "REQUEUED";
  }
  return as_text(state.front());
}

std::string json_tres(const ordered_json& list) {
  std::vector<std::string> items;
  for (const ordered_json& item : list) {
    const auto count = as_integer(member_of(item, "count"));
    const std::string name = as_text(member_of(item, "name"));
    if (!count || *count < 0) continue;
    items.push_back(fmt::format("{}{}{}={}", as_text(member_of(item, "type")),
                                name.empty() ? "" : "/", name, *count));
  }
  return join(items, ",");
}

// `cells` keeps the texts alive.
SavedRow row_of_json_job(const ordered_json& job, std::deque<std::string>& cells) {
  const auto keep = [&](std::string text) -> std::string_view {
    return cells.emplace_back(std::move(text));
  };
  const auto text_at = [&](const char* key) { return keep(as_text(member_of(job, key))); };
  const auto time_at = [&](const char* key) {
    return keep(positive_text(member_of(member_of(job, "time"), key)));
  };
  const auto tres_at = [&](const char* key) {
    return keep(json_tres(member_of(member_of(job, "tres"), key)));
  };
  return {.id = keep(json_job_id(job)),
          .cluster = text_at("cluster"),
          .name = text_at("name"),
          .user = text_at("user"),
          .group = text_at("group"),
          .account = text_at("account"),
          .partition = text_at("partition"),
          .state = keep(json_state(job)),
          .submit = time_at("submission"),
          .eligible = time_at("eligible"),
          .start = time_at("start"),
          .end = time_at("end"),
          .limit = time_at("limit"),
          .requested = tres_at("requested"),
          .allocated = tres_at("allocated"),
          .nodes = text_at("nodes"),
          .submit_line =
              job.contains("submit_line") ? SavedCell(text_at("submit_line")) : std::nullopt};
}

}  // namespace

std::optional<std::string_view> find_sacct_json(std::string_view text) {
  for (int line = 0; line < kMostLinesAboveHeading && !text.empty(); ++line) {
    if (text.starts_with('{')) return text;
    // A table's cell may hold JSON, with line breaks.
    if (const std::string_view passed = take_line(text); contains(passed, "JobID")) break;
  }
  return std::nullopt;
}

void read_sacct_json(std::string_view text, std::string_view name,
                     const SavedRowReceiver& receiver) {
  const ordered_json json = parse_outside_json(text, {"steps", "script"});
  if (json.is_null()) {
    throw UsageError(fmt::format("{} begins as JSON, but is cut short or has more after it", name));
  }
  const ordered_json& jobs = member_of(json, "jobs");
  if (!jobs.is_array()) {
    throw UsageError(fmt::format("{} is JSON, but has no list of \"jobs\" as sacct writes", name));
  }

  SavedPlace place{.file = name, .is_json = true};
  for (const ordered_json& job : jobs) {
    ++place.line;
    if (!member_of(job, "time").is_object()) {
      place.refuse(fmt::format("it has no \"time\", so it is not from sacct. {}", kHowToSave));
    }
    std::deque<std::string> cells;
    const SavedRow row = row_of_json_job(job, cells);
    if (place.line == 1) {
      receiver.on_columns(row, place);
    }
    receiver.on_row(row, place);
  }
}

}  // namespace cs::slurm
