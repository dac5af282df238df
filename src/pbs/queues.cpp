#include "queues.h"

#include <algorithm>
#include <string>

#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "queue_limits.h"
#include "values.h"

namespace cs::pbs {
namespace {

constexpr std::string_view kDefaultChunk = "default_chunk.";

bool routes_jobs(const Record& queue) { return to_lower(queue["queue_type"]).starts_with('r'); }
bool is_open(const Record& queue) { return queue.is_true("enabled") && queue.is_true("started"); }

// Such as R124, S7 or M3. A site may name a queue of its own so, but a reservation's always has a
// list of users.
bool is_of_reservation(const Record& queue) {
  return starts_with_any(queue.name, {"R", "S", "M"}) && parse_int(queue.name.substr(1)) >= 0 &&
         queue.is_true("acl_user_enable");
}

// In a list such as "-bob,alice@login,+", the first entry that matches decides.
bool list_admits(std::string_view list, const std::vector<std::string>& names) {
  for (const std::string& entry : split_list(list)) {
    std::string_view name = before(entry, '@');
    const bool denies = consume_prefix(name, "-");
    consume_prefix(name, "+");
    if (name.empty() || name == "*" || contains(names, name)) return !denies;
  }
  return false;
}

// Where the user's groups are not known, no queue of a group is promised.
bool admits_user(const Record& record, const Snapshot& snapshot) {
  return (!record.is_true("acl_user_enable") ||
          list_admits(record["acl_users"], {snapshot.user})) &&
         (!record.is_true("acl_group_enable") ||
          list_admits(record["acl_groups"], snapshot.groups));
}

/// Which vnodes a queue's jobs may get.
class Reach {
 public:
  Reach(const Record& queue, const Record& server)
      : own_name_(queue.is_true("hasnodes") ? queue.name : ""), scheduler_(scheduler_of(queue)) {
    for (const Record* record : {&queue, &server}) {
      for (Attribute chunk : record->attributes) {
        const bool is_word = !parse_size(chunk.value) && !parse_double(chunk.value);
        if (consume_prefix(chunk.name, kDefaultChunk) && is_word &&
            find_by_name(wanted_, chunk.name) == nullptr) {
          wanted_.push_back(chunk);
        }
      }
    }
  }

  bool includes(const Vnode& vnode) const {
    return vnode.record["queue"] == own_name_ && scheduler_of(vnode.record) == scheduler_ &&
           std::ranges::all_of(wanted_, [&](const Attribute& chunk) { return has(vnode, chunk); });
  }

  /// PBS calls that a partition. It is empty for the default one.
  static std::string_view scheduler_of(const Record& record) {
    return record["partition"] == "pbs-default" ? "" : record["partition"];
  }

 private:
  static bool has(const Vnode& vnode, const Attribute& chunk) {
    std::string_view values = vnode.available(chunk.name);
    if (values.empty()) return chunk.value == "False";
    while (!values.empty()) {
      if (trim(take_until(values, ',')) == chunk.value) return true;
    }
    return false;
  }

  /// Empty unless vnodes are bound to the queue.
  std::string_view own_name_;
  std::string_view scheduler_;
  std::vector<Attribute> wanted_;
};

// Those that run the jobs of a routing queue. `passes` says through which a job can go.
template <class Test>
std::vector<std::string> ends_of_route(const Record& route, const std::vector<Record>& queues,
                                       const Test& passes) {
  std::vector<std::string> ends;
  std::vector<const Record*> reached{&route};
  for (size_t i = 0; i < reached.size(); ++i) {
    const Record& queue = *reached[i];
    if (!routes_jobs(queue)) {
      ends.emplace_back(queue.name);
    } else if (passes(queue)) {
      for (const std::string& name : split_list(queue["route_destinations"])) {
        const Record* next = find_by_name(queues, before(name, '@'));
        if (next != nullptr && !contains(reached, next)) {
          reached.push_back(next);
        }
      }
    }
  }
  return ends;
}

// A queue that takes only routed jobs is as open to the user as the routes to it are.
void add_routes(const std::vector<Record>& queues, Snapshot& snapshot) {
  const auto admits = [&](const Record& queue) { return admits_user(queue, snapshot); };
  const auto works = [&](const Record& queue) { return admits(queue) && is_open(queue); };
  std::vector<std::string> behind_any_route;
  for (const Record& route : queues) {
    if (!routes_jobs(route) || route.is_true("from_route_only")) continue;
    append(behind_any_route, ends_of_route(route, queues, admits));
    const std::vector<std::string> ends = ends_of_route(route, queues, works);
    for (Partition& partition : snapshot.partitions) {
      if (contains(ends, partition.name)) {
        partition.routes.push_back(
            {.name = std::string(route.name), .has_other_ends = ends.size() > 1});
      }
    }
  }

  for (Partition& partition : snapshot.partitions) {
    std::ranges::stable_sort(partition.routes, {}, &Route::has_other_ends);
    if (!partition.needs_route || !partition.routes.empty()) continue;
    if (contains(behind_any_route, partition.name)) {
      partition.open = false;
    } else {
      partition.refuses_user = true;
    }
  }
}

Partition partition_of(const Record& queue, const Record& server, const Snapshot& snapshot) {
  const auto setting = [&](std::string_view name) {
    return first_non_empty({queue[name], server[name]});
  };
  const bool is_scheduled = !server.is_false("scheduling") || !Reach::scheduler_of(queue).empty();
  Partition partition{
      .name = std::string(queue.name),
      .open = is_open(queue) && is_scheduled,
      .refuses_user = !admits_user(queue, snapshot) || !admits_user(server, snapshot),
      .refuses_gpu_jobs = setting("resources_max.ngpus") == "0",
      .whole_nodes = contains(setting("resources_default.place"), "excl"),
      .needs_route = queue.is_true("from_route_only"),
      .limits = read_limits(queue, server, snapshot.user),
      .max_time = parse_walltime(setting("resources_max.walltime")),
      .default_time = parse_walltime(setting("resources_default.walltime"))};
  partition.defaults = {.cpus_per_task = parse_count(setting("default_chunk.ncpus")).value_or(1),
                        .mem_per_task = parse_size(setting("default_chunk.mem")).value_or(0)};
  return partition;
}

bool is_never_shared(const Vnode& vnode) {
  return equals_any(vnode.record["sharing"], {"force_exclhost", "default_exclhost"}) ||
         (vnode.record.name == vnode.host &&
          equals_any(vnode.record["sharing"], {"force_excl", "default_excl"}));
}

}  // namespace

void add_partitions(const std::vector<Record>& queues, const Record& server,
                    std::vector<Vnode>& vnodes, Snapshot& snapshot) {
  for (const Record& queue : queues) {
    if (routes_jobs(queue) || is_of_reservation(queue)) continue;

    const Reach reach(queue, server);
    bool has_nodes = false;
    bool has_shared_nodes = false;
    for (Vnode& vnode : vnodes) {
      if (!reach.includes(vnode)) continue;
      vnode.partitions.push_back(snapshot.partitions.size());
      has_nodes = true;
      has_shared_nodes = has_shared_nodes || (!vnode.is_empty() && !is_never_shared(vnode));
    }
    Partition& partition = snapshot.partitions.emplace_back(partition_of(queue, server, snapshot));
    partition.whole_nodes = partition.whole_nodes || (has_nodes && !has_shared_nodes);
  }
  add_routes(queues, snapshot);
}

}  // namespace cs::pbs
