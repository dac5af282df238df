// Utilisation that other systems have recorded. The sources throw `std::runtime_error` when they cannot be read.
#pragma once

#include "cluster_status/model/records.h"

namespace cs::telemetry {

/// dcgm-exporter's DCGM_FI_DEV_GPU_UTIL, or our agent's metric.
UseSource prometheus_source(const std::string& url);
/// One file a card, through rrdtool. `pattern` has {node} and {gpu}, and may have wildcards.
UseSource rrd_source(const std::string& pattern);
/// How many cards each node has files for.
std::vector<std::pair<std::string, Int>> rrd_nodes(const std::string& pattern);

}  // namespace cs::telemetry
