#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cluster_status/scheduler/aliases.h"

namespace cs::slurm {

using scheduler::NameKind;

/// Replaces the names in Slurm's values.
class Aliases {
 public:
  /// For a value that may be a list, such as "alice,-bob" or "gpu[1-2]".
  std::string replace_in(NameKind kind, std::string_view value);
  /// For one name.
  std::string alias_of(NameKind kind, std::string_view name);

  /// For the number of a user or of a group. Root's stays.
  std::string alias_of_id(std::string_view id);

 private:
  std::map<std::string, std::string> ids_;
  scheduler::NameAliases names_;
};

}  // namespace cs::slurm
