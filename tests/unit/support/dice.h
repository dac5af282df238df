#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "cluster_status/text/collections.h"

namespace cs {

/// The same numbers for the same seed, on every platform.
class Dice {
 public:
  explicit Dice(int64_t seed) : engine_(static_cast<unsigned>(seed)) {}

  int64_t below(int64_t count) { return static_cast<int64_t>(engine_()) % count; }

  std::string one(const std::vector<std::string>& choices) {
    return choices[static_cast<size_t>(below(count_of(choices)))];
  }

  /// Up to `most` of the pieces, run together.
  std::string mix(const std::vector<std::string>& pieces, int64_t most) {
    std::string text;
    for (int64_t count = below(most + 1); count > 0; --count) {
      text += one(pieces);
    }
    return text;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace cs
