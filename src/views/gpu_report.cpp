#include "cluster_status/views/gpu_report.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

using gpu::GpuFigures;
using gpu::GpuReport;

ordered_json whole_number_json(std::optional<double> value) {
  if (!value) return nullptr;
  return static_cast<int64_t>(*value);
}

ordered_json throttling_json(const GpuFigures& figures) {
  ordered_json json = ordered_json::object();
  for (const auto& [cause, percent] : figures.throttled) {
    if (percent) {
      json[cause] = *percent;
    }
  }
  return json;
}

ordered_json figures_json(const GpuFigures& figures) {
  return {
      {"start", text_or_null(figures.start)},
      {"end", text_or_null(figures.end)},
      {"seconds", figures.run_seconds},
      {"processes", whole_number_json(figures.processes)},
      {"energy_joules", figures.energy_joules},
      {"power_mean_watts", figures.power_mean},
      {"power_peak_watts", figures.power_peak},
      {"util_mean", figures.util_mean},
      {"util_peak", figures.util_peak},
      {"memory_peak_bytes", whole_number_json(figures.memory_peak_bytes)},
      {"ecc_single", whole_number_json(figures.ecc_single)},
      {"ecc_double", whole_number_json(figures.ecc_double)},
      {"xid_errors", whole_number_json(figures.xid_errors)},
      {"pcie_replays", whole_number_json(figures.pcie_replays)},
      {"card_ecc_double", whole_number_json(figures.card_ecc_double)},
      {"card_pcie_replays", whole_number_json(figures.card_pcie_replays)},
      {"throttled_percent", throttling_json(figures)},
      {"health", text_or_null(figures.health)},
  };
}

std::string report_heading(const GpuReport& report) {
  std::string heading = fmt::format("GPU report for job {}", first_non_empty({report.job, "?"}));
  if (!report.host.empty()) {
    heading += " on " + report.host;
  }
  if (report.total.run_seconds) {
    heading += ", " + format_duration(seconds(std::llround(*report.total.run_seconds)));
  }
  return printable(heading);
}

std::string energy_amount_text(double joules) {
  const double kilowatt_hours = joules / kJoulesPerKilowattHour;
  if (kilowatt_hours < 0.01) return fmt::format("{:.0f} J", joules);
  return fmt::format("{:.{}f} kWh", kilowatt_hours, kilowatt_hours < 100 ? 2 : 0);
}

std::string energy_text(const GpuReport& report) {
  if (!report.total.energy_joules) return "unknown";
  std::string amount = energy_amount_text(*report.total.energy_joules);
  if (!report.is_shared) return amount;
  return fmt::format("unknown; it shared its cards, which used {} for all their jobs", amount);
}

std::string errors_text(const GpuFigures& total) {
  const auto whole = [](std::optional<double> value) { return figure_text(value, "{:.0f}"); };
  std::string double_bit = whole(total.ecc_double);
  if (total.card_ecc_double > 0) {
    double_bit += fmt::format(" (the cards count {}, perhaps from before the job)",
                              whole(total.card_ecc_double));
  }
  return fmt::format("ECC single-bit {}, double-bit {}, XID {}", whole(total.ecc_single),
                     double_bit, whole(total.xid_errors));
}

std::string throttling_text(const GpuFigures& total) {
  if (total.throttled.empty()) return "unknown";
  std::vector<std::string> causes;
  for (const auto& [cause, percent] : total.throttled) {
    const std::string name = replace_all(cause, "_", " ");
    if (!percent) {
      causes.push_back(name + " for an unknown share of the time");
    } else if (*percent >= 0.1) {
      causes.push_back(fmt::format("{} {:.3g}% of the time", name, *percent));
    } else if (*percent > 0) {
      causes.push_back(name + " under 0.1% of the time");
    }
  }
  return causes.empty() ? "none" : join(causes, ", ");
}

std::string idle_cards_text(const GpuReport& report) {
  std::vector<std::string> names;
  for (const int64_t index : report.idle_cards()) {
    names.push_back(fmt::format("GPU {}", index));
  }
  if (!names.empty()) return join(names, ", ");
  const auto was_measured = [](const GpuFigures& card) { return card.util_mean.has_value(); };
  return !report.cards.empty() && std::ranges::all_of(report.cards, was_measured) ? "none"
                                                                                  : "unknown";
}

}  // namespace

std::string figure_text(std::optional<double> value, std::string_view pattern, double unit) {
  if (!value) return "unknown";
  return fmt::format(fmt::runtime(pattern), *value / unit);
}

ordered_json gpu_report_json(const GpuReport& report) {
  ordered_json cards = ordered_json::array();
  for (const GpuFigures& card : report.cards) {
    cards.push_back(figures_json(card));
    cards.back()["gpu"] = card.gpu;
  }
  ordered_json json = figures_json(report.total);
  json["energy_joules"] = report.own_energy_joules();
  json["card_energy_joules"] = report.total.energy_joules;
  json["shared"] = report.is_shared;
  json["job"] = text_or_null(report.job);
  json["host"] = text_or_null(report.host);
  json["user"] = text_or_null(report.user);
  json["idle_gpus"] = report.idle_cards();
  json["gpus"] = std::move(cards);
  return json;
}

std::string gpu_report_text(const GpuReport& report) {
  constexpr double kGibibyte = 1 << 30;
  const GpuFigures& total = report.total;
  const auto percent = [](std::optional<double> value) { return figure_text(value, "{:.0f}%"); };
  const TableRows rows{
      {"  Energy", energy_text(report)},
      {"  Use",
       fmt::format("mean {}, peak {}{}", percent(total.util_mean), percent(total.util_peak),
                   report.is_shared ? ", by all the jobs on the cards" : "")},
      {"  Largest process", figure_text(total.memory_peak_bytes, "{:.1f} GiB", kGibibyte)},
      {"  Errors", errors_text(total)},
      {"  Throttling", throttling_text(total)},
      {"  Sat idle", idle_cards_text(report)},
  };
  return report_heading(report) + "\n" + format_table(rows);
}

}  // namespace cs::views
