#include "gpu_spelling.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

// In lower case, with an underscore for each separator and at each end.
std::string with_uniform_separators(std::string_view name) {
  std::string text = to_lower(name);
  std::ranges::replace_if(
      text, [](char c) { return !is_alpha(c) && !is_digit(c) && c != '.'; }, '_');
  return "_" + text + "_";
}

// Whether `part` stands in `name` between separators: a100 is in nvidia_a100-sxm4, but l40 is not
// in l40s.
bool has_name_part(std::string_view name, std::string_view part) {
  return contains(with_uniform_separators(name), with_uniform_separators(part));
}

// A slice answers only to a name that says which slice, such as 3g.40gb.
bool answers_to(const GpuGroup& group, std::string_view wanted) {
  return has_name_part(group.type, wanted) && (!group.mig || contains(wanted, "g."));
}

// A node's feature cannot say which of several models a job gets.
bool has_one_model(const Node& node) {
  return std::ranges::count_if(node.gpu_groups, [](const GpuGroup& group) { return !group.mig; }) ==
         1;
}

struct Candidates {
  std::vector<std::string> whole_types;
  std::vector<std::string> slice_types;
  /// A type, and a feature that names the wanted model.
  std::set<std::pair<std::string, std::string>> by_feature;

  void add(const Node& node, const GpuGroup& group, std::string_view wanted) {
    if (wanted.empty() || answers_to(group, wanted)) {
      if (!group.type.empty()) {
        add_unique(group.mig ? slice_types : whole_types, group.type);
      }
      return;
    }
    if (group.mig || !has_one_model(node)) return;
    for (const std::string& feature : split_list(node.features)) {
      if (has_name_part(feature, wanted)) {
        by_feature.emplace(group.type, feature);
      }
    }
  }
};

}  // namespace

std::vector<GpuSpelling> gpu_spellings(const Request& request, const NodeList& nodes) {
  if (!request.wants_gpus()) return {GpuSpelling()};

  const std::string& wanted = request.gpu_type;
  Candidates candidates;
  for (const Node* node : nodes) {
    for (const GpuGroup& group : node->gpu_groups) {
      candidates.add(*node, group, wanted);
    }
  }
  if (contains(candidates.whole_types, wanted)) {
    candidates.whole_types = {wanted};
  }

  std::vector<GpuSpelling> spellings;
  for (const std::string& type : candidates.whole_types) {
    spellings.push_back({.type = type});
  }
  for (const auto& [type, feature] : candidates.by_feature) {
    spellings.push_back({.type = type, .feature = feature, .whole_cards_only = type.empty()});
  }
  for (const std::string& type : candidates.slice_types) {
    spellings.push_back({.type = type});
  }
  // Leaving the type open comes last, since it may give the job any card or slice.
  if (wanted.empty()) {
    spellings.emplace_back();
  }
  return spellings;
}

}  // namespace cs
