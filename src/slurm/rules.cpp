#include "rules.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "site.h"

namespace cs::slurm {
namespace {

constexpr int64_t kMostJobsPerCpu = 32767;

void read_partition_rules(const Record& record, Partition& partition) {
  partition.open = equals_any(record["State"], {"UP", ""});
  partition.root_only = record["RootOnly"] == "YES";
  partition.needs_reservation = record["ReqResv"] == "YES";
  partition.whole_nodes = record["OverSubscribe"] == "EXCLUSIVE" ||
                          record["Shared"] == "EXCLUSIVE" ||
                          equals_any(record["Exclusive"], {"NODE", "TOPO"});
  partition.one_user_per_node =
      record["ExclusiveUser"] == "YES" || contains(record["Exclusive"], "USER");
  partition.node_list = record["Nodes"];

  // Before 16.05 one number was both.
  partition.tier =
      parse_count(first_non_empty({record["PriorityTier"], record["Priority"]})).value_or(1);
  partition.priority = parse_count(record["PriorityJobFactor"]).value_or(1);
  partition.preemption = read_preemption_mode(record["PreemptMode"]);

  partition.allowed_groups = record.list("AllowGroups");
  partition.account_access = {.allowed = record.list("AllowAccounts"),
                              .denied = record.list("DenyAccounts")};
  partition.qos_access = {.allowed = record.list("AllowQos"), .denied = record.list("DenyQos")};
  partition.qos = record["QoS"];

  partition.max_time = parse_clock(record["MaxTime"]);
  partition.default_time = parse_clock(record["DefaultTime"]);
  partition.min_nodes = parse_count(record["MinNodes"]).value_or(0);
  partition.max_nodes = parse_count(record["MaxNodes"]);
  partition.max_cpus_per_node = parse_count(record["MaxCPUsPerNode"]);
  partition.max_cpus_per_socket = parse_count(record["MaxCPUsPerSocket"]);
  if (std::string_view sharing = record["OverSubscribe"]; consume_prefix(sharing, "FORCE:")) {
    partition.jobs_per_cpu =
        std::clamp<int64_t>(parse_count(sharing).value_or(1), 1, kMostJobsPerCpu);
  }
  partition.billing_weights = read_resource_weights(record["TRESBillingWeights"]);
  partition.defaults = read_job_defaults([&](std::string_view key) { return record[key]; });
}

Partition& add_partition_with_its_nodes(const Record& record, Snapshot& snapshot) {
  std::vector<std::string> members = expand_hosts(record["Nodes"]);
  std::ranges::sort(members);
  for (Node& node : snapshot.nodes) {
    if (std::ranges::binary_search(members, node.name)) {
      node.partitions.push_back(snapshot.partitions.size());
    }
  }
  return snapshot.partitions.emplace_back(Partition{.name = std::string(record["PartitionName"])});
}

// A reservation of cores has "NodeName=k1 CoreIDs=0-1" for each node.
void read_reserved_cores(std::string_view text, Reservation& reservation) {
  std::string node;
  for (const std::string& word : split_words(text)) {
    std::string_view value = word;
    if (consume_prefix(value, "NodeName=")) {
      node = value;
    } else if (consume_prefix(value, "CoreIDs=") && count_range(value) > 0) {
      reservation.cores[node] = count_range(value);
    }
  }
}

std::optional<Reservation> read_reservation(std::string_view text, seconds utc_offset) {
  const Record record(text);
  const auto start = read_time(record["StartTime"], utc_offset);
  if (!start) return std::nullopt;
  Reservation reservation{
      .name = std::string(record.phrase("ReservationName")),
      .start = *start,
      .end = read_time(record["EndTime"], utc_offset).value_or(*start + days(365)),
      .maintenance = contains(record.list("Flags"), "MAINT"),
      .nodes = expand_hosts(record["Nodes"]),
      .users = record.list("Users"),
      .groups = record.list("Groups"),
      .accounts = record.list("Accounts")};
  read_reserved_cores(text, reservation);
  // Only the sum of its cards is told.
  if (!reservation.cores.empty()) {
    const int64_t gpus = amount_of(read_tres(record["TRES"]), resource::kGpu).value_or(0);
    reservation.gpus_per_node = divide_rounding_up(gpus, count_of(reservation.cores));
  }
  return reservation;
}

}  // namespace

void read_partitions(std::string_view text, Snapshot& snapshot) {
  // Before 16.05, and for some cloud nodes, only the partition says which nodes it has.
  const bool nodes_name_none = snapshot.partitions.empty();
  for (const std::string_view entry : split_records(text, "PartitionName=")) {
    const Record record(entry);
    const std::string_view name = record["PartitionName"];
    Partition* partition = find_by_name(snapshot.partitions, name);
    if (partition == nullptr && nodes_name_none) {
      partition = &add_partition_with_its_nodes(record, snapshot);
    } else if (partition == nullptr) {
      // None of its nodes is shown, but its jobs still take their turns.
      partition =
          &snapshot.partitions.emplace_back(Partition{.name = std::string(name), .hidden = true});
    }
    read_partition_rules(record, *partition);
  }
}

void read_hidden_partitions(std::string_view all, std::string_view listed, Snapshot& snapshot) {
  std::set<std::string_view> listed_names;
  for (const std::string_view entry : split_records(listed, "PartitionName=")) {
    listed_names.insert(Record(entry)["PartitionName"]);
  }
  for (const std::string_view entry : split_records(all, "PartitionName=")) {
    const Record record(entry);
    const std::string_view name = record["PartitionName"];
    if (listed_names.contains(name)) continue;
    Partition* known = find_by_name(snapshot.partitions, name);
    Partition& partition =
        known == nullptr ? add_partition_with_its_nodes(record, snapshot) : *known;
    read_partition_rules(record, partition);
    partition.hidden = true;
  }
}

void read_reservations(std::string_view text, Snapshot& snapshot) {
  const auto entries = split_records(text, "ReservationName=");
  if (entries.empty()) return;
  std::unordered_map<std::string_view, Node*> nodes;
  for (Node& node : snapshot.nodes) {
    nodes.emplace(node.name, &node);
  }

  for (const std::string_view entry : entries) {
    auto reservation = read_reservation(entry, snapshot.utc_offset);
    if (!reservation) continue;
    for (const std::string& name : reservation->nodes) {
      if (const auto found = nodes.find(name); found != nodes.end()) {
        found->second->reservations.push_back(snapshot.reservations.size());
      }
    }
    snapshot.reservations.push_back(std::move(*reservation));
  }
}

}  // namespace cs::slurm
