#include "cluster_status/os/process.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/os/accounts.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "descriptor.h"
#include "spawn.h"

namespace cs::os {
namespace {

using End = ProcessResult::End;

constexpr size_t kLongestStderr = kMebibyte;
// Only a look tells that a child has exited. That mostly follows its last output, so the pauses
// between looks grow with its silence.
constexpr milliseconds kShortestPause = 50ms;
constexpr milliseconds kLongestPause = 500ms;
// Past this much output, a pause could fill the pipe and hold the child up.
constexpr size_t kLongestTrickle = 64 * size_t{1024};

// Reads what is there now, and keeps up to a little more than `limit`.
void read_available(Descriptor& from, std::string& to, size_t limit) {
  // A child that prints without pause must not keep us from our deadline.
  constexpr int kMostReads = 64;
  std::array<char, 65536> buffer;
  for (int reads = 0; from.is_open() && reads < kMostReads; ++reads) {
    const ssize_t count = read(from.get(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) {
      from.close();
    } else if (to.size() <= limit) {
      to.append(buffer.data(), static_cast<size_t>(count));
    }
  }
}

// Writes what fits now, and closes the pipe after the last byte.
void write_available(Descriptor& to, std::string_view& input) {
  if (!to.is_open()) return;
  const ssize_t count = write(to.get(), input.data(), input.size());
  if (count > 0) {
    input.remove_prefix(static_cast<size_t>(count));
  }
  const bool broken = count < 0 && errno != EAGAIN && errno != EINTR;
  if (input.empty() || broken) {
    to.close();
  }
}

struct ChildPipes {
  Pipe in;
  Pipe out;
  Pipe err;

  void keep_our_ends() {
    in.reader.close();
    out.writer.close();
    err.writer.close();
    for (const int end : {in.writer.get(), out.reader.get(), err.reader.get()}) {
      fcntl(end, F_SETFL, O_NONBLOCK);
    }
  }

  // Waits a moment for the pipes, or for the child's exit once it has closed them.
  std::optional<int> wait(pid_t pid, milliseconds pause) const {
    if (!out.reader.is_open() && !err.reader.is_open()) return reap(pid, kShortestPause);
    std::array<pollfd, 4> ends{{
        {.fd = stop_descriptor(), .events = POLLIN},
        {.fd = in.writer.get(), .events = POLLOUT},
        {.fd = out.reader.get(), .events = POLLIN},
        {.fd = err.reader.get(), .events = POLLIN},
    }};
    poll(ends.data(), ends.size(), static_cast<int>(pause.count()));
    return reap(pid, 0ms);
  }
};

// The child's exit ends the wait, not the end of its output: a daemon that it started may hold the
// pipes for ever.
std::optional<End> reason_to_finish(bool too_large, bool exited, steady_time deadline) {
  if (too_large) return End::TooLarge;
  if (exited) return End::Exited;
  if (stop_requested()) return End::Stopped;
  if (steady_now() >= deadline) return End::TimedOut;
  return std::nullopt;
}

bool become_user(uid_t uid, gid_t gid, const std::vector<gid_t>& groups) {
  if (geteuid() == uid) return true;
  // macOS declares the count as int.
  const auto count = static_cast<int>(groups.size());
  return setgroups(count, groups.data()) == 0 && setgid(gid) == 0 && setuid(uid) == 0;
}

}  // namespace

std::string ProcessResult::cause() const {
  constexpr size_t kLongestCause = 300;
  if (end == End::TimedOut) return "no answer in time";
  if (end == End::TooLarge) return "too much output";
  if (end == End::Stopped) return "interrupted";

  std::string_view text = first_non_empty({err, out});
  take_while(text, [](char c) { return contains(" \r\n", c); });
  if (text.empty()) return fmt::format("exit status {}", status);
  return std::string(text.substr(0, std::min(text.find_first_of("\r\n"), kLongestCause)));
}

std::string find_program(const std::string& name, const Environment& env) {
  if (contains(name, '/')) return is_program(name) ? name : "";
  std::string path = get_env("PATH").value_or("/usr/bin:/bin");
  if (const std::string* own = find_value(env, "PATH")) {
    path = *own;
  }
  for (const std::string_view folder : split(path, ':')) {
    std::string candidate = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && is_program(candidate)) return candidate;
  }
  return "";
}

std::vector<std::string> user_command(const std::string& text) {
  const bool is_path_with_spaces = contains(text, '/') && contains(text, ' ') && is_program(text);
  if (is_path_with_spaces) return {text};
  return {"/bin/sh", "-c", text};
}

ProcessResult run(const Command& command) {
  ChildPipes pipes;
  const pid_t pid = spawn(command, Streams{.in = pipes.in.reader.get(),
                                           .out = pipes.out.writer.get(),
                                           .err = pipes.err.writer.get()});
  if (pid < 0) {
    const std::error_code error = last_error();
    return {.end = End::NotStarted,
            .err = fmt::format("cannot run {}: {}", command.argv[0], error.message())};
  }
  pipes.keep_our_ends();

  ProcessResult result;
  std::string_view input = command.input;
  std::optional<int> status;
  const steady_time began = steady_now();
  const steady_time deadline = began + command.timeout;
  steady_time last_beat = began;
  while (true) {
    write_available(pipes.in.writer, input);
    const size_t known = result.out.size();
    read_available(pipes.out.reader, result.out, command.output_limit);
    if (result.out.size() > known) {
      result.arrivals.push_back({.bytes = result.out.size(), .after = steady_now() - began});
      if (command.on_output) {
        command.on_output(result.out);
      }
    }
    read_available(pipes.err.reader, result.err, kLongestStderr);

    const bool too_large = result.out.size() > command.output_limit;
    if (const auto end = reason_to_finish(too_large, status.has_value(), deadline)) {
      if (!status && *end == End::TimedOut && command.outlives_timeout) {
        abandon(pid);
      } else if (!status) {
        kill_group(pid);
      }
      result.end = *end;
      result.status = status.value_or(-1);
      return result;
    }

    const steady_time now = steady_now();
    const milliseconds silence =
        now - began - (result.arrivals.empty() ? 0ms : result.arrivals.back().after);
    const bool trickles = silence < kShortestPause && result.out.size() < kLongestTrickle;
    if (command.is_unhurried && trickles && pipes.out.reader.is_open()) {
      sleep_for(kShortestPause);
    }
    status = pipes.wait(
        pid, std::clamp(std::min(2 * silence, deadline - now), kShortestPause, kLongestPause));
    if (command.heartbeat && steady_now() - last_beat >= 1s) {
      last_beat = steady_now();
      command.heartbeat();
    }
  }
}

int run_interactive(const Command& command) {
  constexpr int kCommandNotFound = 127;
  const pid_t pid = spawn(command, std::nullopt);
  if (pid < 0) return kCommandNotFound;

  const steady_time deadline = steady_now() + command.timeout;
  while (steady_now() < deadline && !stop_requested()) {
    if (const auto status = reap(pid, 100ms)) return *status;
  }
  kill(pid, SIGTERM);
  return reap(pid, 1s).value_or(1);
}

Child::Child(const Command& command, Mode mode) {
  if (mode == Mode::Socket) {
    Pipe sockets(Pipe::Kind::TwoWay);
    pid_ = spawn(command, Streams{.in = sockets.reader.get(), .out = sockets.reader.get()});
    socket_ = sockets.writer.release();
    return;
  }
  const Pipe input;
  pid_ = spawn(command, Streams{.in = input.reader.get()});
  if (pid_ > 0) {
    write_all(input.writer.get(), command.input);
  }
}

Child::~Child() {
  if (ends_within(0ms)) return;
  if (socket_ >= 0) {
    kill_group(pid_);
  } else {
    abandon(pid_);
  }
}

bool Child::ends_within(milliseconds wait) {
  if (pid_ > 0 && reap(pid_, wait)) {
    pid_ = -1;
  }
  return pid_ < 0;
}

bool run_as_user(int64_t uid, int64_t gid, milliseconds timeout,
                 const std::function<bool()>& work) {
  std::vector<gid_t> groups{static_cast<gid_t>(gid)};
  for (const int64_t group : groups_of(uid)) {
    groups.push_back(static_cast<gid_t>(group));
  }

  const pid_t pid = fork();
  if (pid < 0) return false;
  if (pid == 0) {
    setsid();
    const bool done = become_user(static_cast<uid_t>(uid), groups.front(), groups) && work();
    _exit(done ? 0 : 1);
  }
  const auto status = reap(pid, timeout);
  if (!status) {
    kill_group(pid);
  }
  return status == 0;
}

}  // namespace cs::os
