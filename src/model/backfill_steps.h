#pragma once

#include "cluster_status/model/node.h"
#include "cluster_status/text/time.h"
#include "way.h"

namespace cs {

/// Backfill does not try a job at each running job's end. It lets them end in batches, each over a
/// longer time than the last, and plans the job for the end of the batch that makes room.
///
/// This gives that moment for a job that has room at `room_at`. `nodes` are those that it could use
/// if they were empty.
sys_seconds end_of_batch(const Way& way, const NodeList& nodes, sys_seconds room_at);

}  // namespace cs
