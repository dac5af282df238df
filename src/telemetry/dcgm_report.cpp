#include "cluster_status/telemetry/dcgm_report.h"

#include "cluster_status/text/unicode.h"

namespace cs::telemetry {
namespace {

using Figure = std::optional<double> GpuFigures::*;

// A cell that was cut short ends in dots. DCGM's own marks for a blank are near the largest integers.
std::optional<double> number(View text) {
  const auto value = contains(text, "..") ? std::nullopt : to_double(trim(text));
  return value && *value >= 0 && *value < 1.4e14 && (*value < 2147483632 || *value > 2147483647) ? value : std::nullopt;
}

std::optional<double> statistic(View cell, View name) {
  const size_t at = cell.find(name);
  return at == npos ? std::nullopt : number(before(cell.substr(at + name.size()), ','));
}

void read_row(GpuFigures& figures, View label, View cell) {
  const std::initializer_list<std::pair<View, Figure>> plain{
      {"Total Execution Time", &GpuFigures::seconds},  {"No. of Processes", &GpuFigures::processes},
      {"Energy Consumed", &GpuFigures::energy_joules}, {"Max GPU Memory Used", &GpuFigures::memory_peak_bytes},
      {"Single Bit ECC", &GpuFigures::ecc_single},     {"Double Bit ECC", &GpuFigures::ecc_double},
      {"Critical XID", &GpuFigures::xid_errors},       {"PCIe Replay", &GpuFigures::pcie_replays}};
  for (const auto& [name, figure] : plain) {
    if (label.starts_with(name)) figures.*figure = number(cell);
  }
  const View word = cell.starts_with("Not ") || one_of(cell, {"N/A", "Still Running", "Has Not Started"}) ? "" : cell;
  if (label.starts_with("Start Time")) figures.start = word;
  if (label.starts_with("End Time")) figures.end = word;
  if (label == "Overall Health") figures.health = word;
  if (label.starts_with("Power Usage"))
    std::tie(figures.power_mean, figures.power_peak) = std::pair(statistic(cell, "Avg:"), statistic(cell, "Max:"));
  if (label.starts_with("SM Utilization"))
    std::tie(figures.util_mean, figures.util_peak) = std::pair(statistic(cell, "Avg:"), statistic(cell, "Max:"));
  skip(label, "Due to ");
  if (const auto share = number(cell); share && skip(label, "- "))
    figures.throttled[replace_all(lower(trim(before(label, '('))), " ", "_")] = *share;
}

// DCGM prints 0 J for some short jobs that did draw power.
void doubt_energy(GpuFigures& figures) {
  if (figures.energy_joules == 0 && figures.power_mean > 0) figures.energy_joules.reset();
}

// A sum or a mean needs every card's figure; a peak needs any.
void complete_total(GpuReport& report) {
  const auto& cards = report.cards;
  GpuFigures& total = report.total;
  if (cards.empty()) return;
  for (const Figure figure :
       {&GpuFigures::energy_joules, &GpuFigures::power_mean, &GpuFigures::processes, &GpuFigures::util_mean,
        &GpuFigures::ecc_single, &GpuFigures::ecc_double, &GpuFigures::xid_errors, &GpuFigures::pcie_replays}) {
    double sum = 0;
    for (const auto& card : cards) sum += (card.*figure).value_or(0);
    const bool error_count =
        has(std::initializer_list<Figure>{&GpuFigures::ecc_single, &GpuFigures::ecc_double, &GpuFigures::xid_errors},
            figure);
    if (total.*figure ||
        (any(cards, [&](const GpuFigures& card) { return !(card.*figure); }) && !(error_count && sum > 0)))
      continue;
    total.*figure = figure == &GpuFigures::util_mean ? sum / static_cast<double>(cards.size()) : sum;
  }
  for (const auto& card : cards) {
    for (const Figure figure : {&GpuFigures::seconds, &GpuFigures::util_peak, &GpuFigures::memory_peak_bytes})
      total.*figure = std::max(total.*figure, card.*figure);
    for (const auto& [cause, share] : card.throttled) total.throttled[cause] = std::max(total.throttled[cause], share);
    if (total.start.empty()) total.start = card.start;
    if (total.end.empty()) total.end = card.end;
    if (total.health.empty() || (!card.health.empty() && card.health != "Healthy")) total.health = card.health;
  }
}

}  // namespace

std::vector<Int> GpuReport::idle_cards() const {
  std::vector<Int> idle;
  for (const auto& card : cards) {
    if (card.gpu && card.util_mean && *card.util_mean < 5) idle.push_back(*card.gpu);
  }
  return idle;
}

std::optional<GpuReport> read_gpu_report(View text, View path) {
  GpuReport report;
  const std::string plain = decode_text_file(text);
  constexpr View kJob = "statistics for job:";
  if (const size_t at = plain.find(kJob); at != npos)
    report.job = trim(before(View(plain).substr(at + kJob.size(), 40), '.'));
  if (View name = base_name(path); skip(name, "dcgm-gpu-stats-") && contains(name, "-")) {
    report.host = name.substr(0, name.rfind('-'));
    report.job = before(name.substr(name.rfind('-') + 1), '.');
  }
  // By bars and not by lines, so that a table pasted as one line reads too.
  const auto cells = split(plain, '|');
  GpuFigures* figures = nullptr;
  for (size_t i = 0; i + 1 < cells.size(); ++i) {
    View label = trim(cells[i]);
    if (label == "Summary") {
      figures = &report.total;
    } else if (skip(label, "GPU ID:")) {
      figures = &report.cards.emplace_back();
      figures->gpu = to_count(trim(label));
    } else if (figures != nullptr && i + 2 < cells.size()) {
      read_row(*figures, label, trim(cells[i + 1]));
    }
  }
  if (figures == nullptr) return std::nullopt;
  for (auto& card : report.cards) doubt_energy(card);
  doubt_energy(report.total);
  complete_total(report);
  return report;
}

}  // namespace cs::telemetry
