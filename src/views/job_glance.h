// What every front end says of the user's jobs, in one row each.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/report.h"
#include "cluster_status/views/tone.h"
#include "cluster_status/views/translator.h"
#include "note.h"

namespace cs::views {

struct JobGlance {
  std::string id;
  std::string name;
  JobConcern concern = JobConcern::Running;
  std::string_view mark;
  Tone tone = Tone::Plain;
  /// Tasks by state.
  std::map<JobState, int64_t> counts;
  /// Its id stands for all of it, which is not so for jobs that only share a name.
  bool is_one_submission = true;
  bool has_output = false;

  /// Set for one running job, whose clock and cards are shown too.
  const Job* running = nullptr;
  /// With that: "2 A100 80G".
  std::string gpus;
  /// How it is doing.
  Note state;

  // What opening the row adds.
  std::vector<Note> details;
  std::vector<JobGlance> members;
};

struct JobGlances {
  /// Those that need attention come first.
  std::vector<JobGlance> rows;
  /// How many of them are shown unasked.
  size_t shown = 0;
  /// Stands for the other rows, and for any beyond them.
  Note more;
  /// Ends the other rows where there are too many to list.
  Note beyond;
};

/// Besides those that need attention, it gives `most` rows at most, and as many members in all.
JobGlances glance_at_jobs(const Translator& tr, const Report& report, size_t most);

/// "1d", or "no limit".
std::string limit_text(const Translator& tr, const Job& job);

}  // namespace cs::views
