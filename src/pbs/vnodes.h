#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "records.h"
#include "values.h"

namespace cs::pbs {

inline constexpr std::string_view kAvailable = "resources_available.";

/// A host, or a part of one with a state and resources of its own.
struct Vnode {
  enum class State { Usable, NoCpu, Exclusive, Reserved, Closed, OutOfService };

  Record record;
  std::string_view host;
  State state = State::Usable;
  Amounts total;
  /// To jobs. It begins with what the reservations have too, as PBS counts it.
  Amounts assigned;
  /// Indices into the snapshot's list.
  std::vector<size_t> partitions;
  /// That of the node of which it is a part.
  std::string node_name;

  bool has_jobs() const { return !record["jobs"].empty(); }
  /// A host's own vnode has nothing where others hold its resources.
  bool is_empty() const { return total.cpus == 0 && total.gpus == 0; }
  /// Its value of a resource, such as "Qlist".
  std::string_view available(std::string_view resource) const;
};

/// From the output of `pbsnodes -av`.
std::vector<Vnode> read_vnodes(std::string_view text);
bool lists_vnodes(std::string_view text);

}  // namespace cs::pbs
