#include "cluster_status/scheduler/gpu_probe.h"

#include <string>

#include "embedded.h"

namespace cs::scheduler {

void define_gpu_probe(const Query& query, Script& script) {
  script.set_variable("LIST_CARDS", compact_shell(embedded::kListCardsSh));
  script.set_variable("PROBE_TIMEOUT", std::to_string(query.probe_timeout.count()));
  script.set_variable("PROBE_ONE_NODE", compact_shell(embedded::kProbeOneNodeSh));
  script.define(embedded::kProbeNodesSh);
}

}  // namespace cs::scheduler
