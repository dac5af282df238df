// The history: one SQLite file. Failures throw `std::runtime_error`. docs/history.md has the
// format.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/text/time.h"

namespace cs::history {

class Database;

/// A cluster goes by its host, which outlasts its title.
struct ClusterName {
  std::string host;
  std::string title;
};

/// Hosts with the same address are one cluster, as an alias and the name behind it are.
using AddressOf = std::function<std::string(std::string_view host)>;

/// How long a config wants a host's history kept.
struct RetentionWish {
  std::string host;
  /// 0 keeps all.
  days span{0};
  /// Otherwise it is only the default, and gives way to the last one that was given.
  bool is_given = true;
};

/// SQLite finds the file corrupt, or no database at all.
class DamagedHistory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Store {
 public:
  /// Makes the file if need be, and migrates an older one. A newer one, or another program's, is
  /// refused untouched. It waits up to `patience` for other writers. ":memory:" makes no file.
  Store(
      const std::string& path, milliseconds patience,
      AddressOf address_of = [](std::string_view host) { return std::string(host); });

  /// All or nothing. Returns how many job events are new.
  int64_t record(const ClusterName& cluster, const Observation& observation);
  /// Rolls old samples up, and forgets what is too old of the cluster that `own` names. Where some
  /// of the `others` name it too, the longest holds. It is cheap when little is due.
  void tidy(sys_seconds now, const RetentionWish& own,
            const std::vector<RetentionWish>& others = {});
  /// Forgets that host, or with an empty one everything.
  void reset(std::string_view host);

  /// Up to when the accounting's log has been recorded without a gap, on the cluster's clock. Empty
  /// where it never was.
  std::optional<sys_seconds> end_of_log(std::string_view host) const;
  /// Notes that the log was recorded for this span. That counts only if it leaves no gap.
  void extend_log(std::string_view host, sys_seconds from, sys_seconds to);

  /// When the cluster was last watched, or its jobs were last imported. Empty if never.
  std::optional<sys_seconds> recorded_until(std::string_view host) const;

  AvailabilityHistory availability(std::string_view host, sys_seconds since) const;
  /// In the order in which the types were first seen.
  std::vector<GpuTypeHistory> availability_by_type(std::string_view host, sys_seconds since) const;
  /// Of that host, or with an empty one of all. They come in the order of their first events.
  std::vector<LoggedJob> jobs(std::string_view host, const JobFilter& filter) const;
  /// Of the same jobs, unfiltered.
  JobNames job_names(std::string_view host) const;
  /// The GPU jobs that are open, or ended after `since`.
  JobTrace job_trace(std::string_view host, sys_seconds since, TraceExtent extent) const;
  UseSource utilisation(std::string_view host) const;

 private:
  std::shared_ptr<Database> database_;
  AddressOf address_of_;
};

}  // namespace cs::history
