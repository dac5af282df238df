#include "trays.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"

namespace cs::heatmap {
namespace {

// A node with more scrolls sideways on a phone.
constexpr int64_t kSquaresThatAlwaysFit = 8;
constexpr int64_t kSquareGap = kSquarePitch - 40;

struct TypeGroup {
  std::string name;
  std::vector<const MapNode*> nodes;
};

// An order that the site has listed is kept, so a type may then come more than once.
std::vector<TypeGroup> group_by_type(const Map& map) {
  const bool keeps_order = !map.settings.heatmap_nodes.empty();
  std::vector<TypeGroup> groups;
  for (const MapNode& node : map.nodes) {
    const std::string name =
        node.gpu_type.empty() ? fmt::format("Outside {}", map.report.terms.name) : node.gpu_type;
    const bool continues = !groups.empty() && groups.back().name == name;
    TypeGroup* group = keeps_order ? nullptr : find_by_name(groups, name);
    if (continues) {
      group = &groups.back();
    } else if (group == nullptr) {
      group = &groups.emplace_back(TypeGroup{.name = name});
    }
    group->nodes.push_back(&node);
  }
  return groups;
}

std::string group_heading_html(const TypeGroup& group) {
  int64_t held = 0;
  int64_t managed = 0;
  for (const MapNode* node : group.nodes) {
    held += std::ranges::count_if(node->squares, &Square::held);
    managed += std::ranges::count_if(node->squares, &Square::managed);
  }
  std::string counts = format_count(count_of(group.nodes), "node");
  if (managed > 0) {
    counts += fmt::format(", {} of {} held", held, format_count(managed, "GPU"));
  }
  return fmt::format(R"(<h3>{} <span class="faint">{}</span></h3>)", escape_markup(group.name),
                     counts);
}

std::string tray_svg(const MapNode& node, SquarePainter& squares) {
  const int64_t width = count_of(node.squares) * kSquarePitch - kSquareGap;
  // Labels need more room than a bare square does.
  const double scale = squares.height() > 40 ? 1.2 : 0.8;
  std::string svg = fmt::format(R"(<svg width="{:.0f}" viewBox="0 0 {} {}">)",
                                scale * static_cast<double>(width), width, squares.height());
  svg += fmt::format(R"(<g class="node" data-node="{}">)", escape_markup(node.name));
  for (const Square& square : node.squares) {
    svg += squares.square_svg(node, square, square.index * kSquarePitch, 0);
  }
  svg += "</g>\n</svg>";
  if (count_of(node.squares) <= kSquaresThatAlwaysFit) return svg;
  return fmt::format(R"(<div class="scroll" tabindex="0">{}</div>)", svg);
}

}  // namespace

std::string trays_html(const Map& map, SquarePainter& squares, const SearchLinks& links) {
  const bool has_names = map.options.names;
  std::string html = fmt::format(R"(<div id="heatmap{}">)", map.id_suffix);
  for (const TypeGroup& group : group_by_type(map)) {
    html += has_names ? group_heading_html(group) : "";
    html += R"(<div class="trays">)";
    for (const MapNode* node : group.nodes) {
      html +=
          fmt::format(R"(<div class="tray">{}{}</div>)",
                      has_names ? html::link(links.to(node->name)) : "", tray_svg(*node, squares));
    }
    html += "</div>";
  }
  return html + "</div>";
}

}  // namespace cs::heatmap
