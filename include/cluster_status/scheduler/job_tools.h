#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_choice.h"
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

/// The files of a job with these two paths. `errors` is empty where they go into `out`.
inline std::vector<LogFile> log_files_at(const std::string& out, const std::string& errors) {
  if (out.empty() && errors.empty()) return {};
  if (errors.empty() || errors == out) return {{.path = out}};
  if (out.empty()) return {{.path = errors, .stream = LogFile::Stream::Errors}};
  return {{.path = out, .stream = LogFile::Stream::Output},
          {.path = errors, .stream = LogFile::Stream::Errors}};
}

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
/// process. The defaults are for a scheduler that has no such thing.
class JobTools {
 public:
  virtual ~JobTools() = default;

  /// Standard error comes last. There are none where the output went to a terminal, or nothing
  /// tells where.
  virtual std::vector<LogFile> log_files(const Job& job) const = 0;
  /// Where the script was when the job was submitted. Empty if it had none, or that is not known.
  virtual std::string script_path(const Job& /*job*/) const { return ""; }
  /// Adds what the script's directives tell of a job's output, for which the scheduler has no
  /// record.
  virtual void read_output_from_script(std::string_view /*script*/, Job& /*job*/) const {}
  /// Whether it failed because its output file could not be made.
  virtual bool failed_to_open_output(const Job& /*job*/) const { return false; }
  virtual std::optional<SchedulerNotice> read_notice(std::string_view line) const = 0;

  /// `tasks` is empty for a job that is no array, and `script` is the text of its script or empty.
  virtual Rerun rerun(const Job& /*job*/, const std::vector<int64_t>& /*tasks*/,
                      const LargerRequest& /*larger*/, std::string_view /*script*/) const {
    return {};
  }

  virtual std::vector<std::string> cancel_command(const std::vector<ChosenJob>& jobs) const = 0;

  // For a waiting job, where `SchedulerTerms::explains_waits`.

  virtual std::vector<std::string> request_command(const Job& /*job*/) const { return {}; }
  /// From the output of that. Nothing where it asks for what we do not model.
  virtual std::optional<Request> read_request(std::string_view /*text*/, const Job& /*job*/,
                                              const Snapshot& /*snapshot*/) const {
    return std::nullopt;
  }
  virtual std::vector<std::string> priority_command(const std::vector<int64_t>& /*numbers*/) const {
    return {};
  }
  virtual std::vector<JobPriority> read_priorities(std::string_view /*text*/) const { return {}; }
  /// A line for the user's shell. We never run it.
  virtual std::string change_line(const Job& /*job*/, const JobChange& /*change*/) const {
    return "";
  }
};

}  // namespace cs::scheduler
