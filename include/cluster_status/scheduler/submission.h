#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/request.h"

namespace cs::scheduler {

/// One flag of the submit command, as it was given.
struct GivenFlag {
  /// A later source beats an earlier one.
  enum class Source { Script, Environment, CommandLine };

  /// The long name if it has one, without dashes.
  std::string name;
  std::string value;
  Source source = Source::CommandLine;
  /// How a message about it begins, such as "job.sh:3". Empty on the command line.
  std::string place;
};

/// Our own way to ask for cards on one node, such as "4", "a100" or "4xa100".
struct GpuShorthand {
  std::string type;
  std::optional<int64_t> count;
};

/// A job as the user would hand it to the scheduler.
struct Submission {
  /// In the order in which they were read.
  std::vector<GivenFlag> flags;
  /// It beats every flag about GPUs.
  std::optional<GpuShorthand> shorthand;
  /// The least memory of each card, in MiB.
  std::optional<int64_t> vram;
  /// The setting GPU_TYPE_RESOURCE.
  std::string gpu_type_resource;
  /// The job script's path.
  std::string script;
  /// The user wants a shell on the nodes, and not a script run.
  bool interactive = false;

  /// What all of the above come to, once `Scheduler::settle_request` has run.
  Request request;
  std::vector<std::string> warnings;
};

/// What the scheduler said to a job that it was shown, but not given.
struct Trial {
  enum class Verdict { Accepted, Refused, Unknown };

  Verdict verdict = Verdict::Unknown;
  /// Why, unless it was accepted.
  std::string message;
};

}  // namespace cs::scheduler
