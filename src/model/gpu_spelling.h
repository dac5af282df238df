#pragma once

#include <string>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// One way to ask these nodes for the GPUs that the user has in mind.
struct GpuSpelling {
  /// The site's name for the type. Empty takes any.
  std::string type;
  /// A feature that tells the model or its size, where the type does not.
  std::string feature;
  /// Nodes whose cards are too small or of another model, where no feature tells them apart.
  std::vector<std::string> excluded_nodes;
  /// An untyped request must not land on MIG slices.
  bool whole_cards_only = false;
};

/// The plainest comes first, then the strongest, and whole cards before slices. Empty when no node
/// has such GPUs.
std::vector<GpuSpelling> gpu_spellings(const Snapshot& snapshot, const Request& request,
                                       const NodeList& nodes);

}  // namespace cs
