#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/time.h"
#include "output.h"

namespace cs::commands {

/// The user's jobs on the chosen clusters, for a command that lists them or is given some of them.
class OwnJobs {
 public:
  /// What a word means on one cluster.
  struct Match {
    size_t cluster = 0;
    /// Never empty. The latest comes first.
    std::vector<ChosenJob> jobs;
  };

  /// It reads nothing yet.
  OwnJobs(const refresh::ClusterChoice& choice, bool with_error_lines);

  /// From the cache where that is fresh.
  void read();
  /// The same, or from the site's snapshot. That has no paths, so it will do only for a list.
  void read_for_list();
  /// From the clusters, unless that has been done since this was made.
  void read_anew();
  /// Makes sure that the queue has been read since that job came, where it is one that would be in
  /// line.
  void read_queue_for(size_t cluster, const Job& job);
  /// Where there is a history. With an id, only for that job or array.
  void add_usual_waits(std::string_view id = "");
  /// Tells failures and warnings on standard error.
  void tell_troubles() const;

  /// On each cluster that could be read and has any.
  std::vector<Match> matches(std::string_view word) const;
  /// The one that the word most likely means, which is said where there is a choice. It reads what
  /// that takes, and tells the troubles. Nothing if a cluster that may have the job cannot be read,
  /// and `std::runtime_error` if there is no such job.
  std::optional<Match> find(const std::string& word);
  std::string no_such_job_text(std::string_view word) const;

  const refresh::ChosenClusters& clusters() const { return clusters_; }
  const Overview& overview() const { return overview_; }
  bool are_all_readable() const;

 private:
  void read_with(std::optional<sys_milliseconds> not_before);
  void ask_accounting(const std::string& word, const std::vector<Match>& found);
  void tell_choice(const std::string& word, const std::vector<Match>& found) const;

  refresh::ChosenClusters clusters_;
  refresh::ReadOptions options_;
  sys_milliseconds started_at_ = os::now_precise();
  Overview overview_;
};

}  // namespace cs::commands
