#include "availability_page.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/config/settings.h"
#include "cluster_status/html/chart.h"
#include "cluster_status/html/page.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/unicode.h"

namespace cs::server {
namespace {

using history::AvailabilitySpan;

constexpr int64_t kMostChartPoints = 1000;

// Means over time, in slots. A slot holds only time that was watched, so gaps stay gaps.
std::vector<html::Piece> pieces_of(const std::vector<AvailabilitySpan>& spans,
                                   int64_t AvailabilitySpan::*field, seconds slot) {
  std::vector<html::Piece> pieces;
  for (const AvailabilitySpan& span : spans) {
    const auto value = static_cast<double>(span.*field);
    const bool continues = !pieces.empty() && pieces.back().to == span.first;
    const seconds joined_length = continues ? span.last - pieces.back().from : 0s;
    if (joined_length == 0s || joined_length > slot) {
      pieces.push_back({.from = span.first, .to = span.last, .value = value});
      continue;
    }
    html::Piece& last = pieces.back();
    last.value += (value - last.value) * static_cast<double>((span.last - span.first).count()) /
                  static_cast<double>(joined_length.count());
    last.to = span.last;
  }
  return pieces;
}

std::string gpus_over_time_chart(const std::vector<AvailabilitySpan>& spans, sys_seconds now) {
  const sys_seconds from = spans.front().first;
  const seconds slot = (now - from) / kMostChartPoints;
  const std::vector<html::Series> series{
      {.name = "available",
       .colour = html::kBlue,
       .pieces = pieces_of(spans, &AvailabilitySpan::available, slot)},
      {.name = "in service",
       .colour = html::kGrey,
       .pieces = pieces_of(spans, &AvailabilitySpan::total, slot)},
  };
  return html::time_chart(series, {.from = from, .to = std::max(now, spans.back().last)});
}

std::string week_chart(const WeekShares& shares) {
  constexpr std::array<std::string_view, 7> kDayNames{"Mon", "Tue", "Wed", "Thu",
                                                      "Fri", "Sat", "Sun"};
  constexpr size_t kCellPitch = 23;
  std::string svg = R"(<svg class="chart" width="590" height="196">)";
  for (size_t index = 0; index < shares.size(); ++index) {
    const size_t day = index / 24;
    const size_t hour = index % 24;
    const size_t x = 34 + hour * kCellPitch;
    const size_t y = 16 + day * kCellPitch;
    if (hour == 0) {
      svg += fmt::format(R"(<text y="{}">{}</text>)", y + 14, kDayNames.at(day));
    }
    if (day == 0 && hour % 3 == 0) {
      svg += fmt::format(R"(<text x="{}" y="10">{:02}:00</text>)", x, hour);
    }

    std::string paint =
        fmt::format(R"(fill="transparent" stroke="{}" stroke-dasharray="2 3")", html::kGrey);
    std::string verdict = "not recorded";
    if (const std::optional<double>& share = shares.at(index)) {
      paint = fmt::format(R"(fill="{}" fill-opacity="{:.2f}")", html::kBlue, 0.1 + 0.9 * *share);
      verdict = fmt::format("free {:.0f}% of the time", *share * 100);
    }
    svg += fmt::format(R"(<rect class="hour" x="{}" y="{}" width="21" height="21" rx="3" {}>)", x,
                       y, paint);
    svg += fmt::format("<title>{} {:02}:00: {}</title></rect>", kDayNames.at(day), hour, verdict);
  }
  svg += R"(<text x="34" y="192">Stronger blue is more often free. )";
  return svg + "A dashed hour was not recorded.</text></svg>";
}

std::string week_heading(std::string_view subject, const AvailabilityQuery& query) {
  if (query.gpus == 1) return fmt::format("{}: when a GPU was free", subject);
  return fmt::format("{}: when {} were free{}", subject, format_count(query.gpus, "GPU"),
                     query.one_node ? " on one node" : "");
}

AvailabilityQuery read_availability_query(const net::Parameters& parameters) {
  AvailabilityQuery query;
  for (const auto& [name, value] : parameters) {
    if (name == "partition") {
      query.partition = value;
    } else if (name == "onenode") {
      query.one_node = require_whole_number(name, value, 0, 1) == 1;
    } else if (name == "gpus") {
      query.gpus = require_whole_number(name, value, 1, 1'000'000);
    } else if (name == "days") {
      query.reach = days(require_whole_number(name, value, 1, 3650));
    } else {
      net::refuse_parameter(name);
    }
  }
  return query;
}

}  // namespace

WeekShares free_by_hour(const std::vector<AvailabilitySpan>& spans,
                        const AvailabilityQuery& query) {
  // 1 January 1970 was a Thursday.
  constexpr hours kMondayToEpoch = days(3);
  std::array<seconds, kHoursInAWeek> watched{};
  std::array<seconds, kHoursInAWeek> free{};
  for (const AvailabilitySpan& span : spans) {
    const bool is_free = (query.one_node ? span.most_on_a_node : span.available) >= query.gpus;
    // A lone sample counts for a second.
    const sys_seconds end = std::max(span.last, span.first + 1s);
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

net::HttpResponse serve_availability(const refresh::ChosenClusters& clusters,
                                     const net::Parameters& parameters) {
  const AvailabilityQuery query = read_availability_query(parameters);
  const Settings& settings = clusters.first().settings;
  history::AvailabilityHistory partitions;
  if (const auto store = refresh::open_history(clusters.first())) {
    partitions = store->availability(refresh::history_name(settings).host, os::now() - query.reach);
  }
  if (!query.partition.empty() && !partitions.contains(query.partition)) {
    throw UsageError(
        fmt::format("partition: nothing is recorded for \"{}\"", excerpt(query.partition)));
  }

  std::string body = html::form({
      {"cluster", settings.id()},
      {"partition", query.partition},
      {"gpus", std::to_string(query.gpus)},
      {"onenode", query.one_node ? "1" : "0"},
      {"days", std::to_string(query.reach.count())},
  });
  for (const auto& [name, spans] : partitions) {
    if (!query.partition.empty() && name != query.partition) continue;
    const std::string subject = name.empty() ? "The whole cluster" : "Partition " + name;
    body += html::section(subject + ": GPUs over time", gpus_over_time_chart(spans, os::now()));
    body += html::section(week_heading(subject, query), week_chart(free_by_hour(spans, query)));
  }
  if (partitions.empty()) {
    body += "<p>Nothing is recorded yet. Set HISTORY=1, or run: cluster-status record</p>";
  }

  html::PageHead head{.title = "Availability", .reload = 5min, .served = true};
  if (settings.demo) {
    head.notes.emplace_back(refresh::kDemoNote);
  }
  return {.type = net::kHtmlType, .body = html::page(head, body)};
}

}  // namespace cs::server
