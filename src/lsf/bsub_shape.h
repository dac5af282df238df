// Reading bsub's flags.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::lsf {

extern const scheduler::FlagSyntax kBsubSyntax;

/// What -n, -R and -gpu come to.
struct BsubShape {
  std::optional<int64_t> slots;
  // From the span of -R.
  std::optional<int64_t> slots_per_host;
  bool is_on_one_host = false;
  /// Each -R, without its span.
  std::vector<std::string> requirements;

  /// For each host, unless it is for each slot.
  std::optional<int64_t> gpus;
  bool gpus_are_per_slot = false;
  std::string gpu_model;
  /// The other parts of -gpu, such as "mode=shared". Unset where there is no such flag.
  std::optional<std::vector<std::string>> gpu_options;

  /// Nothing where LSF may spread the slots as it likes.
  std::optional<int64_t> hosts() const;
  /// Where that is known.
  int64_t slots_on_each() const { return slots_per_host.value_or(slots.value_or(1)); }
};

/// Throws `UsageError`.
BsubShape shape_of(const scheduler::Submission& submission);

}  // namespace cs::lsf
