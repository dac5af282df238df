// Starting and ending processes, safely from several threads.

#pragma once

#include <sys/types.h>

#include <optional>

#include "cluster_status/os/process.h"
#include "cluster_status/text/time.h"
#include "descriptor.h"

namespace cs::os {

/// A pipe, or a pair of sockets. No child inherits its ends by accident.
struct Pipe {
  enum class Kind { OneWay, TwoWay };

  explicit Pipe(Kind kind = Kind::OneWay);

  Descriptor reader;
  Descriptor writer;
};

/// A child's standard streams. One that is -1 is /dev/null.
struct Streams {
  int in = -1;
  int out = -1;
  int err = -1;
};

/// Without `streams`, the child shares ours and our terminal. Returns -1 on a failure, with the
/// cause in `errno`.
pid_t spawn(const Command& command, const std::optional<Streams>& streams);

/// The exit status, if the child ends within `wait`.
std::optional<int> reap(pid_t pid, milliseconds wait);

/// Leaves the child running, to be reaped at some later `spawn`.
void abandon(pid_t pid);

/// Ends the child with all of its own.
void kill_group(pid_t pid);

}  // namespace cs::os
