// What kind of card stands behind a site's name for it. Sizes are in MiB.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cs {

/// The label of cards about which nothing is known.
inline constexpr std::string_view kUnnamedGpu = "GPU";

struct GpuModel {
  /// For people, as in "A100 80G".
  std::string label{kUnnamedGpu};
  std::optional<int64_t> vram;
  /// Where the model comes in several sizes and nothing tells which, the smallest. Else `vram`, or
  /// 0.
  int64_t least_vram = 0;
  /// It orders the models by speed, and means nothing else. It is 0 for an unknown one.
  int64_t strength = 0;

  bool operator==(const GpuModel& other) const = default;
};

/// All that tells about the cards of one type on one node. Each may be empty.
struct GpuClues {
  std::string_view type;
  bool mig = false;
  /// Separated by commas.
  std::string_view features;
  std::string_view measured_name;
  std::optional<int64_t> measured_vram;
  /// The user's own word, which beats all others.
  std::optional<int64_t> given_vram;

  bool operator==(const GpuClues& other) const = default;
};

GpuModel recognise_gpu(const GpuClues& clues);

/// "40G", "80GB" or "81920M". A bare number is in gigabytes.
std::optional<int64_t> parse_vram(std::string_view text);

/// Whether `part` stands in `name` between separators, in any case: a100 is in nvidia_a100-sxm4,
/// but l40 is not in l40s.
bool has_name_part(std::string_view name, std::string_view part);

/// Such as 1g.10gb, nvidia_a100_3g.39gb and 1c.3g.20gb.
bool is_mig_type(std::string_view type);

}  // namespace cs
