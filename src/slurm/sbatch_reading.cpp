#include "sbatch_reading.h"

#include <array>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/scheduler/directives.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "flag_reader.h"
#include "foreign_directives.h"
#include "sbatch_flags.h"

namespace cs::slurm {
namespace {

using scheduler::GivenFlag;
using scheduler::Submission;

// People write 2d or 90m, which sbatch does not take.
void allow_time_units(GivenFlag& flag) {
  if (flag.name != "time" || flag.value.empty() || !is_alpha(flag.value.back())) return;
  const auto time = parse_duration(to_lower(flag.value));
  if (time && *time > 0s) {
    flag.value = format_clock(*time);
  }
}

class ScriptReader {
 public:
  ScriptReader(std::string_view name, Submission& submission)
      : name_(name), submission_(submission) {}

  void read(std::string_view script) {
    if (contains(script, "\r\n")) {
      warn(fmt::format("{} has Windows line ends, which sbatch refuses", name_));
    }
    if (!script.starts_with("#!")) {
      warn(fmt::format(
          "{}: sbatch refuses a script whose first line does not start with #!, as in #!/bin/bash",
          name_));
    }
    const std::string text = decode_text_file(script);
    int64_t number = 0;
    for (const std::string_view line : split_lines(text)) {
      collect_line(line, fmt::format("{}:{}", name_, ++number));
    }
    read_directives();

    if (find_by_name(submission_.flags, "ignore-pbs") != nullptr) return;
    for (const ForeignLine& line : foreign_lines_) {
      read_foreign_directive(line.text, line.place, submission_);
    }
  }

 private:
  struct ForeignLine {
    std::string text;
    std::string place;
  };

  void warn(std::string_view text) { add_unique(submission_.warnings, text); }

  void collect_line(std::string_view line, const std::string& place) {
    const std::string_view trimmed = trim(line);
    past_first_command_ = past_first_command_ || (!trimmed.empty() && !trimmed.starts_with('#'));
    if (starts_with_any(line, {"#PBS ", "#BSUB "}) && !past_first_command_) {
      foreign_lines_.push_back({.text = std::string(line), .place = place});
    }
    if (!starts_with_any(trimmed, {"#SBATCH", "#SLURM -"})) return;

    if (past_first_command_ ||
        !(consume_prefix(line, "#SBATCH") || consume_prefix(line, "#SLURM"))) {
      warn(place + ": sbatch ignores an #SBATCH line that is indented or follows a command");
      return;
    }
    try {
      append(words_, scheduler::directive_words(line));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", place, error.what()));
    }
    places_.resize(words_.size(), place);
  }

  // sbatch reads the words of all the lines as one command line.
  void read_directives() {
    FlagReader reader(words_);
    while (!reader.is_done()) {
      const std::string& place = places_[reader.position()];
      try {
        read_directive(reader, place);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", place, error.what()));
      }
    }
  }

  void read_directive(FlagReader& reader, const std::string& place) {
    if (!reader.is_at_flag()) {
      const std::string& word = reader.take_word();
      if (equals_any(word, {"hetjob", "packjob"})) {
        throw UsageError(fmt::format("heterogeneous jobs are not modelled ({})", word));
      }
      throw UsageError(fmt::format("\"{}\" is not a flag", printable(word)));
    }
    GivenFlag flag = find_sbatch_flag(reader.peek_flag()) == nullptr
                         ? take_unknown_flag(reader, place)
                         : reader.take_flag();
    flag.source = GivenFlag::Source::Script;
    flag.place = place;
    if (!flag.name.empty()) {
      submission_.flags.push_back(std::move(flag));
    }
  }

  // Sites add flags of their own. A short one gets no name.
  GivenFlag take_unknown_flag(FlagReader& reader, const std::string& place) {
    warn(
        fmt::format("{}: {}. The answer ignores it; sbatch refuses it unless it is your site's own",
                    place, unknown_flag_text(reader.peek_flag())));
    std::string_view word = reader.skip_flag();
    GivenFlag flag;
    const bool has_value = contains(word, '=');
    if (consume_prefix(word, "--")) {
      flag.name = take_until(word, '=');
      flag.value = word;
    }
    if (!has_value && !reader.is_done() && !reader.is_at_flag() &&
        places_[reader.position()] == place) {
      flag.value = reader.take_word();
    }
    return flag;
  }

  std::string_view name_;
  Submission& submission_;
  bool past_first_command_ = false;
  std::vector<std::string> words_;
  /// The file and line of each word.
  std::vector<std::string> places_;
  std::vector<ForeignLine> foreign_lines_;
};

struct FlagVariable {
  std::string_view name;
  std::string_view flag;
};

// Those that bear on where and when a job starts.
constexpr auto kFlagVariables = std::to_array<FlagVariable>({
    {"SBATCH_ACCOUNT", "account"},
    {"SBATCH_ARRAY_INX", "array"},
    {"SBATCH_CLUSTERS", "clusters"},
    {"SBATCH_CONSTRAINT", "constraint"},
    {"SBATCH_CPUS_PER_GPU", "cpus-per-gpu"},
    {"SBATCH_EXCLUSIVE", "exclusive"},
    {"SBATCH_GPUS", "gpus"},
    {"SBATCH_GPUS_PER_NODE", "gpus-per-node"},
    {"SBATCH_GPUS_PER_TASK", "gpus-per-task"},
    {"SBATCH_GRES", "gres"},
    {"SBATCH_HINT", "hint"},
    {"SBATCH_MEM_PER_CPU", "mem-per-cpu"},
    {"SBATCH_MEM_PER_GPU", "mem-per-gpu"},
    {"SBATCH_MEM_PER_NODE", "mem"},
    {"SBATCH_PARTITION", "partition"},
    {"SBATCH_QOS", "qos"},
    {"SBATCH_RESERVATION", "reservation"},
    {"SBATCH_THREADS_PER_CORE", "threads-per-core"},
    {"SBATCH_TIMELIMIT", "time"},
});

}  // namespace

std::vector<std::string> read_sbatch_flags(const std::vector<std::string>& words,
                                           Submission& submission) {
  std::vector<std::string> others;
  FlagReader reader(words);
  while (!reader.is_done()) {
    if (reader.is_at_flag()) {
      allow_time_units(submission.flags.emplace_back(reader.take_flag()));
    } else {
      others.push_back(reader.take_word());
    }
  }
  return others;
}

void read_sbatch_script(std::string_view script, std::string_view name, Submission& submission) {
  ScriptReader(name, submission).read(script);
}

void read_sbatch_environment(std::string_view variables, Submission& submission) {
  for (std::string_view value : split_lines(variables)) {
    const FlagVariable* variable = find_by_name(kFlagVariables, take_until(value, '='));
    if (variable == nullptr || value.empty()) continue;
    submission.flags.push_back({.name = std::string(variable->flag),
                                .value = std::string(value),
                                .source = GivenFlag::Source::Environment,
                                .place = std::string(variable->name)});
  }
}

}  // namespace cs::slurm
