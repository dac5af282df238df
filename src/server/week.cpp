#include "week.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/time.h"

namespace cs::server {
namespace {

using history::AvailabilitySpan;

constexpr std::array<std::string_view, 7> kDayNames{"Mon", "Tue", "Wed", "Thu",
                                                    "Fri", "Sat", "Sun"};
// An hour whose share is within this part of the best one's counts as just as good.
constexpr double kAboutAsGood = 0.9;
constexpr size_t kMostRunsNamed = 3;
// The colours of the chart. The first is for never, and each other for a fifth of the range.
constexpr std::array<std::string_view, 6> kShadeNames{"never",  "to 20%", "to 40%",
                                                      "to 60%", "to 80%", "to 100%"};

// A lone sample counts for a second.
sys_seconds end_of(const AvailabilitySpan& span) { return std::max(span.last, span.first + 1s); }

/// It may reach from Sunday into Monday.
struct HourRun {
  size_t first = 0;
  size_t length = 0;
  double least_share = 1;
};

std::string hour_text(size_t hour) {
  return fmt::format("{} {:02}:00", kDayNames.at(hour % kHoursInAWeek / 24), hour % 24);
}

std::string run_text(const HourRun& run) {
  const size_t hours_from_midnight = run.first % 24 + run.length;
  if (hours_from_midnight <= 24) {
    return fmt::format("{} to {:02}:00", hour_text(run.first), hours_from_midnight);
  }
  return fmt::format("{} to {}", hour_text(run.first), hour_text(run.first + run.length));
}

// The last hour is followed by the first. Where all are good, there is no run.
std::vector<HourRun> runs_of_at_least(std::span<const std::optional<double>> shares, double least) {
  const auto share_at = [&](size_t hour) { return shares[hour % shares.size()]; };
  const auto is_good = [&](size_t hour) { return share_at(hour) >= least; };
  std::vector<HourRun> runs;
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    if (!is_good(hour) || is_good(hour + shares.size() - 1)) continue;
    HourRun& run = runs.emplace_back(HourRun{.first = hour});
    for (; is_good(hour + run.length); ++run.length) {
      run.least_share = std::min(run.least_share, share_at(hour + run.length).value_or(0));
    }
  }
  std::ranges::stable_sort(runs, std::greater(), &HourRun::length);
  return runs;
}

// For each hour of the day, the share on its worst day. An unrecorded day is the worst of all.
std::array<std::optional<double>, 24> on_every_day(const WeekShares& shares) {
  std::array<std::optional<double>, 24> least;
  least.fill(1);
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    least.at(hour % 24) = std::min(least.at(hour % 24), shares.at(hour));
  }
  return least;
}

std::string hour_html(size_t hour, std::optional<double> share) {
  if (!share) {
    return fmt::format(R"(<i class="hour unknown" title="{}: not recorded"></i>)", hour_text(hour));
  }
  const auto fifths = static_cast<double>(kShadeNames.size() - 1);
  return fmt::format(R"(<i class="hour shade{:.0f}" title="{}: free {} of the time"></i>)",
                     std::ceil(*share * fifths), hour_text(hour), share_text(*share));
}

std::string scale_html() {
  std::string html = R"(<ul class="swatches scale"><li>Free:</li>)";
  for (size_t shade = 0; shade < kShadeNames.size(); ++shade) {
    html += fmt::format(R"(<li><i class="shade{}"></i>{}</li>)", shade, kShadeNames.at(shade));
  }
  return html + R"(<li><i class="unknown"></i>not recorded</li></ul>)";
}

}  // namespace

WeekShares free_by_hour(const std::vector<AvailabilitySpan>& spans, const Need& need) {
  // 1 January 1970 was a Thursday.
  constexpr hours kMondayToEpoch = days(3);
  std::array<seconds, kHoursInAWeek> watched{};
  std::array<seconds, kHoursInAWeek> free{};
  for (const AvailabilitySpan& span : spans) {
    const bool is_free = need.is_met_in(span);
    const sys_seconds end = end_of(span);
    sys_seconds time = span.first;
    while (time < end) {
      const seconds local = local_time_since_epoch(time);
      const seconds in_this_hour = std::min(end - time, 1h - local % 1h);
      const size_t hour = static_cast<size_t>((local + kMondayToEpoch) / 1h) % kHoursInAWeek;
      watched.at(hour) += in_this_hour;
      if (is_free) {
        free.at(hour) += in_this_hour;
      }
      time += in_this_hour;
    }
  }

  WeekShares shares;
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    if (watched.at(hour) > 0s) {
      shares.at(hour) = static_cast<double>(free.at(hour).count()) /
                        static_cast<double>(watched.at(hour).count());
    }
  }
  return shares;
}

double free_share(const std::vector<AvailabilitySpan>& spans, const Need& need) {
  seconds watched = 0s;
  seconds free = 0s;
  for (const AvailabilitySpan& span : spans) {
    watched += end_of(span) - span.first;
    if (need.is_met_in(span)) {
      free += end_of(span) - span.first;
    }
  }
  return static_cast<double>(free.count()) / static_cast<double>(watched.count());
}

std::string share_text(double share) {
  if (share > 0 && share < 0.01) return "under 1%";
  return fmt::format("{:.0f}%", share < 1 ? std::min(share, 0.99) * 100 : 100);
}

BestHours best_hours(const WeekShares& shares) {
  const double least = kAboutAsGood * std::ranges::max(shares).value_or(0);
  const auto is_worse = [&](std::optional<double> share) { return share && *share < least; };
  if (std::ranges::none_of(shares, is_worse)) return {};

  BestHours best{.share = 1};
  const auto add = [&](const HourRun& run, std::string text) {
    best.runs.push_back(std::move(text));
    best.share = std::min(best.share, run.least_share);
  };
  size_t daily_length = 0;
  if (const auto daily = runs_of_at_least(on_every_day(shares), least); !daily.empty()) {
    const HourRun& run = daily.front();
    add(run,
        fmt::format("every day {:02}:00 to {:02}:00", run.first, (run.first + run.length) % 24));
    daily_length = run.length;
  }
  for (const HourRun& run : runs_of_at_least(shares, least)) {
    // One that is not much longer than the daily one tells little more.
    if (best.runs.size() < kMostRunsNamed && 2 * run.length > 3 * daily_length) {
      add(run, run_text(run));
    }
  }
  return best;
}

std::string week_chart(const WeekShares& shares) {
  std::string html =
      R"(<div class="week" role="img" aria-label="How often, by hour of the week"><span></span>)";
  for (size_t hour = 0; hour < 24; hour += 4) {
    html += fmt::format(R"(<span class="clock">{:02}:00</span>)", hour);
  }
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    if (hour % 24 == 0) {
      html += fmt::format("<span>{}</span>", kDayNames.at(hour / 24));
    }
    html += hour_html(hour, shares.at(hour));
  }
  return html + "</div>" + scale_html();
}

}  // namespace cs::server
