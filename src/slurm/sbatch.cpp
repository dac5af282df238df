#include "sbatch.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "sbatch_flags.h"

namespace cs::slurm {
namespace {

using scheduler::Submission;

struct GivenFlag {
  const SbatchFlag& flag;
  std::string value;
};

bool is_flag_word(std::string_view word) { return word.size() >= 2 && word.front() == '-'; }

// Reads the flag at `words[at]`, and leaves `at` on the last word that it took.
GivenFlag take_flag(const std::vector<std::string>& words, size_t& at) {
  const std::string& word = words[at];
  const SbatchFlag& flag = find_sbatch_flag(word);
  const bool is_long = word.starts_with("--");
  if (is_long && contains(word, '=')) {
    return {.flag = flag, .value = word.substr(word.find('=') + 1)};
  }
  if (!is_long && word.size() > 2) return {.flag = flag, .value = word.substr(2)};
  if (flag.value != SbatchFlag::Value::Required) return {.flag = flag};

  if (at + 1 == words.size()) {
    throw UsageError(fmt::format("--{} needs a value", flag.name));
  }
  ++at;
  return {.flag = flag, .value = words[at]};
}

void apply_flag(const GivenFlag& given, Submission& submission) {
  const SbatchFlag& flag = given.flag;
  if (flag.name == "constraint" && !features_match(given.value, "").has_value()) {
    submission.warnings.emplace_back(
        "--constraint with counts or brackets is not modelled: the answer ignores it");
  }
  if (flag.apply != nullptr) {
    flag.apply(submission.request, flag.name, given.value);
    return;
  }

  if (flag.affects_placement) {
    add_unique(
        submission.warnings,
        fmt::format(
            "--{} affects when or where a job starts, and is not modelled: the answer ignores it",
            flag.name));
  }
  std::string text = fmt::format("--{}", flag.name);
  if (!given.value.empty()) {
    text += "=" + given.value;
  }
  submission.other_flags.push_back(
      {.text = std::move(text), .affects_placement = flag.affects_placement});
}

// The words of an #SBATCH line. Quotes group them, and # starts a comment.
std::vector<std::string> directive_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  while (!line.empty() && line.front() != '#') {
    const char c = line.front();
    line.remove_prefix(1);
    if (is_space(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
    }
    in_word = true;

    if (c != '"' && c != '\'') {
      words.back() += c;
    } else if (contains(line, c)) {
      words.back() += take_until(line, c);
    } else {
      throw UsageError("a quote is not closed");
    }
  }
  return words;
}

void read_directive(std::string_view line, Submission& submission) {
  const std::vector<std::string> others = read_sbatch_flags(directive_words(line), submission);
  if (others.empty()) return;
  if (equals_any(others.front(), {"hetjob", "packjob"})) {
    throw UsageError(fmt::format("heterogeneous jobs are not modelled ({})", others.front()));
  }
  throw UsageError(fmt::format("\"{}\" is not a flag", printable(others.front())));
}

/// Collects flags, and leaves out those that have no value.
class FlagWriter {
 public:
  void add(std::string_view name, std::string_view value) {
    if (!value.empty()) {
      flags_.push_back(fmt::format("--{}={}", name, value));
    }
  }

  void add_count(std::string_view name, std::optional<int64_t> count) {
    if (count) {
      add(name, std::to_string(*count));
    }
  }

  void add_memory(std::string_view name, std::optional<int64_t> mebibytes) {
    if (!mebibytes) return;
    if (*mebibytes == kWholeNode) {
      add(name, "0");
    } else if (*mebibytes % 1024 == 0) {
      add(name, fmt::format("{}G", *mebibytes / 1024));
    } else {
      add(name, fmt::format("{}M", *mebibytes));
    }
  }

  void add_switch(std::string_view name) { flags_.push_back(fmt::format("--{}", name)); }

  std::vector<std::string> finish() { return std::move(flags_); }

 private:
  std::vector<std::string> flags_;
};

void write_gpu_flags(const Request& request, FlagWriter& flags) {
  const auto typed = [&](std::optional<int64_t> count) -> std::string {
    if (!count) return "";
    if (request.gpu_type.empty()) return std::to_string(*count);
    return fmt::format("{}:{}", request.gpu_type, *count);
  };

  std::vector<std::string> gres;
  if (request.uses_per_node_flag) {
    flags.add("gpus-per-node", typed(request.gpus_per_node));
  } else if (request.gpus_per_node) {
    gres.push_back("gpu:" + typed(request.gpus_per_node));
  }
  for (const auto& [name, count] : request.extras) {
    gres.push_back(fmt::format("{}:{}", name, count));
  }
  flags.add("gres", join(gres, ","));
  flags.add("gpus", typed(request.gpus));
  flags.add("gpus-per-task", typed(request.gpus_per_task));
}

}  // namespace

std::vector<std::string> read_sbatch_flags(const std::vector<std::string>& words,
                                           Submission& submission) {
  std::vector<std::string> others;
  for (size_t at = 0; at < words.size(); ++at) {
    if (is_flag_word(words[at])) {
      apply_flag(take_flag(words, at), submission);
    } else {
      others.push_back(words[at]);
    }
  }
  return others;
}

void read_sbatch_directives(std::string_view script, std::string_view name,
                            Submission& submission) {
  constexpr std::string_view kDirective = "#SBATCH";
  if (contains(script, "\r\n")) {
    submission.warnings.push_back(
        fmt::format("{} has Windows line ends, which sbatch refuses", name));
  }

  const std::string text = decode_text_file(script);
  bool past_first_command = false;
  int64_t number = 0;
  for (std::string_view line : split_lines(text)) {
    ++number;
    const std::string_view trimmed = trim(line);
    if (!trimmed.empty() && !trimmed.starts_with('#')) {
      past_first_command = true;
    }
    if (!trimmed.starts_with(kDirective)) continue;

    if (past_first_command || !consume_prefix(line, kDirective)) {
      submission.warnings.push_back(
          fmt::format("{}:{}: sbatch ignores an #SBATCH line that is indented or follows a command",
                      name, number));
      continue;
    }
    try {
      read_directive(line, submission);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}:{}: {}", name, number, error.what()));
    }
  }
}

void check_sbatch_request(const Request& request) {
  if (request.cpus_per_gpu && request.cpus_per_task) {
    throw UsageError("--cpus-per-gpu and --cpus-per-task exclude each other");
  }
  if ((request.cpus_per_gpu || request.mem_per_gpu) && !request.wants_gpus()) {
    throw UsageError("--cpus-per-gpu and --mem-per-gpu need a number of GPUs");
  }
  if (request.gpus && request.gpus < request.min_nodes) {
    throw UsageError("--gpus is less than the number of nodes");
  }
  if (request.gpus_per_task && !request.tasks && !request.tasks_per_node && !request.gpus) {
    throw UsageError("--gpus-per-task needs --ntasks, --ntasks-per-node or --gpus");
  }
}

std::vector<std::string> sbatch_flags_for(const Request& request) {
  FlagWriter flags;
  flags.add("partition", join(request.partitions, ","));
  write_gpu_flags(request, flags);
  if (request.min_nodes && request.max_nodes) {
    flags.add("nodes", fmt::format("{}-{}", *request.min_nodes, *request.max_nodes));
  } else {
    flags.add_count("nodes", request.min_nodes);
  }
  flags.add_count("ntasks", request.tasks);
  flags.add_count("ntasks-per-node", request.tasks_per_node);
  flags.add_count("cpus-per-task", request.cpus_per_task);
  flags.add_count("cpus-per-gpu", request.cpus_per_gpu);
  flags.add_memory("mem", request.mem);
  flags.add_memory("mem-per-cpu", request.mem_per_cpu);
  flags.add_memory("mem-per-gpu", request.mem_per_gpu);
  if (request.time) {
    flags.add("time", request.time == kUnlimited ? "UNLIMITED" : format_clock(*request.time));
  }
  flags.add("constraint", request.constraint);
  flags.add("account", request.account);
  flags.add("qos", request.qos);
  flags.add("reservation", request.reservation);
  flags.add("exclude", join(request.excluded_nodes, ","));
  flags.add("nodelist", join(request.required_nodes, ","));
  if (request.whole_nodes) {
    flags.add_switch("exclusive");
  } else if (request.one_user_per_node) {
    flags.add("exclusive", "user");
  }
  return flags.finish();
}

SubmitLine read_submit_line(std::string_view line) {
  SubmitLine told;
  std::vector<std::string> words = split_words(line);
  if (words.empty()) return told;

  // The line has lost its quotes, so the command in --wrap cannot be told from what follows it.
  const auto wrap = std::find_if(words.begin() + 1, words.end(),
                                 [](std::string_view word) { return word.starts_with("--wrap"); });
  const bool is_wrapped = wrap != words.end();
  for (auto word = wrap; word != words.end(); ++word) {
    std::string_view value = *word;
    if (consume_prefix(value, "--dependency=")) {
      told.dependency = value;
    }
  }
  words.erase(wrap, words.end());

  try {
    // The first word is the program. The first after it that is no flag is the script, and all
    // after that is the script's own.
    for (size_t at = 1; at < words.size() && told.script.empty(); ++at) {
      if (!is_flag_word(words[at])) {
        if (!is_wrapped) {
          told.script = words[at];
        }
        continue;
      }
      const GivenFlag given = take_flag(words, at);
      if (given.flag.name == "dependency") {
        told.dependency = given.value;
      } else if (given.flag.name == "output") {
        told.output = given.value;
      }
    }
  } catch (const UsageError&) {
    // Past a flag that we do not know, a value cannot be told from the script.
    return told;
  }
  return told;
}

}  // namespace cs::slurm
