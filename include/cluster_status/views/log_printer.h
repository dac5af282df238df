#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/views/job_files.h"

namespace cs::views {

/// What stands over a file's lines where a job has several.
std::string log_heading(const scheduler::LogFile& file);

/// The files that were read, each under its heading if there are several.
std::string logs_text(const std::vector<JobLog>& logs);

/// Turns what is added to a job's files into what to print. Lines come out whole. On a terminal,
/// one that is unfinished is shown meanwhile, and redrawn in place.
class LogPrinter {
 public:
  /// The width is that of the terminal, or empty for a pipe.
  explicit LogPrinter(std::optional<int64_t> width) : width_(width) {}

  /// `with_heading` is for a job that has several files.
  std::string add(const scheduler::LogFile& file, std::string_view bytes, bool with_heading);
  /// Ends the unfinished lines, so that something else can be printed.
  std::string finish();

 private:
  struct Source {
    scheduler::LogFile file;
    bool with_heading = false;
    /// The bytes after its last line feed.
    std::string unfinished;
  };

  std::string lines_from(const Source& source, std::string_view lines);
  std::string wipe();

  std::optional<int64_t> width_;
  /// By path.
  std::map<std::string, Source> sources_;
  std::string last_path_;
  /// How wide the unfinished line on the screen is.
  int64_t drawn_ = 0;
};

}  // namespace cs::views
