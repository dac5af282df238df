#include "values.h"

#include <algorithm>
#include <string>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::pbs {

Amounts& Amounts::operator+=(const Amounts& other) {
  gpus = std::min(kLargestCount, gpus + other.gpus);
  cpus = std::min(kLargestCount, cpus + other.cpus);
  memory += other.memory;
  return *this;
}

Amounts Amounts::without(const Amounts& other) const {
  const Amounts taken = within(other);
  return {.gpus = gpus - taken.gpus, .cpus = cpus - taken.cpus, .memory = memory - taken.memory};
}

Amounts Amounts::within(const Amounts& other) const {
  return {.gpus = std::min(gpus, other.gpus),
          .cpus = std::min(cpus, other.cpus),
          .memory = std::min(memory, other.memory)};
}

std::vector<VnodeShare> read_vnode_shares(std::string_view text) {
  std::vector<VnodeShare> shares;
  size_t chunk = 0;
  while (!text.empty()) {
    std::string_view part = take_until(text, '+');
    consume_prefix(part, "(");
    const bool ends_chunk = consume_suffix(part, ")");
    VnodeShare& share =
        shares.emplace_back(VnodeShare{.vnode = take_until(part, ':'), .chunk = chunk});
    while (!part.empty()) {
      std::string_view value = take_until(part, ':');
      const std::string_view name = take_until(value, '=');
      if (name == "ngpus") {
        share.amounts.gpus = parse_count(value).value_or(0);
      } else if (name == "ncpus") {
        share.amounts.cpus = parse_count(value).value_or(0);
      } else if (name == "mem") {
        share.amounts.memory = parse_size(value).value_or(0);
      }
    }
    chunk += ends_chunk ? 1 : 0;
  }
  return shares;
}

std::optional<int64_t> parse_size(std::string_view text) {
  constexpr int64_t kLargestSize = int64_t{1} << 40;
  const auto number = parse_int(take_while(text, is_digit));
  const std::string unit = to_lower(text);
  std::string_view prefix = unit;
  consume_suffix(prefix, "b");
  if (!number || prefix.size() > 1) return std::nullopt;
  if (prefix.empty()) return divide_rounding_up(*number, int64_t{1} << 20);
  if (prefix == "k") return std::min(kLargestSize, divide_rounding_up(*number, 1024));

  const size_t steps = std::string_view("mgtp").find(prefix);
  if (steps == std::string_view::npos || *number > (kLargestSize >> (10 * steps)))
    return std::nullopt;
  return *number << (10 * steps);
}

std::optional<seconds> parse_walltime(std::string_view text) {
  const std::vector<std::string_view> parts = split(before(text, '.'), ':');
  if (parts.size() > 3) return std::nullopt;
  int64_t total = 0;
  for (const std::string_view part : parts) {
    const auto number = parse_count(part);
    if (!number) return std::nullopt;
    total = total * 60 + *number;
  }
  if (total > kLargestCount) return std::nullopt;
  return seconds(total);
}

std::optional<sys_seconds> parse_moment(std::string_view text, seconds utc_offset) {
  if (text.empty() || is_digit(text.front())) return parse_unix_time(text);
  take_word(text);
  const auto month = parse_month(take_word(text));
  const auto day = parse_count(take_word(text));
  const auto time = parse_time_of_day(take_word(text));
  const auto year = parse_count(take_word(text));
  const auto date = month && day && year ? make_date(*year, *month, *day) : std::nullopt;
  if (!date || !time) return std::nullopt;
  return *date + *time - utc_offset;
}

int64_t count_in_states(std::string_view counts, std::string_view name) {
  while (!counts.empty()) {
    std::string_view count = take_word(counts);
    if (take_until(count, ':') == name) return parse_count(count).value_or(0);
  }
  return 0;
}

std::string_view without_server(std::string_view id) { return before(before(id, '.'), '@'); }

std::vector<std::string_view> gpu_type_resources(std::string_view setting) {
  consume_prefix(setting, "resources_available.");
  if (!setting.empty()) return {setting};
  return {"gpu_type", "gputype", "accelerator_model", "gpu_model"};
}

}  // namespace cs::pbs
