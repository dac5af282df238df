// The forms that several of LSF's commands print.

#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace cs::lsf {

/// A heading of column names, and rows of words under it. Notices may come before the heading. A
/// row that begins with a space is about the same host as the one before.
class Table {
 public:
  /// The heading is the first line that begins with that name.
  Table(std::string_view text, std::string_view first_column);

  /// Nothing where the text has no such heading, or that no such column.
  std::optional<size_t> column(std::string_view name) const;
  bool has_columns(std::initializer_list<std::string_view> names) const;

  /// Moves to the next row. False at the end.
  bool next_row();
  /// Empty where the row is too short.
  std::string_view cell(std::optional<size_t> column) const;
  const std::vector<std::string_view>& cells() const { return cells_; }
  size_t width() const { return columns_.size(); }

 private:
  std::string_view rest_;
  std::vector<std::string_view> columns_;
  std::vector<std::string_view> cells_;
};

/// Whether it is one of the sentences that LSF prints in place of an empty list.
bool says_there_is_none(std::string_view text);

/// Without the lines in which a command says that it is still trying to reach LSF.
std::string_view without_notices(std::string_view text);

}  // namespace cs::lsf
