#include "nodes.h"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::pbs {
namespace {

using Vnodes = std::vector<const Vnode*>;

bool has_gpus(const Vnode& vnode) { return vnode.total.gpus > 0; }
bool is_in_service(const Vnode* vnode) { return vnode->state != Vnode::State::OutOfService; }

std::string_view find_type_resource(const std::vector<Vnode>& vnodes, std::string_view setting) {
  for (const std::string_view name : gpu_type_resources(setting)) {
    const auto tells_type = [&](const Vnode& vnode) {
      return has_gpus(vnode) && !vnode.available(name).empty();
    };
    if (std::ranges::any_of(vnodes, tells_type)) return name;
  }
  return {};
}

// In the order of their first vnodes.
std::vector<Vnodes> vnodes_by_node(const std::vector<Vnode>& vnodes) {
  std::vector<Vnodes> nodes;
  std::unordered_map<std::string_view, size_t> places;
  for (const Vnode& vnode : vnodes) {
    const auto [place, is_new] = places.try_emplace(vnode.node_name, nodes.size());
    if (is_new) {
      nodes.emplace_back();
    }
    nodes[place->second].push_back(&vnode);
  }
  return nodes;
}

std::optional<BlockCause> block_on(const Vnode& vnode) {
  switch (vnode.state) {
    case Vnode::State::NoCpu:
      return BlockCause::NoCpu;
    case Vnode::State::Exclusive:
      return BlockCause::Exclusive;
    case Vnode::State::Reserved:
      return BlockCause::Reserved;
    case Vnode::State::Closed:
      return BlockCause::Closed;
    default:
      return std::nullopt;
  }
}

void add_attributes(const Vnode& vnode, Node& node) {
  for (const Attribute& attribute : vnode.record.attributes) {
    std::string_view name = attribute.name;
    if (!consume_prefix(name, kAvailable) || equals_any(name, {"mem", "ncpus", "ngpus"})) continue;
    for (std::string_view values = attribute.value; !values.empty();) {
      node.attributes.append(name).append("=").append(take_until(values, ',')).append(",");
    }
  }
}

class NodeMaker {
 public:
  NodeMaker(const std::vector<Vnode>& vnodes, std::string_view type_resource)
      : type_resource_(type_resource),
        counts_gpus_(std::ranges::any_of(vnodes, [](const Vnode& vnode) {
          return !vnode.record["resources_assigned.ngpus"].empty();
        })) {}

  Node make(Vnodes vnodes) const {
    Node node{.name = vnodes.front()->node_name};
    if (!std::ranges::all_of(vnodes, &Vnode::is_empty)) {
      std::erase_if(
          vnodes, [](const Vnode* vnode) { return vnode->is_empty() && vnode->total.memory == 0; });
    }
    const auto first_whole = std::ranges::find(vnodes, false, &Vnode::is_empty);
    node.partitions = (first_whole == vnodes.end() ? vnodes.front() : *first_whole)->partitions;
    node.in_service = std::ranges::any_of(vnodes, [&](const Vnode* vnode) {
      return is_in_service(vnode) && (!vnode->is_empty() || first_whole == vnodes.end());
    });

    std::vector<std::string> states;
    for (const Vnode* vnode : vnodes) {
      add_unique(states, to_lower(vnode->record["state"]));
      if (node.reason_text.empty() && !is_in_service(vnode)) {
        node.reason_text = vnode->record["comment"];
      }
      add_vnode(*vnode, node);
    }
    node.attributes = to_lower(node.attributes);
    node.state_text = join(states, ",");
    node.cpu_usable = node.cpu_total;
    node.condition = condition_of(node);
    return node;
  }

 private:
  static NodeCondition condition_of(const Node& node) {
    if (!node.in_service) return NodeCondition::Down;
    if (node.state_text == "sleep") return NodeCondition::PoweredOff;
    if (contains(node.state_text, "provisioning")) return NodeCondition::Booting;
    return node.busy ? NodeCondition::Working : NodeCondition::Idle;
  }

  // One that is out of service adds nothing to a node that is not, but leaves it a GPU node.
  void add_vnode(const Vnode& vnode, Node& node) const {
    GpuGroup* group = has_gpus(vnode) ? &group_for(vnode, node) : nullptr;
    if (node.in_service && !is_in_service(&vnode)) return;

    Amounts used = vnode.assigned.within(vnode.total);
    if (group != nullptr && !counts_gpus_ && vnode.has_jobs()) {
      node.gpu_use_unknown = true;
      used.gpus = vnode.total.gpus;
    }
    // With no job there, it is assigned to a reservation that we have not read.
    if (!vnode.has_jobs() && !vnode.record["resv"].empty()) {
      withhold(BlockCause::Reserved, std::exchange(used, {}), node);
    }
    if (const auto cause = block_on(vnode)) {
      withhold(*cause, vnode.total.without(vnode.assigned), node);
    }

    node.busy = node.busy || vnode.has_jobs() || used.cpus > 0;
    node.cpu_total += vnode.total.cpus;
    node.cpu_used += used.cpus;
    node.mem_total += vnode.total.memory;
    node.mem_allocated += used.memory;
    if (group != nullptr) {
      group->total += vnode.total.gpus;
      group->used += used.gpus;
      group->used_at_most = group->used;
    }
    add_attributes(vnode, node);
  }

  static void withhold(BlockCause cause, const Amounts& amounts, Node& node) {
    if (amounts.gpus > 0 || amounts.cpus > 0) {
      node.withheld.push_back(
          {.cause = cause, .gpus = amounts.gpus, .cpus = amounts.cpus, .memory = amounts.memory});
    }
  }

  // A type may be a list of names for the same cards, of which the first will do.
  GpuGroup& group_for(const Vnode& vnode, Node& node) const {
    const std::string_view type = before(vnode.available(type_resource_), ',');
    const auto found = std::ranges::find(node.gpu_groups, type, &GpuGroup::type);
    if (found != node.gpu_groups.end()) return *found;
    return node.gpu_groups.emplace_back(
        GpuGroup{.type = std::string(type), .mig = is_mig_type(type)});
  }

  std::string_view type_resource_;
  /// PBS tells of assigned GPUs only where the site has made them a resource that jobs use up.
  bool counts_gpus_;
};

void warn_of_unreadable_counts(const std::vector<Vnode>& vnodes, Snapshot& snapshot) {
  for (const Vnode& vnode : vnodes) {
    // One that begins with @ points to the vnode that has the cards.
    const std::string_view count = vnode.available("ngpus");
    if (count.empty() || count.starts_with('@') || parse_count(count)) continue;
    snapshot.warnings.push_back(
        fmt::format("pbsnodes gives \"{}\" as the number of GPUs of {}, so they are not counted",
                    excerpt(count), excerpt(vnode.record.name)));
    return;
  }
}

}  // namespace

void name_nodes(std::vector<Vnode>& vnodes) {
  using Partitions = std::vector<size_t>;
  std::unordered_map<std::string_view, std::vector<Partitions>> kinds_by_host;
  for (const Vnode& vnode : vnodes) {
    std::vector<Partitions>& kinds = kinds_by_host[vnode.host];
    if (!vnode.is_empty() && !contains(kinds, vnode.partitions)) {
      kinds.push_back(vnode.partitions);
    }
  }
  for (Vnode& vnode : vnodes) {
    const std::vector<Partitions>& kinds = kinds_by_host[vnode.host];
    const auto kind = vnode.is_empty() ? kinds.begin() : std::ranges::find(kinds, vnode.partitions);
    vnode.node_name = kinds.size() > 1 ? fmt::format("{}/{}", vnode.host, kind - kinds.begin() + 1)
                                       : std::string(vnode.host);
  }
}

void add_nodes(const std::vector<Vnode>& vnodes, std::string_view type_setting,
               Snapshot& snapshot) {
  const std::string_view type_resource = find_type_resource(vnodes, type_setting);
  snapshot.site.gpu_type_resource = type_resource;
  if (type_resource.empty() && !type_setting.empty() && std::ranges::any_of(vnodes, has_gpus)) {
    snapshot.warnings.push_back(fmt::format(
        "GPU_TYPE_RESOURCE: no node with GPUs has a resource {}", excerpt(type_setting)));
  }
  warn_of_unreadable_counts(vnodes, snapshot);

  const NodeMaker maker(vnodes, type_resource);
  for (Vnodes& of_node : vnodes_by_node(vnodes)) {
    snapshot.nodes.push_back(maker.make(std::move(of_node)));
  }
}

}  // namespace cs::pbs
