// Jobs from a saved file, in the form that the history gives them.

#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cluster_status/history/records.h"
#include "cluster_status/model/job.h"

namespace cs::mining {

class SavedJobList {
 public:
  /// A run that comes again, as in files that overlap, replaces what was known of it.
  void add(const Job& job, std::string_view cluster);

  bool empty() const { return jobs_.empty(); }
  /// Those that pass, in order of time.
  std::vector<history::LoggedJob> finish(const history::JobFilter& filter);

 private:
  std::vector<history::LoggedJob> jobs_;
  /// By cluster, id and the time of submission.
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace cs::mining
