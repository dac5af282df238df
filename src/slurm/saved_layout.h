// How the lines of a saved sacct table divide into cells.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace cs::slurm {

struct SavedLayout {
  /// Empty where the columns have fixed widths.
  std::string_view delimiter;
  /// Where each of those begins, in bytes.
  std::vector<size_t> starts;
  /// Each line ends with the delimiter, as with -p.
  bool has_closing_delimiter = false;
  std::vector<std::string_view> names;

  /// They are trimmed, and are views into the line.
  std::vector<std::string_view> cells_of(std::string_view line) const;
};

/// Whether it has only names, one of which is JobID.
bool is_sacct_heading(std::string_view line);
/// Whether it has only dashes, as under a heading.
bool is_rule_line(std::string_view line);

/// `rows` is the text that follows it. Nothing where the columns' edges cannot be told.
std::optional<SavedLayout> layout_from_heading(std::string_view heading, std::string_view rows);
/// For rows without a heading. `names` is as for sacct's --format, or has the rows' delimiter.
std::optional<SavedLayout> layout_from_names(std::string_view names, std::string_view rows);

}  // namespace cs::slurm
