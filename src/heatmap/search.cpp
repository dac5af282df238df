#include "search.h"

#include <algorithm>
#include <string>

#include "cluster_status/model/job.h"
#include "cluster_status/text/strings.h"

namespace cs::heatmap {
namespace {

struct Search {
  std::string lower_text;
  bool takes_parts = false;

  bool finds(std::string_view name) const {
    const std::string lower_name = to_lower(name);
    return takes_parts ? contains(lower_name, lower_text) : lower_name == lower_text;
  }

  bool finds(const MapNode& node, const Square& square) const {
    return finds(node.name) || finds(node.gpu_type) ||
           std::ranges::any_of(square.jobs(), [&](const Job* job) {
             return finds(job->user) || finds(job->name) || finds(job->id) || finds(job->number) ||
                    finds(whole_id_of(job->id));
           });
  }
};

// Returns whether it found any.
bool pass_over_others(std::vector<MapNode>& nodes, const Search& search) {
  bool has_found = false;
  for (MapNode& node : nodes) {
    for (Square& square : node.squares) {
      square.is_passed_over = !search.finds(node, square);
      has_found = has_found || !square.is_passed_over;
    }
  }
  return has_found;
}

}  // namespace

void keep_matches(std::vector<MapNode>& nodes, std::string_view text) {
  if (!pass_over_others(nodes, {.lower_text = to_lower(text)})) {
    pass_over_others(nodes, {.lower_text = to_lower(text), .takes_parts = true});
  }
  std::erase_if(nodes, [](const MapNode& node) {
    return std::ranges::all_of(node.squares, &Square::is_passed_over);
  });
}

}  // namespace cs::heatmap
