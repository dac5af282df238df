#include "cluster_status/model/fit.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "alternatives.h"
#include "cluster_search.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "fit_hints.h"
#include "fit_later.h"
#include "fit_option.h"
#include "partition_search.h"

namespace cs {
namespace {

// A partition also lists the nodes that the scheduler does not show.
std::optional<std::string> first_unknown_node(const Snapshot& snapshot, const Request& request) {
  if (request.required_nodes.empty() && request.excluded_nodes.empty()) return std::nullopt;
  std::set<std::string> known;
  for (const Node& node : snapshot.nodes) {
    known.insert(node.name);
  }
  for (const Partition& partition : snapshot.partitions) {
    const std::vector<std::string> names = expand_hosts(partition.node_list);
    known.insert(names.begin(), names.end());
  }
  for (const auto* names : {&request.required_nodes, &request.excluded_nodes}) {
    for (const std::string& name : *names) {
      if (!known.contains(name)) return name;
    }
  }
  return std::nullopt;
}

Request with_reservation_recognised(const Snapshot& snapshot, Request request) {
  const bool names_one = snapshot.site.reservations_are_queues && request.partitions.size() == 1 &&
                         find_by_name(snapshot.reservations, request.partitions.front()) != nullptr;
  if (names_one) {
    request.reservation = request.partitions.front();
    request.partitions.clear();
  }
  return request;
}

// What rules the partition out, whatever its load and its rules.
std::optional<Refusal> plain_mismatch(const PartitionSearch& search, const Request& request) {
  const NodeList& nodes = search.nodes();
  if (nodes.empty()) return Refusal{.kind = Refusal::Kind::NoNodes};
  if (request.wants_gpus() &&
      (search.partition().refuses_gpu_jobs || std::ranges::none_of(nodes, &Node::has_gpus))) {
    return Refusal{.kind = Refusal::Kind::NoGpus};
  }
  for (const std::string& name : request.required_nodes) {
    if (std::ranges::find(nodes, name, &Node::name) == nodes.end()) {
      return Refusal{.kind = Refusal::Kind::LacksNode, .name = name};
    }
  }
  return std::nullopt;
}

FitRejection for_good(const std::string& partition, Refusal refusal) {
  return {.partition = partition, .refusal = std::move(refusal), .never = true};
}

FitRejection rejection_in(PartitionSearch& search, const Request& request, bool takes_slices) {
  if (auto refusal = plain_mismatch(search, request)) {
    return for_good(search.partition().name, std::move(*refusal));
  }
  if (!takes_slices && std::ranges::none_of(search.nodes(), &Node::has_whole_cards)) {
    return for_good(search.partition().name, {.kind = Refusal::Kind::OnlySlices});
  }
  FitRejection rejection = explain_wait(search, request);
  if (!takes_slices && rejection.queued && rejection.queued->mig) {
    rejection.queued.reset();
  }
  if (!rejection.is_beside_the_point()) {
    rejection.hints = find_hints(search, request);
  }
  return rejection;
}

// Lower comes first.
auto order_of(const FitRejection& rejection) {
  const FitOption* queued = rejection.queued ? &*rejection.queued : nullptr;
  const sys_seconds start =
      queued != nullptr && queued->later ? queued->later->time : sys_seconds::max();
  return std::tuple(rejection.is_beside_the_point(), rejection.never,
                    queued == nullptr || queued->mig, start);
}

bool is_listed_before(const FitRejection& a, const FitRejection& b) {
  if (order_of(a) != order_of(b) || !a.queued || !b.queued) return order_of(a) < order_of(b);
  return is_better_option(*a.queued, *b.queued);
}

}  // namespace

bool FitRejection::is_beside_the_point() const {
  using Kind = Refusal::Kind;
  return is_one_of(
      refusal.kind,
      {Kind::NoNodes, Kind::NoGpus, Kind::OnlySlices, Kind::NoSuchGpuType, Kind::LacksNode,
       Kind::RootOnly, Kind::NotOnAccessList, Kind::OnlyForGroups, Kind::NoAccountCoversIt,
       Kind::NoSuchAccount, Kind::ClosedToAccount, Kind::ClosedToQos, Kind::ClosedToEveryQos});
}

const FitOption* Fit::soonest() const {
  if (!options.empty()) return &options.front();
  for (const FitRejection& rejection : rejected) {
    if (rejection.queued) return &*rejection.queued;
  }
  return nullptr;
}

bool Fit::is_hopeless() const {
  return options.empty() && std::ranges::all_of(rejected, &FitRejection::never);
}

std::vector<FitOption> find_options(const Snapshot& snapshot, const Request& request,
                                    const std::vector<std::string>& shown) {
  if (first_unknown_node(snapshot, request)) return {};
  return ClusterSearch(snapshot, shown).options_for(with_reservation_recognised(snapshot, request));
}

Fit find_fit(const Snapshot& snapshot, const Request& asked,
             const std::vector<std::string>& shown) {
  const Request request = with_reservation_recognised(snapshot, asked);
  ClusterSearch search(snapshot, shown);
  Fit fit;
  const auto unknown_node = first_unknown_node(snapshot, request);
  if (!unknown_node) {
    fit.options = search.options_for(request);
  }

  const bool takes_slices = search.takes_slices(request);
  for (PartitionSearch* partition : search.partitions_for(request)) {
    const std::string& name = partition->partition().name;
    if (unknown_node) {
      fit.rejected.push_back(
          for_good(name, {.kind = Refusal::Kind::NoSuchNode, .name = *unknown_node}));
    } else if (std::ranges::find(fit.options, name, &FitOption::partition) == fit.options.end()) {
      fit.rejected.push_back(rejection_in(*partition, request, takes_slices));
    }
  }
  for (const std::string& name : request.partitions) {
    const auto answers_to_it = [&](const Partition& one) { return one.answers_to({name}); };
    if (std::ranges::none_of(snapshot.partitions, answers_to_it)) {
      fit.rejected.push_back(for_good(name, {.kind = Refusal::Kind::NoSuchPartition}));
    }
  }
  std::ranges::stable_sort(fit.rejected, is_listed_before);

  if (fit.options.empty() && !unknown_node) {
    fit.alternatives = find_alternatives(search, request, fit);
  }
  return fit;
}

void withdraw_soonest(Fit& fit, const std::string& message) {
  const FitOption* soonest = fit.soonest();
  if (soonest == nullptr) return;
  const std::string partition = soonest->partition();
  std::erase_if(fit.rejected,
                [&](const FitRejection& rejection) { return rejection.partition == partition; });
  fit.rejected.insert(fit.rejected.begin(),
                      for_good(partition, {.kind = Refusal::Kind::RefusedBySite, .name = message}));

  for (size_t i = 1; i < fit.options.size() && fit.alternatives.size() < kMostAlternatives; ++i) {
    fit.alternatives.push_back(
        {.change = Alternative::Change::Partition, .option = fit.options[i]});
  }
  fit.options.clear();
}

}  // namespace cs
