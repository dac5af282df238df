#pragma once

#include "cluster_status/refresh/reading.h"

namespace cs::refresh {

/// Reads MOCK_DIR, or the demo. Its data always counts as just read.
Reading read_mock(const Cluster& cluster, const ReadOptions& options);

}  // namespace cs::refresh
