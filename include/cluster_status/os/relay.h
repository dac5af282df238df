#pragma once

#include <memory>

#include "cluster_status/os/process.h"

namespace cs::os {

/// A port on loopback for one connection, which becomes a command's standard input and output. It
/// lets a library that dials by itself go through `ssh -W`. The command is killed with this object.
class Relay {
 public:
  /// Throws `std::runtime_error`.
  explicit Relay(Command command);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  int port() const { return port_; }

 private:
  struct State;

  std::unique_ptr<State> state_;
  int port_ = 0;
};

}  // namespace cs::os
