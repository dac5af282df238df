#include "backfill_steps.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "cluster_status/model/queue.h"
#include "preemption.h"

namespace cs {
namespace {

struct Ending {
  sys_seconds time;
  bool frees_a_usable_node = false;
};

std::vector<Ending> endings_in_order(const Way& way, const NodeList& nodes) {
  const std::vector<RunningJob>& running = way.snapshot.queue.running;
  std::vector<bool> is_on_the_nodes(running.size());
  for (const Node* node : nodes) {
    for (const size_t job : node->running) {
      is_on_the_nodes[job] = true;
    }
  }
  std::vector<Ending> endings;
  for (size_t i = 0; i < running.size(); ++i) {
    const std::optional<sys_seconds> end = running[i].end;
    if (end && !can_evict(Submitter::of(way), running[i])) {
      endings.push_back({.time = *end, .frees_a_usable_node = is_on_the_nodes[i]});
    }
  }
  std::ranges::stable_sort(endings, {}, &Ending::time);
  return endings;
}

}  // namespace

sys_seconds end_of_batch(const Way& way, const NodeList& nodes, sys_seconds room_at) {
  constexpr seconds kFirstSpan = 30s;
  constexpr int64_t kLargestBatch = 200;
  const std::vector<Ending> endings = endings_in_order(way, nodes);
  const auto first = std::ranges::find_if(endings, &Ending::frees_a_usable_node);
  if (first == endings.end()) return room_at;

  // Each batch reaches twice as far from the first ending as the one before.
  const sys_seconds origin = first->time + kFirstSpan - first->time.time_since_epoch() % kFirstSpan;
  seconds span = kFirstSpan;
  int64_t in_batch = 0;
  sys_seconds last = room_at;
  for (auto ending = first; ending != endings.end(); ++ending) {
    if (!ending->frees_a_usable_node) continue;
    last = ending->time;
    // It goes on while the next job to end, on whichever node, is within its reach.
    const auto next = std::next(ending);
    if (next == endings.end()) break;
    if (next->time <= origin + span && ++in_batch <= kLargestBatch) continue;
    if (last >= room_at) break;
    in_batch = 0;
    while (next->time > origin + span) {
      span *= 2;
    }
  }
  return std::max(last, room_at);
}

}  // namespace cs
