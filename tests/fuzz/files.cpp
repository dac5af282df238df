// The other files that people write: job scripts, the agent's INI file and CSV logs. Only a `UsageError` may come out.
#include "cluster_status/config/agent_config.h"
#include "cluster_status/mining/analysis.h"
#include "cluster_status/slurm/sbatch.h"
#include "cluster_status/text/format.h"

using namespace cs;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const View text(data, size);
  slurm::Submission submission;
  try {
    if (text.starts_with('#')) {
      slurm::read_directives(text, "job", submission);
    } else if (text.starts_with(';')) {
      read_agent_config(text, "ini");
    } else if (mining::analyse(mining::read_csv_log(text, "log", {}), {}, {0}).replay.fitness() != 1) {
      std::abort();
    }
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
