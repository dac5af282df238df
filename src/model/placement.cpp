#include "placement.h"

#include "cluster_status/model/availability.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr Int kPlenty = 1'000'000;

// The request, with the defaults that apply to it.
struct Shape {
  Int cpus_per_task = 1;
  std::optional<Int> cpus_per_gpu, mem, mem_per_cpu, mem_per_gpu, max_mem_per_cpu;
  bool whole_nodes = false;
};

struct Share {
  const Node* node = nullptr;
  Room room;
  Int idle_gpus = 0;
  Int tasks = 1, gpus = 0;
};

Int divide_up(Int a, Int b) { return (a + b - 1) / b; }
Int product(Int a, Int b) { return a != 0 && b > (Int{1} << 50) / a ? Int{1} << 50 : a * b; }

Shape shape_of(const Attempt& attempt) {
  const Request& request = attempt.request;
  const Defaults defaults = defaults_for(*attempt.snapshot, *attempt.partition);
  Shape shape{
      request.cpus_per_task.value_or(1), request.cpus_per_gpu, request.mem, request.mem_per_cpu, request.mem_per_gpu,
      defaults.max_mem_per_cpu};
  shape.whole_nodes = request.whole_nodes || attempt.partition->whole_nodes || attempt.snapshot->site.whole_nodes;
  if (request.wants_gpus() && !request.cpus_per_gpu && !request.cpus_per_task)
    shape.cpus_per_gpu = defaults.cpus_per_gpu;
  if (!shape.mem && !shape.mem_per_cpu && !shape.mem_per_gpu) {
    if (request.wants_gpus() && defaults.mem_per_gpu) {
      shape.mem_per_gpu = defaults.mem_per_gpu;
    } else if (defaults.mem_per_cpu) {
      shape.mem_per_cpu = defaults.mem_per_cpu;
    } else {
      shape.mem = defaults.mem_per_node.value_or(attempt.snapshot->site.described ? 0 : 1);
    }
  }
  // Slurm meets MaxMemPerCPU by giving the job more CPUs.
  if (shape.mem_per_cpu && shape.max_mem_per_cpu && *shape.mem_per_cpu > *shape.max_mem_per_cpu) {
    const Int factor = divide_up(*shape.mem_per_cpu, *shape.max_mem_per_cpu);
    shape.cpus_per_task = product(shape.cpus_per_task, factor);
    shape.mem_per_cpu = divide_up(*shape.mem_per_cpu, factor);
  }
  return shape;
}

Int cpus_of(const Attempt& attempt, const Shape& shape, const Share& share) {
  Int cpus = std::max(product(share.tasks, shape.cpus_per_task), product(share.gpus, shape.cpus_per_gpu.value_or(0)));
  if (shape.mem && shape.max_mem_per_cpu) cpus = std::max(cpus, divide_up(*shape.mem, *shape.max_mem_per_cpu));
  if (shape.whole_nodes) return std::max(cpus, share.node->cpu_usable);
  const Int unit = attempt.snapshot->site.whole_cores ? share.node->threads_per_core : 1;
  return divide_up(cpus, unit) * unit;
}

Int memory_of(const Attempt& attempt, const Shape& shape, const Share& share) {
  if (shape.mem_per_gpu) return product(*shape.mem_per_gpu, shape.whole_nodes ? share.node->gpu_total() : share.gpus);
  if (shape.mem_per_cpu) return product(*shape.mem_per_cpu, cpus_of(attempt, shape, share));
  return shape.mem == 0 ? share.room.full_memory : shape.mem.value_or(0);
}

// Empty when the node has room for this share.
View shortage(const Attempt& attempt, const Shape& shape, const Share& share) {
  if (share.gpus > share.idle_gpus) return "too few idle GPUs";
  if (cpus_of(attempt, shape, share) > share.room.cpus) return "too few free CPUs";
  const Int memory = attempt.snapshot->site.counts_memory ? share.room.memory : share.room.full_memory;
  return memory_of(attempt, shape, share) > memory ? "too little free memory" : "";
}

bool wanted(const Attempt& attempt, const GpuGroup& group) {
  return attempt.request.gpu_type.empty() || group.type == attempt.request.gpu_type;
}

Int idle_gpus(const Attempt& attempt, const Node& node) {
  Int idle = 0;
  for (const auto& group : node.gpu_groups) {
    if (wanted(attempt, group))
      idle += group.total - (attempt.request.gpu_type.empty() ? group.used : group.used_at_most);
  }
  return idle;
}

bool has_extras(const Request& request, const Node& node) {
  return !any(request.extras, [&](const auto& want) {
    const Extra* extra = named(node.extras, want.first);
    if (extra == nullptr) return true;
    // How the shares in use lie on the cards is not always told, so only an idle card counts.
    if (extra->shares_gpu) return node.gpu_used() == node.gpu_total() || want.second > extra->total / node.gpu_total();
    return want.second > extra->total - extra->used;
  });
}

View obstacle(const Attempt& attempt, const Shape& shape, const Share& share) {
  const Node& node = *share.node;
  const Request& request = attempt.request;
  if (has(request.exclude, node.name)) return "excluded";
  if (!features_match(request.constraint, node.features).value_or(true)) return "without the feature";
  if (request.wants_gpus() && !any(node.gpu_groups, [&](const GpuGroup& group) { return wanted(attempt, group); }))
    return "without such GPUs";
  if (attempt.whole_cards && any(node.gpu_groups, [](const GpuGroup& group) { return group.mig; }))
    return "with MIG slices";
  if (!node.in_service) return "out of service";
  if (share.room.block == Block::Reserved)
    return attempt.reservation == nullptr ? "reserved" : "outside the reservation";
  if (share.room.block == Block::Completing) return "still cleaning up";
  const bool taken =
      shape.whole_nodes ? node.busy || node.gpu_used() > 0 : request.one_user && node.busy && node.owner.empty();
  if (share.room.block || taken) return "not free for exclusive use";
  if (!has_extras(request, node)) return "without the other GRES";
  if (const View lack = shortage(attempt, shape, share); !lack.empty()) return lack;
  return node.planned && !attempt.allow_planned ? "planned for a waiting job" : "";
}

// Gives the shares one more task, or GPU, in turn until `missing` are placed.
bool spread(const Attempt& attempt, const Shape& shape, std::vector<Share>& shares, Int missing, bool tasks) {
  for (bool grew = true; missing > 0 && grew;) {
    grew = false;
    for (auto& share : shares) {
      Share larger = share;
      larger.tasks += tasks ? 1 : 0;
      larger.gpus += tasks ? attempt.request.gpus_per_task.value_or(0) : 1;
      if (missing == 0 || (tasks && larger.tasks > attempt.request.tasks_per_node.value_or(kPlenty)) ||
          !shortage(attempt, shape, larger).empty())
        continue;
      share = larger;
      grew = true;
      --missing;
    }
  }
  return missing == 0;
}

std::optional<Int> task_count(const Request& request) {
  if (!request.tasks && request.gpus && request.gpus_per_task) return *request.gpus / *request.gpus_per_task;
  return request.tasks;
}

bool complete(const Attempt& attempt, const Shape& shape, std::vector<Share>& shares) {
  const Request& request = attempt.request;
  const auto placed = [&](Int Share::*field) {
    Int sum = 0;
    for (const auto& share : shares) sum += share.*field;
    return sum;
  };
  const auto tasks = task_count(request);
  if (tasks && !spread(attempt, shape, shares, *tasks - placed(&Share::tasks), true)) return false;
  if (request.gpus && (request.gpus_per_node || request.gpus_per_task)) return placed(&Share::gpus) == *request.gpus;
  return !request.gpus || spread(attempt, shape, shares, *request.gpus - placed(&Share::gpus), false);
}

std::pair<Int, Int> node_range(const Attempt& attempt) {
  const Request& request = attempt.request;
  const auto tasks = task_count(request);
  Int least = std::max({Int{1}, request.min_nodes.value_or(1), count_of(request.required_nodes)});
  Int most =
      request.min_nodes ? request.max_nodes.value_or(least) : std::max(least, tasks.value_or(request.gpus.value_or(1)));
  if (request.gpus && request.gpus_per_node) least = most = std::max<Int>(1, *request.gpus / *request.gpus_per_node);
  if (tasks && request.tasks_per_node && !request.min_nodes) least = most = divide_up(*tasks, *request.tasks_per_node);
  if (!request.min_nodes) least = std::max(least, attempt.partition->min_nodes);
  return {least, std::min(std::max(least, most), attempt.partition->max_nodes.value_or(kPlenty))};
}

void add_up(Placement& placement, const Attempt& attempt, const Shape& shape, const std::vector<Share>& shares) {
  const auto add = [&](const std::string& resource, Int amount) {
    placement.total[resource] += amount;
    placement.per_node[resource] = std::max(placement.per_node[resource], amount);
  };
  for (const auto& share : shares) {
    const Int gpus = shape.whole_nodes ? share.node->gpu_total() : share.gpus;
    placement.nodes.push_back(share.node->name);
    add("node", 1);
    add("cpu", cpus_of(attempt, shape, share));
    add("mem", memory_of(attempt, shape, share));
    add("gpu", gpus);
    for (const auto& [name, amount] : attempt.request.extras) add(name, amount);
    // An untyped request may be given any type, so it counts in full toward each.
    for (const auto& group : share.node->gpu_groups) {
      const Int taken = shape.whole_nodes || wanted(attempt, group) ? std::min(gpus, group.total - group.used) : 0;
      if (!group.type.empty()) add("gpu:" + group.type, taken);
      placement.mig = placement.mig || (group.mig && taken > 0);
    }
  }
}

std::string amount_text(const std::string& resource, Int amount) {
  if (resource == "mem") return memory_text(amount) + " of memory";
  if (resource == "minutes") return clock_text(amount * kMinute);
  const std::map<View, View> nouns{
      {"gpu", "GPU"}, {"cpu", "CPU"}, {"node", "node"}, {"jobs", "running job"}, {"submitted", "submitted job"}};
  const auto noun = nouns.find(before(resource, ':'));
  const std::string type = contains(resource, ":") ? resource.substr(resource.find(':') + 1) + " " : "";
  return noun == nouns.end() ? fill("{} {}", amount, resource)
                             : fill("{} {}{}{}", amount, type, noun->second, amount == 1 ? "" : "s");
}

}  // namespace

Placement place(const Attempt& attempt) {
  const Request& request = attempt.request;
  const Shape shape = shape_of(attempt);
  const auto [least, most] = node_range(attempt);
  const Int until = attempt.snapshot->now + attempt.seconds.value_or(365 * kDay);
  Placement placement;
  std::vector<Share> able;
  std::map<View, Int> obstacles;
  for (const Node* node : *attempt.nodes) {
    Share share{node, room_on(*attempt.snapshot, *node, *attempt.partition, until, attempt.reservation),
                idle_gpus(attempt, *node)};
    share.tasks = task_count(request) ? 1 : request.tasks_per_node.value_or(1);
    share.gpus = std::max(request.gpus_per_node.value_or(request.gpus ? 1 : 0),
                          product(share.tasks, request.gpus_per_task.value_or(0)));
    if (const View cause = obstacle(attempt, shape, share); !cause.empty()) {
      ++obstacles[cause];
    } else {
      placement.free_gpus += share.idle_gpus;
      able.push_back(share);
    }
  }
  const auto rank = [&](const Share& share) {
    return std::tuple(has(request.required_nodes, share.node->name),
                      request.gpus || request.gpus_per_task ? share.idle_gpus : 0, share.room.cpus);
  };
  std::stable_sort(able.begin(), able.end(), [&](const Share& a, const Share& b) { return rank(a) > rank(b); });
  const bool required_able = !any(request.required_nodes, [&](const std::string& name) {
    return !any(able, [&](const Share& share) { return share.node->name == name; });
  });

  // Past 64 nodes the count grows by a sixty-fourth, which keeps a hopeless search short.
  const Int top = required_able ? std::min(most, count_of(able)) : 0;
  for (Int count = least; count <= top; count = count == top ? top + 1 : std::min(top, count + 1 + count / 64)) {
    std::vector<Share> shares(able.begin(), able.begin() + count);
    if (!complete(attempt, shape, shares)) continue;
    add_up(placement, attempt, shape, shares);
    return placement;
  }
  Strings causes;
  if (!able.empty())
    causes.push_back(fill("{} node{} room for only part of it", able.size(), able.size() == 1 ? " has" : "s have"));
  for (const auto& [cause, count] : obstacles)
    causes.push_back(
        fill("{} node{} {}{}", count, count == 1 ? "" : "s", cause.starts_with("too ") ? "with " : "", cause));
  placement.cause = causes.empty() ? "it has no nodes" : join(causes, ", ");
  return placement;
}

std::string broken_limit(const std::vector<const Limit*>& limits, const Placement& placement,
                         std::optional<Int> seconds) {
  using Kind = Limit::Kind;
  const Int minutes = divide_up(seconds.value_or(365 * kDay), kMinute);
  for (const Limit* limit : limits) {
    const Resources& amounts = limit->kind == Kind::PerNode ? placement.per_node : placement.total;
    const auto found = amounts.find(limit->resource);
    const Int need = limit->resource == "minutes"                     ? minutes
                     : one_of(limit->resource, {"jobs", "submitted"}) ? 1
                     : found == amounts.end()                         ? 0
                                                                      : found->second;
    const std::string cap = amount_text(limit->resource, limit->cap);
    if (limit->kind == Kind::MinPerJob) {
      if (need < limit->cap) return fill("{} wants at least {} a job", limit->holder, cap);
    } else if (limit->kind >= Kind::RunMinutes) {
      if (need > 0 && limit->used + product(need, minutes) > limit->cap)
        return fill("{} has too few {} minutes left ({})", limit->holder, limit->resource,
                    std::max<Int>(0, limit->cap - limit->used));
    } else if (need > 0 && limit->used + need > limit->cap) {
      if (limit->kind >= Kind::PerJob)
        return fill("{} is limited to {} a {}", limit->holder, cap, limit->kind == Kind::PerJob ? "job" : "node");
      return fill("{} is limited to {}, with {} in use", limit->holder, cap,
                  limit->resource == "mem" ? memory_text(limit->used) : std::to_string(limit->used));
    }
  }
  return "";
}

}  // namespace cs
