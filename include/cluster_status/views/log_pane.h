#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace cs::views {

/// A job's output, which `--watch` shows in place of its rows. It does no I/O.
class LogPane {
 public:
  /// What stands there until `show` is called.
  explicit LogPane(std::string waiting_text) : text_(std::move(waiting_text)) {}

  /// It goes to the end of the text.
  void show(std::string text);
  /// Up for a negative number.
  void scroll(int64_t lines);
  /// At most `rows` lines. Those wider than `columns` are wrapped.
  std::vector<std::string> page(int64_t columns, int64_t rows);

 private:
  std::string text_;
  /// The text as it was last wrapped.
  std::vector<std::string> lines_;
  int64_t columns_ = 0;
  /// How many lines lie below the page.
  int64_t from_end_ = 0;
};

}  // namespace cs::views
