#include "cluster_status/views/gpu_report.h"

#include <cmath>
#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

using telemetry::GpuFigures;
using telemetry::GpuReport;
constexpr double kJoulesPerKwh = 3.6e6;

Json count(std::optional<double> value) { return value ? Json(static_cast<Int>(*value)) : Json(); }
Json word(const std::string& text) { return text.empty() ? Json() : Json(text); }
std::string shown(std::optional<double> value, View pattern, double unit = 1) {
  return value ? fill(pattern, *value / unit) : "unknown";
}

Json figures_json(const GpuFigures& figures) {
  Json throttled = Json::object();
  for (const auto& [cause, share] : figures.throttled) throttled.set(cause, share);
  return Json::object({{"start", word(figures.start)},
                       {"end", word(figures.end)},
                       {"seconds", figures.seconds},
                       {"processes", count(figures.processes)},
                       {"energy_joules", figures.energy_joules},
                       {"power_mean_watts", figures.power_mean},
                       {"power_peak_watts", figures.power_peak},
                       {"util_mean", figures.util_mean},
                       {"util_peak", figures.util_peak},
                       {"memory_peak_bytes", count(figures.memory_peak_bytes)},
                       {"ecc_single", count(figures.ecc_single)},
                       {"ecc_double", count(figures.ecc_double)},
                       {"xid_errors", count(figures.xid_errors)},
                       {"pcie_replays", count(figures.pcie_replays)},
                       {"throttled_percent", throttled},
                       {"health", word(figures.health)}});
}

// Each sum is over the reports that know the figure.
struct Total {
  std::set<std::string> jobs;
  Int reports = 0, idle_cards = 0, without_energy = 0;
  std::optional<double> joules, gpu_hours;
  double busy_seconds = 0, measured_seconds = 0;
  std::optional<double> util() const {
    return measured_seconds > 0 ? std::optional(busy_seconds / measured_seconds) : std::nullopt;
  }
};

std::map<std::string, Total> totals_of(const std::vector<GpuReport>& reports) {
  std::map<std::string, Total> totals;
  for (const auto& report : reports) {
    Total& total = totals[report.user];
    ++total.reports;
    total.jobs.insert(report.job);
    total.idle_cards += count_of(report.idle_cards());
    report.total.energy_joules ? void(total.joules = total.joules.value_or(0) + *report.total.energy_joules)
                               : void(++total.without_energy);
    for (const auto& card : report.cards) {
      if (card.seconds) total.gpu_hours = total.gpu_hours.value_or(0) + *card.seconds / kHour;
      if (!card.seconds || !card.util_mean) continue;
      total.busy_seconds += *card.util_mean * *card.seconds;
      total.measured_seconds += *card.seconds;
    }
  }
  return totals;
}

}  // namespace

Json gpu_report_json(const GpuReport& report) {
  Json json = figures_json(report.total);
  json.set("job", word(report.job)).set("host", word(report.host)).set("user", word(report.user));
  json.set("idle_gpus", Json::array(report.idle_cards(), [](Int index) { return Json(index); }));
  json.set("gpus",
           Json::array(report.cards, [](const GpuFigures& card) { return figures_json(card).set("gpu", card.gpu); }));
  return json;
}

std::string gpu_report_text(const GpuReport& report) {
  const GpuFigures& total = report.total;
  Strings throttled;
  for (const auto& [cause, share] : total.throttled) {
    if (share > 0) throttled.push_back(fill("{} {:g}% of the time", replace_all(cause, "_", " "), share));
  }
  Strings idle;
  for (const Int index : report.idle_cards()) idle.push_back(fill("GPU {}", index));
  const bool all_measured =
      !report.cards.empty() && !any(report.cards, [](const GpuFigures& card) { return !card.util_mean; });
  const std::string heading = fill("GPU report for job {}{}{}", report.job.empty() ? "?" : report.job,
                                   report.host.empty() ? "" : " on " + report.host,
                                   total.seconds ? ", " + span_text(std::llround(*total.seconds)) : "");
  return printable(heading) + "\n" +
         table_text(
             {{"  Energy", total.energy_joules ? fill("{:.3g} kWh ({:.0f} J)", *total.energy_joules / kJoulesPerKwh,
                                                      *total.energy_joules)
                                               : "unknown"},
              {"  Use", fill("mean {}, peak {}", shown(total.util_mean, "{:.0f}%"), shown(total.util_peak, "{:.0f}%"))},
              {"  Peak memory", shown(total.memory_peak_bytes, "{:.1f} GiB", 1 << 30)},
              {"  Errors", fill("ECC single-bit {}, double-bit {}, XID {}", shown(total.ecc_single, "{:.0f}"),
                                shown(total.ecc_double, "{:.0f}"), shown(total.xid_errors, "{:.0f}"))},
              {"  Throttling", !throttled.empty()        ? join(throttled, ", ")
                               : total.throttled.empty() ? "unknown"
                                                         : "none"},
              {"  Sat idle", !idle.empty()  ? join(idle, ", ")
                             : all_measured ? "none"
                                            : "unknown"}});
}

Json gpu_totals_json(const std::vector<GpuReport>& reports) {
  return Json::array(totals_of(reports), [](const auto& entry) {
    const Total& total = entry.second;
    return Json::object({{"user", word(entry.first)},
                         {"jobs", total.jobs.size()},
                         {"reports", total.reports},
                         {"gpu_hours", total.gpu_hours},
                         {"energy_joules", total.joules},
                         {"reports_without_energy", total.without_energy},
                         {"util_mean", total.util()},
                         {"idle_gpus", total.idle_cards}});
  });
}

std::string gpu_totals_text(const std::vector<GpuReport>& reports) {
  std::vector<Strings> rows{{"USER", "JOBS", "GPU-HOURS", "KWH", "MEAN USE", "IDLE CARDS"}};
  for (const auto& [user, total] : totals_of(reports))
    rows.push_back({user.empty() ? "unknown" : user, std::to_string(total.jobs.size()),
                    shown(total.gpu_hours, "{:.1f}"),
                    shown(total.joules, total.without_energy > 0 ? "over {:.2f}" : "{:.2f}", kJoulesPerKwh),
                    shown(total.util(), "{:.0f}%"), std::to_string(total.idle_cards)});
  return table_text(rows);
}

}  // namespace cs::views
