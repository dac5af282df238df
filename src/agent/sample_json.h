#pragma once

#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "sample.h"

namespace cs::agent {

/// Noded's schema, with our fields beside its own. docs/agent.md lists them.
ordered_json node_sample_json(const NodeSample& sample, seconds expiry);

}  // namespace cs::agent
