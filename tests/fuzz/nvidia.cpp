// What measures GPUs: nvidia-smi, the agents' values and DCGM's reports.
#include "cluster_status/telemetry/nvidia.h"
#include "cluster_status/slurm/parse.h"
#include "cluster_status/telemetry/agent_values.h"
#include "cluster_status/views/gpu_report.h"

using namespace cs;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const View text(data, size);
  Snapshot snapshot;
  slurm::read_nodes("NodeName=gpu01 State=MIXED Gres=gpu:2\nNodeName=m State=IDLE Gres=gpu:1g.10gb:7\n", snapshot);
  snapshot.jobs = slurm::read_running_jobs("123456|a|gpu|1:00|2:00|gpu01|gpu:2\n");
  telemetry::add_node_cards(text, 0, snapshot);
  telemetry::add_job_cards(text, 0, snapshot);
  telemetry::add_agent_use(telemetry::condense_agent_value("m", text, 0), snapshot);
  if (any(snapshot.jobs[0].gpus, [](const Card& card) { return card.util > 100; })) std::abort();
  if (const auto report = telemetry::read_gpu_report(text, "")) {
    views::gpu_report_text(*report);
    views::gpu_report_json(*report);
  }
  return 0;
}
