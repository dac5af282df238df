#include "sbatch_request.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include "cluster_status/model/request.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "sbatch_flags.h"

namespace cs::slurm {
namespace {

using scheduler::GivenFlag;
using scheduler::Submission;

bool is_memory_flag(const GivenFlag& flag) {
  return equals_any(flag.name, {"mem", "mem-per-cpu", "mem-per-gpu"});
}

void apply_flag(const GivenFlag& given, Request& request) {
  const SbatchFlag* flag = sbatch_flag_named(given.name);
  if (flag == nullptr || flag->apply == nullptr) return;
  try {
    flag->apply(request, flag->name, given.value);
  } catch (const UsageError& error) {
    if (given.place.empty()) {
      throw;
    }
    throw UsageError(fmt::format("{}: {}", given.place, error.what()));
  }
}

Request request_of_one(const GivenFlag& given) {
  Request request;
  apply_flag(given, request);
  return request;
}

void warn_about(const GivenFlag& given, std::vector<std::string>& warnings) {
  const SbatchFlag* flag = sbatch_flag_named(given.name);
  if (flag != nullptr && flag->affects_placement && flag->apply == nullptr) {
    add_unique(
        warnings,
        fmt::format(
            "--{} affects when or where a job starts, and is not modelled: the answer ignores it",
            given.name));
  }
  if (given.name == "constraint" && !features_match(given.value, "").has_value()) {
    add_unique(warnings,
               "--constraint with counts or brackets is not modelled: the answer ignores it");
  }
  if (given.source == GivenFlag::Source::Environment) {
    add_unique(warnings, fmt::format("{}={} in your environment applies, unless you give --{}",
                                     given.place, excerpt(given.value), given.name));
  }
}

void warn_of_mixed_typing(const std::vector<GivenFlag>& flags, std::vector<std::string>& warnings) {
  bool some_have_a_type = false;
  bool some_have_none = false;
  for (const GivenFlag& flag : flags) {
    const Request alone = request_of_one(flag);
    if (alone.wants_gpus()) {
      (alone.gpu_type.empty() ? some_have_none : some_have_a_type) = true;
    }
  }
  if (some_have_a_type && some_have_none) {
    add_unique(warnings,
               "sbatch refuses GPUs that are asked for both with and without a type; the line "
               "below names it in each flag");
  }
}

void prefer_gres_to_per_node_flag(const std::vector<GivenFlag>& flags, Request& request) {
  const GivenFlag* gres = find_by_name(flags, "gres");
  if (gres == nullptr) return;
  if (const auto count = request_of_one(*gres).gpus_per_node) {
    request.gpus_per_node = count;
  }
}

void apply_shorthand(const scheduler::GpuShorthand& shorthand, const Submission& submission,
                     Request& request) {
  const auto asks_for_gpus = [](const GivenFlag& flag) {
    return flag.source == GivenFlag::Source::CommandLine && request_of_one(flag).wants_gpus();
  };
  if (std::ranges::any_of(submission.flags, asks_for_gpus)) {
    throw UsageError("the number of GPUs is given twice");
  }

  if (!shorthand.type.empty()) {
    request.gpu_type = shorthand.type;
  }
  if (!shorthand.count && request.wants_gpus()) return;
  const int64_t count = shorthand.count.value_or(1);
  request.gpus_per_node = count;
  request.gpus_per_task.reset();
  // A script's total stays in force unless the line has its own.
  if (request.gpus) {
    const int64_t tasks = request.tasks.value_or(1);
    request.gpus = count * request.min_nodes.value_or(
                               divide_rounding_up(tasks, request.tasks_per_node.value_or(tasks)));
  }
}

void imply_gpus_from_tasks(Request& request) {
  if (!request.tasks_per_gpu || request.wants_gpus()) return;
  if (request.tasks ? *request.tasks % *request.tasks_per_gpu != 0 : !request.min_nodes) {
    throw UsageError("--ntasks-per-gpu needs a number of GPUs, or a multiple of it in --ntasks");
  }
  request.gpus = request.tasks ? *request.tasks / *request.tasks_per_gpu : request.min_nodes;
}

// sbatch uses no more nodes than there are tasks.
void lower_nodes_to_tasks(Request& request, std::vector<std::string>& warnings) {
  if (!request.tasks || !request.min_nodes) return;
  if (*request.tasks < *request.min_nodes) {
    add_unique(warnings, fmt::format("sbatch lowers --nodes from {} to {}, the number of tasks",
                                     *request.min_nodes, *request.tasks));
    request.min_nodes = request.tasks;
    request.max_nodes.reset();
  } else if (request.max_nodes) {
    request.max_nodes = std::min(request.max_nodes, request.tasks);
  }
}

void check_gpu_counts(const Request& request) {
  if (request.gpus && request.gpus < request.min_nodes) {
    throw UsageError("--gpus is less than the number of nodes");
  }
  if (request.gpus && request.gpus_per_node) {
    const int64_t nodes = *request.gpus / *request.gpus_per_node;
    const int64_t least = request.min_nodes.value_or(nodes);
    if (*request.gpus % *request.gpus_per_node != 0 || nodes < least ||
        nodes > request.max_nodes.value_or(least)) {
      throw UsageError("--gpus must be the GPUs of a node times the number of nodes");
    }
  }
}

void check_gpus_per_task(const Request& request) {
  if (!request.gpus_per_task) return;
  const int64_t per_task = *request.gpus_per_task;
  if (!request.tasks && !request.tasks_per_node && !request.gpus && !request.min_nodes) {
    throw UsageError("--gpus-per-task needs --ntasks, --ntasks-per-node, --nodes or --gpus");
  }
  if (request.gpus) {
    const int64_t implied = request.tasks_per_node
                                ? *request.tasks_per_node * request.min_nodes.value_or(1)
                                : *request.gpus / per_task;
    if (*request.gpus != per_task * request.tasks.value_or(implied)) {
      throw UsageError("--gpus must be --gpus-per-task times the number of tasks");
    }
  }
  if (request.gpus_per_node &&
      *request.gpus_per_node !=
          per_task * request.tasks_per_node.value_or(*request.gpus_per_node / per_task)) {
    throw UsageError("the GPUs of a node must be --gpus-per-task times the tasks of a node");
  }
}

void check_combinations(const Submission& submission, const std::vector<GivenFlag>& flags) {
  const Request& request = submission.request;
  if (std::ranges::count_if(flags, is_memory_flag) > 1) {
    throw UsageError(
        "--mem, --mem-per-cpu and --mem-per-gpu exclude each other, also between a script and the "
        "command line");
  }
  if (request.cpus_per_gpu && request.cpus_per_task) {
    throw UsageError("--cpus-per-gpu and --cpus-per-task exclude each other");
  }
  if (request.mem_per_gpu && !request.wants_gpus()) {
    throw UsageError("--mem-per-gpu needs a number of GPUs");
  }
  if (request.min_nodes &&
      count_of(request.required_nodes) > request.max_nodes.value_or(*request.min_nodes)) {
    throw UsageError("--nodelist names more nodes than --nodes allows");
  }
  const GivenFlag* wrap = find_by_name(flags, "wrap");
  if (wrap != nullptr && wrap->source == GivenFlag::Source::CommandLine &&
      !submission.script.empty()) {
    throw UsageError("--wrap and a job script exclude each other");
  }
  if (submission.interactive && (request.array_tasks || wrap != nullptr)) {
    throw UsageError("--interactive excludes --array and --wrap");
  }
  check_gpu_counts(request);
  check_gpus_per_task(request);
}

}  // namespace

std::vector<GivenFlag> flags_in_force(const Submission& submission) {
  std::vector<GivenFlag> given = submission.flags;
  std::ranges::stable_sort(given, {}, &GivenFlag::source);
  std::vector<GivenFlag> flags;
  for (const GivenFlag& flag : given) {
    if (GivenFlag* earlier = find_by_name(flags, flag.name)) {
      *earlier = flag;
    } else {
      flags.push_back(flag);
    }
  }

  // A variable gives way to any flag for another kind of memory.
  const auto is_variable = [](const GivenFlag& flag) {
    return flag.source == GivenFlag::Source::Environment;
  };
  if (std::ranges::any_of(flags, [&](const GivenFlag& flag) {
        return is_memory_flag(flag) && !is_variable(flag);
      })) {
    std::erase_if(flags,
                  [&](const GivenFlag& flag) { return is_memory_flag(flag) && is_variable(flag); });
  }
  return flags;
}

void settle_sbatch_request(Submission& submission) {
  // sbatch refuses a bad value even where a later flag replaces it.
  std::ranges::for_each(submission.flags, request_of_one);

  const std::vector<GivenFlag> flags = flags_in_force(submission);
  Request& request = submission.request;
  request = {.vram = submission.vram};
  for (const GivenFlag& flag : flags) {
    apply_flag(flag, request);
    warn_about(flag, submission.warnings);
    request.is_deferred =
        request.is_deferred || equals_any(flag.name, {"begin", "dependency", "hold"});
  }
  prefer_gres_to_per_node_flag(flags, request);
  warn_of_mixed_typing(flags, submission.warnings);

  if (request.tasks_per_gpu && (request.gpus_per_task || request.tasks_per_node)) {
    throw UsageError("--ntasks-per-gpu excludes --gpus-per-task and --ntasks-per-node");
  }
  lower_nodes_to_tasks(request, submission.warnings);
  if (submission.shorthand) {
    apply_shorthand(*submission.shorthand, submission, request);
  }
  imply_gpus_from_tasks(request);
  if (request.vram && !request.wants_gpus()) {
    request.gpus_per_node = 1;
  }
  if (!submission.script.empty() && !request.wants_gpus()) {
    add_unique(submission.warnings, submission.script + " asks for no GPU");
  }
  check_combinations(submission, flags);
}

}  // namespace cs::slurm
