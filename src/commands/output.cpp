#include "output.h"

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::commands {

namespace {

// A name with one of these promises a format. Any other says nothing.
constexpr auto kEndingsOfFormats = std::to_array<std::string_view>(
    {"7z",    "avif",     "bmp",  "bpmn", "bz2",     "csv",     "db",   "doc",  "docx", "dot",
     "eps",   "gif",      "gv",   "gz",   "heic",    "htm",     "html", "jpeg", "jpg",  "json",
     "jsonl", "jsonocel", "md",   "ocel", "ods",     "parquet", "pdf",  "png",  "pnml", "pptx",
     "ps",    "sqlite",   "svg",  "svgz", "tar",     "tgz",     "tif",  "tiff", "tsv",  "webp",
     "xes",   "xls",      "xlsx", "xml",  "xmlocel", "xz",      "yaml", "yml",  "zip",  "zst"});

// A file that is there keeps its mode.
std::error_code replace_output(const std::string& path, std::string_view text) {
  const auto mode = os::permissions_of(path);
  const std::error_code error = os::replace_file(path, {text}, mode.value_or(0666));
  if (mode) {
    os::set_permissions(path, *mode);
  }
  return error;
}

}  // namespace

void tell_error(std::string_view text) {
  os::print_error(fmt::format("{}{}\n", kErrorPrefix, printable(text)));
}

void tell_note(std::string_view text) { os::print_error(printable(text) + "\n"); }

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
  if (os::is_dir(path)) {
    throw std::runtime_error(fmt::format("Cannot write {}: it is a folder", path));
  }
  // A rename would put a file in place of a pipe or a device. /dev/fd/3 may lead to a regular file,
  // which the caller has open.
  const bool is_stream =
      os::exists(path) &&
      (!os::is_regular_file(path) || starts_with_any(path, {"/dev/fd/", "/dev/std", "/proc/"}));
  const std::error_code error =
      is_stream ? os::append_to_file(path, text) : replace_output(os::target_of(path), text);
  if (error && error != std::errc::broken_pipe) {
    throw std::runtime_error(fmt::format("Cannot write {}: {}", path, error.message()));
  }
}

std::string ending_of_output(std::string_view path,
                             std::initializer_list<std::string_view> usable) {
  const std::string_view name = base_name(path);
  std::string ending = contains(name, '.') ? to_lower(after_last(name, '.')) : "";
  if (contains(usable, ending)) return ending;
  if (contains(kEndingsOfFormats, ending)) {
    throw UsageError(
        fmt::format("cannot write a .{} file; the name may end in .{}", ending,
                    join(std::vector<std::string>(usable.begin(), usable.end()), ", .")));
  }
  return "";
}

}  // namespace cs::commands
