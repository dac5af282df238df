// From a reply, whole or not, to the cache's parts and to what we know of the site's speed.

#pragma once

#include <vector>

#include "cache.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"
#include "state.h"

namespace cs::refresh {

/// Which kind of call asks for a section.
enum class Lane {
  /// The one that has the nodes, which a front end waits for.
  Main,
  /// One for a slow topic alone, with minutes to spare.
  Slow
};

/// One call to the login node.
struct Call {
  Lane lane = Lane::Main;
  scheduler::Query query;
  sys_milliseconds asked_at;
  ssh::Exchange exchange;
};

/// Why nothing of the reply can be used, if that is so.
Failure failure_of(const Call& call, const scheduler::Scheduler& scheduler);

/// Notes how long the shell took to start, and whether it or the nodes ran out of time.
void learn_startup(const Call& call, State& state);

/// Puts each answer that arrived whole into the capture, and notes every attempt. A section that
/// failed keeps its last good text. Returns the sections that are new.
std::vector<scheduler::Section> keep_answers(const Call& call,
                                             const scheduler::Scheduler& scheduler,
                                             const std::vector<scheduler::Section>& wanted,
                                             CachedData& data);

}  // namespace cs::refresh
