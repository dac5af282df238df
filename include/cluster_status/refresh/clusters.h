// Which clusters a command is about.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/config/config.h"
#include "cluster_status/refresh/reading.h"

namespace cs::refresh {

inline constexpr const char* kDemoNote = "Demo: all of this is made up";

/// The flags that every command that reads a cluster has.
struct ClusterChoice {
  bool demo = false;
  bool refresh = false;
  /// A name, or a place in the config. Empty chooses all.
  std::string cluster;
};

struct ChosenClusters {
  Config config;
  /// At least one.
  std::vector<Cluster> list;
  /// As it was typed. Empty when all clusters were chosen.
  std::string chosen_name;
  /// Set when the choice names none of the config's clusters.
  std::string mistake;

  const Cluster& first() const { return list.at(0); }
  bool has_several() const { return list.size() > 1; }
};

/// Never throws: a mistake becomes a failure when the clusters are read.
ChosenClusters choose_clusters_leniently(const ClusterChoice& choice);

/// Throws `UsageError` for a cluster that is not there.
ChosenClusters choose_clusters(const ClusterChoice& choice);

}  // namespace cs::refresh
