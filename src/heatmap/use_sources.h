// Utilisation that other systems have recorded. These throw `std::runtime_error` when it cannot be
// read.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "card_matcher.h"
#include "cluster_status/history/records.h"
#include "cluster_status/refresh/clusters.h"
#include "squares.h"

namespace cs::heatmap {

class SiteSource {
 public:
  virtual ~SiteSource() = default;

  virtual MeasuredNodes measured_nodes() const = 0;
  virtual history::UseAnswers ask(const std::vector<history::UseWindow>& windows) = 0;
  /// Why it had less to tell than the user may expect. Call it after `ask`.
  virtual std::vector<std::string> notes() const { return {}; }
};

// The arguments of these two must outlive what they return.

std::unique_ptr<SiteSource> open_prometheus(const refresh::Cluster& cluster, CardMatcher& matcher);

/// One file a card, read through rrdtool. `pattern` has {node} and {gpu} in it, and may have
/// wildcards.
std::unique_ptr<SiteSource> open_rrd_files(const std::string& pattern, CardMatcher& matcher);

/// Rounding may put a full card a little over 100.
inline bool is_plausible_percent(std::optional<double> value) {
  return value >= 0 && value <= 100.5;
}

}  // namespace cs::heatmap
