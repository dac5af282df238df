#include "csv_rows.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::mining {
namespace {

// As many as a spreadsheet has columns.
constexpr size_t kMostCells = 16384;

std::string_view tidied_cell(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  cell = trim(cell);
  while (cell.starts_with(kNoBreakSpace)) {
    cell.remove_prefix(kNoBreakSpace.size());
  }
  while (cell.ends_with(kNoBreakSpace)) {
    cell.remove_suffix(kNoBreakSpace.size());
  }
  // This apostrophe keeps a spreadsheet from running the cell.
  if (cell.size() > 1 && cell[0] == '\'' && contains("=+-@", cell[1])) {
    cell.remove_prefix(1);
  }
  return cell;
}

}  // namespace

bool CsvRows::next() {
  while (!rest_.empty()) {
    line_ = next_line_++;
    cells_.clear();
    bool has_more = true;
    while (has_more) {
      has_more = read_cell();
      if (cells_.size() > kMostCells) {
        refuse(fmt::format("it has more than {} cells", kMostCells));
      }
    }
    if (std::ranges::any_of(cells_, [](std::string_view cell) { return !cell.empty(); })) {
      return true;
    }
  }
  return false;
}

std::string CsvRows::located(std::string_view message) const {
  return fmt::format("{}, line {}: {}", name_, line_, message);
}

std::string_view CsvRows::take_quoted() {
  size_t end = rest_.find('"');
  while (end != std::string_view::npos && rest_.substr(end).starts_with("\"\"")) {
    end = rest_.find('"', end + 2);
  }
  if (end == std::string_view::npos) {
    refuse("a quote is not closed");
  }
  const std::string_view cell = rest_.substr(0, end);
  rest_.remove_prefix(end + 1);
  next_line_ += std::ranges::count(cell, '\n');
  if (!contains(cell, '"')) return cell;
  return unescaped_.emplace_back(replace_all(cell, "\"\"", "\""));
}

bool CsvRows::read_cell() {
  take_while(rest_, [](char c) { return c == ' '; });
  std::optional<std::string_view> quoted;
  if (consume_prefix(rest_, "\"")) {
    quoted = take_quoted();
  }
  const std::string_view plain =
      take_while(rest_, [&](char c) { return c != separator_ && c != '\n'; });
  if (quoted && !trim(plain).empty()) {
    refuse("text follows a closing quote");
  }
  cells_.push_back(tidied_cell(quoted.value_or(plain)));

  const bool has_more = rest_.starts_with(separator_);
  if (!rest_.empty()) {
    rest_.remove_prefix(1);
  }
  return has_more;
}

}  // namespace cs::mining
