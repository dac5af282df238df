// From what the user typed to a settled submission. Both throw `UsageError`.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::scheduler {

/// A shorthand, a scheduler's flags and a job script, in any mix.
class TypedRequest {
 public:
  /// Words that come from someone else must not name a file of the user's.
  enum class Operands { Allowed, Refused };

  /// `base` has what our own flags have set.
  TypedRequest(std::vector<std::string> words, Submission base,
               Operands operands = Operands::Allowed)
      : words_(std::move(words)), base_(std::move(base)), operands_(operands) {}

  /// `gpu_type_resource` is the setting.
  Submission read_as(const Scheduler& scheduler, std::string_view gpu_type_resource = "");

 private:
  const std::string& script_at(const std::string& path);

  std::vector<std::string> words_;
  Submission base_;
  Operands operands_;
  /// By path. A script may be a pipe, so it is read once.
  std::map<std::string, std::string> scripts_;
};

/// The same from one line of a setting, which names no script.
Submission read_request(const Scheduler& scheduler, std::string_view text);

}  // namespace cs::scheduler
