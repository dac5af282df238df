#include "rules.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

using ValueLookup = std::function<std::string_view(std::string_view key)>;

// Slurm writes 0 or UNLIMITED for a default that is not set.
std::optional<int64_t> positive_count(std::string_view text) {
  const auto value = parse_count(text);
  if (value == 0) return std::nullopt;
  return value;
}

JobDefaults read_job_defaults(const ValueLookup& value_of) {
  const std::string gpu_defaults_text = replace_all(value_of("JobDefaults"), ",", " ");
  const Record gpu_defaults(gpu_defaults_text);
  const auto gpu_default = [&](std::string_view key) {
    return positive_count(first_non_empty({gpu_defaults[key], value_of(key)}));
  };
  return {.mem_per_cpu = positive_count(value_of("DefMemPerCPU")),
          .mem_per_node = positive_count(value_of("DefMemPerNode")),
          .mem_per_gpu = gpu_default("DefMemPerGPU"),
          .cpus_per_gpu = gpu_default("DefCpuPerGPU"),
          .max_mem_per_cpu = positive_count(value_of("MaxMemPerCPU")),
          .max_mem_per_node = positive_count(value_of("MaxMemPerNode"))};
}

void read_partition_rules(const Record& record, Partition& partition) {
  partition.open = equals_any(record["State"], {"UP", ""});
  partition.root_only = record["RootOnly"] == "YES";
  partition.needs_reservation = record["ReqResv"] == "YES";
  partition.whole_nodes = record["OverSubscribe"] == "EXCLUSIVE" ||
                          record["Shared"] == "EXCLUSIVE" ||
                          equals_any(record["Exclusive"], {"NODE", "TOPO"});
  partition.one_user_per_node =
      record["ExclusiveUser"] == "YES" || contains(record["Exclusive"], "USER");
  partition.preemptible = !equals_any(record["PreemptMode"], {"OFF", "", "GANG"});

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
  partition.defaults = read_job_defaults([&](std::string_view key) { return record[key]; });
}

void add_partition_with_its_nodes(const Record& record, Snapshot& snapshot) {
  std::vector<std::string> members = expand_hosts(record["Nodes"]);
  std::ranges::sort(members);
  for (Node& node : snapshot.nodes) {
    if (std::ranges::binary_search(members, node.name)) {
      node.partitions.push_back(snapshot.partitions.size());
    }
  }
  snapshot.partitions.push_back({.name = std::string(record["PartitionName"])});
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
  return reservation;
}

}  // namespace

void read_partitions(std::string_view text, Snapshot& snapshot) {
  // Before 16.05, and for some cloud nodes, only the partition says which nodes it has.
  const bool nodes_name_none = snapshot.partitions.empty();
  for (const std::string_view entry : split_records(text, "PartitionName=")) {
    const Record record(entry);
    const std::string_view name = record["PartitionName"];
    if (nodes_name_none && find_by_name(snapshot.partitions, name) == nullptr) {
      add_partition_with_its_nodes(record, snapshot);
    }
    if (Partition* partition = find_by_name(snapshot.partitions, name)) {
      read_partition_rules(record, *partition);
    }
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

Site read_site(std::string_view text) {
  std::map<std::string_view, std::string_view> values;
  for (std::string_view value : split_lines(text)) {
    const std::string_view key = trim(take_until(value, '='));
    values.emplace(key, trim(value));
  }
  const auto value_of = [&](std::string_view key) { return values[key]; };
  if (value_of("SelectType").empty()) return {};

  const std::string selection = to_upper(value_of("SelectTypeParameters"));
  const std::string_view enforced = value_of("AccountingStorageEnforce");
  const std::string_view hidden = value_of("PrivateData");
  return {.described = true,
          .counts_memory = contains(selection, "MEMORY"),
          .whole_cores = !contains(selection, "CR_CPU"),
          .whole_nodes = contains(value_of("SelectType"), "linear"),
          .keeps_accounting = contains(value_of("AccountingStorageType"), "slurmdbd"),
          .enforces_accounts = contains(enforced, "associations"),
          .enforces_limits = contains_any(enforced, {"limits", "safe"}),
          .hides_jobs = contains(hidden, "jobs"),
          .hides_reservations = contains(hidden, "reservations"),
          .hides_usage = contains_any(hidden, {"usage", "users", "accounts"}),
          .nested_accounts = value_of("SLURM_VERSION") >= "23.11",
          .defaults = read_job_defaults(value_of)};
}

}  // namespace cs::slurm
