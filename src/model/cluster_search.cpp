#include "cluster_search.h"

#include <algorithm>
#include <utility>

#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "fit_hints.h"
#include "fit_later.h"
#include "fit_option.h"

namespace cs {

ClusterSearch::ClusterSearch(const Snapshot& snapshot, std::vector<std::string> shown)
    : snapshot_(snapshot), shown_(std::move(shown)) {
  std::vector<NodeList> members(snapshot.partitions.size());
  for (const Node& node : snapshot.nodes) {
    for (const size_t index : node.partitions) {
      members[index].push_back(&node);
    }
  }
  searches_.reserve(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    searches_.emplace_back(snapshot, snapshot.partitions[i], std::move(members[i]));
  }
}

std::vector<PartitionSearch*> ClusterSearch::partitions_for(const Request& request) {
  const std::vector<std::string>& wanted = request.partitions.empty() ? shown_ : request.partitions;
  std::vector<PartitionSearch*> found;
  for (PartitionSearch& search : searches_) {
    const Partition& partition = search.partition();
    if (wanted.empty() ? !partition.hidden : partition.answers_to(wanted)) {
      found.push_back(&search);
    }
  }
  return found;
}

bool ClusterSearch::takes_slices(const Request& request) const {
  const bool wants_several = gpus_asked(request) > 1 || request.min_nodes > 1;
  return !request.wants_gpus() || !wants_several || !request.gpu_type.empty() ||
         !request.partitions.empty() ||
         std::ranges::none_of(snapshot_.nodes, &Node::has_whole_cards);
}

std::vector<FitOption> ClusterSearch::options_for(const Request& request) {
  std::vector<FitOption> options;
  for (PartitionSearch* search : partitions_for(request)) {
    if (auto option = option_now(*search, request)) {
      options.push_back(std::move(*option));
    }
  }
  std::ranges::stable_sort(options, is_better_option);
  if (!options.empty() && options.front().mig && !takes_slices(request)) {
    options.clear();
  }
  return options;
}

std::optional<FitOption> ClusterSearch::soonest_option_for(const Request& request) {
  const auto is_acceptable = [&](const FitOption& option) {
    return !option.mig || !request.gpu_type.empty();
  };
  const std::vector<FitOption> options = options_for(request);
  if (!options.empty() && is_acceptable(options.front())) return options.front();

  std::optional<FitOption> soonest;
  for (PartitionSearch* search : partitions_for(request)) {
    auto option = explain_wait(*search, request).queued;
    if (option && is_acceptable(*option) && (!soonest || option->starts_before(*soonest))) {
      soonest = std::move(option);
    }
  }
  return soonest;
}

}  // namespace cs
