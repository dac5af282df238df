#include <cstdlib>
#include <string_view>

#include "cluster_status/agent/agent_config.h"
#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/csv_log.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/slurm/saved_log.h"
#include "cluster_status/text/errors.h"
#include "slurm/sbatch_reading.h"
#include "slurm/sbatch_request.h"
#include "slurm/sbatch_writing.h"

namespace cs {

// The other files that people write: job scripts, the agent's INI file, saved sacct files and CSV
// logs. Only a `UsageError` may come out.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  try {
    if (text.starts_with('#')) {
      scheduler::Submission submission;
      slurm::read_sbatch_script(text, "job", submission);
      slurm::settle_sbatch_request(submission);
      slurm::sbatch_flags_for(submission.request, submission);
    } else if (text.starts_with(';')) {
      agent::read_agent_config(text, "ini");
    } else if (text.starts_with("JobID") || text.starts_with('{')) {
      slurm::read_sacct_jobs({.text = text, .name = "log"}, [](const Job&, std::string_view) {});
      WaitEvidence evidence;
      slurm::read_sacct_waits({.text = text, .name = "log"}, evidence.past);
      replay_forecasts(evidence);
      review_waits(evidence);
    } else if (text.starts_with('7')) {
      slurm::read_sacct_jobs({.text = text, .name = "log", .columns = "JobID,JobName,State,Start"},
                             [](const Job&, std::string_view) {});
    } else {
      const mining::EventLog log = mining::read_csv_log(text, "log", mining::DateForm::Unknown);
      if (mining::analyse(log, {}, {.noise = 0}).replay.fitness() != 1) {
        std::abort();
      }
    }
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}

}  // namespace cs
