#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/model/snapshot.h"

namespace cs::lsf {

struct QueueTexts {
  /// Of `bqueues -l` and `bmgroup -w -r`.
  std::string_view queues;
  std::string_view groups;
  /// The names of the queues that admit the user, if those were read.
  std::optional<std::string_view> own_queues;
};

/// Makes a partition of each queue, and tells each node which of those reach it.
void add_queues(const QueueTexts& texts, Snapshot& snapshot);

/// The words after each group's name in the output of bmgroup, without its administrators.
std::map<std::string_view, std::vector<std::string_view>> read_host_groups(std::string_view text);

// Whether a text has the form of each of the three.
bool lists_queues(std::string_view text);
bool lists_groups(std::string_view text);
bool lists_queue_names(std::string_view text);

}  // namespace cs::lsf
