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

// "a100" and "3g.40gb" are types. "job.sh", "jobs/1" and "train" are more likely scripts.
bool looks_like_gpu_type(std::string_view word) {
  const bool has_file_ending = contains(word, '.') && !contains(word, "g.");
  return !contains(word, '/') && !has_file_ending && std::ranges::any_of(word, is_digit);
}

// "4xa100", with a letter or a times sign.
std::optional<GpuShorthand> read_count_times_type(std::string_view word) {
  const std::string_view digits = take_while(word, is_digit);
  const bool has_sign =
      consume_prefix(word, "x") || consume_prefix(word, "X") || consume_prefix(word, "×");
  const bool is_a_file = contains(word, '/') || (contains(word, '.') && !contains(word, "g."));
  if (digits.empty() || !has_sign || is_a_file) return std::nullopt;
  return GpuShorthand{.type = std::string(word), .count = parse_count(digits).value_or(0)};
}

// "4", "a100:4", "4xa100" or "a100". Nothing when the word has no such form.
std::optional<GpuShorthand> read_gpu_shorthand(std::string_view word) {
  consume_prefix(word, "gpu:");
  GpuShorthand shorthand;
  if (contains(word, ':') || parse_int(word)) {
    shorthand.count = parse_count(after_last(word, ':')).value_or(0);
    if (contains(word, ':')) {
      shorthand.type = word.substr(0, word.rfind(':'));
    }
  } else if (const auto product = read_count_times_type(word)) {
    shorthand = *product;
  } else if (looks_like_gpu_type(word)) {
    shorthand.type = word;
  } else {
    return std::nullopt;
  }

  if (shorthand.count && (*shorthand.count < 1 || *shorthand.count > kMostGpus)) {
    throw UsageError(
        fmt::format("\"{}\" is not COUNT or TYPE:COUNT with a count from 1 up", printable(word)));
  }
  if (contains(word, ',')) {
    throw UsageError("fit takes one type of GPU at a time");
  }
  return shorthand;
}

void set_shorthand(Submission& submission, const GpuShorthand& shorthand) {
  if (submission.shorthand) {
    throw UsageError("the number of GPUs is given twice");
  }
  submission.shorthand = shorthand;
}

}  // namespace

const std::string& TypedRequest::script_at(const std::string& path) {
  if (const std::string* known = find_value(scripts_, path)) return *known;
  constexpr size_t kLargestScript = 16 * os::kMebibyte;
  auto text = os::read_file(path, kLargestScript);
  if (!text) {
    throw UsageError(
        fmt::format("\"{}\" is neither COUNT, TYPE:COUNT nor a script that can be read: {}", path,
                    os::why_unread(kLargestScript)));
  }
  return scripts_[path] = std::move(*text);
}

Submission TypedRequest::read_as(const Scheduler& scheduler, std::string_view gpu_type_resource) {
  Submission submission = base_;
  submission.gpu_type_resource = gpu_type_resource;
  if (words_.empty() && !submission.vram && !submission.shorthand) {
    throw UsageError(
        fmt::format("fit needs a request, such as 4, a100:4, {}'s flags or a job script",
                    scheduler.terms().submit));
  }

  for (const std::string& word : scheduler.read_flags(words_, submission)) {
    if (operands_ == Operands::Refused) {
      throw UsageError(fmt::format("\"{}\" is no flag's value", excerpt(word)));
    }
    const bool names_a_file = !parse_int(word) && os::exists(word);
    if (const auto shorthand = names_a_file ? std::nullopt : read_gpu_shorthand(word)) {
      set_shorthand(submission, *shorthand);
    } else if (submission.script.empty()) {
      submission.script = word;
    } else {
      throw UsageError(fmt::format("fit takes one job script, and \"{}\" would be a second", word));
    }
  }
  if (!submission.script.empty()) {
    scheduler.read_script(script_at(submission.script), submission.script, submission);
  }
  scheduler.settle_request(submission);
  return submission;
}

Submission read_request(const Scheduler& scheduler, std::string_view text) {
  Submission submission;
  for (const std::string& word : scheduler.read_flags(split_words(text), submission)) {
    const auto shorthand = read_gpu_shorthand(word);
    if (!shorthand) {
      throw UsageError(fmt::format("\"{}\" is not COUNT or TYPE:COUNT", word));
    }
    set_shorthand(submission, *shorthand);
  }
  scheduler.settle_request(submission);
  return submission;
}

}  // namespace cs::scheduler
