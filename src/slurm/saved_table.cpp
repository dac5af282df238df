#include "saved_table.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "saved_columns.h"
#include "saved_layout.h"

namespace cs::slurm {
namespace {

constexpr int kMostLinesOfARow = 500;

bool has_heading_near_top(std::string_view text) {
  for (int line = 0; line < kMostLinesAboveHeading && !text.empty(); ++line) {
    if (is_sacct_heading(take_line(text))) return true;
  }
  return false;
}

// Such as "sacct: error: ...", or a prompt with the command.
bool is_from_the_terminal(std::string_view line) {
  return line.starts_with("sacct") || line.starts_with("$ ") ||
         (contains_any(line, {"$ sacct", "# sacct", "% sacct"}) && !contains(line, '|')) ||
         trim(line).ends_with("]$") || trim(line).ends_with("~$");
}

// A dot marks a step. Where the fixed columns cut the id before that, a step is known by what only
// jobs have.
bool is_step_row(const SavedRow& row) {
  const std::string_view id = row.id.value_or("");
  if (contains(id, '.')) return true;
  return id.ends_with('+') && (row.partition == "" || row.user == "" ||
                               equals_any(row.name.value_or(""), {"batch", "extern"}));
}

class SavedTableReader {
 public:
  SavedTableReader(const scheduler::SavedLog& log, const SavedRowReceiver& receiver)
      : rest_(log.text), receiver_(receiver), place_{.file = log.name} {}

  void read(std::string_view given_names) {
    const bool has_heading = has_heading_near_top(rest_);
    if (!has_heading && given_names.empty()) {
      throw UsageError(fmt::format(
          "{} has no heading with JobID in it. If it was saved without one, name its columns in "
          "order, as in --columns JobID,User,Submit,Start,End,State. {}",
          place_.file, kHowToSave));
    }

    while (!rest_.empty()) {
      const std::string_view from_here = rest_;
      const std::string_view line = take_line(rest_);
      place_.line = ++lines_taken_;
      if (trim(line).empty() || is_rule_line(line) || is_from_the_terminal(line)) continue;
      // Files may have been joined, each with its heading.
      if (is_sacct_heading(line)) {
        use_layout(layout_from_heading(line, rest_), "the edges of its columns cannot be told");
        continue;
      }
      if (!columns_ && !has_heading) {
        use_layout(layout_from_names(given_names, from_here),
                   "its cells do not match the names in --columns");
      }
      if (columns_) {
        read_row(line, *columns_);
      }
    }
  }

 private:
  void use_layout(std::optional<SavedLayout> layout, std::string_view trouble) {
    if (!layout) {
      place_.refuse(fmt::format("{}. {}", trouble, kHowToSave));
    }
    layout_ = std::move(*layout);
    const SavedRow columns =
        columns_.emplace(layout_.names, layout_.delimiter).row_of(layout_.names);
    if (!columns.id) {
      place_.refuse(fmt::format("there is no column JobID. {}", kHowToSave));
    }
    receiver_.on_columns(columns, place_);
  }

  // A job's name or command line may have line breaks in it. A whole line is never part of another.
  std::vector<std::string_view> cells_of_record(std::string_view record,
                                                const SavedColumns& columns) {
    std::vector<std::string_view> cells = layout_.cells_of(record);
    for (int lines = 1; lines < kMostLinesOfARow && cells.size() < columns.size(); ++lines) {
      if (!columns.has_free_text() || rest_.empty() ||
          layout_.cells_of(before(rest_, '\n')).size() >= columns.size()) {
        break;
      }
      record = text_from_to(record, take_line(rest_));
      ++lines_taken_;
      cells = layout_.cells_of(record);
    }
    return cells;
  }

  void read_row(std::string_view line, const SavedColumns& columns) {
    const bool is_rest_of_last_cell = columns.ends_in_free_text() && !is_digit(line.front()) &&
                                      !layout_.delimiter.empty() &&
                                      !contains(line, layout_.delimiter);
    if (is_rest_of_last_cell) return;
    const std::vector<std::string_view> cells = cells_of_record(line, columns);
    if (std::ranges::all_of(cells, &std::string_view::empty)) return;

    std::optional<SavedRow> row;
    if (cells.size() == columns.size()) {
      row = columns.row_of(cells);
    } else if (cells.size() > columns.size()) {
      row = columns.row_of_pieces(cells);
    }
    if (!row) {
      place_.refuse(fmt::format(
          "it has {} cells and the heading {}, so it is cut short, or has a \"{}\" in a cell and "
          "which one cannot be told",
          cells.size(), columns.size(), excerpt(layout_.delimiter)));
    }
    row->is_step = is_step_row(*row);
    receiver_.on_row(*row, place_);
  }

  std::string_view rest_;
  const SavedRowReceiver& receiver_;
  /// Of the first line of the row at hand.
  SavedPlace place_;
  int64_t lines_taken_ = 0;
  SavedLayout layout_;
  std::optional<SavedColumns> columns_;
};

}  // namespace

bool looks_like_sacct_table(std::string_view text) {
  if (has_heading_near_top(text)) return true;
  for (int count = 0; count < kMostLinesAboveHeading && !text.empty(); ++count) {
    const std::string_view line = take_line(text);
    const bool has_state =
        contains_any(line, {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "RUNNING", "PENDING"});
    if (has_state || contains_any(line, {".batch", ".extern", "cpu="})) return true;
    // An event has one time.
    if (count_parts(line, ":") >= 4 && contains(line, '|')) return true;
  }
  return false;
}

void read_sacct_table(const scheduler::SavedLog& log, const SavedRowReceiver& receiver) {
  SavedTableReader(log, receiver).read(log.columns);
}

}  // namespace cs::slurm
