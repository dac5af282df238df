#include "cluster_status/html/chart.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/html/parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"

namespace cs::html {
namespace {

// A plot is as wide as its panel. Its lines are drawn in these units and stretched, and its words
// and dots are placed by percentages, so that they keep their size.
constexpr double kPlotWidth = 1000;
constexpr double kPlotHeight = 150;
constexpr int kGridSteps = 4;

// The least of 1, 2, 5, 10, 20, 50 and so on with which the grid reaches `most`.
double grid_step_for(double most) {
  for (int64_t decade = 1;; decade *= 10) {
    for (const int64_t factor : {1, 2, 5}) {
      const auto step = static_cast<double>(decade * factor);
      if (step * kGridSteps >= most) return step;
    }
  }
}

/// The axes of a chart over time.
class Axes {
 public:
  Axes(Period period, double most)
      : from_(period.from),
        length_(std::max(1s, period.to - period.from)),
        step_(grid_step_for(most)) {}

  double x(sys_seconds time) const {
    return kPlotWidth * static_cast<double>((time - from_).count()) /
           static_cast<double>(length_.count());
  }
  double percent_across(sys_seconds time) const { return 100 * x(time) / kPlotWidth; }
  double y(double value) const { return kPlotHeight * (1 - value / (kGridSteps * step_)); }

  std::string chart(const std::vector<Series>& key, std::string_view marks) const {
    return fmt::format(
        R"(<div class="chart">{}<svg role="img" aria-label="{}" height="{}">{}{}</svg></div>)",
        key_html(key), escape_markup("A chart over time: " + join(names_of(key), ", ")),
        kPlotHeight, grid(), marks);
  }

 private:
  const char* time_pattern() const {
    if (length_ > days(4)) return "%b %d";
    if (length_ > 10min) return "%a %H:%M";
    return "%H:%M:%S";
  }

  std::string grid() const {
    std::string svg;
    for (int line = 0; line <= kGridSteps; ++line) {
      const double value = line * step_;
      const sys_seconds time = from_ + length_ * line / kGridSteps;
      svg += fmt::format(R"(<line x2="100%" y1="{0}" y2="{0}"/>)", y(value));
      svg += fmt::format(R"(<text x="-6" y="{}" text-anchor="end">{:.0f}</text>)", y(value) + 4,
                         value);
      svg += fmt::format(R"(<text class="time" x="{:.0f}%" y="{}">{}</text>)", percent_across(time),
                         kPlotHeight + 18, format_local(time, time_pattern()));
    }
    return svg;
  }

  static std::string key_html(const std::vector<Series>& key) {
    std::string html = R"(<ul class="swatches">)";
    for (const Series& series : key) {
      html += fmt::format(R"(<li><i style="background:{}"></i>{}</li>)", series.colour,
                          escape_markup(series.name));
    }
    return html + "</ul>";
  }

  sys_seconds from_;
  seconds length_;
  double step_;
};

// Even the shortest piece can be seen.
double right_edge(const Axes& axes, const Piece& piece) {
  return std::max(axes.x(piece.to), axes.x(piece.from) + 3);
}

std::string area_svg(const Axes& axes, const Series& series) {
  std::string path;
  for (const Piece& piece : series.pieces) {
    const double left = axes.x(piece.from);
    path += fmt::format("M{:.1f} {:.1f}H{:.1f}V{}H{:.1f}z", left, axes.y(piece.value),
                        right_edge(axes, piece), kPlotHeight, left);
  }
  return fmt::format(R"(<path d="{}" fill="{}" opacity=".25"/>)", path, series.colour);
}

std::string line_svg(const Axes& axes, const Series& series) {
  std::string path;
  std::optional<sys_seconds> last_end;
  for (const Piece& piece : series.pieces) {
    if (last_end == piece.from) {
      path += fmt::format("V{:.1f}", axes.y(piece.value));
    } else {
      path += fmt::format("M{:.1f} {:.1f}", axes.x(piece.from), axes.y(piece.value));
    }
    path += fmt::format("H{:.1f}", right_edge(axes, piece));
    last_end = piece.to;
  }
  return fmt::format(R"(<path class="series" d="{}" stroke="{}">)"
                     "<title>{}</title></path>",
                     path, series.colour, escape_markup(series.name));
}

}  // namespace

std::string time_chart(const std::vector<Series>& series, Period period) {
  double most = 0;
  for (const Series& one : series) {
    for (const Piece& piece : one.pieces) {
      most = std::max(most, piece.value);
    }
  }
  const Axes axes(period, most);
  std::string marks = area_svg(axes, series.at(0));
  for (const Series& one : series) {
    marks += line_svg(axes, one);
  }
  return axes.chart(series,
                    fmt::format(R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none">{}</svg>)",
                                kPlotWidth, kPlotHeight, marks));
}

std::string dot_chart(const std::vector<Dot>& dots, const std::vector<Series>& key, Period period) {
  double most = 0;
  for (const Dot& dot : dots) {
    most = std::max(most, dot.height);
  }
  const Axes axes(period, most);
  const double radius = dots.size() > 200 ? 1.5 : 3.5;
  std::string marks;
  for (const Dot& dot : dots) {
    marks += fmt::format(R"(<circle cx="{:.1f}%" cy="{:.1f}" r="{}" fill="{}">)",
                         axes.percent_across(dot.time), axes.y(dot.height), radius, dot.colour);
    marks += fmt::format("<title>{}</title></circle>", escape_markup(dot.tooltip));
  }
  return axes.chart(key, marks);
}

std::string bar_chart(const std::vector<Bar>& bars) {
  if (bars.empty()) return paragraph("None.", "faint");
  const double most = std::max(1e-9, std::ranges::max_element(bars, {}, &Bar::value)->value);
  std::string html = R"(<div class="bars">)";
  for (const Bar& bar : bars) {
    html += fmt::format(R"(<span>{}</span><i style="width:{:.1f}%"></i><span>{}</span>)",
                        escape_markup(bar.label), 100 * bar.value / most, escape_markup(bar.text));
  }
  return html + "</div>";
}

}  // namespace cs::html
