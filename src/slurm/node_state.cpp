#include "node_state.h"

#include <array>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

struct StateFlags {
  bool busy = false;
  bool down = false;
  bool error = false;
  bool unknown = false;
  bool silent = false;
  bool powered_off = false;
  bool booting = false;
  bool rebooting = false;
  bool completing = false;
  bool reserved = false;
  bool planned = false;
  bool fenced = false;
  /// The state begins with a word that should only follow another.
  bool odd_base = false;
};

using StateFlag = bool StateFlags::*;

struct StateWord {
  std::string_view name;
  StateFlag flag;
};

// These may begin a state. Each also stands for longer words, such as "draining".
constexpr auto kBaseStates = std::to_array<StateWord>({
    {"mixed", &StateFlags::busy},
    {"alloc", &StateFlags::busy},
    {"down", &StateFlags::down},
    {"drain", &StateFlags::down},
    {"fail", &StateFlags::down},
    {"maint", &StateFlags::down},
    {"completing", &StateFlags::completing},
    {"powering_down", &StateFlags::completing},
});

constexpr auto kOtherStateWords = std::to_array<StateWord>({
    {"not_responding", &StateFlags::silent},
    {"no_respond", &StateFlags::silent},
    {"error", &StateFlags::error},
    {"unknown", &StateFlags::unknown},
    {"future", &StateFlags::unknown},
    {"", &StateFlags::unknown},
    {"powered_down", &StateFlags::powered_off},
    {"power", &StateFlags::powered_off},
    {"powering_up", &StateFlags::booting},
    {"reboot_issued", &StateFlags::rebooting},
    {"reserved", &StateFlags::reserved},
    {"planned", &StateFlags::planned},
    {"blocked", &StateFlags::fenced},
    {"perfctrs", &StateFlags::fenced},
});

// Up to 20.11, some flags are a mark after the base state.
constexpr auto kStateMarks = std::to_array<StateWord>({
    {"*", &StateFlags::silent},
    {"~", &StateFlags::powered_off},
    {"#", &StateFlags::booting},
    {"$", &StateFlags::down},
    {"^", &StateFlags::rebooting},
    {"%", &StateFlags::completing},
    {"-", &StateFlags::planned},
});

void read_state_word(std::string_view word, bool is_first, StateFlags& flags) {
  while (!word.empty() && !is_word(word.back())) {
    if (const StateWord* mark = find_by_name(kStateMarks, word.substr(word.size() - 1))) {
      flags.*mark->flag = true;
    }
    word.remove_suffix(1);
  }
  if (word == "idle") return;
  for (const StateWord& base : kBaseStates) {
    if (word.starts_with(base.name)) {
      flags.*base.flag = true;
      return;
    }
  }

  if (const StateWord* known = find_by_name(kOtherStateWords, word)) {
    flags.*known->flag = true;
  }
  if (word.starts_with("inval")) {
    flags.error = true;
  }
  if (is_first) {
    flags.odd_base = true;
  }
}

NodeCondition most_notable_condition(const StateFlags& flags) {
  if (flags.error) return NodeCondition::Error;
  if (flags.booting || flags.rebooting) return NodeCondition::Booting;
  if (flags.down) return NodeCondition::Down;
  if (flags.powered_off) return NodeCondition::PoweredOff;
  if (flags.silent && !flags.busy && !flags.unknown) return NodeCondition::IdleSilent;
  if (flags.silent || flags.unknown) return NodeCondition::Silent;
  if (flags.completing) return NodeCondition::Completing;
  if (flags.odd_base && !flags.reserved && !flags.planned) return NodeCondition::Unexpected;
  return flags.busy ? NodeCondition::Working : NodeCondition::Idle;
}

}  // namespace

void read_node_state(std::string_view state, Node& node) {
  node.state_text = to_lower(state);
  StateFlags flags;
  std::string_view rest = node.state_text;
  read_state_word(take_until(rest, '+'), /*is_first=*/true, flags);
  while (!rest.empty()) {
    read_state_word(take_until(rest, '+'), /*is_first=*/false, flags);
  }

  // A node that is booting for a job does not answer yet.
  const bool has_gone_silent = flags.silent && !flags.booting;
  node.in_service =
      !(flags.down || flags.error || flags.unknown || flags.rebooting || has_gone_silent);
  node.condition = most_notable_condition(flags);
  node.busy = flags.busy;
  node.completing = flags.completing;
  node.reserved = flags.reserved;
  node.planned = flags.planned;
  node.fenced = flags.fenced;
}

}  // namespace cs::slurm
