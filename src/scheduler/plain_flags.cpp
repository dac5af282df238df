#include "cluster_status/scheduler/plain_flags.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/scheduler/directives.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::scheduler {
namespace {

struct CommonFlag {
  std::string_view name;
  /// Empty where it has none.
  std::string_view letter;
  /// With any other value, the letter is the scheduler's own flag.
  bool takes_a_number = false;
};

constexpr auto kCommonFlags = std::to_array<CommonFlag>({
    {.name = "time", .letter = "-t"},
    {.name = "cpus-per-task", .letter = "-c", .takes_a_number = true},
    {.name = "mem"},
    {.name = "nodes", .letter = "-N", .takes_a_number = true},
    {.name = "partition", .letter = "-p"},
    {.name = "account", .letter = "-A"},
    {.name = "gres"},
});

bool is_common(const GivenFlag& flag) {
  return flag.source == GivenFlag::Source::CommandLine &&
         find_by_name(kCommonFlags, flag.name) != nullptr;
}

std::optional<GivenFlag> take_common_flag(std::span<const std::string>& words) {
  for (const CommonFlag& flag : kCommonFlags) {
    std::string_view value = words.front();
    const bool is_short = !flag.letter.empty() && consume_prefix(value, flag.letter);
    const bool is_long = !is_short && before(value, '=') == fmt::format("--{}", flag.name);
    if (!is_short && !is_long) continue;
    if (is_long) {
      take_until(value, '=');
    }

    const bool value_follows = value.empty() && words.size() > 1;
    if (value_follows) {
      value = words[1];
    }
    if (is_short && flag.takes_a_number && !parse_int(value)) return std::nullopt;
    if (value.empty()) {
      throw UsageError(fmt::format("{} needs a value", excerpt(words.front())));
    }
    words = words.subspan(value_follows ? 2 : 1);
    return GivenFlag{.name = std::string(flag.name), .value = std::string(value)};
  }
  return std::nullopt;
}

// As for Slurm: a bare number is minutes.
seconds require_time(const GivenFlag& flag) {
  const auto time =
      is_alpha(flag.value.back()) ? parse_duration(to_lower(flag.value)) : parse_clock(flag.value);
  if (!time || *time <= 0s) throw mistake_in(flag, "that is no time such as 90, 2h or 2:00:00");
  return *time;
}

int64_t require_memory(const GivenFlag& flag) {
  const auto size = parse_mebibytes(flag.value);
  if (!size || *size <= 0) throw mistake_in(flag, "that is no size such as 64G");
  return *size;
}

// "gpu:2" or "gpu:a100:2".
void read_gres_flag(const GivenFlag& flag, CommonRequest& request) {
  std::string_view rest = flag.value;
  if (take_until(rest, ':') != "gpu" || contains(rest, ',')) {
    throw mistake_in(flag, "any other than gpu:COUNT or gpu:TYPE:COUNT is only for Slurm");
  }
  if (!rest.empty() && !parse_int(rest)) {
    request.gpu_type = take_until(rest, ':');
  }
  request.gpus = rest.empty() ? 1 : require_count(flag, rest);
}

void read_directive(const FlagSyntax& syntax, std::string_view line, const std::string& place,
                    Submission& submission) {
  try {
    const std::vector<std::string> all = directive_words(line);
    std::span<const std::string> words = all;
    while (!words.empty()) {
      if (!words.front().starts_with('-')) {
        throw UsageError(fmt::format("\"{}\" is no flag", excerpt(words.front())));
      }
      GivenFlag& flag = submission.flags.emplace_back(syntax.take_flag(words));
      flag.source = GivenFlag::Source::Script;
      flag.place = place;
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", place, error.what()));
  }
}

}  // namespace

std::vector<std::string> read_plain_flags(const FlagSyntax& syntax,
                                          const std::vector<std::string>& words,
                                          Submission& submission) {
  std::vector<std::string> others;
  std::span<const std::string> rest = words;
  while (!rest.empty()) {
    const std::string& word = rest.front();
    if (!word.starts_with('-')) {
      others.push_back(word);
      rest = rest.subspan(1);
    } else if (auto common = take_common_flag(rest)) {
      submission.flags.push_back(std::move(*common));
    } else if (word.starts_with("--")) {
      throw UsageError(fmt::format(
          "fit does not take {} on {}. It takes -t, -c, --mem, -N, -p and -A, and {}'s own flags",
          excerpt(before(word, '=')), syntax.scheduler, syntax.scheduler));
    } else {
      submission.flags.push_back(syntax.take_flag(rest));
    }
  }
  return others;
}

void read_plain_script(const FlagSyntax& syntax, std::string_view text, std::string_view name,
                       Submission& submission) {
  if (contains(text, "\r\n")) {
    add_unique(submission.warnings,
               fmt::format("{} has Windows line ends, on which its shell will fail", name));
  }
  const std::string script = decode_text_file(text);
  bool has_own = false;
  bool is_past_first_command = false;
  std::string_view foreign;
  int64_t number = 0;
  for (const std::string_view line : split_lines(script)) {
    ++number;
    std::string_view rest = line;
    const std::string_view first_word = take_word(rest);
    if (first_word != syntax.directive) {
      is_past_first_command |= !first_word.empty() && !first_word.starts_with('#');
      foreign = equals_any(first_word, {"#SBATCH", "#PBS", "#BSUB"}) ? first_word : foreign;
    } else if (is_past_first_command) {
      add_unique(submission.warnings, fmt::format("{}:{}: a {} line after a command is ignored",
                                                  name, number, syntax.directive));
    } else {
      has_own = true;
      read_directive(syntax, rest, fmt::format("{}:{}", name, number), submission);
    }
  }
  if (!has_own && !foreign.empty()) {
    throw UsageError(fmt::format("{} has {} lines, and {} reads only {} lines", name, foreign,
                                 syntax.scheduler, syntax.directive));
  }
}

CommonRequest common_request_of(const Submission& submission) {
  CommonRequest request;
  for (const GivenFlag& flag : submission.flags) {
    if (!is_common(flag)) continue;
    if (flag.name == "time") {
      request.time = require_time(flag);
    } else if (flag.name == "cpus-per-task") {
      request.cpus = require_count(flag, flag.value);
    } else if (flag.name == "mem") {
      request.memory = require_memory(flag);
    } else if (flag.name == "nodes") {
      request.nodes = require_count(flag, flag.value);
    } else if (flag.name == "partition") {
      request.partitions = split_list(flag.value);
    } else if (flag.name == "account") {
      request.account = flag.value;
    } else {
      read_gres_flag(flag, request);
    }
  }

  if (const auto& shorthand = submission.shorthand) {
    if (request.gpus && shorthand->count) throw UsageError("the number of GPUs is given twice");
    request.gpus = request.gpus ? request.gpus : shorthand->count;
    request.gpu_type = std::string(first_non_empty({shorthand->type, request.gpu_type}));
  }
  request.implies_a_gpu = !request.gpu_type.empty() || submission.vram;
  return request;
}

std::vector<GivenFlag> own_flags_of(const Submission& submission) {
  std::vector<GivenFlag> flags = submission.flags;
  std::erase_if(flags, is_common);
  std::ranges::stable_sort(flags, {}, &GivenFlag::source);
  return flags;
}

std::vector<std::string> flags_to_repeat(const Submission& submission,
                                         const std::vector<std::string_view>& written) {
  std::vector<std::string> words;
  for (const GivenFlag& flag : own_flags_of(submission)) {
    if (flag.source != GivenFlag::Source::CommandLine || contains(written, flag.name)) continue;
    words.push_back("-" + flag.name);
    if (!flag.value.empty()) {
      words.push_back(flag.value);
    }
  }
  return words;
}

void finish_plain_request(const CommonRequest& common, Request request, Submission& submission) {
  request.vram = submission.vram;
  if (common.time) {
    request.time = common.time;
  }
  if (!common.partitions.empty()) {
    request.partitions = common.partitions;
  }
  if (!common.account.empty()) {
    request.account = common.account;
  }

  if (request.is_deferred) {
    add_unique(submission.warnings,
               "The job waits for a hold, a time or another job first; this is as if it did not");
  }
  if (!submission.script.empty() && !request.wants_gpus()) {
    add_unique(submission.warnings, submission.script + " asks for no GPU");
  }
  submission.request = std::move(request);
}

void set_array(const GivenFlag& flag, std::string_view list, Request& request) {
  const bool is_a_list = list.find_first_not_of("0123456789-,:%") == std::string_view::npos;
  if (!is_a_list || count_range(list) == 0) {
    throw mistake_in(flag, "that is no range of tasks such as 1-10");
  }
  request.array_tasks = count_range(list);
  if (contains(list, '%')) {
    request.array_throttle = require_count(flag, after_last(list, '%'));
  }
}

UsageError mistake_in(const GivenFlag& flag, std::string_view trouble) {
  return UsageError(fmt::format("{}{}{}{} {}: {}", flag.place, flag.place.empty() ? "" : ": ",
                                is_common(flag) ? "--" : "-", flag.name, excerpt(flag.value, 60),
                                trouble));
}

int64_t require_count(const GivenFlag& flag, std::string_view text, int64_t least) {
  constexpr int64_t kMost = 1'000'000;
  const auto count = parse_count(text);
  if (!count || *count < least || *count > kMost) {
    throw mistake_in(
        flag, fmt::format("\"{}\" is not a number from {} to {}", excerpt(text), least, kMost));
  }
  return *count;
}

void warn_of_unweighed(std::string_view part, Submission& submission) {
  add_unique(submission.warnings,
             fmt::format("fit does not weigh {}, so the job may start later than it says",
                         excerpt(part, 60)));
}

}  // namespace cs::scheduler
