#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/errors.h"

namespace cs::mining {

/// Walks through a CSV text, which must outlive it. A copy goes on from the same place by itself.
class CsvRows {
 public:
  /// `name` is only for the errors.
  CsvRows(std::string_view text, std::string_view name, char separator)
      : rest_(text), name_(name), separator_(separator) {}

  /// It skips blank rows. False at the end.
  bool next();

  const std::vector<std::string_view>& cells() const { return cells_; }
  /// Empty past the row's end.
  std::string_view cell(size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }
  int64_t line() const { return line_; }

  /// With the file's name and this row's line before it.
  std::string located(std::string_view message) const;
  /// Throws `UsageError`.
  [[noreturn]] void refuse(std::string_view message) const { throw UsageError(located(message)); }

 private:
  std::string_view take_quoted();
  /// Returns whether the row has another.
  bool read_cell();

  std::string_view rest_;
  std::string_view name_;
  char separator_;
  std::vector<std::string_view> cells_;
  int64_t line_ = 1;
  int64_t next_line_ = 1;
  /// The cells that had doubled quotes in them. A deque never moves its items.
  std::deque<std::string> unescaped_;
};

}  // namespace cs::mining
