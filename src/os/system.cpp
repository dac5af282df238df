#include "cluster_status/os/system.h"

#include <poll.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace cs::os {
namespace {

std::atomic<bool> stopping{false};
termios saved_terminal{};

template <class Clock>
Millis read_clock() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now().time_since_epoch()).count();
}

std::string account_field(uid_t uid, char* passwd::*field) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 8192> buffer{};
  getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? "" : entry.*field;
}

}  // namespace

Millis wall_ms() { return read_clock<std::chrono::system_clock>(); }
Millis steady_ms() { return read_clock<std::chrono::steady_clock>(); }

bool sleep_ms(Millis duration) {
  const Millis end = steady_ms() + duration;
  for (Millis left = duration; left > 0 && !stopping; left = end - steady_ms()) {
    poll(nullptr, 0, static_cast<int>(std::min<Millis>(left, 100)));
  }
  return !stopping;
}

std::optional<std::string> env(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

Environment environment() {
  Environment all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) all.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return all;
}

std::string with_homebrew(std::string_view path) {
  std::string padded = ":" + std::string(path.empty() ? "/usr/bin:/bin:/usr/sbin:/sbin" : path) + ":";
  for (const std::string folder : {":/opt/homebrew/bin", ":/usr/local/bin"}) {
    if (padded.find(folder + ":") == std::string::npos)
      padded.insert(std::min(padded.find(":/usr/bin:"), padded.size() - 1), folder);
  }
  return padded.substr(1, padded.size() - 2);
}

std::string home_dir() {
  const std::string home = env("HOME").value_or("");
  return home.empty() ? account_home() : home;
}

std::string account_home() { return account_field(getuid(), &passwd::pw_dir); }
std::string user_name(std::int64_t uid) { return account_field(static_cast<uid_t>(uid), &passwd::pw_name); }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string own_path() {
  std::array<char, 4096> path{};
#ifdef __APPLE__
  std::array<char, 4096> link{};
  auto size = static_cast<std::uint32_t>(link.size());
  if (_NSGetExecutablePath(link.data(), &size) != 0 || realpath(link.data(), path.data()) == nullptr)
    return "cluster-status";
#else
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) <= 0) return "cluster-status";
#endif
  std::string_view name(path.data());
  constexpr std::string_view replaced = " (deleted)";  // Linux, after an upgrade under a running process.
  if (name.ends_with(replaced)) name.remove_suffix(replaced.size());
  return std::string(name);
}

std::uint64_t random_number() {
  std::random_device device("/dev/urandom");
  return std::uint64_t{device()} << 32 | device();
}

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stopping = true; };
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaction(signal, &action, nullptr);
}

void request_stop() { stopping = true; }
bool stop_requested() { return stopping; }
bool is_terminal(int fd) { return isatty(fd) == 1; }

TerminalSize terminal_size() {
  winsize size{};
  ioctl(1, TIOCGWINSZ, &size);
  const std::int64_t columns =
      size.ws_col > 0 ? size.ws_col : std::strtol(env("COLUMNS").value_or("").c_str(), nullptr, 10);
  return {columns > 0 ? columns : 100, size.ws_row > 0 ? size.ws_row : 1000};
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (stopping || (errno != EINTR && errno != EAGAIN)) {
      return false;
    } else {
      pollfd ready{fd, POLLOUT, 0};
      poll(&ready, 1, 100);
    }
  }
  return true;
}

bool reader_gone(int fd) {
  pollfd state{fd, POLLOUT, 0};
  return poll(&state, 1, 0) > 0 && (state.revents & (POLLERR | POLLHUP)) != 0;
}

FullScreen::FullScreen() : keyboard_(tcgetattr(0, &saved_terminal) == 0) {
  if (keyboard_) {
    termios raw = saved_terminal;
    raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    raw.c_cc[VMIN] = 0;
    raw.c_cc[VTIME] = 0;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;  // A suspended run could not restore the screen.
    raw.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(0, TCSANOW, &raw);
  }
  print("\x1b[?1049h\x1b[?25l");
}

FullScreen::~FullScreen() {
  print("\x1b[?25h\x1b[?1049l");
  if (keyboard_) tcsetattr(0, TCSANOW, &saved_terminal);
}

std::string FullScreen::keys(Millis wait) const {
  sleep_ms(wait);  // macOS cannot poll a terminal.
  std::array<char, 64> typed{};
  const ssize_t count = keyboard_ ? read(0, typed.data(), typed.size()) : 0;
  return {typed.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

}  // namespace cs::os
