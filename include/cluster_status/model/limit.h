// Caps on what jobs may take. Memory is in MiB.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cs {

/// Whose limit it is.
struct LimitHolder {
  enum class Kind {
    UserInAccount,
    Account,
    Qos,
    UserInQos,
    AccountInQos,
    Partition,
    UserInPartition,
  };

  Kind kind = Kind::Account;
  std::string account;
  std::string qos;
  /// For the last two kinds. Empty stands for the whole cluster.
  std::string partition;

  bool is_a_partitions() const { return kind == Kind::Partition || kind == Kind::UserInPartition; }
};

struct Limit {
  /// What the cap applies to.
  enum class Scope {
    /// All of the holder's jobs together.
    Group,
    PerUser,
    PerAccount,
    PerJob,
    PerNode,
    MinPerJob,
    /// The amount times the minutes that running jobs have left.
    RunMinutes,
    /// The amount times one job's minutes.
    JobMinutes,
    /// The minutes of all jobs so far, times the amount where it counts a resource.
    Budget
  };

  /// What it counts.
  enum class Measure { Resource, RunningJobs, SubmittedJobs, WallMinutes };

  Scope scope = Scope::Group;
  Measure measure = Measure::Resource;
  /// With `Measure::Resource`, a key of `Resources`.
  std::string resource;
  int64_t cap = 0;
  int64_t used = 0;
  /// For a budget: what the running jobs will use of it before their time limits.
  int64_t promised = 0;
  /// The accounts whose jobs count toward it. Empty for all.
  std::vector<std::string> accounts;
  LimitHolder holder;

  /// Whether it caps the sum over the jobs of the moment.
  bool is_shared() const {
    return scope == Scope::Group || scope == Scope::PerUser || scope == Scope::PerAccount;
  }
  bool is_in_resource_minutes() const {
    return measure == Measure::Resource &&
           (scope == Scope::RunMinutes || scope == Scope::JobMinutes || scope == Scope::Budget);
  }
  int64_t left() const { return std::max<int64_t>(0, cap - used); }
};

}  // namespace cs
