#include "fit_later.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "gpu_spelling.h"

namespace cs {
namespace {

/// A copy of a partition's nodes from which jobs can be taken away.
class FutureNodes {
 public:
  explicit FutureNodes(const PartitionSearch& search) : search_(search) {
    for (const Node* node : search.nodes()) {
      Node& copy = nodes_.emplace(node->name, *node).first->second;
      copy.planned = false;
      copy.completing = false;
    }
  }

  void end_all_jobs() {
    for (auto& [name, node] : nodes_) {
      make_empty(node);
    }
  }

  void end_jobs_due_by(sys_seconds time) {
    for (const Job& job : search_.snapshot().all_jobs) {
      if (!holds_resources(job.state) || !job.end || *job.end > time) continue;
      const std::vector<std::string> names = expand_hosts(job.nodes);
      for (const std::string& name : names) {
        if (Node* node = find_value(nodes_, name)) {
          release_share(*node, job, count_of(names));
        }
      }
    }
  }

  bool fits(const Request& request) const {
    NodeList list;
    for (const auto& [name, node] : nodes_) {
      list.push_back(&node);
    }
    return PartitionSearch(search_.snapshot(), search_.partition(), list).fits(request);
  }

 private:
  static void release_gpus(Node& node, int64_t count) {
    for (GpuGroup& group : node.gpu_groups) {
      const int64_t freed = std::min(count, group.used);
      count -= freed;
      group.used -= freed;
      group.used_at_most = group.used;
    }
  }

  static void make_empty(Node& node) {
    release_gpus(node, node.gpu_used());
    node.cpu_used = 0;
    node.mem_allocated = 0;
    node.busy = false;
    node.owner.clear();
    node.label.clear();
  }

  // How a job lies on its nodes is not known, so it is taken to be spread evenly.
  static void release_share(Node& node, const Job& job, int64_t node_count) {
    const auto share_of = [&](std::string_view name) {
      return job.amount(name).value_or(0) / node_count;
    };
    if (share_of(resource::kCpu) >= node.cpu_used) {
      make_empty(node);
      return;
    }
    node.cpu_used -= share_of(resource::kCpu);
    node.mem_allocated -= std::min(node.mem_allocated, share_of(resource::kMemory));
    release_gpus(node, share_of(resource::kGpu));
  }

  const PartitionSearch& search_;
  std::map<std::string_view, Node> nodes_;
};

}  // namespace

bool is_kept_out_by_running_jobs(const PartitionSearch& search, const Request& request) {
  FutureNodes nodes(search);
  if (nodes.fits(request)) return false;
  nodes.end_all_jobs();
  return nodes.fits(request);
}

std::optional<sys_seconds> time_of_enough_room(const PartitionSearch& search,
                                               const Request& request) {
  std::vector<sys_seconds> ends;
  for (const Job& job : search.snapshot().all_jobs) {
    if (job.end && holds_resources(job.state)) {
      ends.push_back(*job.end);
    }
  }
  std::ranges::sort(ends);

  const auto first = std::ranges::partition_point(ends, [&](sys_seconds end) {
    FutureNodes nodes(search);
    nodes.end_jobs_due_by(end);
    return !nodes.fits(request);
  });
  if (first == ends.end()) return std::nullopt;
  return *first;
}

}  // namespace cs
