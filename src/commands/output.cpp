#include "output.h"

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::commands {

void tell_error(std::string_view text) {
  os::print_error(fmt::format("cluster-status: {}\n", printable(text)));
}

void warn(std::string_view text) { os::print_error(fmt::format("warning: {}\n", printable(text))); }

void warn_all(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    warn(text);
  }
}

void tell_failure(const Report& report, bool with_name) {
  tell_error(with_name ? report.id + ": " + report.failure.message : report.failure.message);
  os::print_error(fmt::format("  {}\n", printable(report.failure.remedy)));
}

void tell_troubles(const Report& report, bool with_name) {
  if (report.failure) {
    tell_failure(report, with_name);
  }
  warn_all(report.warning_texts());
}

void write_output(const std::string& path, std::string_view text) {
  if (equals_any(path, {"", "-", "/dev/stdout"})) {
    // A reader such as `head` may have had enough.
    if (!os::print(text) && errno != EPIPE) {
      throw std::runtime_error(
          fmt::format("Cannot write the output: {}", os::last_error().message()));
    }
    return;
  }
  if (path == "/dev/null") return;
  // The rename would replace a device or a pipe with a file.
  if (os::exists(path) && !os::is_regular_file(path)) {
    throw std::runtime_error(fmt::format("Cannot write {}: it is not a regular file", path));
  }
  if (const std::error_code error = os::replace_file(path, {text}, 0666)) {
    throw std::runtime_error(fmt::format("Cannot write {}: {}", path, error.message()));
  }
}

}  // namespace cs::commands
