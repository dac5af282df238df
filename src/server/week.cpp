#include "week.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>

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

// Some hour is below `least`.
std::vector<HourRun> runs_of_at_least(const WeekShares& shares, double least) {
  const auto is_good = [&](size_t hour) { return shares.at(hour % kHoursInAWeek) >= least; };
  std::vector<HourRun> runs;
  for (size_t hour = 0; hour < kHoursInAWeek; ++hour) {
    if (!is_good(hour) || is_good(hour + kHoursInAWeek - 1)) continue;
    HourRun& run = runs.emplace_back(HourRun{.first = hour});
    for (; is_good(hour + run.length); ++run.length) {
      run.least_share =
          std::min(run.least_share, shares.at((hour + run.length) % kHoursInAWeek).value_or(0));
    }
  }
  return runs;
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

  std::vector<HourRun> runs = runs_of_at_least(shares, least);
  std::ranges::stable_sort(runs, std::greater(), &HourRun::length);
  runs.resize(std::min(runs.size(), kMostRunsNamed));
  BestHours best{.share = 1};
  for (const HourRun& run : runs) {
    best.runs.push_back(run_text(run));
    best.share = std::min(best.share, run.least_share);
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
