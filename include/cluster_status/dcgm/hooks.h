// DCGM's job statistics, from a scheduler's prolog and epilog. Nothing here asks the controller, or
// throws for what dcgmi does. docs/dcgm.md describes them.

#pragma once

#include <string>
#include <string_view>

#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/text/time.h"

namespace cs::dcgm {

struct HookOptions {
  std::string dcgmi = "dcgmi";
  /// It has a small file for each job that has a group. Empty chooses the usual folder.
  std::string state_dir;
  /// Where each report also goes, as JSON. May be empty.
  std::string json_dir;
  /// Where the driver's and the scheduler's files are.
  scheduler::NodeLocation location;
  /// For all the calls to dcgmi together.
  seconds timeout = 10s;
  /// How long DCGM keeps samples, where the scheduler does not tell the job's end.
  seconds retention = days(30);
};

enum class Hook { Prolog, Epilog };

/// For the job that our environment names. Throws when there is none, or no safe folder for the
/// state.
void run_hook(Hook hook, const scheduler::ComputeNode& node, HookOptions options);

/// To standard error and to syslog, since a scheduler discards what a hook prints.
void log_hook_message(std::string_view message);

}  // namespace cs::dcgm
