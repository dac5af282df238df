// The forms of PBS's values. Memory is in MiB.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs::pbs {

/// What a vnode has, or a job or a reservation takes of it.
struct Amounts {
  int64_t gpus = 0;
  int64_t cpus = 0;
  int64_t memory = 0;

  Amounts& operator+=(const Amounts& other);
  /// What is left of each without the other's, which is never below 0.
  Amounts without(const Amounts& other) const;
  /// The smaller of each.
  Amounts within(const Amounts& other) const;
};

/// A part of "(a[0]:ngpus=2+a[1]:ngpus=1)+(b:ngpus=4)".
struct VnodeShare {
  std::string_view vnode;
  /// Counts the parentheses from 0. Each is on one host.
  size_t chunk = 0;
  Amounts amounts;
};

std::vector<VnodeShare> read_vnode_shares(std::string_view text);

/// "16gb" or "1048576kb" in MiB, rounded up. A bare number is bytes.
std::optional<int64_t> parse_size(std::string_view text);

/// [[HOURS:]MINUTES:]SECONDS.
std::optional<seconds> parse_walltime(std::string_view text);

/// "Fri Dec 25 11:47:32 2026" in a zone that is `utc_offset` east of UTC, or seconds since 1970.
std::optional<sys_seconds> parse_moment(std::string_view text, seconds utc_offset);

/// The number after the name in "Queued:3 Held:2", or 0.
int64_t count_in_states(std::string_view counts, std::string_view name);

/// "7", "7[]" or "7[3]": a job's id without the name of its server.
std::string_view without_server(std::string_view id);

/// The names under which sites give a GPU's type, unless the setting has another.
std::vector<std::string_view> gpu_type_resources(std::string_view setting);

}  // namespace cs::pbs
