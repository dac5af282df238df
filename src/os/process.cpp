#include "cluster_status/os/process.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>

#include "descriptor.h"

namespace cs::os {
namespace {

constexpr size_t kLongestStderr = size_t{1} << 20;
// macOS has no pipe2, so another thread must not spawn between our pipe and its FD_CLOEXEC.
std::mutex spawning;
// Detached children that outlived their object, reaped at the next chance.
std::vector<pid_t> strays;

struct Pipe {
  explicit Pipe(bool duplex = false) {
    std::array<int, 2> ends{-1, -1};
    const std::lock_guard guard(spawning);
    if ((duplex ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) : pipe(ends.data())) != 0) return;
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    reader.fd = ends[0];
    writer.fd = ends[1];
  }
  Descriptor reader;
  Descriptor writer;
};

std::vector<char*> pointers(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::transform(words.begin(), words.end(), list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

// A stream of -1 is /dev/null. Without streams the child shares ours, and our terminal.
pid_t spawn(const Command& command, std::optional<std::array<int, 3>> streams) {
  const std::string program = find_program(command.argv.at(0), command.env);
  errno = ENOENT;
  if (program.empty()) return -1;
  Environment merged = command.env;
  merged.merge(environment());
  std::vector<std::string> variables;
  for (const auto& [name, value] : merged) variables.emplace_back(name).append("=").append(value);
  std::vector<std::string> argv = command.argv;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; streams && target < 3; ++target) {
    const int source = (*streams)[static_cast<size_t>(target)];
    source < 0 ? posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0)
               : posix_spawn_file_actions_adddup2(&actions, source, target);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGDEF | (streams ? POSIX_SPAWN_SETSID : 0)));

  const std::lock_guard guard(spawning);
  std::erase_if(strays, [](pid_t stray) { return waitpid(stray, nullptr, WNOHANG) != 0; });
  pid_t pid = -1;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, &attributes, pointers(argv).data(), pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? pid : -1;
}

int exit_status(int raw) { return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw); }

std::optional<int> reap(pid_t pid, Millis wait) {
  const Millis end = steady_ms() + wait;
  for (useconds_t pause = 50;; pause = std::min<useconds_t>(pause * 3 / 2, 10'000)) {
    int raw = 0;
    const pid_t found = waitpid(pid, &raw, WNOHANG);
    if (found != 0) return found < 0 ? -1 : exit_status(raw);
    if (steady_ms() >= end) return std::nullopt;
    usleep(pause);
  }
}

void abandon(pid_t pid) {
  const std::lock_guard guard(spawning);
  strays.push_back(pid);
}

// A process stuck in a driver or on NFS ignores even SIGKILL, so never wait for it without a limit.
void kill_group(pid_t pid) {
  kill(-pid, SIGTERM);
  const bool reaped = reap(pid, 50).has_value();
  kill(-pid, SIGKILL);
  if (!reaped && !reap(pid, 200)) abandon(pid);
}

// Reads what is there now, or a little more than `limit`.
void drain(Descriptor& from, std::string& to, size_t limit) {
  std::array<char, 65536> buffer;
  for (int round = 0; from.fd >= 0 && round < 64; ++round) {
    const ssize_t count = read(from.fd, buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) from.close();
    if (count > 0 && to.size() <= limit) to.append(buffer.data(), static_cast<size_t>(count));
  }
}

void feed(Descriptor& to, std::string_view& input) {
  if (to.fd < 0) return;
  const ssize_t count = write(to.fd, input.data(), input.size());
  if (count > 0) input.remove_prefix(static_cast<size_t>(count));
  if (input.empty() || (count < 0 && errno != EAGAIN && errno != EINTR)) to.close();
}

}  // namespace

std::string Result::cause() const {
  if (end == End::TimedOut) return "no answer in time";
  if (end == End::TooLarge) return "too much output";
  if (end == End::Stopped) return "interrupted";
  const std::string& text = err.empty() ? out : err;
  const size_t start = text.find_first_not_of(" \r\n");
  if (start == std::string::npos) return "exit status " + std::to_string(status);
  return text.substr(start, std::min<size_t>(text.find_first_of("\r\n", start) - start, 300));
}

std::string find_program(const std::string& name, const Environment& env) {
  if (name.find('/') != std::string::npos) return is_program(name) ? name : "";
  const auto own = env.find("PATH");
  const std::string path = (own != env.end() ? own->second : os::env("PATH").value_or("/usr/bin:/bin")) + ":";
  for (size_t start = 0, end = 0; (end = path.find(':', start)) != std::string::npos; start = end + 1) {
    std::string candidate = path.substr(start, end - start).append("/").append(name);
    if (end > start && is_program(candidate)) return candidate;
  }
  return "";
}

Result run(const Command& command) {
  Result result;
  Pipe in;
  Pipe out;
  Pipe err;
  const pid_t pid = spawn(command, std::array{in.reader.fd, out.writer.fd, err.writer.fd});
  if (pid < 0) {
    result.err = "cannot run " + command.argv[0] + ": " + last_error();
    return result;
  }
  for (Descriptor* end : {&in.reader, &out.writer, &err.writer}) end->close();
  for (const int end : {in.writer.fd, out.reader.fd, err.reader.fd}) fcntl(end, F_SETFL, O_NONBLOCK);

  std::string_view input = command.input;
  const Millis deadline = steady_ms() + command.timeout;
  Millis last_beat = steady_ms();
  // The child's exit ends the wait, not the end of its output: a daemon that it started may hold the pipes for ever.
  for (std::optional<int> status;;) {
    feed(in.writer, input);
    drain(out.reader, result.out, command.output_limit);
    drain(err.reader, result.err, kLongestStderr);
    result.end = result.out.size() > command.output_limit ? Result::End::TooLarge
                 : status                                 ? Result::End::Exited
                 : stop_requested()                       ? Result::End::Stopped
                 : steady_ms() >= deadline                ? Result::End::TimedOut
                                                          : Result::End::NotStarted;
    if (result.end != Result::End::NotStarted) {
      if (!status) kill_group(pid);
      result.status = status.value_or(-1);
      return result;
    }
    const bool closed = out.reader.fd < 0 && err.reader.fd < 0;
    std::array<pollfd, 3> ends{{{in.writer.fd, POLLOUT, 0}, {out.reader.fd, POLLIN, 0}, {err.reader.fd, POLLIN, 0}}};
    if (!closed) poll(ends.data(), ends.size(), 50);
    status = reap(pid, closed ? 50 : 0);
    if (command.heartbeat && steady_ms() - last_beat >= 1000) {
      last_beat = steady_ms();
      command.heartbeat();
    }
  }
}

int run_interactive(const Command& command) {
  const pid_t pid = spawn(command, std::nullopt);
  if (pid < 0) return 127;
  for (const Millis deadline = steady_ms() + command.timeout; steady_ms() < deadline && !stop_requested();) {
    if (const auto status = reap(pid, 100)) return *status;
  }
  kill(pid, SIGTERM);
  return reap(pid, 1000).value_or(1);
}

Child::Child(const Command& command, Link link) {
  Pipe pipe(link == Link::Socket);
  pid_ = spawn(command, std::array{pipe.reader.fd, link == Link::Socket ? pipe.reader.fd : -1, -1});
  if (link == Link::Socket) {
    socket_ = std::exchange(pipe.writer.fd, -1);
  } else if (pid_ > 0) {
    write_all(pipe.writer.fd, command.input);
  }
}

Child::~Child() {
  if (ended(0)) return;
  socket_ >= 0 ? kill_group(pid_) : abandon(pid_);
}

bool Child::ended(Millis wait) {
  if (pid_ > 0 && reap(pid_, wait)) pid_ = -1;
  return pid_ < 0;
}

bool as_user(std::int64_t uid, std::int64_t gid, Millis timeout, const std::function<bool()>& work) {
  const pid_t pid = fork();
  if (pid == 0) {
    setsid();
    const auto group = static_cast<gid_t>(gid);
    const std::string name = user_name(uid);
    // macOS declares the group as int.
    const auto groups = [&] {
      return name.empty() ? setgroups(1, &group) : initgroups(name.c_str(), static_cast<int>(group));
    };
    const bool became =
        geteuid() == uid || (groups() == 0 && setgid(group) == 0 && setuid(static_cast<uid_t>(uid)) == 0);
    _exit(became && work() ? 0 : 1);
  }
  if (pid < 0) return false;
  const auto status = reap(pid, timeout);
  if (!status) kill_group(pid);
  return status == 0;
}

}  // namespace cs::os
