#include "cluster_status/text/lists.h"

namespace cs {
namespace {

constexpr size_t kMostHosts = 200'000;
constexpr size_t kLongestName = 255;

struct Range {
  Int first = 0;
  Int last = -1;
  Int step = 1;
  size_t width = 0;
};

Range read_range(View text) {
  View bounds = take(text, ':');
  const View low = take(bounds, '-');
  const auto first = to_count(low);
  const auto last = bounds.empty() ? first : to_count(bounds);
  if (!first || !last || *last < *first) return {};
  return {*first, *last, std::max<Int>(1, to_count(text).value_or(1)), low.size()};
}

// `budget` bounds the work too: a malformed list may branch without ever yielding a name.
void expand_into(Strings& out, const std::string& prefix, View rest, size_t& budget) {
  const size_t open = rest.find('[');
  const size_t close = rest.find(']', open);
  if (close == npos) {
    if (prefix.size() + rest.size() <= kLongestName) out.push_back(prefix + std::string(rest));
    return;
  }
  if (prefix.size() + open > kLongestName) return;
  View ranges = rest.substr(open + 1, close - open - 1);
  while (!ranges.empty() && budget > 0) {
    --budget;
    const Range range = read_range(take(ranges, ','));
    for (Int i = range.first; i <= range.last && out.size() < kMostHosts && budget > 0; i += range.step) {
      --budget;
      const std::string digits = std::to_string(i);
      std::string name = prefix;
      name.append(rest.substr(0, open)).append(range.width - std::min(range.width, digits.size()), '0').append(digits);
      expand_into(out, name, rest.substr(close + 1), budget);
    }
  }
}

}  // namespace

View take_item(View& rest) {
  size_t end = 0;
  for (int depth = 0; end < rest.size() && (rest[end] != ',' || depth > 0); ++end) {
    if (rest[end] == '(' || rest[end] == '[') ++depth;
    if (rest[end] == ')' || rest[end] == ']') --depth;
  }
  const View item = rest.substr(0, end);
  rest.remove_prefix(std::min(rest.size(), end + 1));
  return item;
}

Strings expand_hosts(View list) {
  Strings names;
  size_t budget = 3 * kMostHosts;
  while (!list.empty() && names.size() < kMostHosts) {
    const View item = trim(take_item(list));
    if (!item.empty()) expand_into(names, "", item, budget);
  }
  return names;
}

Int count_range(View ranges) {
  Int count = 0;
  for (ranges = before(ranges, '%'); !ranges.empty();) {
    const Range range = read_range(take(ranges, ','));
    if (range.last >= range.first) count += (range.last - range.first) / range.step + 1;
  }
  return std::min<Int>(count, 2'000'000'000);
}

std::vector<Int> expand_range(View ranges, size_t limit) {
  std::vector<Int> numbers;
  for (ranges = before(ranges, '%'); !ranges.empty();) {
    const Range range = read_range(take(ranges, ','));
    for (Int i = range.first; i <= range.last && numbers.size() < limit; i += range.step) numbers.push_back(i);
  }
  return numbers;
}

}  // namespace cs
