// Keeps the memory of a huge sweep small, and the same from one refresh to the next.

#pragma once

#include "cluster_status/model/changes.h"
#include "cluster_status/text/time.h"

namespace cs {

/// Folds the ended jobs that no front end would list, and forgets the folded ones that are over a
/// day old. It does both in batches, since each change has the folded jobs stored anew.
void tidy_memory(JobMemory& memory, sys_seconds now);

}  // namespace cs
