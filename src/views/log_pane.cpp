#include "cluster_status/views/log_pane.h"

#include <algorithm>
#include <string_view>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

// Code and tables in a log rely on their spaces, so it is cut anywhere, as a terminal does.
std::vector<std::string> cut_into_lines(std::string_view text, int64_t columns) {
  std::vector<std::string> lines;
  for (const std::string_view raw : split_lines(text)) {
    const std::string line = printable(replace_all(raw, "\t", "    "));
    lines.emplace_back();
    int64_t used = 0;
    for (std::string_view rest = line; !rest.empty();) {
      const Grapheme next = take_grapheme(rest);
      if (used > 0 && used + next.width > columns) {
        lines.emplace_back();
        used = 0;
      }
      lines.back() += next.text;
      used += next.width;
    }
  }
  return lines;
}

}  // namespace

void LogPane::show(std::string text) {
  text_ = std::move(text);
  columns_ = 0;
  from_end_ = 0;
}

void LogPane::scroll(int64_t lines) {
  from_end_ = std::clamp<int64_t>(from_end_ - lines, 0, count_of(lines_));
}

std::vector<std::string> LogPane::page(int64_t columns, int64_t rows) {
  if (std::exchange(columns_, columns) != columns) {
    lines_ = cut_into_lines(text_, columns);
  }
  from_end_ = std::min(from_end_, std::max<int64_t>(0, count_of(lines_) - rows));
  const auto end = lines_.end() - from_end_;
  return {end - std::min<int64_t>(rows, end - lines_.begin()), end};
}

}  // namespace cs::views
