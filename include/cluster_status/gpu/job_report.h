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

/// The epilog adds this to the report of a job that was not alone on its cards.
inline constexpr std::string_view kSharedCardsRemark =
    "Other jobs shared a card with this one. The figures above are for the whole cards.\n";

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
  /// Of the largest single process.
  std::optional<double> memory_peak_bytes;

  // During the job.
  std::optional<double> ecc_single;
  std::optional<double> ecc_double;
  std::optional<double> xid_errors;
  std::optional<double> pcie_replays;
  // The cards' own counters, which may have risen before the job.
  std::optional<double> card_ecc_double;
  std::optional<double> card_pcie_replays;

  /// Percent of the time, by cause, as a mean over the job's cards. It has only the causes that
  /// DCGM gave a figure for, and is empty for one that cannot be turned into a share.
  std::map<std::string, std::optional<double>> throttled;
};

struct GpuReport {
  std::string job;
  std::string host;
  std::string user;
  std::vector<GpuFigures> cards;
  /// The report's own summary, completed from the cards.
  GpuFigures total;

  /// Other jobs ran on some of its cards at the same time.
  bool is_shared = false;

  /// Unknown where it is shared, since DCGM measures only whole cards.
  std::optional<double> own_energy_joules() const {
    return is_shared ? std::nullopt : total.energy_joules;
  }
  /// The cards whose mean utilisation is known, and below 5%.
  std::vector<int64_t> idle_cards() const;
};

/// Nothing when the text has no such table. `path` gives the host, where the file is named as the
/// epilog names it.
std::optional<GpuReport> read_gpu_report(std::string_view text, std::string_view path);

/// Sets `is_shared` where two of the reports are of one card at one time.
void find_shared_cards(std::vector<GpuReport>& reports);

}  // namespace cs::gpu
