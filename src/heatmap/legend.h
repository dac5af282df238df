// What the map's colours and strokes mean, and the key that tells so.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/terms.h"
#include "squares.h"

namespace cs::heatmap {

inline constexpr std::string_view kNoDataPaint = "url(#none)";
inline constexpr std::string_view kNoDataPattern =
    R"(<pattern id="none" width="6" height="6" patternUnits="userSpaceOnUse">)"
    R"(<rect width="6" height="6" fill="#fff"/><circle cx="3" cy="3" r="1.1" fill="#777"/></pattern>)";
inline constexpr std::string_view kNotHeldPaint = "#b8bcc4";

/// Seven colours, with the six percentages between them.
class ColourScale {
 public:
  /// From HEATMAP_THRESHOLDS. Throws unless they are six rising percentages.
  explicit ColourScale(const std::vector<std::string>& thresholds);

  std::string_view paint_for(std::optional<double> percent) const;
  /// "97.0% (90–98%)", or "no data".
  std::string describe(std::optional<double> percent) const;
  /// "90–98%".
  std::string band_text(size_t band) const;

 private:
  size_t band_of(double percent) const;

  std::vector<double> thresholds_;
};

/// A diagonal stroke over a square.
struct Stroke {
  std::string_view colour;
  std::string meaning;
};

inline constexpr std::string_view kJobStrokePath = "M38 2 2 38";
inline constexpr std::string_view kNodeStrokePath = "M2 2 38 38";

/// Nothing for a job that simply runs.
std::optional<Stroke> job_stroke(const Square& square, const SchedulerTerms& terms);
/// Nothing for a node that simply works.
std::optional<Stroke> node_stroke(const MapNode& node);

// At a scale of 1.
inline constexpr int64_t kKeyWidth = 640;
inline constexpr int64_t kKeyHeight = 136;

std::string key_svg(const ColourScale& colours, const SchedulerTerms& terms, int64_t top,
                    int64_t scale);

/// For a page. Of the strokes, it has only those that the nodes have.
std::string key_html(const ColourScale& colours, const SchedulerTerms& terms,
                     const std::vector<MapNode>& nodes);

}  // namespace cs::heatmap
