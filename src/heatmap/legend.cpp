#include "legend.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/numbers.h"

namespace cs::heatmap {
namespace {

// Orange is wasted and blue is working, with the lightest in the middle. They stay apart under each
// kind of colour blindness.
constexpr std::array<std::string_view, 7> kBandColours{"#8c2d04", "#e66101", "#fdb863", "#f7f0d8",
                                                       "#a6d3e8", "#3d8ec9", "#08306b"};

constexpr std::string_view kLayersText =
    "Square: the job's mean utilisation. Centre: the last 15 minutes. Dot: the last sample.";

enum class CardUse { Unmanaged, Idle, Configuring, Completing, Signalling, StagingOut, Suspended };

constexpr std::array kCardUses{CardUse::Unmanaged,  CardUse::Idle,       CardUse::Configuring,
                               CardUse::Completing, CardUse::Signalling, CardUse::StagingOut,
                               CardUse::Suspended};

Stroke stroke_of(CardUse use, const SchedulerTerms& terms) {
  switch (use) {
    case CardUse::Unmanaged:
      return {"khaki", fmt::format("outside {}", terms.name)};
    case CardUse::Idle:
      return {"white", "no job"};
    case CardUse::Configuring:
      return {"green", "configuring"};
    case CardUse::Completing:
      return {"orange", "completing"};
    case CardUse::Signalling:
      return {"red", "signaling"};
    case CardUse::StagingOut:
      return {"yellow", "stage out"};
    case CardUse::Suspended:
      return {"pink", "stopped or suspended"};
  }
  return {};
}

std::optional<CardUse> notable_use_of(const Square& square) {
  if (!square.managed) return CardUse::Unmanaged;
  if (!square.held) return CardUse::Idle;
  if (square.job == nullptr) return std::nullopt;
  const Job& job = *square.job;
  if (job.phase == JobPhase::Signalling) return CardUse::Signalling;
  if (job.phase == JobPhase::StagingOut) return CardUse::StagingOut;
  if (job.state == JobState::Configuring) return CardUse::Configuring;
  if (job.state == JobState::Completing) return CardUse::Completing;
  if (job.state == JobState::Suspended) return CardUse::Suspended;
  return std::nullopt;
}

struct NodeStroke {
  NodeCondition condition;
  std::string_view colour;
  const char* meaning;
};

constexpr auto kNodeStrokes = std::to_array<NodeStroke>({
    {NodeCondition::Idle, "lightblue", "idle"},
    {NodeCondition::PoweredOff, "darkblue", "powered off"},
    {NodeCondition::IdleSilent, "goldenrod", "idle, not responding"},
    {NodeCondition::Down, "red", "down or draining"},
    {NodeCondition::Completing, "greenyellow", "completing"},
    {NodeCondition::Error, "pink", "error"},
    {NodeCondition::Silent, "indianred", "not responding"},
    {NodeCondition::Booting, "orange", "booting"},
    {NodeCondition::Unexpected, "fuchsia", "unexpected state"},
});

std::string swatch_svg(size_t place, std::string_view paint, std::string_view name,
                       std::string_view tooltip_prefix = "") {
  const size_t x = place * 70;
  std::string svg = fmt::format("<g><title>{}{}</title>", tooltip_prefix, name);
  svg += fmt::format(R"(<rect x="{}" y="20" width="66" height="14" fill="{}")", x, paint);
  svg += R"( stroke="#999" stroke-width=".5"/>)";
  return svg + fmt::format(R"(<text x="{}" y="46">{}</text></g>)", x, name);
}

std::string stroke_list_svg(const std::vector<Stroke>& strokes, std::string_view heading,
                            size_t top, std::string_view path) {
  constexpr size_t kPerRow = 5;
  std::string svg = fmt::format(R"(<text y="{}" font-weight="bold">{}</text>)", top + 11, heading);
  for (size_t i = 0; i < strokes.size(); ++i) {
    svg += fmt::format("<g transform=\"translate({} {})\">", 34 + i % kPerRow * 122,
                       top + i / kPerRow * 18);
    svg += fmt::format("<title>{}: {}</title>", heading, strokes[i].meaning);
    svg += fmt::format(R"(<rect width="14" height="14" fill="{}"/>)", kNotHeldPaint);
    svg += fmt::format(R"(<path class="mark" d="{}" stroke="{}"/>)", path, strokes[i].colour);
    svg += fmt::format(R"(<text x="18" y="11">{}</text></g>)", strokes[i].meaning);
  }
  return svg;
}

std::string key_entry_html(std::string_view paint, std::string_view more_svg,
                           std::string_view text) {
  return fmt::format(
      R"(<li><svg viewBox="0 0 40 40" aria-hidden="true"><rect width="40" height="40" fill="{}"/>{}</svg>{}</li>)",
      paint, more_svg, text);
}

std::string stroke_entry_html(const Stroke& stroke, std::string_view path,
                              std::string_view subject) {
  return key_entry_html(
      kNotHeldPaint, fmt::format(R"(<path class="mark" d="{}" stroke="{}"/>)", path, stroke.colour),
      fmt::format("{} {}", subject, stroke.meaning));
}

}  // namespace

ColourScale::ColourScale(const std::vector<std::string>& thresholds) {
  for (const std::string& word : thresholds) {
    thresholds_.push_back(parse_double(word).value_or(-1));
  }
  const bool are_valid = thresholds_.size() + 1 == kBandColours.size() && thresholds_.front() > 0 &&
                         thresholds_.back() <= 100 && std::ranges::is_sorted(thresholds_);
  if (!are_valid) {
    throw std::runtime_error("HEATMAP_THRESHOLDS must be six rising percentages");
  }
}

size_t ColourScale::band_of(double percent) const {
  return static_cast<size_t>(std::ranges::upper_bound(thresholds_, percent) - thresholds_.begin());
}

std::string_view ColourScale::paint_for(std::optional<double> percent) const {
  return percent ? kBandColours.at(band_of(*percent)) : kNoDataPaint;
}

std::string ColourScale::band_text(size_t band) const {
  const double low = band == 0 ? 0 : thresholds_[band - 1];
  const double high = band == thresholds_.size() ? 100 : thresholds_[band];
  return fmt::format("{:g}–{:g}%", low, high);
}

std::string ColourScale::describe(std::optional<double> percent) const {
  if (!percent) return "no data";
  return fmt::format("{:.1f}% ({})", *percent, band_text(band_of(*percent)));
}

std::optional<Stroke> job_stroke(const Square& square, const SchedulerTerms& terms) {
  const auto use = notable_use_of(square);
  if (!use) return std::nullopt;
  return stroke_of(*use, terms);
}

std::optional<Stroke> node_stroke(const MapNode& node) {
  for (const NodeStroke& entry : kNodeStrokes) {
    if (node.node != nullptr && entry.condition == node.node->condition) {
      return Stroke{.colour = entry.colour, .meaning = entry.meaning};
    }
  }
  return std::nullopt;
}

std::string key_svg(const ColourScale& colours, const SchedulerTerms& terms, int64_t top,
                    int64_t scale) {
  std::string svg = fmt::format(
      "<g class=\"key\" transform=\"translate(6 {}) scale({})\" font-size=\"10\">", top, scale);
  svg += fmt::format(R"(<text y="12">{}</text>)", kLayersText);
  for (size_t band = 0; band < kBandColours.size(); ++band) {
    svg += swatch_svg(band, kBandColours.at(band), colours.band_text(band), "utilisation ");
  }
  svg += swatch_svg(kBandColours.size(), kNoDataPaint, "no data");
  svg += swatch_svg(kBandColours.size() + 1, kNotHeldPaint, "not held");

  std::vector<Stroke> job_strokes;
  job_strokes.reserve(kCardUses.size());
  for (const CardUse use : kCardUses) {
    job_strokes.push_back(stroke_of(use, terms));
  }
  std::vector<Stroke> node_strokes;
  node_strokes.reserve(kNodeStrokes.size());
  for (const NodeStroke& entry : kNodeStrokes) {
    node_strokes.push_back({.colour = entry.colour, .meaning = entry.meaning});
  }
  svg += stroke_list_svg(job_strokes, "Job", 56, "M12 2 2 12");
  svg += stroke_list_svg(node_strokes, "Node", 96, "M2 2 12 12");
  return svg + "</g>";
}

std::string key_html(const ColourScale& colours, const SchedulerTerms& terms,
                     const std::vector<MapNode>& nodes) {
  std::string html = R"(<div class="key"><ul class="swatches">)";
  for (size_t band = 0; band < kBandColours.size(); ++band) {
    html += key_entry_html(kBandColours.at(band), "", colours.band_text(band));
  }
  html +=
      key_entry_html(kNoDataPaint, "", "no data") + key_entry_html(kNotHeldPaint, "", "not held");

  std::map<std::string, Stroke> job_strokes;
  std::map<std::string, Stroke> node_strokes;
  for (const MapNode& node : nodes) {
    if (const auto stroke = node_stroke(node)) {
      node_strokes.try_emplace(stroke->meaning, *stroke);
    }
    for (const Square& square : node.squares) {
      if (const auto stroke = job_stroke(square, terms)) {
        job_strokes.try_emplace(stroke->meaning, *stroke);
      }
    }
  }
  for (const auto& [meaning, stroke] : job_strokes) {
    html += stroke_entry_html(stroke, kJobStrokePath, "GPU:");
  }
  for (const auto& [meaning, stroke] : node_strokes) {
    html += stroke_entry_html(stroke, kNodeStrokePath, "node:");
  }
  return html + fmt::format(R"(</ul><p class="faint">{}</p></div>)", kLayersText);
}

}  // namespace cs::heatmap
