#pragma once

#include <string_view>

#include "cluster_status/model/node.h"

namespace cs::slurm {

/// A node's own words about its GPUs.
struct GresText {
  std::string_view installed;
  /// Empty without scontrol's -d.
  std::string_view used;
  std::string_view configured_tres;
  std::string_view allocated_tres;
};

/// Call it once the node's state and CPUs are set.
void read_node_gres(const GresText& text, Node& node);

}  // namespace cs::slurm
