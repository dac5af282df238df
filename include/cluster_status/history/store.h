// The history: one SQLite file. Failures throw `std::runtime_error`. docs/history.md has the
// format.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/text/time.h"

namespace cs::history {

class Database;

/// A cluster goes by its host, which outlasts its title.
struct ClusterName {
  std::string host;
  std::string title;
};

class Store {
 public:
  /// Makes the file if need be, and migrates an older one. A newer one, or another program's, is
  /// refused untouched. It waits up to `patience` for other writers. ":memory:" makes no file.
  Store(const std::string& path, milliseconds patience);

  /// All or nothing. Returns how many job events are new.
  int64_t record(const ClusterName& cluster, const Observation& observation);
  /// Rolls old samples up, and forgets what is older than `retention`, unless that is 0. It is
  /// cheap when little is due.
  void tidy(sys_seconds now, days retention);
  /// Forgets that host, or with an empty one everything.
  void reset(std::string_view host);

  AvailabilityHistory availability(std::string_view host, sys_seconds since) const;
  /// Of that host, or with an empty one of all. They come in the order of their first events.
  std::vector<LoggedJob> jobs(std::string_view host, const JobFilter& filter) const;
  UseSource utilisation(std::string_view host) const;

 private:
  std::shared_ptr<Database> database_;
};

}  // namespace cs::history
