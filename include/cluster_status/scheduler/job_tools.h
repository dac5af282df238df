#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_account.h"

namespace cs::scheduler {

/// One of the files that a job writes its output to.
struct LogFile {
  enum class Stream { Both, Output, Errors };

  std::string path;
  Stream stream = Stream::Both;

  bool operator==(const LogFile&) const = default;
};

/// A line for the user's shell that submits failed work again.
struct Rerun {
  std::string line;
  /// What the user should check in it, if anything.
  std::string doubt;
};

/// What a waiting job's priority is made of.
struct JobPriority {
  struct Part {
    /// For people, as in "fair-share".
    std::string_view name;
    int64_t value = 0;
  };

  int64_t number = 0;
  int64_t total = 0;
  /// The same ones for each job.
  std::vector<Part> parts;
};

/// What a scheduler knows about one job's files, and the commands that act on it. It starts no
/// process.
class JobTools {
 public:
  virtual ~JobTools() = default;

  /// Standard error comes last. There are none where the output went to a terminal, or nothing
  /// tells where.
  virtual std::vector<LogFile> log_files(const Job& job) const = 0;
  /// Where the script was when the job was submitted. Empty if it had none, or that is not known.
  virtual std::string script_path(const Job& job) const = 0;
  /// Adds what the script's directives tell of a job's output, for which the scheduler has no
  /// record.
  virtual void read_output_from_script(std::string_view script, Job& job) const = 0;
  /// Whether it failed because its output file could not be made.
  virtual bool failed_to_open_output(const Job& job) const = 0;
  virtual std::optional<SchedulerNotice> read_notice(std::string_view line) const = 0;

  /// `tasks` is empty for a job that is no array, and `script` is the text of its script or empty.
  virtual Rerun rerun(const Job& job, const std::vector<int64_t>& tasks,
                      const LargerRequest& larger, std::string_view script) const = 0;

  /// Each id is a job's, an array's, or that of some of an array's tasks.
  virtual std::vector<std::string> cancel_command(const std::vector<std::string>& ids) const = 0;

  // For a waiting job.

  virtual std::vector<std::string> request_command(const Job& job) const = 0;
  /// From the output of that. Nothing where it asks for what we do not model.
  virtual std::optional<Request> read_request(std::string_view text, const Job& job,
                                              const Snapshot& snapshot) const = 0;
  virtual std::vector<std::string> priority_command(const std::vector<int64_t>& numbers) const = 0;
  virtual std::vector<JobPriority> read_priorities(std::string_view text) const = 0;
  /// A line for the user's shell. We never run it.
  virtual std::string change_line(const Job& job, const JobChange& change) const = 0;
};

}  // namespace cs::scheduler
