#pragma once

#include <memory>

#include "cluster_status/text/time.h"

namespace cs::os {

struct Pipe;

/// Lets one thread sleep until another, or a signal handler, has something for it.
class Bell {
 public:
  Bell();
  Bell(const Bell&) = delete;
  Bell& operator=(const Bell&) = delete;
  ~Bell();

  /// A ring that nobody waits for ends the next wait.
  void ring() const;
  /// Waits for a ring, for a stop to be requested, or for `input` to be readable, and returns
  /// whether it is.
  bool wait(milliseconds longest, int input = -1) const;

  /// It is readable from a ring until the next wait.
  int descriptor() const;

 private:
  std::unique_ptr<Pipe> pipe_;
};

}  // namespace cs::os
