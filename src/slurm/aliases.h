#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cs::slurm {

/// What a value in Slurm's output is, as far as privacy goes.
enum class NameKind {
  /// It gives nothing away.
  Harmless,
  /// It is left out, because it cannot be disguised.
  Dropped,
  User,
  Account,
  Group,
  Host,
  Job,
  Reservation,
  Cluster,
  /// Why a job waits, which may go on to list nodes.
  WaitReason,
  /// A partition or a QOS, which is replaced only where it is named after someone.
  MaybePersonal
};

/// Replaces names, the same name always alike.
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
  std::map<NameKind, std::map<std::string, std::string, std::less<>>> known_;
  std::map<NameKind, int64_t> counts_;
};

}  // namespace cs::slurm
