// Every flag of sbatch, and what each does to a request.

#pragma once

#include <string_view>

#include "cluster_status/model/request.h"

namespace cs::slurm {

struct SbatchFlag {
  /// An optional value counts only when it is attached, as in --exclusive=user.
  enum class Value { None, Optional, Required };
  /// Throws `UsageError`, naming the flag, for a bad value.
  using Apply = void (*)(Request& request, std::string_view flag, std::string_view value);

  std::string_view name;
  /// Its short form, if it has one.
  char letter = 0;
  Value value = Value::None;
  /// Null for a flag that a request has no place for.
  Apply apply = nullptr;
  /// It has no `apply`, although it changes where or when a job starts.
  bool affects_placement = false;
};

/// The flag in a word such as "-N2" or "--nodes=2". As getopt does, it takes a prefix that only one
/// flag has. Throws `UsageError`.
const SbatchFlag& find_sbatch_flag(std::string_view word);

}  // namespace cs::slurm
