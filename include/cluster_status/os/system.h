// Clocks, the environment, signals and the terminal.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cs::os {

using Millis = std::int64_t;
using Environment = std::map<std::string, std::string, std::less<>>;

/// Since 1970. Ages use this clock, because a steady one may stand still while a laptop sleeps.
Millis wall_ms();
inline std::int64_t now() { return wall_ms() / 1000; }
/// For deadlines.
Millis steady_ms();
/// Returns false, early, once a stop is requested.
bool sleep_ms(Millis duration);

std::optional<std::string> env(std::string_view name);
Environment environment();
/// Puts Homebrew's folders ahead of /usr/bin in a PATH that lacks them.
std::string with_homebrew(std::string_view path);
std::string home_dir();
/// The home in the user database, which is the one that ssh reads.
std::string account_home();
std::string user_name(std::int64_t uid);
std::string host_name();
std::string own_path();
std::uint64_t random_number();

/// From here on SIGTERM, SIGINT and SIGHUP only request a stop, so that children, locks and the terminal get cleaned
/// up.
void catch_signals();
void request_stop();
bool stop_requested();

bool is_terminal(int fd);
struct TerminalSize {
  std::int64_t columns = 0;
  std::int64_t rows = 0;
};
TerminalSize terminal_size();
/// False when the reader has gone.
bool write_all(int fd, std::string_view bytes);
bool reader_gone(int fd);
inline bool print(std::string_view text) { return write_all(1, text); }
inline void print_error(std::string_view text) { write_all(2, text); }

/// While it lives, the alternate screen is in use and keys arrive unbuffered.
class FullScreen {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();
  /// What was typed within `wait`; may be empty.
  std::string keys(Millis wait) const;

 private:
  bool keyboard_;
};

}  // namespace cs::os
