// Every sentence that the menu, the card and the notifications show, in English or Chinese.
#pragma once

#include "cluster_status/model/changes.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/format.h"

namespace cs::views {

class Words {
 public:
  explicit Words(View lang) : chinese_(lang == "zh") {}

  /// The English pattern is the key of its translation.
  template <class... Arguments>
  std::string operator()(View english, const Arguments&... arguments) const {
    return fill(pattern(english), arguments...);
  }

  /// "4 available, 6 more idle: 4 reserved, 2 without CPUs". Empty when nothing is blocked.
  std::string blocked(const Availability& idle) const;
  std::string limit(const GpuLimit& limit) const;
  std::string maintenance(const Reservation& reservation, const Snapshot& snapshot) const;
  /// Two or three words.
  std::string headline(const Failure& failure) const;
  Failure translated(const Failure& failure) const;

  std::string state(JobState state) const;
  /// "3 running, 997 pending".
  std::string counts(const std::map<JobState, Int>& counts) const;
  std::string waiting_reason(const Job& job) const;
  /// May be empty.
  std::string advice(const Job& job) const;
  /// "exit 1, ran 2h 5m, 4.2 GPU-hours, peak 12G of 64G": whatever of that is known.
  std::string outcome(const JobRow& row) const;
  /// What the agent measured, and warnings about it. May be empty.
  std::string usage(const std::optional<Usage>& usage) const;
  std::string idle_warning(const Job& job) const;
  /// Title and body.
  std::pair<std::string, std::string> notice(const Event& event) const;

 private:
  View pattern(View english) const;
  bool chinese_;
};

/// The translations, for tests.
const std::map<View, View>& chinese();

/// A time on the cluster's clock, in this machine's zone: "14:05" for today, else with the date.
std::string moment_text(Int time, const Snapshot& snapshot);
/// Slurm's estimate for a waiting job, on the cluster's clock.
std::optional<Int> start_estimate(const Job& job);
std::optional<Int> time_left(const Job& job);

}  // namespace cs::views
