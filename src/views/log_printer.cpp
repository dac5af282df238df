#include "cluster_status/views/log_printer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/log_text.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

using scheduler::LogFile;

// Of a line that never ends, such as a progress bar's, the last so many bytes are kept.
constexpr size_t kLongestUnfinishedLine = 1 << 20;

}  // namespace

std::string log_heading(const LogFile& file) {
  std::string_view stream;
  if (file.stream != LogFile::Stream::Both) {
    stream = file.stream == LogFile::Stream::Output ? " (standard output)" : " (standard error)";
  }
  return fmt::format("==> {}{} <==\n", printable(file.path), stream);
}

std::string logs_text(const std::vector<JobLog>& logs) {
  std::vector<std::string> parts;
  for (const JobLog& log : logs) {
    if (log.tail.was_read()) {
      parts.push_back((logs.size() > 1 ? log_heading(log.file) : "") + log.tail.text);
    }
  }
  return join(parts, "\n");
}

std::string LogPrinter::add(const LogFile& file, std::string_view bytes, bool with_heading) {
  Source& source =
      sources_.try_emplace(file.path, Source{.file = file, .with_heading = with_heading})
          .first->second;
  std::string& unfinished = source.unfinished;
  unfinished += bytes;
  const size_t whole = unfinished.rfind('\n') + 1;
  std::string text = wipe() + lines_from(source, std::string_view(unfinished).substr(0, whole));
  unfinished.erase(
      0, std::max(whole, unfinished.size() - std::min(unfinished.size(), kLongestUnfinishedLine)));
  if (!width_) return text;

  // A line that wrapped could not be redrawn.
  const std::string state = excerpt(shown_line(unfinished), std::max<int64_t>(1, *width_ - 1));
  drawn_ = display_width(state);
  return text + state;
}

std::string LogPrinter::finish() {
  std::string text = wipe();
  for (auto& [path, source] : sources_) {
    text += lines_from(source, std::exchange(source.unfinished, ""));
  }
  return text;
}

std::string LogPrinter::lines_from(const Source& source, std::string_view lines) {
  if (lines.empty()) return "";
  std::string heading;
  if (source.with_heading && source.file.path != last_path_) {
    heading = (last_path_.empty() ? "" : "\n") + log_heading(source.file);
  }
  last_path_ = source.file.path;
  return heading + shown_text(lines);
}

std::string LogPrinter::wipe() {
  return drawn_ == 0 ? "" : fmt::format("\r{}\r", repeat(" ", std::exchange(drawn_, 0)));
}

}  // namespace cs::views
