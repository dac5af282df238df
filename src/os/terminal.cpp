#include "cluster_status/os/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/numbers.h"

namespace cs::os {
namespace {

constexpr std::string_view kEnterAlternateScreen = "\x1b[?1049h\x1b[?25l";
constexpr std::string_view kLeaveAlternateScreen = "\x1b[?25h\x1b[?1049l";

termios saved_terminal{};
std::atomic<const Bell*> resize_bell = nullptr;

}  // namespace

bool input_is_terminal() { return isatty(STDIN_FILENO) == 1; }
bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) == 1; }

bool wants_colour() {
  return get_env("NO_COLOR").value_or("").empty() && get_env("TERM") != "dumb";
}

TerminalSize terminal_size() {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  TerminalSize size{.columns = window.ws_col, .rows = window.ws_row};
  if (size.columns == 0) {
    size.columns = parse_count(get_env("COLUMNS").value_or("")).value_or(0);
  }
  if (size.columns == 0) {
    size.columns = 100;
  }
  if (size.rows == 0) {
    size.rows = 1000;
  }
  return size;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
      continue;
    }
    if (stop_requested() || (errno != EINTR && errno != EAGAIN)) return false;
    pollfd writable{.fd = fd, .events = POLLOUT};
    poll(&writable, 1, 100);
  }
  return true;
}

bool print(std::string_view text) { return write_all(STDOUT_FILENO, text); }

void print_error(std::string_view text) { write_all(STDERR_FILENO, text); }

bool output_is_closed() {
  pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

std::optional<std::string> read_typed_line() {
  std::string line;
  char c = 0;
  // A signal interrupts the read.
  while (!stop_requested() && read(STDIN_FILENO, &c, 1) == 1) {
    if (c == '\n') return line;
    line += c;
  }
  return std::nullopt;
}

FullScreen::FullScreen(const Bell& bell)
    : bell_(bell), has_keyboard_(tcgetattr(STDIN_FILENO, &saved_terminal) == 0) {
  resize_bell = &bell;
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) { resize_bell.load()->ring(); };
  sigaction(SIGWINCH, &action, nullptr);

  if (has_keyboard_) {
    termios raw = saved_terminal;
    raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    raw.c_cc[VMIN] = 0;
    raw.c_cc[VTIME] = 0;
    // A run that was suspended or killed could not restore the screen.
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    raw.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  print(kEnterAlternateScreen);
}

FullScreen::~FullScreen() {
  signal(SIGWINCH, SIG_DFL);
  print(kLeaveAlternateScreen);
  if (has_keyboard_) {
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
  }
}

std::string FullScreen::read_keys(milliseconds wait) const {
  if (!bell_.wait(wait, has_keyboard_ ? STDIN_FILENO : -1)) return "";

  std::array<char, 4096> typed{};
  const ssize_t count = read(STDIN_FILENO, typed.data(), typed.size());
  if (count > 0) return {typed.data(), static_cast<size_t>(count)};
  // A terminal that has hung up is always readable.
  bell_.wait(wait);
  return "";
}

}  // namespace cs::os
