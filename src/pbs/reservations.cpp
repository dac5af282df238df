#include "reservations.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "values.h"

namespace cs::pbs {
namespace {

using VnodesByName = std::unordered_map<std::string_view, Vnode*>;

// Its queue's count.
Amounts taken_by_own_jobs(const Record& reservation, const std::vector<Record>& queues) {
  const Record* queue = find_by_name(queues, reservation["queue"]);
  if (queue == nullptr) return {};
  return {.gpus = parse_count((*queue)["resources_assigned.ngpus"]).value_or(0),
          .cpus = parse_count((*queue)["resources_assigned.ncpus"]).value_or(0),
          .memory = parse_size((*queue)["resources_assigned.mem"]).value_or(0)};
}

bool lists_reservation(const Vnode& vnode, std::string_view name) {
  return std::ranges::any_of(split_list(vnode.record["resv"]),
                             [&](const std::string& id) { return without_server(id) == name; });
}

// Returns what the reservation keeps there and no job has. Its jobs, which have `in_use` together,
// are taken to be on the first vnodes that run any.
Amounts take_off(const Amounts& reserved, Amounts& in_use, Vnode& vnode) {
  const Amounts used_here = vnode.has_jobs() ? in_use.within(reserved) : Amounts();
  in_use = in_use.without(used_here);
  const Amounts idle = reserved.without(used_here).within(vnode.assigned);
  vnode.assigned = vnode.assigned.without(idle);
  if (vnode.state != Vnode::State::Reserved) return idle;

  vnode.state = Vnode::State::Usable;
  return vnode.total.without(vnode.assigned);
}

void add_parts(const Record& record, Amounts in_use, const VnodesByName& vnodes, sys_seconds now,
               Reservation& reservation) {
  const bool is_exclusive = contains(record["Resource_List.place"], "excl");
  for (const VnodeShare& share : read_vnode_shares(record["resv_nodes"])) {
    Vnode* const* found = find_value(vnodes, share.vnode);
    if (found == nullptr || (*found)->state == Vnode::State::OutOfService) continue;
    Vnode& vnode = **found;

    Amounts kept = is_exclusive ? vnode.total : share.amounts;
    if (reservation.is_active_at(now)) {
      // The nodes are the newer, so it may be gone.
      if (!lists_reservation(vnode, reservation.name)) continue;
      kept = take_off(share.amounts, in_use, vnode);
    }
    ReservedPart& part = reservation.parts[vnode.node_name];
    part.gpus += kept.gpus;
    part.cpus += kept.cpus;
    part.memory += kept.memory;
  }
}

std::vector<std::string> users_of(const Record& record) {
  std::vector<std::string> users;
  for (const std::string& entry :
       split_list(first_non_empty({record["Authorized_Users"], record["Reserve_Owner"]}))) {
    std::string_view name = before(entry, '@');
    consume_prefix(name, "+");
    if (!name.starts_with('-')) {
      users.emplace_back(name);
    }
  }
  return users;
}

}  // namespace

void add_reservations(std::string_view text, const std::vector<Record>& queues,
                      std::vector<Vnode>& vnodes, Snapshot& snapshot) {
  const std::vector<Record> records = read_records(text, kReservationHeading);
  if (records.empty()) return;
  VnodesByName by_name;
  for (Vnode& vnode : vnodes) {
    by_name.emplace(vnode.record.name, &vnode);
  }

  for (const Record& record : records) {
    const auto start = parse_moment(record["reserve_start"], snapshot.utc_offset);
    const auto end = parse_moment(record["reserve_end"], snapshot.utc_offset);
    if (!start || !end || *end <= snapshot.now) continue;
    Reservation reservation{.name = std::string(without_server(record.name)),
                            .start = *start,
                            .end = *end,
                            .maintenance = record.name.starts_with('M'),
                            .users = users_of(record)};
    add_parts(record, taken_by_own_jobs(record, queues), by_name, snapshot.now, reservation);
    if (!reservation.parts.empty()) {
      snapshot.reservations.push_back(std::move(reservation));
    }
  }
}

void link_reservations(Snapshot& snapshot) {
  for (size_t index = 0; index < snapshot.reservations.size(); ++index) {
    Reservation& reservation = snapshot.reservations[index];
    for (Node& node : snapshot.nodes) {
      const auto part = reservation.parts.find(node.name);
      if (part == reservation.parts.end()) continue;
      reservation.nodes.push_back(node.name);
      node.reservations.push_back(index);
      if (part->second.cpus >= node.cpu_total) {
        reservation.parts.erase(part);
      }
    }
  }
}

}  // namespace cs::pbs
