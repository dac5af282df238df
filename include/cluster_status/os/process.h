// Child processes. Each gets its own session (so no terminal to prompt on) and none of our standard streams.
#pragma once

#include <functional>
#include <vector>

#include "cluster_status/os/files.h"

namespace cs::os {

struct Command {
  std::vector<std::string> argv;
  Millis timeout = 5000;
  /// Added to ours. A PATH here also finds the program.
  Environment env = {};
  std::string input = {};
  size_t output_limit = kLargestFile;
  /// Called about once a second while the child runs.
  std::function<void()> heartbeat = {};
};

struct Result {
  enum class End { Exited, NotStarted, TimedOut, TooLarge, Stopped };
  End end = End::NotStarted;
  /// The exit status, or 128 plus the signal.
  int status = -1;
  std::string out;
  std::string err;
  bool ok() const { return end == End::Exited && status == 0; }
  /// Why it is not `ok`, in one line.
  std::string cause() const;
};

/// Past the deadline or the limit, or on a requested stop, the child's process group is killed.
Result run(const Command& command);
/// On our own terminal, until the person at it is done. Returns the exit status.
int run_interactive(const Command& command);
/// The full path, or "".
std::string find_program(const std::string& name, const Environment& env = {});

/// A child that runs beside us.
class Child {
 public:
  enum class Link {
    /// It reads `input` (a few kilobytes at most) and prints nowhere. It may outlive us, so must bound itself.
    Detached,
    /// Its stdin and stdout are `socket()`. It is killed with this object.
    Socket
  };
  Child(const Command& command, Link link);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Whether it ended within `wait`.
  bool ended(Millis wait);
  /// The caller owns it.
  int socket() const { return socket_; }

 private:
  int pid_ = -1;
  int socket_ = -1;
};

/// Runs `work` in a forked copy under that user's identity. False if it failed or took too long.
bool as_user(std::int64_t uid, std::int64_t gid, Millis timeout, const std::function<bool()>& work);

}  // namespace cs::os
