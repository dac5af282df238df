#include "cluster_status/model/fit.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <variant>

#include "cluster_status/model/node.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "fit_hints.h"
#include "fit_later.h"
#include "gpu_spelling.h"
#include "partition_search.h"

namespace cs {
namespace {

// Lower is better, and each field outweighs those after it.
auto drawbacks_of(const FitOption& option) {
  const Request& request = option.request;
  return std::tuple(option.mig, option.preemptible, !request.reservation.empty(),
                    !request.qos.empty(), !request.account.empty(), option.nodes.size(),
                    option.pending > 0, -option.free_gpus);
}

std::vector<NodeList> nodes_by_partition(const Snapshot& snapshot) {
  std::vector<NodeList> members(snapshot.partitions.size());
  for (const Node& node : snapshot.nodes) {
    for (const size_t index : node.partitions) {
      members[index].push_back(&node);
    }
  }
  return members;
}

void add_verdict(Fit& fit, const PartitionSearch& search, const Request& request) {
  const std::string& name = search.partition().name;
  if (request.wants_gpus() && std::ranges::none_of(search.nodes(), &Node::has_gpus)) {
    fit.rejected.push_back({.partition = name, .refusal = {.kind = Refusal::Kind::NoGpus}});
    return;
  }

  const FitVerdict verdict = search.judge(request);
  if (const auto* option = std::get_if<FitOption>(&verdict)) {
    fit.options.push_back(*option);
    return;
  }
  FitRejection rejection{.partition = name,
                         .refusal = std::get<Refusal>(verdict),
                         .hints = find_hints(search, request),
                         .busy = is_kept_out_by_running_jobs(search, request)};
  if (rejection.busy) {
    rejection.free_at = time_of_enough_room(search, request);
  }
  fit.rejected.push_back(std::move(rejection));
}

}  // namespace

Fit find_fit(const Snapshot& snapshot, const Request& request,
             const std::vector<std::string>& shown) {
  const std::vector<std::string>& wanted = request.partitions.empty() ? shown : request.partitions;
  const std::vector<NodeList> members = nodes_by_partition(snapshot);

  Fit fit;
  for (size_t i = 0; i < members.size(); ++i) {
    const Partition& partition = snapshot.partitions[i];
    if (wanted.empty() || contains(wanted, partition.name)) {
      add_verdict(fit, PartitionSearch(snapshot, partition, members[i]), request);
    }
  }
  for (const std::string& name : request.partitions) {
    if (find_by_name(snapshot.partitions, name) == nullptr) {
      fit.rejected.push_back(
          {.partition = name, .refusal = {.kind = Refusal::Kind::NoSuchPartition}});
    }
  }
  std::ranges::stable_sort(fit.options, {}, drawbacks_of);
  return fit;
}

}  // namespace cs
