// Finding the line of a failed job's output that tells why it failed.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"

namespace cs {

/// A line that the scheduler itself has written into a job's output.
struct SchedulerNotice {
  /// The ending that it announces. Empty where it only repeats that something has failed.
  std::optional<JobState> ending;
  /// Without the name of the program that wrote it.
  std::string text;
};

/// Gives nothing for a line that is the job's own.
using NoticeReader = std::function<std::optional<SchedulerNotice>(std::string_view line)>;

struct ErrorLine {
  /// What the job has run out of.
  enum class Shortage { None, Memory, GpuMemory };

  /// Empty where no line explains anything.
  std::string text;
  Shortage shortage = Shortage::None;
};

/// `tails` are the ends of the job's files, with its standard error last. `state` is how it ended.
ErrorLine pick_error_line(const std::vector<std::string_view>& tails, JobState state,
                          const NoticeReader& read_notice);

/// The same for two lines that differ only in their numbers.
std::string error_pattern(std::string_view line);

/// One whose line has the pattern that most of the jobs have. Null where none has a line.
const Job* job_with_commonest_error(const std::vector<const Job*>& jobs);

}  // namespace cs
