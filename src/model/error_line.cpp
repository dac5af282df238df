#include "cluster_status/model/error_line.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/log_text.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

using Shortage = ErrorLine::Shortage;

constexpr int64_t kWidestErrorLine = 300;
// A line that so many others follow was probably not the end of the job.
constexpr size_t kLinesNearEnd = 200;

/// How well a line explains a failure. One failure brings others after it, so the best line is
/// rarely the last.
enum class Merit {
  None,
  /// It says that another process has failed.
  Echo,
  /// It only has a word such as "error".
  Vague,
  /// The shell's or a tool's complaint, which a script may have outlived.
  Complaint,
  /// One process of many has lost the others, perhaps because one of them failed first.
  LostPeer,
  Cause,
  /// The scheduler says why it ended the job.
  Verdict
};

struct Symptom {
  /// In lower case.
  std::string_view words;
  Merit merit;
  Shortage shortage = Shortage::None;
};

// The first that a line has decides.
constexpr auto kSymptoms = std::to_array<Symptom>({
    {"childfailederror", Merit::Echo},
    {"calledprocesserror", Merit::Echo},
    {"processexitedexception", Merit::Echo},
    {"processraisedexception", Merit::Echo},
    {"signalexception", Merit::Echo},
    {"failed (exitcode", Merit::Echo},
    {"cuda out of memory", Merit::Cause, Shortage::GpuMemory},
    {"hip out of memory", Merit::Cause, Shortage::GpuMemory},
    {"cuda error: out of memory", Merit::Cause, Shortage::GpuMemory},
    {"cuda_error_out_of_memory", Merit::Cause, Shortage::GpuMemory},
    {"cublas_status_alloc_failed", Merit::Cause, Shortage::GpuMemory},
    {"oom when allocating tensor", Merit::Cause, Shortage::GpuMemory},
    {"resource_exhausted: out of memory", Merit::Cause, Shortage::GpuMemory},
    {"disk quota exceeded", Merit::Cause},
    {"no space left on device", Merit::Cause},
    {"std::bad_alloc", Merit::Cause},
    {"error while loading shared libraries", Merit::Cause},
    {"nccl error", Merit::LostPeer},
    {"nccl communicator was aborted", Merit::LostPeer},
    {"collective operation timeout", Merit::LostPeer},
    {"distbackenderror", Merit::LostPeer},
    {"distnetworkerror", Merit::LostPeer},
    {"connection closed by peer", Merit::LostPeer},
    {"connection reset by peer", Merit::LostPeer},
    {"cuda error", Merit::Cause},
    {"what():", Merit::Cause},
    {"lmod has detected the following error", Merit::Complaint},
    {"unable to locate a modulefile", Merit::Complaint},
    {"no module named", Merit::Complaint},
    {"no such file or directory", Merit::Complaint},
    {"command not found", Merit::Complaint},
    {": not found", Merit::Complaint},
    {"unknown command", Merit::Complaint},
    {"permission denied", Merit::Complaint},
    {"unbound variable", Merit::Complaint},
    {"syntax error", Merit::Complaint},
    {"segmentation fault", Merit::Complaint},
    {"illegal instruction", Merit::Complaint},
    {"bus error", Merit::Complaint},
    {"core dumped", Merit::Vague},
    {"nccl warn", Merit::Vague},
    {" killed  ", Merit::Vague},
    {"error:", Merit::Vague},
    {"error in ", Merit::Vague},
    {"fatal", Merit::Vague},
    {"panicked at", Merit::Vague},
    {"exception in thread", Merit::Vague},
});

struct Suspect {
  ErrorLine line;
  Merit merit = Merit::None;
  bool is_near_end = true;

  // One far from the end beats only an echo, unless it is a verdict.
  Merit weight() const {
    return is_near_end || merit == Merit::Verdict ? merit : std::min(merit, Merit::Vague);
  }
};

// Launchers label each process's lines, as in "3: " or "[rank3]: ".
std::string_view without_process_label(std::string_view line) {
  std::string_view rest = line;
  take_while(rest, is_space);
  if (!take_while(rest, is_digit).empty() && consume_prefix(rest, ": ")) {
    line = rest;
  }
  rest = line;
  if (consume_prefix(rest, "[") && !take_while(rest, is_word).empty() &&
      consume_prefix(rest, "]:")) {
    consume_prefix(rest, " ");
    line = rest;
  }
  return line;
}

// A shell names its script by a long path, which for a job is that of a copy on the node.
std::string_view without_folder_of_script(std::string_view line) {
  const std::string_view script = line.substr(0, line.find(": "));
  std::string_view rest = line.substr(script.size());
  const bool has_line_number = consume_prefix(rest, ": ") && !rest.empty() &&
                               (rest.starts_with("line ") || is_digit(rest.front()));
  if (script.starts_with('/') && has_line_number) {
    line.remove_prefix(script.rfind('/') + 1);
  }
  return line;
}

// The name in "pkg.SomeError: what", or nothing.
std::string_view exception_name(std::string_view line) {
  const std::string_view name = take_while(line, [](char c) { return is_word(c) || c == '.'; });
  if (name.empty() || is_digit(name.front())) return "";
  return line.empty() || line.starts_with(": ") ? name : "";
}

/// Reads the end of one file.
class SuspectFinder {
 public:
  SuspectFinder(JobState state, const NoticeReader& read_notice)
      : state_(state), read_notice_(read_notice) {}

  Suspect find_in(std::string_view tail) {
    const std::string text = shown_text(tail);
    const auto lines = split_lines(text);
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = without_process_label(lines[i]);
      if (trim(line).empty()) continue;

      Suspect suspect = judge(line);
      suspect.is_near_end = lines.size() - i <= kLinesNearEnd;
      if (suspect.merit == Merit::None || suspect.weight() < best_.weight()) continue;
      // What it announces stands on the next line.
      if (suspect.line.text.ends_with(':') && i + 1 < lines.size()) {
        suspect.line.text += fmt::format(" {}", trim(without_process_label(lines[i + 1])));
      }
      best_ = std::move(suspect);
    }
    return best_;
  }

 private:
  Suspect judge(std::string_view line) {
    if (const auto notice = read_notice_(line)) return judge_notice(*notice);

    // Python says so of what goes wrong while it shuts down.
    is_ignored_ = is_ignored_ || line.starts_with("Exception ignored");
    if (line.starts_with("Traceback (most recent call last)")) {
      is_in_traceback_ = true;
      return {};
    }
    // A traceback quotes code, and code may say anything.
    if (is_in_traceback_ && is_space(line.front())) return {};
    if (line.starts_with("Exception ignored")) return {};

    const std::string_view name = exception_name(line);
    const bool ends_traceback = std::exchange(is_in_traceback_, false);
    const bool is_exception =
        !name.empty() && (ends_traceback || (name != "Error" && name.ends_with("Error")) ||
                          name.ends_with("Exception"));
    if (ends_traceback && std::exchange(is_ignored_, false)) return {};
    return judge_words(without_folder_of_script(trim(line)), is_exception);
  }

  static Suspect judge_words(std::string_view line, bool is_exception) {
    const std::string words = to_lower(line);
    const auto* symptom = std::ranges::find_if(
        kSymptoms, [&](const Symptom& one) { return contains(words, one.words); });
    Suspect suspect{.line = {.text = std::string(line)}};
    if (symptom != kSymptoms.end()) {
      suspect.merit = symptom->merit;
      suspect.line.shortage = symptom->shortage;
    }

    if (is_exception && !is_one_of(suspect.merit, {Merit::Echo, Merit::LostPeer})) {
      suspect.merit = Merit::Cause;
    } else if (!is_exception && contains(words, "warning")) {
      suspect.merit = Merit::None;
    } else if (suspect.merit == Merit::None &&
               starts_with_any(line, {"ERROR", "[ERROR]", "Error "})) {
      suspect.merit = Merit::Vague;
    }
    return suspect;
  }

  Suspect judge_notice(const SchedulerNotice& notice) {
    if (!notice.ending) return {.line = {.text = notice.text}, .merit = Merit::Echo};
    if (notice.ending == JobState::OutOfMemory) {
      return {.line = {.text = notice.text, .shortage = Shortage::Memory}, .merit = Merit::Verdict};
    }
    if (notice.ending == state_) return {.line = {.text = notice.text}, .merit = Merit::Verdict};

    // All before it belongs to an earlier run.
    best_ = {};
    return {};
  }

  JobState state_;
  const NoticeReader& read_notice_;
  Suspect best_;
  bool is_in_traceback_ = false;
  bool is_ignored_ = false;
};

}  // namespace

ErrorLine pick_error_line(const std::vector<std::string_view>& tails, JobState state,
                          const NoticeReader& read_notice) {
  Suspect best;
  for (const std::string_view tail : tails) {
    Suspect suspect = SuspectFinder(state, read_notice).find_in(tail);
    if (suspect.weight() >= best.weight()) {
      best = std::move(suspect);
    }
  }
  best.line.text = ellipsize(join(split_words(best.line.text), " "), kWidestErrorLine);
  return best.line;
}

// A number takes with it its fraction and a unit of size, since 900 MiB in one task is 1.1 GiB in
// the next.
std::string error_pattern(std::string_view line) {
  // Long lines are cut at different places.
  constexpr size_t kLongestPattern = 160;
  std::string pattern;
  while (!line.empty()) {
    pattern += take_while(line, [](char c) { return !is_digit(c); });
    if (line.empty()) break;

    if (pattern.ends_with(" -") || pattern.ends_with("=-")) {
      pattern.pop_back();
    }
    const bool is_hexadecimal = consume_prefix(line, "0x");
    take_while(line, [&](char c) {
      return is_digit(c) || (is_hexadecimal && contains("abcdefABCDEF", c));
    });
    for (const std::string_view unit : {" bytes", " KiB", " MiB", " GiB"}) {
      consume_prefix(line, unit);
    }
    std::string_view earlier = pattern;
    if (consume_suffix(earlier, "#.") || consume_suffix(earlier, "#e-") ||
        consume_suffix(earlier, "#e+")) {
      pattern.resize(earlier.size());
    }
    pattern += '#';
  }
  return pattern.substr(0, kLongestPattern);
}

const Job* job_with_commonest_error(const std::vector<const Job*>& jobs) {
  std::map<std::string, int64_t> counts;
  const Job* commonest = nullptr;
  int64_t most = 0;
  for (const Job* job : jobs) {
    const std::string line = job->error_line.value_or("");
    if (line.empty()) continue;
    if (const int64_t count = ++counts[error_pattern(line)]; count > most) {
      most = count;
      commonest = job;
    }
  }
  return commonest;
}

}  // namespace cs
