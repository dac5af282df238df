#include "chart.h"

#include <cmath>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

constexpr double kLeft = 44, kWidth = 520, kTop = 22, kHeight = 150;

class Frame {
 public:
  Frame(Int from, Int to, double most) : from_(from), span_(std::max<Int>(1, to - from)) {
    while (step_ * 4 < most) step_ *= std::fmod(std::log10(step_ / 2) + 1e-9, 1) < 1e-6 && step_ > 1 ? 2.5 : 2;
  }
  double x(Int time) const { return kLeft + kWidth * static_cast<double>(time - from_) / static_cast<double>(span_); }
  double y(double value) const { return kTop + kHeight * (1 - value / (4 * step_)); }

  std::string svg(const std::vector<Series>& key, View marks) const {
    std::string text = R"(<svg class="chart" width="590" height="196" viewBox="0 0 590 196">)";
    for (int line = 0; line <= 4; ++line) {
      const Int time = from_ + span_ * line / 4;
      text += fill(R"(<path class="grid" d="M{0} {1}h{2}"/><text x="{3}" y="{4}" text-anchor="end">{5:.0f}</text>)",
                   kLeft, y(line * step_), kWidth, kLeft - 6, y(line * step_) + 3, line * step_);
      text += fill(R"(<text x="{:.0f}" y="188" text-anchor="middle">{}</text>)", x(time),
                   local_text(time, span_ > 4 * kDay       ? "%b %d"
                                    : span_ > 10 * kMinute ? "%a %H:%M"
                                                           : "%H:%M:%S"));
    }
    double left = kLeft;
    for (const auto& series : key) {
      text += fill(R"(<rect x="{}" y="3" width="9" height="9" fill="{}"/><text x="{}" y="11">{}</text>)", left,
                   series.colour, left + 13, markup(series.name));
      left += 26 + 5.5 * static_cast<double>(display_width(series.name));
    }
    return text.append(marks).append("</svg>");
  }

 private:
  Int from_, span_;
  double step_ = 1;
};

}  // namespace

std::string time_chart(const std::vector<Series>& series, Int from, Int to, bool filled) {
  double most = 0;
  for (const auto& one : series) {
    for (const auto& piece : one.pieces) most = std::max(most, piece.value);
  }
  const Frame frame(from, to, most);
  std::string marks;
  for (const auto& one : series) {
    std::string line;
    std::string area;
    for (size_t i = 0; i < one.pieces.size(); ++i) {
      const Piece& piece = one.pieces[i];
      const double right = std::max(frame.x(piece.to), frame.x(piece.from) + 1);
      line += i > 0 && one.pieces[i - 1].to == piece.from
                  ? fill("V{:.1f}H{:.1f}", frame.y(piece.value), right)
                  : fill("M{:.1f} {:.1f}H{:.1f}", frame.x(piece.from), frame.y(piece.value), right);
      area += fill("M{:.1f} {:.1f}H{:.1f}V{}H{:.1f}z", frame.x(piece.from), frame.y(piece.value), right, kTop + kHeight,
                   frame.x(piece.from));
    }
    if (filled && &one == series.data()) marks += fill(R"(<path d="{}" fill="{}" opacity=".25"/>)", area, one.colour);
    marks += fill(R"(<path class="series" d="{}" fill="none" stroke="{}" stroke-width="1.3"><title>{}</title></path>)",
                  line, one.colour, markup(one.name));
  }
  return frame.svg(series, marks);
}

std::string dot_chart(const std::vector<Dot>& dots, const std::vector<Series>& key, Int from, Int to) {
  double most = 0;
  for (const auto& dot : dots) most = std::max(most, dot.height);
  const Frame frame(from, to, most);
  std::string marks;
  for (const auto& dot : dots)
    marks += fill(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>)", frame.x(dot.time),
                  frame.y(dot.height), dots.size() > 200 ? 1.5 : 3.5, dot.colour, markup(dot.tooltip));
  return frame.svg(key, marks);
}

std::string bar_chart(const std::vector<Bar>& bars) {
  if (bars.empty()) return "None.";
  double most = 1e-9;
  for (const auto& bar : bars) most = std::max(most, bar.value);
  std::string text = fill(R"(<svg class="chart" width="380" height="{}">)", bars.size() * 18);
  for (size_t i = 0; i < bars.size(); ++i) {
    const double length = 150 * bars[i].value / most;
    text += fill(
        R"(<text x="90" y="{0}" text-anchor="end">{1}</text><rect x="96" y="{2}" width="{3:.1f}" height="12" rx="2" fill="{4}"/><text x="{5:.1f}" y="{0}">{6}</text>)",
        i * 18 + 12, markup(cut(printable(bars[i].label), 16)), i * 18 + 2, length, kBlue, length + 101,
        markup(bars[i].text));
  }
  return text + "</svg>";
}

}  // namespace cs::views
