// The raw text of each command. The cache, a mock folder, the demo and a bug report are all captures.
#pragma once

#include <array>
#include <memory>

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

enum class Section {
  Clock,
  Identity,
  Nodes,
  OwnJobs,
  Partitions,
  Reservations,
  Config,
  Limits,
  Queue,
  Associations,
  Qos,
  Accounting,
  JobDetail,
  Log,
  JobGpus,
  NodeGpus,
  Agents,
  RunningJobs
};
/// Also the file names in the cache and in a mock folder.
inline constexpr std::array<View, 18> kSectionNames{
    "now",          "identity", "scontrol", "myjobs",    "partitions", "reservations", "config", "assoc_mgr", "squeue",
    "associations", "qos",      "sacct",    "jobdetail", "joblog",     "jobgpu",       "gpu",    "agents",    "jobs"};

constexpr View name_of(Section section) { return kSectionNames.at(static_cast<size_t>(section)); }
std::vector<Section> all_sections();

struct Part {
  View text;
  /// Keeps `text` alive.
  std::shared_ptr<const void> owner;
  /// Milliseconds on this machine's clock.
  Int read_at = 0;
};

struct Capture {
  std::map<Section, Part> parts;
  /// A mock's queue is the whole truth; a live one is older than the user's own jobs, which then correct it.
  bool simultaneous = false;

  bool has(Section section) const { return parts.contains(section); }
  /// Empty when it is missing.
  View text(Section section) const { return has(section) ? parts.at(section).text : View(); }
  void set(Section section, std::string text, Int read_at);
};

/// The value on the identity's "KEY=..." line: user, groups, version or path.
View identity_value(View identity, View key);

/// `user` serves where the capture does not say. Measured use is added by telemetry/.
Snapshot read_snapshot(const Capture& capture, View user);

}  // namespace cs::slurm
