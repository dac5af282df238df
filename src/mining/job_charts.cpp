#include "job_charts.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/html/chart.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "event_tables.h"

namespace cs::mining {
namespace {

using Jobs = std::vector<LoggedJob>;

constexpr size_t kMostDots = 3000;
constexpr size_t kMostBars = 12;

seconds submission_slot_for(seconds length) {
  constexpr int64_t kMostSlots = 120;
  for (const seconds slot : std::array<seconds, 6>{1min, 10min, 1h, 6h, days(1), days(7)}) {
    if (length / slot <= kMostSlots) return slot;
  }
  return days(365);
}

std::string submissions_chart(const Jobs& jobs, html::Period period) {
  const seconds slot = submission_slot_for(period.to - period.from);
  html::Series series{.name = "jobs submitted in " + format_duration(slot), .colour = html::kBlue};
  for (sys_seconds time = period.from; time <= period.to; time += slot) {
    series.pieces.push_back({.from = time, .to = time + slot});
  }
  for (const LoggedJob& job : jobs) {
    if (job.submit >= period.from && job.submit <= period.to) {
      ++series.pieces[static_cast<size_t>((*job.submit - period.from) / slot)].value;
    }
  }
  return html::time_chart({series}, {.from = period.from, .to = series.pieces.back().to});
}

// For each slot of time, the most jobs that were in the state at once.
html::Series depth_series(const Jobs& jobs, html::Period period, JobState state,
                          std::string_view colour) {
  constexpr int64_t kSlots = 260;
  // When a job entered the state (+1), or left it (-1).
  std::vector<std::pair<sys_seconds, int>> changes;
  for (const LoggedJob& job : jobs) {
    for (size_t i = 0; i < job.events.size(); ++i) {
      if (job.events[i].state != state) continue;
      changes.emplace_back(job.events[i].time, 1);
      if (i + 1 < job.events.size()) {
        changes.emplace_back(job.events[i + 1].time, -1);
      }
    }
  }
  std::ranges::sort(changes);

  html::Series series{.name = to_lower(state_name(state)), .colour = colour};
  const seconds slot = (period.to - period.from) / kSlots + 1s;
  auto change = changes.begin();
  int64_t depth = 0;
  for (sys_seconds time = period.from; time <= period.to; time += slot) {
    int64_t most = depth;
    for (; change != changes.end() && change->first < time + slot; ++change) {
      depth += change->second;
      most = std::max(most, depth);
    }
    series.pieces.push_back(
        {.from = time, .to = std::min(time + slot, period.to), .value = static_cast<double>(most)});
  }
  return series;
}

std::string bar_label(const std::optional<int64_t>& count) {
  return count ? std::to_string(*count) : "unknown";
}

std::string bar_label(const std::string& name) { return name.empty() ? "unknown" : name; }

// The bars come in the order of their values. Where there are too many, the commonest come first.
template <class Value>
std::string count_chart(const Jobs& jobs, Value LoggedJob::*field) {
  std::map<Value, int64_t> counts;
  for (const LoggedJob& job : jobs) {
    ++counts[job.*field];
  }
  std::vector<html::Bar> bars;
  bars.reserve(counts.size());
  for (const auto& [value, count] : counts) {
    bars.push_back({.label = bar_label(value),
                    .value = static_cast<double>(count),
                    .text = std::to_string(count)});
  }
  if (bars.size() <= kMostBars) return html::bar_chart(bars);

  std::ranges::stable_sort(bars, std::greater<>(), &html::Bar::value);
  double others = 0;
  while (bars.size() >= kMostBars) {
    others += bars.back().value;
    bars.pop_back();
  }
  bars.push_back({.label = "all others", .value = others, .text = fmt::format("{:.0f}", others)});
  return html::bar_chart(bars);
}

std::string waits_chart(const Jobs& jobs) {
  std::map<std::string_view, std::vector<milliseconds>> waits;
  for (const LoggedJob& job : jobs) {
    if (const auto wait = job.wait()) {
      waits[job.partition].emplace_back(*wait);
    }
  }
  std::vector<html::Bar> bars;
  for (auto& [partition, values] : waits) {
    const Spread spread = spread_of(std::move(values));
    const std::string text =
        fmt::format("{}; 95%: {}", rounded_duration_text(spread.median_seconds),
                    rounded_duration_text(spread.p95_seconds));
    bars.push_back({.label = std::string(partition), .value = spread.median_seconds, .text = text});
  }
  return html::bar_chart(bars);
}

struct RunTimeBand {
  const char* name;
  std::string_view colour;
  seconds below;
};

constexpr auto kRunTimeBands = std::to_array<RunTimeBand>({
    {"under 1 h", "#2e9e4f", 1h},
    {"1 day", "#d9b400", days(1)},
    {"1 week", html::kOrange, days(7)},
    {"1 month", "#cf222e", days(30)},
    {"longer", "#8250df", seconds::max()},
});

std::string dotted_chart(const Jobs& jobs, html::Period period) {
  std::vector<html::Dot> dots;
  const size_t stride = jobs.size() / kMostDots + 1;
  for (size_t i = 0; i < jobs.size(); i += stride) {
    const LoggedJob& job = jobs[i];
    const auto start = job.start();
    if (!start) continue;
    html::Dot dot{.time = *start,
                  .height = static_cast<double>(i + 1),
                  .colour = html::kGrey,
                  .tooltip = fmt::format("{} {}", job.key, job.activity())};
    if (const auto end = job.end()) {
      const seconds run_time = *end - *start;
      dot.colour =
          std::ranges::upper_bound(kRunTimeBands, run_time, {}, &RunTimeBand::below)->colour;
      dot.tooltip += ", ran " + format_duration(run_time);
    }
    dots.push_back(std::move(dot));
  }

  std::vector<html::Series> key;
  key.reserve(kRunTimeBands.size() + 1);
  for (const RunTimeBand& band : kRunTimeBands) {
    key.push_back({.name = band.name, .colour = band.colour});
  }
  key.push_back({.name = "not ended", .colour = html::kGrey});
  return html::dot_chart(dots, key, period);
}

std::string batches_chart(const Analysis& analysis, html::Period period) {
  std::vector<html::Dot> dots;
  for (const Batch& batch : analysis.batches) {
    const std::string tooltip = fmt::format("{}: {} jobs in {}", batch.account, batch.jobs,
                                            format_duration(batch.last - batch.first));
    dots.push_back({.time = batch.first,
                    .height = static_cast<double>(batch.jobs),
                    .colour = html::kOrange,
                    .tooltip = tooltip});
  }
  return html::dot_chart(dots, {{.name = "jobs in the batch", .colour = html::kOrange}}, period);
}

std::string batches_section(const Analysis& analysis, html::Period period) {
  constexpr size_t kMostBatchesListed = 500;
  constexpr size_t kShownUnasked = 10;
  TableRows rows = batch_rows(analysis, kMostBatchesListed);
  std::reverse(rows.begin() + 1, rows.end());
  return html::section(
      fmt::format("Batch windows ({})", batches_shown_text(analysis, kMostBatchesListed)),
      batches_chart(analysis, period) +
          html::long_table("batches", html::without_links(rows), kShownUnasked, "batches"));
}

}  // namespace

std::string job_sections_html(const Analysis& analysis, const Jobs& jobs) {
  html::Period period{.from = jobs.front().first_seen()};
  for (const LoggedJob& job : jobs) {
    period.to = std::max(period.to, job.events.back().time);
  }
  const std::vector<html::Series> depths{
      depth_series(jobs, period, JobState::Running, html::kBlue),
      depth_series(jobs, period, JobState::Pending, html::kOrange)};
  const std::string_view dotted_heading =
      jobs.size() < kMostDots ? "Dotted chart: each job at its start, by run time"
                              : "Dotted chart: a sample of the jobs at their start, by run time";

  std::string body = html::section("Jobs over time", submissions_chart(jobs, period));
  body += html::section("Running and pending", html::time_chart(depths, period));
  body += html::section("Jobs by CPUs", count_chart(jobs, &LoggedJob::cpus));
  body += html::section("Jobs by GPUs", count_chart(jobs, &LoggedJob::gpus));
  body += html::section("Jobs by account", count_chart(jobs, &LoggedJob::account));
  body += html::section("Median wait by partition", waits_chart(jobs));
  body += html::section(dotted_heading, dotted_chart(jobs, period));
  body += batches_section(analysis, period);
  body += failures_section(jobs);
  body += events_section(jobs, {.most = 15});
  return body;
}

}  // namespace cs::mining
