// Every flag of sbatch, and what each does to a request.

#pragma once

#include <string>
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
  /// It changes where or when a job starts, and is repeated on our line as it was given. Without an
  /// `apply`, the answer ignores it.
  bool affects_placement = false;
  /// srun lacks it, or it makes no sense for a shell.
  bool is_for_batch_only = false;
};

/// By its whole long name. Null for any other.
const SbatchFlag* sbatch_flag_named(std::string_view name);

/// For "-N" or "--nodes". As getopt does, it takes a prefix that only one flag has. Null for any
/// other.
const SbatchFlag* find_sbatch_flag(std::string_view flag);
/// The same, but it throws `UsageError`.
const SbatchFlag& require_sbatch_flag(std::string_view flag);
std::string unknown_flag_text(std::string_view flag);

}  // namespace cs::slurm
