#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"
#include "cluster_status/views/tone.h"

namespace cs::views {

/// A line of detail. An empty one is left out.
struct Note {
  std::string text;
  Tone tone = Tone::Plain;
};

/// Between the parts of a line.
inline constexpr std::string_view kDot = " · ";

/// The parts that are not empty, with a dot between them.
inline std::string join_with_dots(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, kDot);
}

/// "59.8/80 GB", with a question mark for what is unknown.
inline std::string gigabytes_text(std::optional<int64_t> used, std::optional<int64_t> total) {
  const auto figure = [](std::optional<int64_t> mebibytes) -> std::string {
    if (!mebibytes) return "?";
    return replace_all(fmt::format("{:.1f}", static_cast<double>(*mebibytes) / 1024), ".0", "");
  };
  return fmt::format("{}/{} GB", figure(used), figure(total));
}

}  // namespace cs::views
