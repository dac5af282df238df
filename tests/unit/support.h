#pragma once

#include <random>

#include "catch.h"
#include "cluster_status/slurm/capture.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs {

/// The same numbers for the same seed, on every platform.
struct Dice {
  explicit Dice(Int seed) : engine(static_cast<unsigned>(seed)) {}
  Int below(Int count) { return static_cast<Int>(engine()) % count; }
  std::string one(const Strings& choices) { return choices[static_cast<size_t>(below(count_of(choices)))]; }
  /// Up to `most` of the pieces, run together.
  std::string mix(const Strings& pieces, Int most) {
    std::string text;
    for (Int count = below(most + 1); count > 0; --count) text += one(pieces);
    return text;
  }
  std::mt19937 engine;
};

inline constexpr Int kNow = 1'800'000'000;

/// An idle node with four A100s in partition gpu, except for what `words` say.
inline std::string node_line(View name, View words = "") {
  return fill(
      "NodeName={} {} CPUAlloc=0 CPUTot=8 Gres=gpu:a100:4 RealMemory=16000 AllocMem=0 State=IDLE Partitions=gpu\n",
      name, words);
}

/// As alice sees it at `kNow`.
inline Snapshot snapshot_of(const std::map<slurm::Section, std::string>& sections) {
  slurm::Capture capture;
  capture.simultaneous = true;
  for (const auto& [section, text] : sections) capture.set(section, text, kNow * 1000);
  return slurm::read_snapshot(capture, "alice");
}

}  // namespace cs
