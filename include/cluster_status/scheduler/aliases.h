#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/capture.h"

namespace cs::scheduler {

/// What a value in a scheduler's output is, as far as privacy goes.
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
class NameAliases {
 public:
  std::string alias_of(NameKind kind, std::string_view name);

 private:
  std::map<NameKind, std::map<std::string, std::string, std::less<>>> known_;
  std::map<NameKind, int64_t> counts_;
};

/// A capture with only the sections that are no scheduler's own, made anonymous: the clock, the
/// user, and what was measured on the nodes.
Capture anonymise_common_sections(const Capture& capture, const Snapshot& snapshot,
                                  NameAliases& aliases);

}  // namespace cs::scheduler
