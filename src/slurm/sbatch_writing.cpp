#include "sbatch_writing.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"
#include "sbatch_flags.h"
#include "sbatch_request.h"

namespace cs::slurm {
namespace {

using scheduler::GivenFlag;
using scheduler::Submission;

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
    add(name, *mebibytes == kWholeNode ? "0" : memory_value(*mebibytes));
  }

  void add_as_given(const GivenFlag& flag) { flags_.push_back(flag_as_given(flag)); }

  std::vector<std::string> finish() { return std::move(flags_); }

 private:
  std::vector<std::string> flags_;
};

// A flag replaces only the same flag of the script, and sbatch refuses two that disagree on the
// count or on having a type. So each that is in force is written.
void write_gpu_flags(const Request& request, const std::vector<GivenFlag>& given,
                     FlagWriter& flags) {
  const auto typed = [&](std::optional<int64_t> count) -> std::string {
    if (!count) return "";
    if (request.gpu_type.empty()) return std::to_string(*count);
    return fmt::format("{}:{}", request.gpu_type, *count);
  };

  const GivenFlag* given_gres = find_by_name(given, "gres");
  std::vector<std::string> gres = split_list(given_gres == nullptr ? "" : given_gres->value);
  const bool gres_has_gpus =
      std::erase_if(gres, [](std::string_view item) { return read_gres(item).is_gpu(); }) > 0;
  const bool has_per_node_flag = find_by_name(given, "gpus-per-node") != nullptr;
  if (request.gpus_per_node && (gres_has_gpus || !has_per_node_flag)) {
    std::erase(gres, "none");
    gres.insert(gres.begin(), "gpu:" + typed(request.gpus_per_node));
  }
  flags.add("gres", join(gres, ","));
  if (has_per_node_flag) {
    flags.add("gpus-per-node", typed(request.gpus_per_node));
  }
  flags.add("gpus", typed(request.gpus));
  if (find_by_name(given, "gpus-per-task") != nullptr) {
    flags.add("gpus-per-task", typed(request.gpus_per_task.value_or(0)));
  }
}

std::optional<int64_t> tasks_to_write(const Request& request) {
  const int64_t nodes = request.min_nodes.value_or(1);
  const int64_t gpus = request.gpus.value_or(nodes * request.gpus_per_node.value_or(0));
  if (request.tasks && request.tasks_per_gpu) {
    return std::min(gpus, kLargestCount) * *request.tasks_per_gpu;
  }
  // sbatch works this out itself only in the plainest cases.
  if (request.gpus_per_task && !request.tasks && !request.tasks_per_node) {
    return gpus == 0 ? nodes : gpus / *request.gpus_per_task;
  }
  return request.tasks;
}

// sbatch keeps the flag's name for a size of 0, which is all of a node's memory.
void write_memory_flag(const Request& request, const std::vector<GivenFlag>& given,
                       FlagWriter& flags) {
  for (const std::string_view name : {"mem-per-cpu", "mem-per-gpu"}) {
    if (request.mem && find_by_name(given, name) != nullptr) {
      flags.add_memory(name, kWholeNode);
      return;
    }
  }
  flags.add_memory("mem", request.mem);
  flags.add_memory("mem-per-cpu", request.mem_per_cpu);
  flags.add_memory("mem-per-gpu", request.mem_per_gpu);
}

// Names, output files and the like stay in the script.
bool is_repeated(const GivenFlag& given, const Submission& submission) {
  const SbatchFlag* flag = sbatch_flag_named(given.name);
  if (flag == nullptr || (flag->apply != nullptr && !flag->affects_placement)) return false;
  if (submission.interactive && flag->is_for_batch_only) return false;
  return flag->affects_placement || given.source == GivenFlag::Source::CommandLine;
}

}  // namespace

std::string flag_as_given(const GivenFlag& flag) {
  return flag.value.empty() ? "--" + flag.name : fmt::format("--{}={}", flag.name, flag.value);
}

std::string memory_value(int64_t mebibytes) {
  return mebibytes % 1024 == 0 ? fmt::format("{}G", mebibytes / 1024)
                               : fmt::format("{}M", mebibytes);
}

std::vector<std::string> sbatch_flags_for(const Request& request, const Submission& submission) {
  const std::vector<GivenFlag> given = flags_in_force(submission);
  FlagWriter flags;
  flags.add("partition", join(request.partitions, ","));
  write_gpu_flags(request, given, flags);
  if (request.min_nodes && request.max_nodes) {
    flags.add("nodes", fmt::format("{}-{}", *request.min_nodes, *request.max_nodes));
  } else {
    flags.add_count("nodes", request.min_nodes);
  }
  flags.add_count("ntasks", tasks_to_write(request));
  flags.add_count("ntasks-per-node", request.tasks_per_node);
  flags.add_count("cpus-per-task", request.cpus_per_task);
  flags.add_count("cpus-per-gpu", request.cpus_per_gpu);
  write_memory_flag(request, given, flags);
  if (request.time) {
    flags.add("time", request.time == kUnlimited ? "UNLIMITED" : format_clock(*request.time));
  }
  flags.add("constraint", request.constraint);
  flags.add("account", request.account);
  flags.add("qos", request.qos);
  flags.add("reservation", request.reservation);
  flags.add("exclude", join(request.excluded_nodes, ","));
  flags.add("nodelist", join(request.required_nodes, ","));
  for (const GivenFlag& flag : given) {
    if (is_repeated(flag, submission)) {
      flags.add_as_given(flag);
    }
  }
  return flags.finish();
}

std::string sbatch_line(const std::vector<std::string>& flags, const Submission& submission) {
  if (submission.interactive) return fmt::format("srun {} --pty $SHELL", shell_line(flags));
  if (submission.script.empty() && find_by_name(submission.flags, "wrap") != nullptr) {
    return "sbatch " + shell_line(flags);
  }
  return fmt::format("sbatch {} {}", shell_line(flags),
                     shell_word(first_non_empty({submission.script, "job.sh"})));
}

// The script is on this machine, so its flags go on the line, where the later ones beat them.
// --test-only comes first, so that no flag can take it for its value.
std::vector<std::string> sbatch_trial_command(const std::vector<std::string>& flags,
                                              const Submission& submission) {
  std::vector<std::string> command{"sbatch", "--test-only"};
  for (const GivenFlag& flag : submission.flags) {
    if (flag.source == GivenFlag::Source::Script) {
      command.push_back(flag_as_given(flag));
    }
  }
  append(command, flags);
  command.emplace_back("--wrap=true");
  return command;
}

scheduler::Trial read_sbatch_trial(const scheduler::Answer& answer) {
  using Verdict = scheduler::Trial::Verdict;
  constexpr int64_t kLongestMessage = 400;
  if (answer.status == 0) return {.verdict = Verdict::Accepted};
  if (answer.timed_out() || answer.was_not_found()) return {.message = answer.cause()};

  std::vector<std::string> lines;
  for (std::string_view line : split_lines(answer.error)) {
    consume_prefix(line, "sbatch: ");
    consume_prefix(line, "error: ");
    consume_prefix(line, "allocation failure: ");
    if (!trim(line).empty()) {
      add_unique(lines, trim(line));
    }
  }
  const std::string message = excerpt(join(lines, "; "), kLongestMessage);
  // The first of these may only mean that a reservation is in the way, and the job is then
  // accepted.
  const bool tells_nothing =
      message.empty() ||
      contains_any(to_lower(message),
                   {"node configuration is not available", "nodes are busy", "node not available",
                    "unable to contact", "timed out", "zero bytes"});
  return {.verdict = tells_nothing ? Verdict::Unknown : Verdict::Refused, .message = message};
}

}  // namespace cs::slurm
