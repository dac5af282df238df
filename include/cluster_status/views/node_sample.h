// What the agent publishes.
#pragma once

#include "cluster_status/telemetry/node_sample.h"
#include "cluster_status/text/json.h"

namespace cs::views {

/// Noded's schema, with our fields beside its own. docs/agent.md lists them.
Json node_sample_json(const telemetry::NodeSample& sample, Int expire_seconds);
/// Prometheus's text format. What is unknown has no line.
std::string node_sample_metrics(const telemetry::NodeSample& sample);

}  // namespace cs::views
