#pragma once

#include <vector>

#include "cache.h"
#include "caller.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/job.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/text/time.h"
#include "state.h"
#include "surroundings.h"

namespace cs::refresh {

/// Reads the error lines of the jobs that have failed, after a refresh and in a call of its own. It
/// holds the main lock only before and after that call, so a hung file system keeps nothing else
/// waiting.
class ErrorReader {
 public:
  ErrorReader(const Cluster& cluster, CachedData& data, Caller& caller,
              const Surroundings& surroundings)
      : cluster_(cluster), data_(data), caller_(caller), surroundings_(surroundings) {}

  /// That is at most once for each read of the user's jobs.
  bool is_due() const;
  /// Waits up to `patience` for another run that is reading, and then reads if that is still due.
  void read(milliseconds patience);

 private:
  std::vector<scheduler::FileText> read_files(const std::vector<scheduler::FilePart>& parts);
  std::vector<Job> explain(std::vector<Job> jobs);
  void keep(const std::vector<Job>& explained);
  bool take_main_lock();

  const Cluster& cluster_;
  CachedData& data_;
  Caller& caller_;
  const Surroundings& surroundings_;
  bool met_hung_file_ = false;
};

/// Whether the settings want error lines, and no hung file system has lately put a stop to reading
/// them.
bool may_read_error_lines(const Settings& settings, const State& state, sys_milliseconds now);

}  // namespace cs::refresh
