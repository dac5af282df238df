#include "cluster_status/dcgm/reports.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/accounts.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/gpu_report.h"

namespace cs::dcgm {
namespace {

using gpu::GpuReport;

constexpr int kDeepestFolder = 6;

std::string owner_name_of(const std::string& path) {
  const auto uid = os::owner_of(path);
  if (!uid) return "";
  const std::string name = os::user_name(*uid);
  return name.empty() ? std::to_string(*uid) : name;
}

class ReportCollector {
 public:
  void add_file(const std::string& path) {
    constexpr size_t kLargestReport = 16 * os::kMebibyte;
    const auto text =
        path == "-" ? os::read_standard_input(kLargestReport) : os::read_file(path, kLargestReport);
    if (!text) {
      add_error(path, os::why_unread(kLargestReport));
      return;
    }

    const ordered_json json = parse_outside_json(*text);
    auto report =
        gpu::read_gpu_report(json.is_object() ? as_text(member_of(json, "report")) : *text, path);
    if (!report) {
      add_error(path, "it holds no table of dcgmi stats");
      return;
    }
    report->user = json.is_object() ? as_text(member_of(json, "user")) : owner_name_of(path);

    // A job may have both a .json and a .out.
    const std::string run = fmt::format("{} {} {}", report->host, report->job, report->total.start);
    if (report->host.empty() || seen_runs_.insert(run).second) {
      collection_.reports.push_back(std::move(*report));
    }
  }

  // Names are sorted, so a job's .json, which knows the user, comes before its .out.
  void add_folder(const std::string& folder, int depth) {
    for (const std::string& name : os::list_dir(folder)) {
      const std::string path = fmt::format("{}/{}", folder, name);
      const bool is_report = name.starts_with(gpu::kReportFilePrefix) &&
                             (name.ends_with(".out") || name.ends_with(".json"));
      if (is_report && os::is_regular_file(path)) {
        add_file(path);
      }
    }
    if (depth >= kDeepestFolder) return;
    for (const std::string& name : os::list_subdirs(folder)) {
      add_folder(fmt::format("{}/{}", folder, name), depth + 1);
    }
  }

  ReportCollection finish() {
    gpu::find_shared_cards(collection_.reports);
    return std::move(collection_);
  }

 private:
  void add_error(std::string_view path, std::string_view cause) {
    collection_.errors.push_back(fmt::format("cannot read {}: {}", path, cause));
  }

  ReportCollection collection_;
  std::set<std::string> seen_runs_;
};

/// Each sum is over the reports that know the figure.
struct UserTotal {
  std::set<std::string> jobs;
  int64_t reports = 0;
  int64_t reports_without_energy = 0;
  int64_t idle_cards = 0;
  std::optional<double> joules;
  std::optional<double> gpu_hours;
  /// Utilisation in percent, times seconds.
  double weighted_util = 0;
  double measured_seconds = 0;

  void add(const GpuReport& report) {
    ++reports;
    jobs.insert(report.job);
    idle_cards += count_of(report.idle_cards());
    if (const auto own = report.own_energy_joules()) {
      joules = joules.value_or(0) + *own;
    } else {
      ++reports_without_energy;
    }
    for (const gpu::GpuFigures& card : report.cards) {
      if (!card.run_seconds) continue;
      gpu_hours = gpu_hours.value_or(0) + *card.run_seconds / 3600;
      if (card.util_mean) {
        weighted_util += *card.util_mean * *card.run_seconds;
        measured_seconds += *card.run_seconds;
      }
    }
  }

  std::optional<double> mean_util() const {
    if (measured_seconds <= 0) return std::nullopt;
    return weighted_util / measured_seconds;
  }
};

std::map<std::string, UserTotal> totals_by_user(const std::vector<GpuReport>& reports) {
  std::map<std::string, UserTotal> totals;
  for (const GpuReport& report : reports) {
    totals[report.user].add(report);
  }
  return totals;
}

}  // namespace

ReportCollection collect_reports(const std::vector<std::string>& paths) {
  ReportCollector collector;
  for (const std::string& path : paths) {
    if (os::is_dir(path)) {
      collector.add_folder(path, 0);
    } else {
      collector.add_file(path);
    }
  }
  return collector.finish();
}

ordered_json reports_json(const std::vector<GpuReport>& reports) {
  ordered_json list = ordered_json::array();
  for (const GpuReport& report : reports) {
    list.push_back(views::gpu_report_json(report));
  }
  ordered_json users = ordered_json::array();
  for (const auto& [user, total] : totals_by_user(reports)) {
    users.push_back({
        {"user", text_or_null(user)},
        {"jobs", total.jobs.size()},
        {"reports", total.reports},
        {"gpu_hours", total.gpu_hours},
        {"energy_joules", total.joules},
        {"reports_without_energy", total.reports_without_energy},
        {"util_mean", total.mean_util()},
        {"idle_gpus", total.idle_cards},
    });
  }
  return {{"reports", std::move(list)}, {"users", std::move(users)}};
}

std::string verdicts_text(const std::vector<GpuReport>& reports) {
  std::vector<std::string> verdicts;
  verdicts.reserve(reports.size());
  for (const GpuReport& report : reports) {
    verdicts.push_back(views::gpu_report_text(report));
  }
  return join(verdicts, "\n");
}

std::string totals_text(const std::vector<GpuReport>& reports) {
  TableRows rows{{"USER", "JOBS", "GPU-HOURS", "KWH", "MEAN USE", "IDLE CARDS"}};
  for (const auto& [user, total] : totals_by_user(reports)) {
    const std::string_view energy_pattern =
        total.reports_without_energy > 0 ? "over {:.2f}" : "{:.2f}";
    rows.push_back({user.empty() ? "unknown" : user, std::to_string(total.jobs.size()),
                    views::figure_text(total.gpu_hours, "{:.1f}"),
                    views::figure_text(total.joules, energy_pattern, views::kJoulesPerKilowattHour),
                    views::figure_text(total.mean_util(), "{:.0f}%"),
                    std::to_string(total.idle_cards)});
  }
  return format_table(rows);
}

}  // namespace cs::dcgm
