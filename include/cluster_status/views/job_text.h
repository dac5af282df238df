// Sentences about the user's jobs. Each is empty where there is nothing to say.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/views/translator.h"

namespace cs::views {

std::string state_text(const Translator& tr, JobState state);

/// "3 running, 997 pending".
std::string counts_text(const Translator& tr, const std::map<JobState, int64_t>& counts);
/// An array's counts, or a single job's state.
std::string row_state_text(const Translator& tr, const JobRow& row);

std::string wait_cause_text(const Translator& tr, const Job& job);
/// That, with the jobs that it depends on, and whether it will never start.
std::string waiting_reason_text(const Translator& tr, const Job& job);
/// What the user can do about the wait.
std::string advice_text(const Translator& tr, const Job& job, const SchedulerTerms& terms);
/// "starts about 14:05".
std::string start_text(const Translator& tr, const Job& job, const Snapshot& snapshot);

/// "exit 1", or "out of memory".
std::string failure_text(const Translator& tr, const Job& job);
/// "failed: exit 1", or "completed".
std::string ending_text(const Translator& tr, const Job& job);
/// Its error line. The id is for a task that speaks for its array.
std::string error_text(const Job& job, bool with_id);
std::string restarts_text(const Translator& tr, const Job& job);

/// "exit 1, ran 2h 5m, 4.2 GPU-hours, peak 12G of 64G", or as much of that as is known.
std::string outcome_text(const Translator& tr, const JobRow& row);

/// Its parts that tell what the job used.
std::vector<std::string> use_texts(const Translator& tr, const JobRow& row);

/// What the agent measured.
std::string usage_text(const Translator& tr, const std::optional<Usage>& usage);
std::string idle_gpus_text(const Translator& tr, const Job& job);

/// A notification.
struct Notice {
  std::string title;
  std::string body;
};

Notice notice_of(const Translator& tr, const Event& event);

}  // namespace cs::views
