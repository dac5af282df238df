// The tables that `dcgmi stats -j` prints, in summary or verbose. "Not Supported" and its kin are
// unknown.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cs::gpu {

/// A report's file is named with this, its node, a dash and its job.
inline constexpr std::string_view kReportFilePrefix = "dcgm-gpu-stats-";

struct GpuFigures {
  /// Empty for the summary of all cards.
  std::optional<int64_t> gpu;
  /// The node's local time, as it was printed.
  std::string start;
  std::string end;
  std::string health;

  std::optional<double> run_seconds;
  std::optional<double> processes;
  std::optional<double> energy_joules;
  // In watts.
  std::optional<double> power_mean;
  std::optional<double> power_peak;
  // In percent.
  std::optional<double> util_mean;
  std::optional<double> util_peak;
  std::optional<double> memory_peak_bytes;

  std::optional<double> ecc_single;
  std::optional<double> ecc_double;
  std::optional<double> xid_errors;
  std::optional<double> pcie_replays;
  /// Percent of the time, by cause. It has only the causes that are known.
  std::map<std::string, double> throttled;
};

struct GpuReport {
  std::string job;
  std::string host;
  std::string user;
  std::vector<GpuFigures> cards;
  /// The report's own summary, completed from the cards.
  GpuFigures total;

  /// The cards whose mean utilisation is known, and below 5%.
  std::vector<int64_t> idle_cards() const;
};

/// Nothing when the text has no such table. `path` gives the host, where the file is named as the
/// epilog names it.
std::optional<GpuReport> read_gpu_report(std::string_view text, std::string_view path);

}  // namespace cs::gpu
