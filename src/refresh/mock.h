#pragma once

#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/files.h"

namespace cs::refresh {

/// Reads MOCK_DIR, or the demo. Its data always counts as just read.
Reading read_mock(const Cluster& cluster, const ReadOptions& options);

/// A mock has a job's file under the last part of its path.
std::vector<scheduler::FileText> read_mock_logs(const Settings& settings,
                                                const std::vector<scheduler::FilePart>& parts);

}  // namespace cs::refresh
