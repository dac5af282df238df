#include "table.h"

#include <algorithm>

#include "cluster_status/text/strings.h"

namespace cs::lsf {
namespace {

void add_words(std::string_view line, std::vector<std::string_view>& words) {
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    words.push_back(word);
  }
}

}  // namespace

Table::Table(std::string_view text, std::string_view first_column) : rest_(text) {
  while (!rest_.empty() && columns_.empty()) {
    const std::string_view line = take_line(rest_);
    if (line.starts_with(first_column)) {
      add_words(line, columns_);
    }
  }
}

std::optional<size_t> Table::column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name);
  if (found == columns_.end()) return std::nullopt;
  return static_cast<size_t>(found - columns_.begin());
}

bool Table::has_columns(std::initializer_list<std::string_view> names) const {
  return std::ranges::all_of(names,
                             [&](std::string_view name) { return column(name).has_value(); });
}

bool Table::next_row() {
  while (!rest_.empty()) {
    const std::string_view line = take_line(rest_);
    if (trim(line).empty()) continue;
    const bool keeps_host = is_space(line.front()) && !cells_.empty();
    cells_.resize(keeps_host ? 1 : 0);
    add_words(line, cells_);
    return true;
  }
  return false;
}

std::string_view Table::cell(std::optional<size_t> column) const {
  return column && *column < cells_.size() ? cells_[*column] : std::string_view();
}

bool says_there_is_none(std::string_view text) {
  constexpr size_t kLongestSentence = 300;
  text = without_notices(text);
  return text.size() < kLongestSentence && !contains(trim(text), '\n') && !contains(text, '{') &&
         contains_any(text,
                      {"No job found", "No unfinished job found", "do not have GPUs",
                       "No user/host group defined", "No host group", "User cannot use the queue"});
}

std::string_view without_notices(std::string_view text) {
  take_while(text, is_space);
  while (contains_any(before(text, '\n'), {"Please wait ...", "still trying"}) &&
         !text.starts_with('{')) {
    take_line(text);
  }
  return text;
}

}  // namespace cs::lsf
