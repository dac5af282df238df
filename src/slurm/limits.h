#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

struct LimitsText {
  /// `scontrol -o show assoc_mgr`.
  std::string_view assoc_mgr;
  // The two tables from sacctmgr, which may be empty. remote/rules.sh has their columns.
  std::string_view associations;
  std::string_view qos;
  /// `sshare -U -P -n`, which may be empty too.
  std::string_view fair_shares;
};

/// Adds the user's associations, and every QOS.
void read_limits(const LimitsText& text, Snapshot& snapshot);

}  // namespace cs::slurm
