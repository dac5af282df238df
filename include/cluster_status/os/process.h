// Child processes. Each gets its own session, so that it has no terminal to prompt on, and none of
// our standard streams.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/time.h"

namespace cs::os {

/// Called about once a second during a long wait.
using Heartbeat = std::function<void()>;

struct Command {
  std::vector<std::string> argv;
  milliseconds timeout = 5s;
  /// At the timeout it is left running, so it must bound its own time.
  bool outlives_timeout = false;
  /// Added to ours. A PATH here also finds the program.
  Environment env;
  /// The names of our variables that it does not get.
  std::vector<std::string> unset;
  std::string input;
  size_t output_limit = kLargestFile;
  Heartbeat heartbeat;
  /// Nobody waits, so a trickle of output is read in a few gulps, which wakes the machine less.
  bool is_unhurried = false;
  /// Called with all of the output so far, whenever more has come.
  std::function<void(std::string_view)> on_output;
};

/// How much of its output a child had given after some time.
struct Arrival {
  size_t bytes = 0;
  milliseconds after = 0ms;
};

struct ProcessResult {
  enum class End { Exited, NotStarted, TimedOut, TooLarge, Stopped };

  End end = End::NotStarted;
  /// The exit status, or 128 plus the signal.
  int status = -1;
  std::string out;
  std::string err;
  /// Of `out`, in order.
  std::vector<Arrival> arrivals;

  bool exited() const { return end == End::Exited; }
  bool timed_out() const { return end == End::TimedOut; }
  bool ok() const { return exited() && status == 0; }
  /// Why it is not `ok`, in one line.
  std::string cause() const;
};

/// Past the timeout or the limit, or on a requested stop, the child's process group is killed.
ProcessResult run(const Command& command);

/// On our own terminal, until the person at it is done. Returns the exit status.
int run_interactive(const Command& command);

/// The full path, or an empty text.
std::string find_program(const std::string& name, const Environment& env = {});

/// The arguments that run a command from the config: a program's path, or else a line for sh.
std::vector<std::string> user_command(const std::string& text);

/// A child that runs beside us.
class Child {
 public:
  enum class Mode {
    /// It reads the command's `input` (a few kilobytes at most) and prints nowhere. It may outlive
    /// us, so it must bound its own time.
    Detached,
    /// Its standard input and output are `socket()`. It is killed with this object.
    Socket
  };

  Child(const Command& command, Mode mode);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Whether it has ended, or ends within `wait`.
  bool ends_within(milliseconds wait);
  /// The caller owns it.
  int socket() const { return socket_; }

 private:
  int pid_ = -1;
  int socket_ = -1;
};

/// Runs `work` in a forked copy of this process under that user's identity. False if it failed or
/// took too long.
bool run_as_user(int64_t uid, int64_t gid, milliseconds timeout, const std::function<bool()>& work);

}  // namespace cs::os
