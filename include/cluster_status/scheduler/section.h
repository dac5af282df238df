#pragma once

#include <string_view>

namespace cs::scheduler {

/// What a section tells. The refresh knows topics, and never a scheduler's own sections. It reads
/// all the sections of a topic at that topic's pace.
enum class Topic {
  // These three are read together, every REFRESH_INTERVAL, unless the jobs are slow to come.
  Clock,
  Nodes,
  OwnJobs,
  /// Who the user is, and where the scheduler's programs are. It is handed back with each query,
  /// which spares looking that up again.
  Identity,
  /// Partitions, reservations, accounts and limits, which rarely change.
  Rules,
  /// Everyone's jobs, in brief.
  Queue,
  /// How the user's jobs ended.
  EndedJobs,
  /// Everyone's jobs in full, which is the dearest thing to read.
  AllJobs,
  /// Everyone's jobs over a span of time, from the accounting.
  JobLog,
  /// The nodes together with those of hidden partitions. It is read at the pace of `Nodes`.
  HiddenNodes,
  /// The variables that give the user's submit command its defaults.
  Environment,
  // Measured use.
  JobGpus,
  NodeGpus,
  Agents,
  /// Only a mock folder has it, and it is never asked for.
  MockOnly
};

/// The output of one command.
struct Section {
  /// It is also the file's name in the cache and in a mock folder.
  std::string_view name;
  Topic topic = Topic::Rules;
  /// How a warning about its failure begins. Without one, a failure is not told.
  std::string_view subject;
  /// It is not asked for at a site without accounting.
  bool needs_accounting = false;
  /// It is asked for at such a site, but a failure there is no news.
  bool may_fail_without_accounting = false;

  bool operator==(const Section& other) const { return name == other.name; }
  bool operator<(const Section& other) const { return name < other.name; }
};

// These are the same under every scheduler.
/// `date '+%s %z'`.
inline constexpr Section kClock{.name = "now", .topic = Topic::Clock};
/// Lines of "KEY=VALUE".
inline constexpr Section kIdentity{.name = "identity", .topic = Topic::Identity};
/// The name of the scheduler that the login node has. It is no scheduler's own section.
inline constexpr Section kDetected{.name = "scheduler", .topic = Topic::Identity};

// Measurements have the same form under every scheduler. gpu/ reads them.
inline constexpr Section kJobGpus{.name = "jobgpu", .topic = Topic::JobGpus};
inline constexpr Section kNodeGpus{.name = "gpu", .topic = Topic::NodeGpus};
/// It comes from Redis, and not from a command.
inline constexpr Section kAgents{
    .name = "agents", .topic = Topic::Agents, .subject = "The node agents"};

}  // namespace cs::scheduler
