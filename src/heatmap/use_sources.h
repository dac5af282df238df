// Utilisation that other systems have recorded. These throw `std::runtime_error` when it cannot be
// read.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/history/records.h"
#include "squares.h"

namespace cs::heatmap {

/// dcgm-exporter's DCGM_FI_DEV_GPU_UTIL, or our agent's metric.
history::UseAnswers ask_prometheus(const std::string& url,
                                   const std::vector<history::UseWindow>& windows);

/// One file a card, read through rrdtool. `pattern` has {node} and {gpu} in it, and may have
/// wildcards.
history::UseAnswers ask_rrd_files(const std::string& pattern,
                                  const std::vector<history::UseWindow>& windows);
MeasuredNodes nodes_with_rrd_files(const std::string& pattern);

/// Rounding may put a full card a little over 100.
inline bool is_plausible_percent(std::optional<double> value) {
  return value >= 0 && value <= 100.5;
}

}  // namespace cs::heatmap
