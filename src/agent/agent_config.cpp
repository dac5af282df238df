#include "cluster_status/agent/agent_config.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::agent {
namespace {

struct NumberKey {
  std::string_view name;
  double least = 0;
  double most = 0;
  bool is_whole = true;
  void (*store)(AgentConfig& config, double value) = nullptr;
};

milliseconds from_fractional_seconds(double value) {
  return milliseconds(static_cast<int64_t>(value * 1000));
}

void store_port(AgentConfig& config, double value) {
  config.redis.port = static_cast<int64_t>(value);
}
void store_database(AgentConfig& config, double value) {
  config.redis.database = static_cast<int64_t>(value);
}
void store_timeout(AgentConfig& config, double value) {
  config.redis.timeout = from_fractional_seconds(value);
}
void store_sleep(AgentConfig& config, double value) {
  config.sleep_time = from_fractional_seconds(value);
}
void store_expiry(AgentConfig& config, double value) {
  config.expire_time = seconds(static_cast<int64_t>(value));
}
void store_passes(AgentConfig& config, double value) {
  config.overloaded_passes = static_cast<int64_t>(value);
}

constexpr auto kNumberKeys = std::to_array<NumberKey>({
    {.name = "redis_port", .least = 1, .most = 65535, .store = store_port},
    {.name = "redis_db", .most = 1e6, .store = store_database},
    {.name = "redis_timeout",
     .least = 0.01,
     .most = 600,
     .is_whole = false,
     .store = store_timeout},
    {.name = "sleep_time", .least = 0.001, .most = 86400, .is_whole = false, .store = store_sleep},
    {.name = "expire_time", .least = 1, .most = 1e7, .store = store_expiry},
    {.name = "rb_maxlen", .least = 1, .most = 1e4, .store = store_passes},
});

// Without a comment after it, and without quotes around it.
std::string_view bare_value(std::string_view text) {
  const std::string_view value =
      trim(text.substr(0, std::min({text.find(" ;"), text.find(" #"), text.find('\t')})));
  const auto inside = [&](std::string_view open,
                          std::string_view close) -> std::optional<std::string_view> {
    std::string_view rest = value;
    if (consume_prefix(rest, open) && consume_suffix(rest, close)) return rest;
    return std::nullopt;
  };
  for (const auto& unquoted : {inside("\"", "\""), inside("'", "'"), inside("“", "”")}) {
    if (unquoted) return *unquoted;
  }
  return value;
}

void read_ini_setting(std::string_view line, std::string_view where, AgentConfig& config) {
  const size_t mark = line.find_first_of("=:");
  if (mark == std::string_view::npos) {
    throw UsageError(fmt::format("{}: this is not KEY = VALUE", where));
  }
  const std::string key = to_lower(trim(line.substr(0, mark)));
  const std::string_view text = trim(line.substr(mark + 1));

  if (key == "redis_auth") {
    // As Noded reads it: a password may hold quotes and hashes.
    config.redis.password = trim(text.substr(0, text.find(" ;")));
  } else if (key == "redis_host") {
    config.redis.host = bare_value(text);
  } else if (const NumberKey* number = find_by_name(kNumberKeys, key)) {
    const double value = parse_double(bare_value(text)).value_or(-1);
    if (value < number->least || value > number->most ||
        (number->is_whole && value != std::floor(value))) {
      throw UsageError(fmt::format("{}: {} must be a {} from {:g} to {:.0f}", where, key,
                                   number->is_whole ? "whole number" : "number", number->least,
                                   number->most));
    }
    number->store(config, value);
  } else {
    config.warnings.push_back(fmt::format("{}: unknown key {}", where, excerpt(key, 20)));
  }
}

}  // namespace

AgentConfig read_agent_config(std::string_view bytes, std::string_view path) {
  const std::string text = replace_all(decode_text_file(bytes), "\u00a0", " ");
  AgentConfig config;
  bool in_our_section = true;
  int64_t number = 0;
  for (const std::string_view raw_line : split_lines(text)) {
    ++number;
    std::string_view line = trim(raw_line);
    if (line.empty() || starts_with_any(line, {"#", ";"})) continue;

    const std::string where = fmt::format("{}:{}", path, number);
    if (consume_prefix(line, "[")) {
      in_our_section = equals_any(to_lower(trim(before(line, ']'))), {"defaults", "default"});
      if (!in_our_section) {
        config.warnings.push_back(where + ": only the section [defaults] is read");
      }
    } else if (in_our_section) {
      read_ini_setting(line, where, config);
    }
  }
  if (config.expire_time <= config.sleep_time) {
    config.warnings.push_back(fmt::format(
        "{}: expire_time is not above sleep_time, so the value will often be missing", path));
  }
  return config;
}

AgentConfig load_agent_config(const std::string& path) {
  const std::string file(first_non_empty({path, "conf/noded.conf"}));
  if (path.empty() && !os::exists(file)) return {};
  const auto text = os::read_file(file, os::kMebibyte);
  if (!text) {
    throw UsageError(fmt::format("cannot read {}: {}", file, os::why_unread(os::kMebibyte)));
  }
  return read_agent_config(*text, file);
}

}  // namespace cs::agent
