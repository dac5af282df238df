#include "gpu_spelling.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

// A slice answers only to a name that says which slice, such as 3g.40gb.
bool answers_to(const GpuGroup& group, std::string_view wanted) {
  const bool is_named =
      has_name_part(group.type, wanted) || has_name_part(group.readable_type(), wanted);
  return is_named && (!group.mig || contains(wanted, "g."));
}

// A node's feature cannot say which of several models a job gets.
bool has_one_model(const Node& node) {
  return std::ranges::count_if(node.gpu_groups, [](const GpuGroup& group) { return !group.mig; }) ==
         1;
}

bool has_feature(const Node& node, std::string_view feature) {
  return contains(split(node.features, ','), feature);
}

struct Candidate {
  GpuSpelling spelling;
  bool mig = false;
  int64_t strength = 0;
};

class Speller {
 public:
  Speller(const Snapshot& snapshot, const Request& request, const NodeList& nodes)
      : snapshot_(snapshot), request_(request), nodes_(nodes) {}

  std::vector<GpuSpelling> spellings() {
    for (const Node* node : nodes_) {
      for (const GpuGroup& group : node->gpu_groups) {
        add_candidates(*node, group);
      }
    }
    if (candidates_.empty() && !request_.gpu_type.empty()) {
      add_candidates_by_label();
    }
    const bool name_is_exact = std::ranges::any_of(candidates_, [&](const Candidate& candidate) {
      return !candidate.mig && candidate.spelling.type == request_.gpu_type;
    });
    if (name_is_exact && !request_.gpu_type.empty()) {
      std::erase_if(candidates_, [&](const Candidate& candidate) {
        return candidate.spelling.feature.empty() && candidate.spelling.type != request_.gpu_type;
      });
    }
    std::ranges::stable_sort(candidates_, {}, [](const Candidate& candidate) {
      return std::tuple(candidate.mig, !candidate.spelling.feature.empty(), -candidate.strength);
    });

    std::vector<GpuSpelling> list;
    for (const Candidate& candidate : candidates_) {
      add_if_suitable(list, candidate.spelling);
    }
    if (request_.gpu_type.empty()) {
      add_open_type(list);
    }
    return list;
  }

 private:
  void add_candidate(const GpuGroup& group, const std::string& feature) {
    const bool is_known = std::ranges::any_of(candidates_, [&](const Candidate& candidate) {
      return candidate.spelling.type == group.type && candidate.spelling.feature == feature;
    });
    if (is_known) return;
    candidates_.push_back({.spelling = {.type = group.type,
                                        .feature = feature,
                                        .whole_cards_only = group.type.empty()},
                           .mig = group.mig,
                           .strength = snapshot_.model_of(group).strength});
  }

  void add_candidates(const Node& node, const GpuGroup& group) {
    const std::string& wanted = request_.gpu_type;
    if (wanted.empty() || answers_to(group, wanted)) {
      if (!group.type.empty()) {
        add_candidate(group, "");
      }
      return;
    }
    if (group.mig || !has_one_model(node)) return;
    for (const std::string& feature : split_list(node.features)) {
      if (has_name_part(feature, wanted)) {
        add_candidate(group, feature);
      }
    }
  }

  bool has_wanted_label(const GpuGroup& group) const {
    const std::string& label = snapshot_.model_of(group).label;
    return has_name_part(label, request_.gpu_type) && has_name_part(request_.gpu_type, label);
  }

  // The user may also call a card as we do, such as "A100 80G".
  void add_candidates_by_label() {
    goes_by_label_ = true;
    for (const Node* node : nodes_) {
      for (const GpuGroup& group : node->gpu_groups) {
        if (has_wanted_label(group)) {
          add_candidate(group, "");
        }
      }
    }
  }

  // The type is left open where any card that the job could then get is as good as asked for.
  // Otherwise that comes last, or not at all.
  void add_open_type(std::vector<GpuSpelling>& list) const {
    std::vector<GpuSpelling> open;
    add_if_suitable(open, {});
    if (open.empty()) return;
    const bool may_get_a_slice_for_a_card = std::ranges::any_of(nodes_, &Node::has_mig_slices) &&
                                            std::ranges::any_of(nodes_, &Node::has_whole_cards);
    const bool is_plain = open.front().feature.empty() && open.front().excluded_nodes.empty() &&
                          !may_get_a_slice_for_a_card;
    list.insert(is_plain ? list.begin() : list.end(), open.front());
  }

  // Narrows the spelling to the nodes on which it can give only cards of the wanted size and label.
  void add_if_suitable(std::vector<GpuSpelling>& list, GpuSpelling spelling) const {
    if (!request_.vram && !goes_by_label_) {
      list.push_back(std::move(spelling));
      return;
    }
    NodeList suitable;
    NodeList others;
    for (const Node* node : nodes_) {
      if (const std::optional<bool> suits = gives_only_wanted_cards(*node, spelling)) {
        (*suits ? suitable : others).push_back(node);
      }
    }
    if (suitable.empty()) return;

    const bool can_take_a_feature = !others.empty() && spelling.feature.empty();
    if (const std::string feature =
            can_take_a_feature ? feature_that_separates(suitable, others) : "";
        !feature.empty()) {
      spelling.feature = feature;
    } else if (!others.empty() && !snapshot_.site.can_exclude_nodes) {
      return;
    } else {
      for (const Node* node : others) {
        spelling.excluded_nodes.push_back(node->name);
      }
    }
    list.push_back(std::move(spelling));
  }

  // Nothing where the spelling gives no card there.
  std::optional<bool> gives_only_wanted_cards(const Node& node, const GpuSpelling& spelling) const {
    if (!spelling.feature.empty() && !has_feature(node, spelling.feature)) return std::nullopt;
    std::optional<bool> all_suit;
    for (const GpuGroup& group : node.gpu_groups) {
      if (!spelling.type.empty() && group.type != spelling.type) continue;
      all_suit = all_suit.value_or(true) && snapshot_.model_of(group).least_vram >= request_.vram &&
                 (!goes_by_label_ || has_wanted_label(group));
    }
    return all_suit;
  }

  // One that all of `suitable` have and none of `others`, or else empty.
  static std::string feature_that_separates(const NodeList& suitable, const NodeList& others) {
    for (const std::string& feature : split_list(suitable.front()->features)) {
      const auto has_it = [&](const Node* node) { return has_feature(*node, feature); };
      if (std::ranges::all_of(suitable, has_it) && std::ranges::none_of(others, has_it))
        return feature;
    }
    return "";
  }

  const Snapshot& snapshot_;
  const Request& request_;
  const NodeList& nodes_;
  std::vector<Candidate> candidates_;
  bool goes_by_label_ = false;
};

}  // namespace

std::vector<GpuSpelling> gpu_spellings(const Snapshot& snapshot, const Request& request,
                                       const NodeList& nodes) {
  if (!request.wants_gpus()) return {GpuSpelling()};
  return Speller(snapshot, request, nodes).spellings();
}

}  // namespace cs
