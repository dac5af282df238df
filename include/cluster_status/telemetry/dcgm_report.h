// The tables that `dcgmi stats -j` prints, summary or verbose. "Not Supported" and its kin are unknown.
#pragma once

#include <map>

#include "cluster_status/text/strings.h"

namespace cs::telemetry {

struct GpuFigures {
  /// Empty for the summary of all cards.
  std::optional<Int> gpu;
  /// The node's local time, as printed.
  std::string start, end, health;
  std::optional<double> seconds, processes, energy_joules, power_mean, power_peak, util_mean, util_peak,
      memory_peak_bytes;
  std::optional<double> ecc_single, ecc_double, xid_errors, pcie_replays;
  /// Percent of the time, by cause. Only those that are known.
  std::map<std::string, double> throttled;
};

struct GpuReport {
  std::string job, host, user;
  std::vector<GpuFigures> cards;
  /// The report's own summary, completed from the cards.
  GpuFigures total;
  /// Cards whose known mean utilisation is below 5%.
  std::vector<Int> idle_cards() const;
};

/// Empty when the text has no such table. `path` gives the host, where the file is named as the epilog names it.
std::optional<GpuReport> read_gpu_report(View text, View path);

}  // namespace cs::telemetry
