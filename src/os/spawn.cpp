#include "spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"

namespace cs::os {
namespace {

// macOS has no pipe2, so another thread must not spawn between our pipe and its FD_CLOEXEC.
std::mutex spawn_mutex;
// Guarded by `spawn_mutex`.
std::vector<pid_t> abandoned;

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_for(const Command& command) {
  Environment merged = command.env;
  merged.merge(current_environment());
  for (const std::string& name : command.unset) {
    merged.erase(name);
  }
  std::vector<std::string> variables;
  for (const auto& [name, value] : merged) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

void redirect(posix_spawn_file_actions_t& actions, int source, int target) {
  if (source < 0) {
    posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
  } else {
    posix_spawn_file_actions_adddup2(&actions, source, target);
  }
}

}  // namespace

Pipe::Pipe(Kind kind) {
  std::array<int, 2> ends{-1, -1};
  const std::lock_guard guard(spawn_mutex);
  const int result =
      kind == Kind::TwoWay ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) : pipe(ends.data());
  if (result != 0) return;
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  reader.adopt(ends[0]);
  writer.adopt(ends[1]);
}

pid_t spawn(const Command& command, const std::optional<Streams>& streams) {
  const std::string program = find_program(command.argv.at(0), command.env);
  if (program.empty()) {
    errno = ENOENT;
    return -1;
  }
  std::vector<std::string> arguments = command.argv;
  std::vector<std::string> variables = environment_for(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  short flags = POSIX_SPAWN_SETSIGDEF;
  if (streams) {
    redirect(actions, streams->in, STDIN_FILENO);
    redirect(actions, streams->out, STDOUT_FILENO);
    redirect(actions, streams->err, STDERR_FILENO);
    flags |= POSIX_SPAWN_SETSID;
  }

  // We ignore SIGPIPE, and the child must not inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, flags);

  const std::lock_guard guard(spawn_mutex);
  std::erase_if(abandoned, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
  pid_t pid = -1;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, &attributes, null_terminated(arguments).data(),
                  null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? pid : -1;
}

std::optional<int> reap(pid_t pid, milliseconds wait) {
  constexpr useconds_t kLongestReapPause = 10'000;
  const steady_time end = steady_now() + wait;
  useconds_t pause = 50;
  while (true) {
    int status = 0;
    const pid_t found = waitpid(pid, &status, WNOHANG);
    if (found < 0) return -1;
    if (found > 0) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (steady_now() >= end) return std::nullopt;
    usleep(pause);
    pause = std::min(pause * 3 / 2, kLongestReapPause);
  }
}

void abandon(pid_t pid) {
  const std::lock_guard guard(spawn_mutex);
  abandoned.push_back(pid);
}

// A process stuck in a driver or on NFS ignores even SIGKILL, so no wait here is without a limit.
void kill_group(pid_t pid) {
  kill(-pid, SIGTERM);
  const bool reaped = reap(pid, 50ms).has_value();
  kill(-pid, SIGKILL);
  if (!reaped && !reap(pid, 200ms)) {
    abandon(pid);
  }
}

}  // namespace cs::os
