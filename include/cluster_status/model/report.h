// What the views draw: one cluster's data, with how fresh and how trustworthy it is.
#pragma once

#include <memory>

#include "cluster_status/model/summary.h"

namespace cs {

struct Failure {
  /// One of the `error_kind` values in docs/troubleshooting.md; empty when all is well.
  std::string kind = {};
  std::string message = {};
  std::string remedy = {};
  explicit operator bool() const { return !kind.empty(); }
  bool needs_sign_in() const { return one_of(kind, {"auth", "host_key", "login_required"}); }
};

struct Report {
  /// What `--cluster` takes, and the title.
  std::string id, title;
  std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
  Summary summary;
  /// When the nodes were read, on this machine's clock. Empty when they never were.
  std::optional<Int> epoch;
  Int now = 0;
  /// Seconds between reads of the nodes, pacing included.
  Int interval = 0;
  bool stale = false;
  Failure failure;
  Strings warnings;
  std::string vpn = "NO_CONFIG";
  bool vpn_configured = false, vpn_connectable = false;
  /// Among the config's clusters, from 1; 0 where there is only one.
  Int place = 0;
  bool show_nodes = false, gpu_only = true, show_jobs = true, demo = false;
};

/// All the clusters, and what is common to their display.
struct Overview {
  std::vector<Report> clusters;
  /// "en" or "zh".
  std::string lang = "en";
  /// Set while `serve` runs.
  std::string dashboard_url;
};

}  // namespace cs
