// The agent on a compute node. docs/agent.md describes it.

#pragma once

#include <string>

#include "cluster_status/agent/agent_config.h"
#include "cluster_status/scheduler/compute_node.h"

namespace cs::agent {

struct AgentOptions {
  AgentConfig config;
  scheduler::NodeLocation location;
  /// Where to serve Prometheus's metrics. Empty serves none.
  std::string listen;
  bool no_redis = false;
};

/// One document, as it would go to Redis.
std::string sample_node_once(const scheduler::ComputeNode& node, const AgentOptions& options);

/// Samples and publishes until a stop is requested. It logs to standard error.
void run_agent(const scheduler::ComputeNode& node, const AgentOptions& options);

}  // namespace cs::agent
