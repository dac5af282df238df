#include "cluster_status/views/pages.h"

#include "chart.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"
#include "page.h"

namespace cs::views {
namespace {

constexpr Int kPoints = 1000;

// Time-weighted means in at most `kPoints` slots. A slot holds only the time that was watched, so gaps stay gaps.
std::vector<Piece> pieces_of(const std::vector<AvailabilitySpan>& spans, Int AvailabilitySpan::*field, Int slot) {
  std::vector<Piece> pieces;
  for (const auto& span : spans) {
    const auto value = static_cast<double>(span.*field);
    if (pieces.empty() || pieces.back().to != span.first || span.last - pieces.back().from > slot ||
        span.last == pieces.back().from) {
      pieces.push_back({span.first, span.last, value});
      continue;
    }
    Piece& last = pieces.back();
    last.value +=
        (value - last.value) * static_cast<double>(span.last - span.first) / static_cast<double>(span.last - last.from);
    last.to = span.last;
  }
  return pieces;
}

std::string week_chart(const std::array<std::optional<double>, 168>& shares) {
  constexpr std::array<View, 7> kDays{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  std::string text = R"(<svg class="chart" width="590" height="196">)";
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    const size_t x = 34 + hour % 24 * 23;
    const size_t y = 16 + hour / 24 * 23;
    const auto& share = shares.at(hour);
    if (hour % 24 == 0) text += fill(R"(<text y="{}">{}</text>)", y + 14, kDays.at(hour / 24));
    if (hour < 24 && hour % 3 == 0) text += fill(R"(<text x="{}" y="10">{:02}:00</text>)", x, hour);
    const std::string paint = share ? fill(R"(fill="{}" fill-opacity="{:.2f}")", kBlue, 0.1 + 0.9 * *share)
                                    : fill(R"(fill="transparent" stroke="{}" stroke-dasharray="2 3")", kGrey);
    text += fill(
        R"(<rect class="hour" x="{}" y="{}" width="21" height="21" rx="3" {}><title>{} {:02}:00: {}</title></rect>)", x,
        y, paint, kDays.at(hour / 24), hour % 24,
        share ? fill("free {:.0f}% of the time", *share * 100) : "not recorded");
  }
  return text +
         R"(<text x="34" y="192">Stronger blue is more often free. A dashed hour was not recorded.</text></svg>)";
}

}  // namespace

std::string summary_page(const Overview& overview) {
  Overview unlinked = overview;
  unlinked.dashboard_url.clear();
  const Menu menu = build_menu(unlinked, {});
  return page({menu.title.text, {}, 15, true}, "<section><pre>" + html_text(menu) + "</pre></section>");
}

std::array<std::optional<double>, 168> free_by_hour(const std::vector<AvailabilitySpan>& spans,
                                                    const AvailabilityQuery& query) {
  std::array<Int, 168> watched{};
  std::array<Int, 168> free{};
  for (const auto& span : spans) {
    // A lone sample counts for a second.
    for (Int time = span.first, end = std::max(span.last, span.first + 1); time < end;) {
      const Int local = time + local_offset(time);
      const Int seconds = std::min(end - time, kHour - local % kHour);
      const auto hour = static_cast<size_t>((local / kHour + 72) % 168);
      watched.at(hour) += seconds;
      free.at(hour) += (query.one_node ? span.most_on_a_node : span.available) >= query.gpus ? seconds : 0;
      time += seconds;
    }
  }
  std::array<std::optional<double>, 168> shares;
  for (size_t hour = 0; hour < shares.size(); ++hour) {
    if (watched.at(hour) > 0)
      shares.at(hour) = static_cast<double>(free.at(hour)) / static_cast<double>(watched.at(hour));
  }
  return shares;
}

std::string availability_page(const std::map<std::string, std::vector<AvailabilitySpan>>& partitions,
                              const AvailabilityQuery& query, Int now, const Strings& notes, View cluster) {
  std::string html = html_form({{"cluster", std::string(cluster)},
                                {"partition", query.partition},
                                {"gpus", std::to_string(query.gpus)},
                                {"onenode", query.one_node ? "1" : "0"},
                                {"days", std::to_string(query.days)}});
  for (const auto& [name, spans] : partitions) {
    if (!query.partition.empty() && name != query.partition) continue;
    const Int from = spans.front().first;
    const Int slot = (now - from) / kPoints;
    const std::string subject = name.empty() ? "The whole cluster" : "Partition " + name;
    html += section(subject + ": GPUs over time",
                    time_chart({{"available", kBlue, pieces_of(spans, &AvailabilitySpan::available, slot)},
                                {"in service", kGrey, pieces_of(spans, &AvailabilitySpan::total, slot)}},
                               from, std::max(now, spans.back().last), true));
    html +=
        section(fill("{}: when {} free{}", subject, query.gpus == 1 ? "a GPU was" : fill("{} GPUs were", query.gpus),
                     query.one_node && query.gpus > 1 ? " on one node" : ""),
                week_chart(free_by_hour(spans, query)));
  }
  if (partitions.empty()) html += "<p>Nothing is recorded yet. Set HISTORY=1, or run: cluster-status record</p>";
  return page({"Availability", notes, 300, true}, html);
}

}  // namespace cs::views
