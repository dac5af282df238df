#pragma once

#include <string>

#include "sample.h"

namespace cs::agent {

/// Prometheus's text format. What is unknown has no line.
std::string node_sample_metrics(const NodeSample& sample);

}  // namespace cs::agent
