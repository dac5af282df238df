#include "node_state.h"

#include "cluster_status/text/lists.h"
#include "fields.h"

namespace cs::slurm {
namespace {

constexpr Int kMostCards = 4096;

// 1g.10gb, nvidia_a100_3g.39gb, 1c.3g.20gb.
bool is_mig(View type) {
  for (size_t at = type.find("g."); at != npos; at = type.find("g.", at + 1)) {
    if (at > 0 && is_digit(type[at - 1]) && at + 2 < type.size() && is_digit(type[at + 2])) return true;
  }
  return type.starts_with("mig") || contains(type, "_mig") || contains(type, "-mig");
}

GpuGroup* group_of(Node& node, View type) {
  for (auto& group : node.gpu_groups) {
    if (group.type == type) return &group;
  }
  return nullptr;
}

void read_installed(View list, Node& node) {
  while (!list.empty() && node.gpu_groups.size() + node.extras.size() < 64) {
    const Gres gres = read_gres(take_item(list));
    if (gres.count == 0 || gres.name.empty()) continue;
    if (gres.name == "gpu") {
      GpuGroup* group = group_of(node, gres.type);
      if (group == nullptr) group = &node.gpu_groups.emplace_back(GpuGroup{std::string(gres.type), is_mig(gres.type)});
      group->total = std::min(group->total + gres.count, kMostCards);
    } else {
      Extra* extra = named(node.extras, gres.name);
      if (extra == nullptr)
        extra = &node.extras.emplace_back(Extra{std::string(gres.name), 0, 0, one_of(gres.name, {"shard", "mps"})});
      extra->total += gres.count;
    }
  }
}

// Marks `count` more cards as used: of that type where the node has it, else of whichever has room.
void use_cards(Node& node, View type, Int count) {
  if (count == 0) return;
  if (GpuGroup* group = type.empty() && node.gpu_groups.size() > 1 ? nullptr : group_of(node, type)) {
    group->used = std::min(group->total, group->used + count);
    group->used_at_most = std::min(group->total, group->used_at_most + count);
    return;
  }
  Int left = count;
  for (auto& group : node.gpu_groups) {
    const Int taken = std::min(left, group.total - group.used);
    left -= taken;
    group.used += taken;
    group.used_at_most = std::min(group.total, group.used_at_most + count);
  }
}

// Up to 22.05 the note lists cards, "IDX:0-1"; later it has each card's share, "4/4,0/4". Without one, each share may
// be on its own card.
Int cards_shared(const Gres& gres) {
  View note = gres.note;
  if (skip(note, "IDX:")) return count_range(note);
  if (!contains(note, "/")) return gres.count;
  Int cards = 0;
  while (!note.empty()) cards += to_count(before(take(note, ','), '/')).value_or(0) > 0 ? 1 : 0;
  return cards;
}

void use_from_gres(View list, Node& node) {
  while (!list.empty()) {
    const Gres gres = read_gres(take_item(list));
    if (gres.name == "gpu") {
      use_cards(node, gres.type, gres.count);
    } else if (Extra* extra = named(node.extras, gres.name)) {
      extra->used += gres.count;
      if (extra->shares_gpu) use_cards(node, gres.type, cards_shared(gres));
    }
  }
}

void use_from_tres(const GresText& text, Node& node) {
  const Resources configured = read_tres(text.configured_tres);
  const Resources held = read_tres(text.allocated_tres);
  const auto amount = [&](const std::string& name) { return held.contains(name) ? held.at(name) : 0; };
  const bool sum_told = contains(text.configured_tres, "gres/gpu=") || contains(text.allocated_tres, "gres/gpu=");
  std::vector<GpuGroup*> untold;
  for (auto& group : node.gpu_groups) {
    const std::string name = "gpu:" + group.type;
    configured.contains(name) || held.contains(name)
        ? void(group.used = group.used_at_most = std::min(group.total, amount(name)))
        : untold.push_back(&group);
  }
  const Int rest = std::max<Int>(0, amount("gpu") - node.gpu_used());
  Int left = rest;
  for (GpuGroup* group : untold) {
    const bool unknown = !sum_told && node.busy;
    node.use_unknown = node.use_unknown || unknown;
    group->used = unknown ? group->total : std::min(left, group->total);
    group->used_at_most = std::max(group->used, std::min(rest, group->total));
    left -= std::min(left, group->used);
  }
  use_cards(node, "?", left);
  for (auto& extra : node.extras) {
    extra.used = configured.contains(extra.name) || !node.busy ? amount(extra.name) : extra.total;
    if (!extra.shares_gpu) continue;
    node.use_unknown = node.use_unknown || (node.busy && !configured.contains(extra.name));
    use_cards(node, "?", extra.used);
  }
}

}  // namespace

void read_node_state(View state, Node& node) {
  node.state = lower(state);
  bool silent = false, down = false, error = false, unknown = false, off = false, booting = false, rebooting = false,
       odd = false;
  View rest = node.state;
  for (bool first = true; first || !rest.empty(); first = false) {
    View word = take(rest, '+');
    // Up to 20.11 some flags are a mark on the base state.
    for (; !word.empty() && !is_word(word.back()); word.remove_suffix(1)) {
      const char mark = word.back();
      silent = silent || mark == '*';
      off = off || mark == '~';
      booting = booting || mark == '#';
      down = down || mark == '$';
      rebooting = rebooting || mark == '^';
      node.completing = node.completing || mark == '%';
      node.planned = node.planned || mark == '-';
    }
    if (word == "idle") continue;
    if (word == "mixed" || word == "allocated" || word == "alloc") {
      node.busy = true;
    } else if (word == "down" || word.starts_with("drain") || word.starts_with("fail") || word.starts_with("maint")) {
      down = true;
    } else if (word == "completing" || word == "powering_down") {
      node.completing = true;
    } else {
      silent = silent || one_of(word, {"not_responding", "no_respond"});
      error = error || word == "error" || word.starts_with("inval");
      unknown = unknown || one_of(word, {"unknown", "future", ""});
      off = off || one_of(word, {"powered_down", "power"});
      booting = booting || word == "powering_up";
      rebooting = rebooting || word == "reboot_issued";
      node.reserved = node.reserved || word == "reserved";
      node.planned = node.planned || word == "planned";
      node.fenced = node.fenced || one_of(word, {"blocked", "perfctrs"});
      odd = odd || first;
    }
  }
  node.in_service = !(down || error || unknown || rebooting || (silent && !booting));
  using Condition = NodeCondition;
  const std::initializer_list<std::pair<bool, Condition>> notable{
      {error, Condition::Error},
      {booting || rebooting, Condition::Booting},
      {down, Condition::Down},
      {off, Condition::PoweredOff},
      {silent && !node.busy && !unknown, Condition::IdleSilent},
      {silent || unknown, Condition::Silent},
      {node.completing, Condition::Completing},
      {odd && !node.reserved && !node.planned, Condition::Unexpected},
      {!node.busy, Condition::Idle},
      {true, Condition::Working}};
  node.condition = std::find_if(notable.begin(), notable.end(), [](const auto& entry) { return entry.first; })->second;
}

void read_node_gres(const GresText& text, Node& node) {
  read_installed(unless_null(text.installed), node);
  node.busy = node.busy || node.cpu_used > 0;
  if (node.gpu_groups.empty()) {
    std::erase_if(node.extras, [](const Extra& extra) { return extra.shares_gpu; });
    if (node.extras.empty()) return;
  }
  unless_null(text.used).empty() ? use_from_tres(text, node) : use_from_gres(text.used, node);
  // A suspended job keeps its cards on a node that reads IDLE.
  node.busy = node.busy || node.gpu_used() > 0;
}

}  // namespace cs::slurm
