#include "cluster_status/mining/drawings.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

constexpr size_t kMostDrawnEdges = 60;

// Graphviz also reads character references in labels.
std::string dot_label(std::string_view text) {
  return backslash_quoted(replace_all(text, "&", "&amp;"));
}

std::string transition_pnml(const Analysis& analysis, size_t number) {
  const PetriNet::Transition& transition = analysis.net.transitions[number];
  std::string xml = fmt::format(R"(<transition id="t{}">)", number);
  if (transition.activity) {
    xml += fmt::format("<name><text>{}</text></name>",
                       escape_markup(analysis.name_of(*transition.activity)));
  } else {
    // This is how ProM and PM4Py know a silent transition.
    xml += "<name><text>tau</text></name>";
    xml += R"(<toolspecific tool="ProM" version="6.4" activity="$invisible$" )";
    xml += fmt::format(R"(localNodeID="t{}"/>)", number);
  }
  xml += "</transition>\n";
  for (const size_t place : transition.in) {
    xml += fmt::format("<arc id=\"p{0}t{1}\" source=\"p{0}\" target=\"t{1}\"/>\n", place, number);
  }
  for (const size_t place : transition.out) {
    xml += fmt::format("<arc id=\"t{1}p{0}\" source=\"t{1}\" target=\"p{0}\"/>\n", place, number);
  }
  return xml;
}

std::string transition_dot(const Analysis& analysis, size_t number) {
  const PetriNet::Transition& transition = analysis.net.transitions[number];
  std::string attributes = R"(style=filled, fillcolor=black, width=.08, height=.3, label="")";
  if (transition.activity) {
    const ActivityCounts& activity = analysis.activities[*transition.activity];
    attributes = "height=.3, label=" +
                 dot_label(fmt::format("{} ({})", activity.name, activity.occurrences));
  }
  std::string dot = fmt::format("t{} [shape=box, {}];\n", number, attributes);
  for (const size_t place : transition.in) {
    dot += fmt::format("p{} -> t{};\n", place, number);
  }
  for (const size_t place : transition.out) {
    dot += fmt::format("t{} -> p{};\n", number, place);
  }
  return dot;
}

}  // namespace

std::string net_pnml(const Analysis& analysis) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += R"(<pnml><net id="net" type="http://www.pnml.org/version-2009/grammar/pnmlcoremodel">)";
  xml += "<page id=\"page\">\n";
  for (size_t place = 0; place < analysis.net.place_count; ++place) {
    xml += fmt::format(R"(<place id="p{0}"><name><text>p{0}</text></name>)", place);
    if (place == PetriNet::kStart) {
      xml += "<initialMarking><text>1</text></initialMarking>";
    }
    xml += "</place>\n";
  }
  for (size_t number = 0; number < analysis.net.transitions.size(); ++number) {
    xml += transition_pnml(analysis, number);
  }
  xml += "</page><finalmarkings><marking>";
  xml += fmt::format(R"(<place idref="p{}"><text>1</text></place>)", PetriNet::kEnd);
  return xml + "</marking></finalmarkings></net></pnml>\n";
}

std::string net_dot(const Analysis& analysis) {
  std::string dot = "digraph net {\nrankdir=LR; ranksep=.25; nodesep=.2; ";
  dot += "node [fontname=Helvetica, fontsize=11]; edge [arrowsize=.6];\n";
  for (size_t place = 0; place < analysis.net.place_count; ++place) {
    const std::string_view shape = place == PetriNet::kEnd ? "doublecircle" : "circle";
    const std::string_view token = place == PetriNet::kStart ? "●" : "";
    dot += fmt::format("p{} [shape={}, width=.22, fixedsize=true, label=\"{}\"];\n", place, shape,
                       token);
  }
  for (size_t number = 0; number < analysis.net.transitions.size(); ++number) {
    dot += transition_dot(analysis, number);
  }
  return dot + "}\n";
}

std::string follows_dot(const Analysis& analysis) {
  std::string dot = "digraph follows {\nrankdir=LR; ";
  dot += "node [shape=box, style=rounded, height=.3, fontname=Helvetica, fontsize=11]; ";
  dot += "edge [fontname=Helvetica, fontsize=9, arrowsize=.6, color=\"#2f7fd0\"];\n";
  std::set<Activity> drawn;
  for (size_t i = 0; i < std::min(analysis.edges.size(), kMostDrawnEdges); ++i) {
    const Edge& edge = analysis.edges[i];
    const double width = 0.6 + 3.0 * static_cast<double>(edge.gaps.count) /
                                   static_cast<double>(analysis.edges.front().gaps.count);
    const std::string gap =
        analysis.knows_times ? rounded_duration_text(edge.gaps.median_seconds) : "";
    dot += fmt::format("a{} -> a{} [label=\"{}× {}\", penwidth={:.1f}];\n", edge.from, edge.to,
                       edge.gaps.count, gap, width);
    drawn.insert({edge.from, edge.to});
  }
  for (const Activity activity : drawn) {
    dot += fmt::format("a{} [label={}];\n", activity, dot_label(analysis.name_of(activity)));
  }
  return dot + "}\n";
}

std::string draw_dot(const std::string& dot) {
  os::ProcessResult result = os::run({.argv = {"dot", "-Tsvg"}, .timeout = 20s, .input = dot});
  if (!result.ok()) {
    throw std::runtime_error(fmt::format("Graphviz cannot draw the model: {}", result.cause()));
  }
  return std::move(result.out);
}

}  // namespace cs::mining
