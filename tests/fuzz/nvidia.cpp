#include <cstdlib>
#include <string_view>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/gpu/job_report.h"
#include "cluster_status/gpu/probe_output.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/gpu_report.h"
#include "slurm/nodes.h"
#include "slurm/squeue.h"

namespace cs {

// What measures GPUs: nvidia-smi, the agents' values and DCGM's reports.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  const sys_seconds now = from_unix(0);
  Snapshot snapshot;
  slurm::read_nodes(
      "NodeName=gpu01 State=MIXED Gres=gpu:2\nNodeName=m State=IDLE Gres=gpu:1g.10gb:7\n",
      snapshot);
  snapshot.jobs = slurm::read_mock_jobs("123456|a|gpu|1:00|2:00|gpu01|gpu:2\n");

  gpu::add_node_cards(text, now, CardOrder::Unknown, snapshot);
  gpu::add_job_cards(text, now, CardOrder::Unknown, snapshot);
  gpu::add_agent_use(gpu::condense_agent_value("m", text, now), CardOrder::Unknown, snapshot);
  for (const Card& card : snapshot.jobs[0].gpus) {
    if (card.util > 100) {
      std::abort();
    }
  }

  if (const auto report = gpu::read_gpu_report(text, "")) {
    views::gpu_report_text(*report);
    views::gpu_report_json(*report);
  }
  return 0;
}

}  // namespace cs
