#include "cluster_status/html/chart.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"

namespace cs::html {
namespace {

// The plot's place in the picture, in pixels.
constexpr double kPlotLeft = 44;
constexpr double kPlotWidth = 520;
constexpr double kPlotTop = 22;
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
    return kPlotLeft + kPlotWidth * static_cast<double>((time - from_).count()) /
                           static_cast<double>(length_.count());
  }
  double y(double value) const {
    return kPlotTop + kPlotHeight * (1 - value / (kGridSteps * step_));
  }

  std::string svg(const std::vector<Series>& key, std::string_view marks) const {
    return fmt::format(
        R"(<svg class="chart" width="590" height="196" viewBox="0 0 590 196">{}{}{}</svg>)", grid(),
        key_svg(key), marks);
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
      svg += fmt::format(R"(<path class="grid" d="M{} {}h{}"/>)", kPlotLeft, y(value), kPlotWidth);
      svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{:.0f}</text>)", kPlotLeft - 6,
                         y(value) + 3, value);
      svg += fmt::format(R"(<text x="{:.0f}" y="188" text-anchor="middle">{}</text>)", x(time),
                         format_local(time, time_pattern()));
    }
    return svg;
  }

  static std::string key_svg(const std::vector<Series>& key) {
    constexpr double kLetterWidth = 5.5;
    std::string svg;
    double left = kPlotLeft;
    for (const Series& series : key) {
      svg += fmt::format(R"(<rect x="{}" y="3" width="9" height="9" fill="{}"/>)", left,
                         series.colour);
      svg += fmt::format(R"(<text x="{}" y="11">{}</text>)", left + 13, escape_markup(series.name));
      left += 26 + kLetterWidth * static_cast<double>(display_width(series.name));
    }
    return svg;
  }

  sys_seconds from_;
  seconds length_;
  double step_;
};

// Even the shortest piece is a pixel wide.
double right_edge(const Axes& axes, const Piece& piece) {
  return std::max(axes.x(piece.to), axes.x(piece.from) + 1);
}

std::string area_svg(const Axes& axes, const Series& series) {
  std::string path;
  for (const Piece& piece : series.pieces) {
    const double left = axes.x(piece.from);
    path += fmt::format("M{:.1f} {:.1f}H{:.1f}V{}H{:.1f}z", left, axes.y(piece.value),
                        right_edge(axes, piece), kPlotTop + kPlotHeight, left);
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
  return fmt::format(R"(<path class="series" d="{}" fill="none" stroke="{}" stroke-width="1.3">)"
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
  return axes.svg(series, marks);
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
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}">)", axes.x(dot.time),
                         axes.y(dot.height), radius, dot.colour);
    marks += fmt::format("<title>{}</title></circle>", escape_markup(dot.tooltip));
  }
  return axes.svg(key, marks);
}

std::string bar_chart(const std::vector<Bar>& bars) {
  constexpr size_t kRowHeight = 18;
  constexpr double kLongestBar = 150;
  if (bars.empty()) return "None.";
  const double most = std::max(1e-9, std::ranges::max_element(bars, {}, &Bar::value)->value);

  std::string svg =
      fmt::format(R"(<svg class="chart" width="380" height="{}">)", bars.size() * kRowHeight);
  size_t top = 0;
  for (const Bar& bar : bars) {
    const double length = kLongestBar * bar.value / most;
    const size_t baseline = top + 12;
    svg += fmt::format(R"(<text x="90" y="{}" text-anchor="end">{}</text>)", baseline,
                       escape_markup(excerpt(bar.label, 16)));
    svg += fmt::format(R"(<rect x="96" y="{}" width="{:.1f}" height="12" rx="2" fill="{}"/>)",
                       top + 2, length, kBlue);
    svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", length + 101, baseline,
                       escape_markup(bar.text));
    top += kRowHeight;
  }
  return svg + "</svg>";
}

}  // namespace cs::html
