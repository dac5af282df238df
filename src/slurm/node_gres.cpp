#include "node_gres.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "fields.h"

namespace cs::slurm {
namespace {

constexpr int64_t kMostCardsOfAType = 4096;
constexpr size_t kMostKindsOfGres = 64;

GpuGroup* group_of_type(Node& node, std::string_view type) {
  const auto found = std::ranges::find(node.gpu_groups, type, &GpuGroup::type);
  return found == node.gpu_groups.end() ? nullptr : &*found;
}

void add_installed(const Gres& gres, Node& node) {
  if (gres.is_gpu()) {
    GpuGroup* group = group_of_type(node, gres.type);
    if (group == nullptr) {
      group = &node.gpu_groups.emplace_back(
          GpuGroup{.type = std::string(gres.type), .mig = is_mig_type(gres.type)});
    }
    group->total = std::min(group->total + gres.count, kMostCardsOfAType);
    return;
  }
  ExtraResource* extra = find_by_name(node.extras, gres.name);
  if (extra == nullptr) {
    extra = &node.extras.emplace_back(
        ExtraResource{.name = std::string(gres.name), .shares_gpu = gres.is_gpu_share()});
  }
  extra->total += gres.count;
  extra->is_consumed = gres.is_consumed;
}

// They are put wherever there is room, and may really be of any type.
void use_cards_of_unknown_type(Node& node, int64_t count) {
  int64_t left = count;
  for (GpuGroup& group : node.gpu_groups) {
    const int64_t taken = std::min(left, group.idle());
    left -= taken;
    group.used += taken;
    group.used_at_most = std::min(group.total, group.used_at_most + count);
  }
}

void use_cards(Node& node, std::string_view type, int64_t count) {
  const bool type_is_told = !type.empty() || node.gpu_groups.size() == 1;
  GpuGroup* group = type_is_told ? group_of_type(node, type) : nullptr;
  if (group == nullptr) {
    use_cards_of_unknown_type(node, count);
    return;
  }
  group->used = std::min(group->total, group->used + count);
  group->used_at_most = std::min(group->total, group->used_at_most + count);
}

// Up to 22.05 the note lists cards, as in "IDX:0-1". Later it has each card's share. Without a
// note, each share may be on a card of its own.
int64_t count_shared_cards(const Gres& gres) {
  std::string_view note = gres.note;
  if (consume_prefix(note, "IDX:")) return count_range(note);
  if (contains(note, '/')) return count_of(cards_with_shares(note));
  return gres.count;
}

void note_used_numbers(const Gres& gres, Node& node) {
  std::string_view list = gres.note;
  if (node.gpu_groups.size() < 2 || !consume_prefix(list, "IDX:")) return;
  if (GpuGroup* group = group_of_type(node, gres.type)) {
    group->used_numbers = expand_range(list, static_cast<size_t>(group->total));
  }
}

void read_use_from_gres(std::string_view list, Node& node) {
  while (!list.empty()) {
    const Gres gres = read_gres(take_list_item(list));
    if (gres.is_gpu()) {
      use_cards(node, gres.type, gres.count);
      note_used_numbers(gres, node);
    } else if (ExtraResource* extra = find_by_name(node.extras, gres.name)) {
      extra->used = std::min(extra->used + gres.count, extra->total);
      if (extra->shares_gpu) {
        use_cards(node, gres.type, count_shared_cards(gres));
      }
    }
  }
}

// TRES has only what the site accounts for: each type, the sum, both or neither.
void read_use_from_tres(const GresText& text, Node& node) {
  const Resources configured = read_tres(text.configured_tres);
  const Resources allocated = read_tres(text.allocated_tres);

  std::vector<GpuGroup*> untold;
  for (GpuGroup& group : node.gpu_groups) {
    const std::string name = typed_gpu_resource(group.type);
    if (configured.contains(name) || allocated.contains(name)) {
      group.used = std::min(group.total, amount_of(allocated, name).value_or(0));
      group.used_at_most = group.used;
    } else {
      untold.push_back(&group);
    }
  }

  const bool sum_is_told =
      contains(text.configured_tres, "gres/gpu=") || contains(text.allocated_tres, "gres/gpu=");
  const int64_t unexplained =
      std::max<int64_t>(0, amount_of(allocated, resource::kGpu).value_or(0) - node.gpu_used());
  int64_t left = unexplained;
  for (GpuGroup* group : untold) {
    if (node.busy && !sum_is_told) {
      node.gpu_use_unknown = true;
      group->used = group->total;
    } else {
      group->used = std::min(left, group->total);
    }
    group->used_at_most = std::max(group->used, std::min(unexplained, group->total));
    left -= std::min(left, group->used);
  }
  use_cards_of_unknown_type(node, left);

  for (ExtraResource& extra : node.extras) {
    const bool unknown =
        node.busy && !configured.contains(extra.name) && !allocated.contains(extra.name);
    extra.used = amount_of(allocated, extra.name).value_or(0);
    if (extra.shares_gpu) {
      node.gpu_shares_unknown = node.gpu_shares_unknown || unknown;
      use_cards_of_unknown_type(node, extra.used);
    } else if (unknown && extra.is_consumed) {
      extra.used = extra.total;
    }
  }
}

}  // namespace

void read_node_gres(const GresText& text, Node& node) {
  std::string_view installed = unless_null(text.installed);
  while (!installed.empty() && node.gpu_groups.size() + node.extras.size() < kMostKindsOfGres) {
    const Gres gres = read_gres(take_list_item(installed));
    if (gres.count > 0 && !gres.name.empty()) {
      add_installed(gres, node);
    }
  }
  if (!node.has_gpus()) {
    std::erase_if(node.extras, [](const ExtraResource& extra) { return extra.shares_gpu; });
    if (node.extras.empty()) return;
  }

  if (unless_null(text.used).empty()) {
    read_use_from_tres(text, node);
  } else {
    read_use_from_gres(text.used, node);
  }
  // A suspended job keeps its cards on a node that reads IDLE.
  node.busy = node.busy || node.gpu_used() > 0;
}

}  // namespace cs::slurm
