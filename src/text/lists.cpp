#include "cluster_status/text/lists.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

constexpr size_t kLongestHostName = 255;

struct NumberRange {
  int64_t first = 0;
  int64_t last = -1;
  int64_t step = 1;
  /// The least number of digits, with leading zeros.
  size_t width = 0;
};

// "7", "01-09" or "1-9:2". Anything else is an empty range.
NumberRange read_range(std::string_view text) {
  std::string_view bounds = take_until(text, ':');
  const std::string_view low = take_until(bounds, '-');
  const auto first = parse_count(low);
  const auto last = bounds.empty() ? first : parse_count(bounds);
  if (!first || !last || *last < *first) return {};
  return {.first = *first,
          .last = *last,
          .step = std::max<int64_t>(1, parse_count(text).value_or(1)),
          .width = low.size()};
}

class HostExpander {
 public:
  bool is_full() const { return names_.size() >= kMostHosts; }
  std::vector<std::string> take_names() { return std::move(names_); }

  /// Adds every name that begins with `prefix` and goes on as `pattern` says.
  void expand(const std::string& prefix, std::string_view pattern) {
    const size_t open = pattern.find('[');
    const size_t close = pattern.find(']', open);
    if (close == std::string_view::npos) {
      if (prefix.size() + pattern.size() <= kLongestHostName) {
        names_.push_back(prefix + std::string(pattern));
      }
      return;
    }
    if (prefix.size() + open > kLongestHostName) return;

    std::string_view ranges = pattern.substr(open + 1, close - open - 1);
    while (!ranges.empty() && spend_step()) {
      const NumberRange range = read_range(take_until(ranges, ','));
      for (int64_t i = range.first; i <= range.last && !is_full() && spend_step();
           i += range.step) {
        const std::string start =
            fmt::format("{}{}{:0{}}", prefix, pattern.substr(0, open), i, range.width);
        expand(start, pattern.substr(close + 1));
      }
    }
  }

 private:
  // A malformed list may branch without ever yielding a name, so the work is bounded too.
  bool spend_step() {
    if (steps_left_ == 0) return false;
    --steps_left_;
    return true;
  }

  std::vector<std::string> names_;
  size_t steps_left_ = 3 * kMostHosts;
};

}  // namespace

std::string_view take_list_item(std::string_view& rest) {
  size_t end = 0;
  int depth = 0;
  for (const char c : rest) {
    if (c == ',' && depth <= 0) break;
    if (c == '(' || c == '[') {
      ++depth;
    } else if (c == ')' || c == ']') {
      --depth;
    }
    ++end;
  }
  const std::string_view item = rest.substr(0, end);
  rest.remove_prefix(std::min(rest.size(), end + 1));
  return item;
}

std::vector<std::string> expand_hosts(std::string_view list) {
  HostExpander expander;
  while (!list.empty() && !expander.is_full()) {
    const std::string_view item = trim(take_list_item(list));
    if (!item.empty()) {
      expander.expand("", item);
    }
  }
  return expander.take_names();
}

int64_t count_range(std::string_view ranges) {
  int64_t count = 0;
  std::string_view rest = before(ranges, '%');
  while (!rest.empty()) {
    const NumberRange range = read_range(take_until(rest, ','));
    if (range.last >= range.first) {
      count += (range.last - range.first) / range.step + 1;
    }
  }
  return std::min(count, kLargestCount);
}

std::vector<int64_t> expand_range(std::string_view ranges, size_t limit) {
  std::vector<int64_t> numbers;
  std::string_view rest = before(ranges, '%');
  while (!rest.empty()) {
    const NumberRange range = read_range(take_until(rest, ','));
    for (int64_t i = range.first; i <= range.last && numbers.size() < limit; i += range.step) {
      numbers.push_back(i);
    }
  }
  return numbers;
}

std::string format_range(std::vector<int64_t> numbers) {
  std::ranges::sort(numbers);
  std::vector<std::string> parts;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const int64_t first = numbers[i];
    while (i + 1 < numbers.size() && numbers[i + 1] <= numbers[i] + 1) {
      ++i;
    }
    parts.push_back(numbers[i] == first ? std::to_string(first)
                                        : fmt::format("{}-{}", first, numbers[i]));
  }
  return join(parts, ",");
}

std::string_view take_host(std::string_view& address) {
  const bool bracketed = consume_prefix(address, "[");
  const std::string_view host = take_until(address, bracketed ? ']' : ':');
  consume_prefix(address, ":");
  return host;
}

}  // namespace cs
