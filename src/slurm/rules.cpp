// Partitions, reservations and the site's configuration.
#include <unordered_map>

#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

std::optional<Int> positive(View text) {
  const auto value = to_count(text);
  return value == 0 ? std::nullopt : value;
}

template <class Lookup>
Defaults read_defaults(const Lookup& value) {
  const std::string per_gpu = replace_all(value("JobDefaults"), ",", " ");
  const Record job(per_gpu);
  const auto either = [&](View key) { return positive(job[key].empty() ? value(key) : job[key]); };
  return {positive(value("DefMemPerCPU")), positive(value("DefMemPerNode")), either("DefMemPerGPU"),
          either("DefCpuPerGPU"),          positive(value("MaxMemPerCPU")),  positive(value("MaxMemPerNode"))};
}

void describe(Partition& partition, const Record& record) {
  partition.described = true;
  partition.open = record["State"] == "UP" || record["State"].empty();
  partition.is_default = record["Default"] == "YES";
  partition.root_only = record["RootOnly"] == "YES";
  partition.needs_reservation = record["ReqResv"] == "YES";
  partition.whole_nodes = record["OverSubscribe"] == "EXCLUSIVE" || record["Shared"] == "EXCLUSIVE" ||
                          one_of(record["Exclusive"], {"NODE", "TOPO"});
  partition.one_user_a_node = record["ExclusiveUser"] == "YES" || contains(record["Exclusive"], "USER");
  partition.preempts = !one_of(record["PreemptMode"], {"OFF", "", "GANG"});
  partition.allow_groups = record.list("AllowGroups");
  partition.allow_accounts = record.list("AllowAccounts");
  partition.deny_accounts = record.list("DenyAccounts");
  partition.allow_qos = record.list("AllowQos");
  partition.deny_qos = record.list("DenyQos");
  partition.qos = record["QoS"];
  partition.max_time = parse_clock(record["MaxTime"]);
  partition.default_time = parse_clock(record["DefaultTime"]);
  partition.max_nodes = to_count(record["MaxNodes"]);
  partition.max_cpus_per_node = to_count(record["MaxCPUsPerNode"]);
  partition.min_nodes = to_count(record["MinNodes"]).value_or(0);
  partition.defaults = read_defaults([&](View key) { return record[key]; });
}

// A reservation of cores has "NodeName=k1 CoreIDs=0-1" for each node.
void read_cores(View text, Reservation& reservation) {
  std::string node;
  for (const auto& word : split_words(text)) {
    View value = word;
    if (skip(value, "NodeName=")) node = value;
    if (skip(value, "CoreIDs=") && count_range(value) > 0) reservation.cores[node] = count_range(value);
  }
}

}  // namespace

void read_partitions(View text, Snapshot& snapshot) {
  // Before 16.05, and for some cloud nodes, only the partition says which nodes it has.
  const bool unlisted = snapshot.partitions.empty();
  for (const View entry : records(text, "PartitionName=")) {
    const Record record(entry);
    if (unlisted && named(snapshot.partitions, record["PartitionName"]) == nullptr) {
      Strings members = expand_hosts(record["Nodes"]);
      std::sort(members.begin(), members.end());
      for (auto& node : snapshot.nodes) {
        if (std::binary_search(members.begin(), members.end(), node.name))
          node.partitions.push_back(snapshot.partitions.size());
      }
      snapshot.partitions.emplace_back().name = record["PartitionName"];
    }
    if (Partition* partition = named(snapshot.partitions, record["PartitionName"])) describe(*partition, record);
  }
}

void read_reservations(View text, Int zone, Snapshot& snapshot) {
  std::unordered_map<View, Node*> nodes;
  for (const View entry : records(text, "ReservationName=")) {
    for (size_t i = nodes.empty() ? 0 : snapshot.nodes.size(); i < snapshot.nodes.size(); ++i)
      nodes.emplace(snapshot.nodes[i].name, &snapshot.nodes[i]);
    const Record record(entry);
    Reservation reservation;
    reservation.name = record.phrase("ReservationName");
    reservation.partition = record["PartitionName"];
    const auto start = read_time(record["StartTime"], zone);
    if (!start) continue;
    reservation.start = *start;
    reservation.end = read_time(record["EndTime"], zone).value_or(*start + 365 * kDay);
    reservation.maintenance = has(record.list("Flags"), "MAINT");
    reservation.nodes = expand_hosts(record["Nodes"]);
    reservation.users = record.list("Users");
    reservation.groups = record.list("Groups");
    reservation.accounts = record.list("Accounts");
    read_cores(entry, reservation);
    for (const auto& name : reservation.nodes) {
      if (const auto found = nodes.find(name); found != nodes.end())
        found->second->reservations.push_back(snapshot.reservations.size());
    }
    snapshot.reservations.push_back(std::move(reservation));
  }
}

void read_site(View text, Site& site) {
  std::map<View, View> values;
  while (!text.empty()) {
    View value = take_line(text);
    const View key = trim(take(value, '='));
    if (!key.empty() && contains("ADJMPS", key.substr(0, 1))) values.emplace(key, trim(value));
  }
  const auto value = [&](View key) { return values.contains(key) ? values.at(key) : View(); };
  if (value("SelectType").empty()) return;
  site.described = true;
  const std::string parameters = upper(value("SelectTypeParameters"));
  site.counts_memory = contains(parameters, "MEMORY");
  site.whole_cores = !contains(parameters, "CR_CPU");
  site.whole_nodes = contains(value("SelectType"), "linear");
  site.accounting = contains(value("AccountingStorageType"), "slurmdbd");
  const View enforce = value("AccountingStorageEnforce");
  site.enforces_accounts = contains(enforce, "associations");
  site.enforces_limits = contains(enforce, "limits") || contains(enforce, "safe");
  const View hidden = value("PrivateData");
  site.hides_jobs = contains(hidden, "jobs");
  site.hides_reservations = contains(hidden, "reservations");
  site.hides_usage = contains(hidden, "usage") || contains(hidden, "users") || contains(hidden, "accounts");
  site.nested_accounts = value("SLURM_VERSION") >= "23.11";
  site.defaults = read_defaults(value);
}

}  // namespace cs::slurm
