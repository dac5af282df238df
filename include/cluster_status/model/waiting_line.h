// Which jobs a waiting job of the user's stands behind.

#pragma once

#include <optional>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// An index into the queue's waiting jobs. Nothing where the scheduler does not look at the job, or
/// the queue was read before it came.
std::optional<size_t> find_in_queue(const Snapshot& snapshot, const Job& job);

struct WaitingLine {
  PlaceInLine place;
  /// Indices into the queue's waiting jobs, about in the order in which they are tried.
  std::vector<size_t> ahead;
};

/// The competing jobs that are tried before that one, and could take a card or a node that it
/// could. Of several partitions, it is the one with the fewest. Nothing where the site hides them.
std::optional<WaitingLine> line_before(const Snapshot& snapshot, size_t waiting_job);

/// Gives a place to the first few of the user's jobs that only wait their turn.
void find_places_in_line(Snapshot& snapshot);

}  // namespace cs
