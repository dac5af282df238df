#include "cluster_status/gpu/job_report.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::gpu {
namespace {

using Figure = std::optional<double> GpuFigures::*;

struct PlainRow {
  std::string_view label;
  Figure figure;
};

constexpr auto kPlainRows = std::to_array<PlainRow>({
    {"Total Execution Time", &GpuFigures::run_seconds},
    {"No. of Processes", &GpuFigures::processes},
    {"Energy Consumed", &GpuFigures::energy_joules},
    {"Max GPU Memory Used", &GpuFigures::memory_peak_bytes},
    {"Single Bit ECC", &GpuFigures::ecc_single},
    {"Double Bit ECC", &GpuFigures::card_ecc_double},
    {"Critical XID", &GpuFigures::xid_errors},
    {"PCIe Replay", &GpuFigures::card_pcie_replays},
});

std::optional<double> read_figure(std::string_view text) {
  // A cell that was cut short ends in dots.
  if (contains(text, "..")) return std::nullopt;
  const auto value = parse_double(trim(text));
  if (!value || *value < 0) return std::nullopt;
  // DCGM marks a blank with a value near the largest of its type.
  const bool is_blank = *value >= 1.4e14 || (*value >= 0x7ffffff0 && *value <= 0x7fffffff);
  if (is_blank) return std::nullopt;
  return value;
}

// From a cell such as "Avg: 40, Max: 45, Min: 20".
std::optional<double> read_statistic(std::string_view cell, std::string_view name) {
  const size_t at = cell.find(name);
  if (at == std::string_view::npos) return std::nullopt;
  return read_figure(before(cell.substr(at + name.size()), ','));
}

std::string_view read_words(std::string_view cell) {
  const bool is_unknown =
      cell.starts_with("Not ") || equals_any(cell, {"N/A", "Still Running", "Has Not Started"});
  return is_unknown ? "" : cell;
}

void read_table_row(GpuFigures& figures, std::string_view label, std::string_view cell) {
  for (const PlainRow& row : kPlainRows) {
    if (label.starts_with(row.label)) {
      figures.*row.figure = read_figure(cell);
    }
  }

  if (label.starts_with("Start Time")) {
    figures.start = read_words(cell);
  } else if (label.starts_with("End Time")) {
    figures.end = read_words(cell);
  } else if (label == "Overall Health") {
    figures.health = read_words(cell);
  } else if (label.starts_with("Power Usage")) {
    figures.power_mean = read_statistic(cell, "Avg:");
    figures.power_peak = read_statistic(cell, "Max:");
  } else if (label.starts_with("SM Utilization")) {
    figures.util_mean = read_statistic(cell, "Avg:");
    figures.util_peak = read_statistic(cell, "Max:");
  } else if (consume_prefix(label, "Due to - ") || consume_prefix(label, "- ")) {
    const std::string cause = replace_all(to_lower(trim(before(label, '('))), " ", "_");
    if (const auto percent = read_figure(cell)) {
      figures.throttled[cause] = *percent;
    }
  }
}

void doubt_zeros(GpuFigures& figures) {
  // DCGM prints 0 J for some short jobs that did draw power.
  if (figures.energy_joules == 0 && figures.power_mean > 0) {
    figures.energy_joules.reset();
  }
  // It never fills this one in.
  if (figures.ecc_single == 0) {
    figures.ecc_single.reset();
  }
}

// Only a counter that still stands at 0 tells how much it rose during the job.
void take_rise_from_counters(GpuFigures& figures) {
  if (figures.card_ecc_double == 0) {
    figures.ecc_double = 0;
  }
  if (figures.card_pcie_replays == 0) {
    figures.pcie_replays = 0;
  }
}

// DCGM prints the sum over the job's cards, and a summary alone does not say how many those are.
// Some versions may also take nanoseconds for microseconds, so more than all of the time is
// unknown.
void divide_throttling(GpuFigures& figures, double card_count) {
  constexpr double kAllOfTheTime = 100.5;
  for (auto& [cause, percent] : figures.throttled) {
    if (!percent || *percent == 0) continue;
    if (card_count > 0 && *percent / card_count <= kAllOfTheTime) {
      percent = std::min(100.0, *percent / card_count);
    } else {
      percent.reset();
    }
  }
}

struct CardSum {
  double value = 0;
  /// Every card has the figure.
  bool is_whole = true;
};

CardSum sum_over_cards(const std::vector<GpuFigures>& cards, Figure figure) {
  CardSum sum;
  for (const GpuFigures& card : cards) {
    sum.value += (card.*figure).value_or(0);
    sum.is_whole = sum.is_whole && (card.*figure).has_value();
  }
  return sum;
}

void complete_sums(GpuFigures& total, const std::vector<GpuFigures>& cards) {
  for (const Figure figure : {&GpuFigures::energy_joules, &GpuFigures::power_mean,
                              &GpuFigures::processes, &GpuFigures::card_pcie_replays}) {
    const CardSum sum = sum_over_cards(cards, figure);
    if (!(total.*figure) && sum.is_whole) {
      total.*figure = sum.value;
    }
  }
  // An error on one card is worth telling, even where another card's count is unknown.
  for (const Figure figure :
       {&GpuFigures::ecc_single, &GpuFigures::card_ecc_double, &GpuFigures::xid_errors}) {
    const CardSum sum = sum_over_cards(cards, figure);
    if (!(total.*figure) && (sum.is_whole || sum.value > 0)) {
      total.*figure = sum.value;
    }
  }
  const CardSum util = sum_over_cards(cards, &GpuFigures::util_mean);
  if (!total.util_mean && util.is_whole) {
    total.util_mean = util.value / static_cast<double>(cards.size());
  }
}

void complete_extremes(GpuFigures& total, const GpuFigures& card) {
  for (const Figure figure :
       {&GpuFigures::run_seconds, &GpuFigures::util_peak, &GpuFigures::memory_peak_bytes}) {
    total.*figure = std::max(total.*figure, card.*figure);
  }
  for (const auto& [cause, percent] : card.throttled) {
    total.throttled[cause] = std::max(total.throttled[cause], percent);
  }
  if (total.start.empty()) {
    total.start = card.start;
  }
  if (total.end.empty()) {
    total.end = card.end;
  }
  const bool card_is_unwell = !card.health.empty() && card.health != "Healthy";
  if (total.health.empty() || card_is_unwell) {
    total.health = card.health;
  }
}

// "Fri Dec 10 19:40:36 2021", on the node's own clock.
std::optional<sys_seconds> read_printed_time(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%a %b %d %H:%M:%S %Y", &parts) == nullptr) return std::nullopt;
  return from_unix(timegm(&parts));
}

void read_job_and_host(std::string_view text, std::string_view path, GpuReport& report) {
  constexpr std::string_view kHeading = "statistics for job:";
  if (const size_t at = text.find(kHeading); at != std::string_view::npos) {
    report.job = trim(before(text.substr(at + kHeading.size(), 40), '.'));
  }

  std::string_view name = base_name(path);
  if (consume_prefix(name, kReportFilePrefix) && contains(name, '-')) {
    report.host = name.substr(0, name.rfind('-'));
    report.job = before(after_last(name, '-'), '.');
  }
}

}  // namespace

std::vector<int64_t> GpuReport::idle_cards() const {
  constexpr double kIdleBelowPercent = 5;
  std::vector<int64_t> idle;
  for (const GpuFigures& card : cards) {
    if (card.gpu && card.util_mean && *card.util_mean < kIdleBelowPercent) {
      idle.push_back(*card.gpu);
    }
  }
  return idle;
}

std::optional<GpuReport> read_gpu_report(std::string_view text, std::string_view path) {
  const std::string decoded = decode_text_file(text);
  GpuReport report;
  read_job_and_host(decoded, path, report);

  // It goes by bars and not by lines, so that a table that was pasted as one line reads too.
  const auto cells = split(decoded, '|');
  GpuFigures* current = nullptr;
  for (size_t i = 0; i + 1 < cells.size(); ++i) {
    std::string_view label = trim(cells[i]);
    if (label == "Summary") {
      current = &report.total;
    } else if (consume_prefix(label, "GPU ID:")) {
      current = &report.cards.emplace_back(GpuFigures{.gpu = parse_count(trim(label))});
    } else if (current != nullptr && i + 2 < cells.size()) {
      read_table_row(*current, label, trim(cells[i + 1]));
    }
  }
  if (current == nullptr) return std::nullopt;

  report.is_shared = contains(decoded, before(kSharedCardsRemark, '.'));
  const auto card_count = static_cast<double>(report.cards.size());
  doubt_zeros(report.total);
  divide_throttling(report.total, card_count);
  for (GpuFigures& card : report.cards) {
    doubt_zeros(card);
    divide_throttling(card, card_count);
    take_rise_from_counters(card);
    complete_extremes(report.total, card);
  }
  if (!report.cards.empty()) {
    complete_sums(report.total, report.cards);
  }
  take_rise_from_counters(report.total);
  return report;
}

void find_shared_cards(std::vector<GpuReport>& reports) {
  // One job's epilog may still be at work when the next one's prolog begins.
  constexpr seconds kHandOver = 10s;
  struct Use {
    sys_seconds start;
    sys_seconds end;
    GpuReport* report = nullptr;
  };
  std::map<CardId, std::vector<Use>> uses_by_card;
  for (GpuReport& report : reports) {
    for (const GpuFigures& card : report.cards) {
      const auto start = read_printed_time(card.start);
      const auto end = read_printed_time(card.end);
      if (report.host.empty() || !card.gpu || !start || !end) continue;
      uses_by_card[{.node = report.host, .index = *card.gpu}].push_back(
          {.start = *start, .end = *end, .report = &report});
    }
  }

  for (auto& [card, uses] : uses_by_card) {
    std::ranges::sort(uses, {}, &Use::start);
    const Use* ends_last = &uses.front();
    for (const Use& use : uses) {
      if (use.report != ends_last->report && use.start + kHandOver < ends_last->end) {
        use.report->is_shared = true;
        ends_last->report->is_shared = true;
      }
      if (use.end > ends_last->end) {
        ends_last = &use;
      }
    }
  }
}

}  // namespace cs::gpu
