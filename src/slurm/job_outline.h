#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string_view>

namespace cs::slurm {

/// The little of a job's record that decides whether it is worth reading whole.
struct JobOutline {
  /// All its text, with its steps and with the separator that ends it.
  std::string_view record;
  std::string_view id;
  std::string_view name;
  std::string_view end;
  std::string_view elapsed;
  /// As in `JobSampler::Candidate`.
  size_t likeness = 0;
};

using OutlineReceiver = std::function<void(const JobOutline&)>;

inline size_t likeness_of(std::initializer_list<std::string_view> cells) {
  size_t likeness = 0;
  for (const std::string_view cell : cells) {
    likeness = likeness * 31 + std::hash<std::string_view>()(cell);
  }
  return likeness;
}

}  // namespace cs::slurm
