#include "vnodes.h"

#include <algorithm>
#include <unordered_set>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::pbs {
namespace {

// A state that we do not know puts it out of service.
Vnode::State state_named(std::string_view name) {
  using State = Vnode::State;
  if (equals_any(name, {"free", "job-sharing", "sleep"})) return State::Usable;
  if (name == "job-busy") return State::NoCpu;
  if (name == "job-exclusive") return State::Exclusive;
  if (name == "resv-exclusive") return State::Reserved;
  if (equals_any(name, {"busy", "provisioning", "wait-provisioning"})) return State::Closed;
  return State::OutOfService;
}

// Of a set of states, the gravest counts.
Vnode::State gravest_state(std::string_view states) {
  Vnode::State gravest = Vnode::State::Usable;
  while (!states.empty()) {
    gravest = std::max(gravest, state_named(trim(take_until(states, ','))));
  }
  return gravest;
}

bool is_vnode(const Record& record) {
  return !record["state"].empty() && !contains(record.name, ' ') &&
         std::ranges::any_of(record.attributes, [](const Attribute& attribute) {
           return attribute.name.starts_with(kAvailable);
         });
}

}  // namespace

std::string_view Vnode::available(std::string_view resource) const {
  for (const Attribute& attribute : record.attributes) {
    std::string_view name = attribute.name;
    if (consume_suffix(name, resource) && name == kAvailable) return attribute.value;
  }
  return {};
}

std::vector<Vnode> read_vnodes(std::string_view text) {
  std::vector<Vnode> vnodes;
  std::unordered_set<std::string_view> names;
  RecordReader reader(text, kVnodeHeading);
  for (Record record; reader.read(record);) {
    if (!is_vnode(record) || !names.insert(record.name).second) continue;
    Vnode& vnode = vnodes.emplace_back(Vnode{.record = record});
    vnode.host = first_non_empty({vnode.available("host"), before(record.name, '[')});
    vnode.state = gravest_state(record["state"]);
    vnode.total = {.gpus = parse_count(vnode.available("ngpus")).value_or(0),
                   .cpus = parse_count(vnode.available("ncpus")).value_or(0),
                   .memory = parse_size(vnode.available("mem")).value_or(0)};
    vnode.assigned = {.gpus = parse_count(record["resources_assigned.ngpus"]).value_or(0),
                      .cpus = parse_count(record["resources_assigned.ncpus"]).value_or(0),
                      .memory = parse_size(record["resources_assigned.mem"]).value_or(0)};
  }
  return vnodes;
}

bool lists_vnodes(std::string_view text) {
  RecordReader reader(text, kVnodeHeading);
  for (Record record; reader.read(record);) {
    if (is_vnode(record)) return true;
  }
  return false;
}

}  // namespace cs::pbs
