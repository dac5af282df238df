#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/lock.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/site_snapshot.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

/// Keeps a site's snapshot current, for the cluster that this machine belongs to. Whatever must end
/// the publishing throws `std::runtime_error`.
class Publisher {
 public:
  /// It makes the folder, and takes it for itself. `open_groups` is as for `SiteSharing`.
  Publisher(const Settings& settings, std::string folder, std::vector<std::string> open_groups);

  /// Reads and writes what is due, and returns what went wrong. Where the site forbids a snapshot,
  /// it removes the one that there is, and throws.
  Failure publish();
  /// Waits until more is due. False once a stop is requested.
  bool wait();

 private:
  bool is_due(scheduler::Topic topic) const;
  scheduler::Query next_query() const;
  void plan_next_reads(const scheduler::Query& query, const scheduler::Reply& reply,
                       os::steady_time began);
  Failure write(const scheduler::PublicSections& shared, sys_seconds read_at) const;
  void remove_files() const;
  std::string path_of(const scheduler::Section& section) const;

  Cluster cluster_;
  const scheduler::SiteSharing& sharing_;
  std::string folder_;
  std::vector<std::string> open_groups_;
  os::DirLock lock_;

  // The nodes, the users' jobs and the queue each have their pace. The rules come with any of them.
  std::map<scheduler::Topic, os::steady_time> due_at_;
  std::map<scheduler::Topic, seconds> intervals_;
  int64_t failures_ = 0;
};

}  // namespace cs::refresh
