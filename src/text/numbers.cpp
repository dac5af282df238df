#include "cluster_status/text/numbers.h"

#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/unicode.h"

namespace cs {

std::optional<double> parse_double(std::string_view text) {
  if (text.empty() || text.size() > 40) return std::nullopt;
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;

  // The program never leaves the C locale, so the decimal mark is a point.
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (*end != '\0' || std::fabs(value) >= 1e19) return std::nullopt;
  return value;
}

std::optional<int64_t> parse_mebibytes(std::string_view text) {
  const bool ends_in_bytes =
      text.size() > 2 && is_alpha(text[text.size() - 2]) && contains("Bb", text.back());
  if (ends_in_bytes) {
    text.remove_suffix(1);
  }

  double scale = 1;
  if (!text.empty() && is_alpha(text.back())) {
    const size_t unit = std::string_view("KMGTP").find(to_upper(text.substr(text.size() - 1)));
    if (unit == std::string_view::npos) return std::nullopt;
    scale = std::pow(1024.0, static_cast<double>(unit) - 1);
    text.remove_suffix(1);
  }

  const auto value = parse_double(text);
  if (!value || *value < 0 || *value * scale > 1e12) return std::nullopt;
  return static_cast<int64_t>(std::ceil(*value * scale));
}

int64_t require_whole_number(std::string_view name, std::string_view text, int64_t least,
                             int64_t most) {
  const auto number = parse_int(text);
  if (!number || *number < least || *number > most) {
    throw UsageError(fmt::format("{} must be a whole number from {} to {}, not \"{}\"", name, least,
                                 most, excerpt(text)));
  }
  return *number;
}

std::string format_memory(int64_t mebibytes) {
  if (mebibytes < 1024) return fmt::format("{}M", mebibytes);
  double value = static_cast<double>(mebibytes) / 1024;
  char unit = 'G';
  if (value >= 1024) {
    value /= 1024;
    unit = 'T';
  }
  const int decimals = value >= 100 ? 0 : 1;
  return replace_all(fmt::format("{:.{}f}", value, decimals), ".0", "") + unit;
}

std::string format_count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace cs
