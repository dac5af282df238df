#include "saved_layout.h"

#include <algorithm>
#include <string>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

// sacct has about 120.
constexpr size_t kLongestHeading = 4096;
constexpr size_t kMostSavedColumns = 256;

bool is_in_name(char c) { return is_word(c) || c == '%'; }
bool is_between_names(char c) { return !is_in_name(c); }

std::vector<std::string_view> names_in(std::string_view line) {
  std::vector<std::string_view> names;
  while (!line.empty()) {
    take_while(line, is_between_names);
    if (const std::string_view name = take_while(line, is_in_name); !name.empty()) {
      names.push_back(name);
    }
  }
  return names;
}

// What stands between the first two names. Empty for the padding of fixed columns.
std::string_view delimiter_in(std::string_view heading) {
  std::string_view rest = heading;
  take_while(rest, is_between_names);
  take_while(rest, is_in_name);
  std::string_view gap = take_while(rest, is_between_names);
  if (gap == " " && !contains(heading, "  ")) return gap;
  const auto is_padding = [](char c) { return c == ' ' || c == '"'; };
  take_while(gap, is_padding);
  return take_while(gap, [&](char c) { return !is_padding(c); });
}

// A spreadsheet may have put it in quotes. Returns whether another cell follows.
bool take_saved_cell(std::string_view& line, std::string_view delimiter, std::string_view& cell) {
  size_t end = line.find(delimiter);
  cell = line.substr(0, end);
  if (line.starts_with('"')) {
    size_t close = line.find('"', 1);
    while (close != std::string_view::npos && line.substr(close).starts_with("\"\"")) {
      close = line.find('"', close + 2);
    }
    const bool is_whole_cell =
        close != std::string_view::npos &&
        (close + 1 == line.size() || line.substr(close + 1).starts_with(delimiter));
    if (is_whole_cell) {
      cell = line.substr(1, close - 1);
      end = line.find(delimiter, close);
    }
  }
  // An empty cell must still point into the line.
  cell = trim(cell).empty() ? cell.substr(0, 0) : trim(cell);
  if (end == std::string_view::npos) return false;
  line.remove_prefix(end + delimiter.size());
  return true;
}

// Where text begins after a place that is blank in each of the lines.
std::vector<size_t> starts_of_runs(std::string_view lines) {
  std::string is_used;
  while (!lines.empty()) {
    const std::string_view text = take_line(lines).substr(0, kLongestHeading);
    // These two of sacct's phrases are one cell each.
    const std::string line =
        replace_all(replace_all(text, " by ", "_by_"), "None assigned", "None_assigned");
    is_used.resize(std::max(is_used.size(), line.size()), ' ');
    for (size_t i = 0; i < line.size(); ++i) {
      is_used[i] = line[i] == ' ' ? is_used[i] : 'x';
    }
  }
  std::vector<size_t> starts;
  for (size_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] != ' ' && (i == 0 || is_used[i - 1] == ' ')) {
      starts.push_back(i);
    }
  }
  return starts;
}

}  // namespace

std::vector<std::string_view> SavedLayout::cells_of(std::string_view line) const {
  std::vector<std::string_view> cells;
  if (delimiter.empty()) {
    for (size_t i = 0; i < starts.size(); ++i) {
      const size_t width = i + 1 < starts.size() ? starts[i + 1] - starts[i] : line.size();
      cells.push_back(trim(line.substr(std::min(starts[i], line.size()), width)));
    }
    return cells;
  }

  bool has_more = true;
  while (has_more) {
    has_more = take_saved_cell(line, delimiter, cells.emplace_back());
  }
  if (has_closing_delimiter && cells.back().empty() && cells.size() > names.size()) {
    cells.pop_back();
  }
  return cells;
}

bool is_sacct_heading(std::string_view line) {
  // A job's line has its id.
  if (line.size() > kLongestHeading || std::ranges::any_of(line, is_digit)) return false;
  const std::vector<std::string_view> names = names_in(line);
  const auto is_id = [](std::string_view name) {
    return equals_any(to_lower(name), {"jobid", "jobidraw"});
  };
  return names.size() > 1 && names.size() <= kMostSavedColumns &&
         std::ranges::any_of(names, is_id) && !contains(names, "sacct");
}

bool is_rule_line(std::string_view line) {
  return contains(line, "--") && line.find_first_not_of("-|: \t") == std::string_view::npos;
}

std::optional<SavedLayout> layout_from_heading(std::string_view heading, std::string_view rows) {
  const std::string_view next_line = before(rows, '\n');
  SavedLayout layout{.delimiter = delimiter_in(heading)};
  const bool has_dashes = is_rule_line(next_line) && !contains(next_line, '|');
  if (!has_dashes && !layout.delimiter.empty()) {
    layout.names = layout.cells_of(heading);
    layout.has_closing_delimiter = layout.names.back().empty();
    layout.names.resize(layout.names.size() - (layout.has_closing_delimiter ? 1 : 0));
    return layout;
  }

  // Without the dashes, only the blanks that all lines have in common tell.
  layout = {.starts = starts_of_runs(has_dashes ? next_line : text_from_to(heading, rows)),
            .names = names_in(heading)};
  if (layout.starts.size() != layout.names.size()) return std::nullopt;
  return layout;
}

std::optional<SavedLayout> layout_from_names(std::string_view names, std::string_view rows) {
  SavedLayout layout{.names = names_in(names)};
  if (layout.names.size() < 2 || layout.names.size() > kMostSavedColumns) return std::nullopt;
  const std::string_view first_row = before(rows, '\n');
  const std::string_view own = delimiter_in(names);
  // Commas come last, as sacct's cells have them too.
  for (const std::string_view delimiter : std::initializer_list<std::string_view>{
           equals_any(own, {"", " ", ","}) ? "|" : own, "|", "\t", ";", ","}) {
    if (delimiter == "," && contains(first_row, "  ")) break;
    layout.delimiter = delimiter;
    const std::vector<std::string_view> cells = layout.cells_of(first_row);
    if (cells.size() < layout.names.size()) continue;
    layout.has_closing_delimiter = cells.size() > layout.names.size() && cells.back().empty();
    return layout;
  }

  layout.delimiter = "";
  layout.starts = starts_of_runs(rows);
  if (layout.starts.size() != layout.names.size()) return std::nullopt;
  return layout;
}

}  // namespace cs::slurm
