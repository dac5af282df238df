#include "node_changes.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "cluster_status/model/resources.h"

namespace cs {
namespace {

void make_empty(Node& node) {
  for (GpuGroup& group : node.gpu_groups) {
    group.used = 0;
    group.used_at_most = 0;
  }
  for (ExtraResource& extra : node.extras) {
    extra.used = 0;
  }
  node.cpu_used = 0;
  node.mem_allocated = 0;
  node.busy = false;
  node.owner.clear();
  node.label.clear();
  node.running.clear();
  std::erase_if(node.withheld, [](const Withheld& part) {
    return part.cause == BlockCause::Exclusive || part.cause == BlockCause::NoCpu;
  });
}

void release_gpus(Node& node, std::string_view type, int64_t count) {
  const bool type_is_told = !type.empty() || node.gpu_groups.size() == 1;
  for (GpuGroup& group : node.gpu_groups) {
    if (!type.empty() && group.type != type) continue;
    const int64_t freed = std::min(count, group.used);
    count -= freed;
    group.used -= freed;
    if (type_is_told) {
      group.used_at_most -= freed;
    }
  }
}

}  // namespace

std::vector<Node> copies_of(const NodeList& nodes) {
  std::vector<Node> copies;
  copies.reserve(nodes.size());
  for (const Node* node : nodes) {
    copies.push_back(*node);
  }
  return copies;
}

NodeList list_of(const std::vector<Node>& nodes) {
  NodeList list;
  list.reserve(nodes.size());
  for (const Node& node : nodes) {
    list.push_back(&node);
  }
  return list;
}

void release_job(Node& node, const Queue& queue, size_t job) {
  if (std::erase(node.running, job) == 0) return;
  const RunningJob& released = queue.running[job];
  node.cpu_used -= std::min(node.cpu_used, released.cpus / released.nodes);
  node.mem_allocated -= std::min(node.mem_allocated, released.memory / released.nodes);
  release_gpus(node, released.gpu_type, released.gpus / released.nodes);

  // What is left may belong to a job that is newer than the queue, or to an uneven spread.
  node.has_uneven_jobs = node.has_uneven_jobs || (released.nodes > 1 && queue.running_known);
  if (node.running.empty() && (node.cpu_used == 0 || node.has_uneven_jobs)) {
    make_empty(node);
  }
}

void make_pristine(Node& node) {
  make_empty(node);
  node.in_service = true;
  node.reserved = false;
  node.planned = false;
  node.completing = false;
  node.fenced = false;
  node.withheld.clear();
  node.reservations.clear();
  node.plans.clear();
}

void occupy(Node& node, const NodeGrant& grant, const Request& request) {
  node.busy = true;
  for (ExtraResource& extra : node.extras) {
    if (extra.is_consumed) {
      extra.used += amount_of(request.extras, extra.name).value_or(0);
    }
  }
  node.cpu_used += grant.cpus;
  node.mem_allocated += grant.memory;
  int64_t left = grant.gpus;
  for (GpuGroup& group : node.gpu_groups) {
    if (!request.gpu_type.empty() && group.type != request.gpu_type) continue;
    const int64_t taken = std::min(left, group.idle());
    left -= taken;
    group.used += taken;
    group.used_at_most = std::min(group.total, group.used_at_most + taken);
  }
}

}  // namespace cs
