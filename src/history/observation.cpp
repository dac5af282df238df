#include "cluster_status/history/observation.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "cluster_status/model/node.h"
#include "cluster_status/text/numbers.h"

namespace cs::history {
namespace {

// What an agent found on a card wins over what the scheduler gave out.
std::map<CardId, std::string> card_holders(const Snapshot& snapshot) {
  std::map<CardId, std::string> holders = snapshot.card_jobs;
  for (const Job& job : snapshot.all_jobs) {
    if (!holds_resources(job.state)) continue;
    for (const CardId& card : job.held_cards) {
      holders.try_emplace(card, job.number);
    }
  }
  return holders;
}

void add_gpu_sample(Observation& observation, const Card& card, std::string_view job) {
  if (!card.util || !card.number || card.node.empty()) return;
  observation.gpus.push_back({.node = card.node,
                              .gpu = *card.number,
                              .time = card.measured_at,
                              .util = *card.util,
                              .memory = card.mem_used,
                              .job = parse_int(job).value_or(0)});
}

// `cards` is a kind, or one partition's share of it.
template <class Cards>
TypeCounts counts_of_type(const GpuKind& kind, const std::string& partition, const Cards& cards) {
  return {.name = kind.name,
          .site_names = kind.types,
          .mig = kind.mig,
          .partition = partition,
          .counts = {.gpu_used = cards.used,
                     .gpu_total = cards.total,
                     .gpu_max_free_node = cards.max_free_node,
                     .idle = {.available = cards.available}}};
}

}  // namespace

Observation observe(const Snapshot& snapshot, sys_seconds time, seconds interval) {
  Observation observation{.time = time, .longest_gap = std::max<seconds>(3 * interval, 2min)};
  const Summary summary = summarize(snapshot, {});
  observation.partitions.push_back({.name = "", .counts = summary});
  for (const PartitionSummary& partition : summary.partitions) {
    observation.partitions.push_back({.name = partition.name, .counts = partition});
  }
  for (const GpuKind& kind : summary.kinds) {
    observation.gpu_types.push_back(counts_of_type(kind, "", kind));
    for (const GpuKind::Share& share : kind.shares) {
      observation.gpu_types.push_back(
          counts_of_type(kind, summary.partitions[share.partition].name, share));
    }
  }

  std::map<CardId, std::string> holders = card_holders(snapshot);
  for (const Job& job : snapshot.jobs) {
    for (const Card& card : job.gpus) {
      if (const auto id = card.id()) {
        holders[*id] = job.number_or_id();
        add_gpu_sample(observation, card, job.number_or_id());
      }
    }
  }
  for (const Node& node : snapshot.nodes) {
    for (const Card& card : node.gpus) {
      if (const auto id = card.id()) {
        add_gpu_sample(observation, card, holders[*id]);
      }
    }
  }
  return observation;
}

}  // namespace cs::history
