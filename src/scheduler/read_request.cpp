#include "cluster_status/scheduler/read_request.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::scheduler {
namespace {

constexpr int64_t kMostGpus = 1'000'000;

struct GpuShorthand {
  std::string type;
  int64_t count = 1;

  void apply_to(Request& request) const {
    request.gpus.reset();
    request.gpus_per_task.reset();
    request.gpus_per_node = count;
    request.gpu_type = type;
  }
};

// "a100" and "3g.40gb" are types. "job.sh", "jobs/1" and "train" are more likely scripts.
bool looks_like_gpu_type(std::string_view word) {
  const bool has_file_ending = contains(word, '.') && !contains(word, "g.");
  return !contains(word, '/') && !has_file_ending && std::ranges::any_of(word, is_digit);
}

// "4", "a100:4" or "a100". Nothing when the word has no such form.
std::optional<GpuShorthand> read_gpu_shorthand(std::string_view word) {
  consume_prefix(word, "gpu:");
  GpuShorthand shorthand;
  if (contains(word, ':') || parse_int(word)) {
    shorthand.count = parse_count(after_last(word, ':')).value_or(0);
    if (contains(word, ':')) {
      shorthand.type = word.substr(0, word.rfind(':'));
    }
  } else if (looks_like_gpu_type(word)) {
    shorthand.type = word;
  } else {
    return std::nullopt;
  }

  if (shorthand.count < 1 || shorthand.count > kMostGpus) {
    throw UsageError(
        fmt::format("\"{}\" is not COUNT or TYPE:COUNT with a count from 1 up", printable(word)));
  }
  if (contains(word, ',')) {
    throw UsageError("fit takes one type of GPU at a time");
  }
  return shorthand;
}

Submission read_job_script(const Scheduler& scheduler, const std::string& path) {
  const auto text = os::read_file(path, 16 * os::kMebibyte);
  if (!text) {
    throw UsageError(
        fmt::format("\"{}\" is neither COUNT, TYPE:COUNT nor a script that can be read: {}", path,
                    os::last_error().message()));
  }
  Submission submission{.script = path};
  scheduler.read_script(*text, path, submission);
  // Names, output files and the like stay in the script.
  std::erase_if(submission.other_flags,
                [](const Submission::OtherFlag& flag) { return !flag.affects_placement; });
  return submission;
}

}  // namespace

Submission read_submission(const Scheduler& scheduler, const std::vector<std::string>& words) {
  if (words.empty()) {
    throw UsageError(
        fmt::format("fit needs a request, such as 4, a100:4, {}'s flags or a job script",
                    scheduler.terms().submit));
  }

  Submission submission;
  std::vector<GpuShorthand> shorthands;
  std::string script;
  for (const std::string& word : scheduler.read_flags(words, submission)) {
    const bool names_a_file = !parse_int(word) && os::exists(word);
    if (const auto shorthand = names_a_file ? std::nullopt : read_gpu_shorthand(word)) {
      shorthands.push_back(*shorthand);
    } else if (script.empty()) {
      script = word;
    } else {
      throw UsageError(fmt::format("fit takes one job script, and \"{}\" would be a second", word));
    }
  }
  if (shorthands.size() > 1 || (!shorthands.empty() && submission.request.wants_gpus())) {
    throw UsageError("the number of GPUs is given twice");
  }

  if (!script.empty()) {
    submission = read_job_script(scheduler, script);
    scheduler.read_flags(words, submission);
  }
  if (!shorthands.empty()) {
    shorthands.front().apply_to(submission.request);
  }
  if (!script.empty() && !submission.request.wants_gpus()) {
    submission.warnings.push_back(script + " asks for no GPU");
  }
  scheduler.check_request(submission.request);
  return submission;
}

Request read_request(const Scheduler& scheduler, std::string_view text) {
  Submission submission;
  for (const std::string& word : scheduler.read_flags(split_words(text), submission)) {
    const auto shorthand = read_gpu_shorthand(word);
    if (!shorthand) {
      throw UsageError(fmt::format("\"{}\" is not COUNT or TYPE:COUNT", word));
    }
    shorthand->apply_to(submission.request);
  }
  scheduler.check_request(submission.request);
  return submission.request;
}

}  // namespace cs::scheduler
