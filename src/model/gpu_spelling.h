#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/request.h"

namespace cs {

using NodeList = std::vector<const Node*>;

/// One way to ask these nodes for the GPUs that the user has in mind.
struct GpuSpelling {
  /// The site's name for the type. Empty takes any.
  std::string type;
  /// A feature that tells the model, where the type does not.
  std::string feature;
  /// An untyped request must not land on MIG slices.
  bool whole_cards_only = false;
};

/// The plainest comes first, and whole cards before slices. Empty when no node has such GPUs.
std::vector<GpuSpelling> gpu_spellings(const Request& request, const NodeList& nodes);

}  // namespace cs
