// What we call a cluster's cards, as the rows of the card and the menu do.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"

namespace cs {

/// The snapshot and the summary must outlive it.
class GpuNames {
 public:
  GpuNames(const Snapshot& snapshot, const Summary& summary);

  const std::string& of(const Node& node, const GpuGroup& group) const;

 private:
  const Snapshot& snapshot_;
  /// The user's own word for a partition's cards or null, by the partition's index.
  std::vector<const std::string*> given_;
};

/// One kind of card in one partition.
struct GpuPlace {
  std::string partition;
  /// The site's name for it, and ours.
  std::string type;
  std::string name;
  bool mig = false;
};

/// The strongest first, and MIG slices last.
std::vector<GpuPlace> list_gpu_places(const Snapshot& snapshot, const GpuNames& names);

/// Our names for the cards that a job could get in these partitions, which are separated by commas.
/// `type` is the site's name, or empty for any.
std::vector<std::string> gpu_names_open_to(std::span<const GpuPlace> places,
                                           std::string_view partitions, std::string_view type);
/// Those that a word of the user's such as "a100" means. Whole cards beat slices.
std::vector<std::string> gpu_names_meant_by(std::span<const GpuPlace> places,
                                            std::string_view word);

}  // namespace cs
