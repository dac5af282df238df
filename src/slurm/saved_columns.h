// What sacct's columns are, and which of a line's pieces belong to each.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "saved_row.h"

namespace cs::slurm {

class SavedColumns {
 public:
  /// `delimiter` is empty where the columns have fixed widths.
  SavedColumns(const std::vector<std::string_view>& names, std::string_view delimiter);

  size_t size() const { return columns_.size(); }
  /// Whether any is text that users type, and so may hold line breaks.
  bool has_free_text() const;
  bool ends_in_free_text() const { return columns_.back().is_free_text; }

  /// There is one cell for each column.
  SavedRow row_of(const std::vector<std::string_view>& cells) const;
  /// sacct quotes nothing, so a cell with the delimiter in it comes in pieces. They are views into
  /// one line. Nothing unless just one reading of them makes sense.
  std::optional<SavedRow> row_of_pieces(const std::vector<std::string_view>& pieces) const;

  struct Column {
    /// Null for one that we do not use.
    SavedCell SavedRow::*field = nullptr;
    /// Whether a text can be a cell of it. Null where any can.
    bool (*accepts)(std::string_view text) = nullptr;
    bool is_free_text = false;
    bool may_hold_delimiter = false;
  };

 private:
  std::vector<Column> columns_;
};

}  // namespace cs::slurm
