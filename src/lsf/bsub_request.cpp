#include "bsub_request.h"

#include <algorithm>
#include <chrono>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "bsub_shape.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::lsf {
namespace {

using scheduler::CommonRequest;
using scheduler::GivenFlag;
using scheduler::Submission;

// A job whose hosts are known has one task on each, with all of its slots there.
Request request_of_shape(const BsubShape& shape, const CommonRequest& common) {
  Request request{.gpu_type = std::string(first_non_empty({common.gpu_type, shape.gpu_model})),
                  .mem = common.memory};
  request.min_nodes = common.nodes ? common.nodes : shape.hosts();
  if (common.cpus && !request.min_nodes) {
    request.min_nodes = 1;
  }
  if (request.min_nodes) {
    request.cpus_per_task = common.cpus.value_or(shape.slots_on_each());
  } else {
    request.tasks = shape.slots;
  }

  if (common.gpus) {
    request.gpus_per_node = common.gpus;
  } else if (shape.gpus_are_per_slot && request.tasks) {
    request.gpus_per_task = shape.gpus;
  } else if (shape.gpus) {
    const int64_t times = shape.gpus_are_per_slot ? request.cpus_per_task.value_or(1) : 1;
    request.gpus_per_node = std::min(kLargestCount, *shape.gpus * times);
  } else if (common.implies_a_gpu) {
    request.gpus_per_node = 1;
  }
  return request;
}

// [HOURS:]MINUTES.
seconds require_run_limit(const GivenFlag& flag) {
  std::string_view text = before(flag.value, '/');
  const int64_t whole_hours =
      contains(text, ':') ? scheduler::require_count(flag, take_until(text, ':'), 0) : 0;
  return hours(whole_hours) +
         minutes(scheduler::require_count(flag, text, whole_hours > 0 ? 0 : 1));
}

void apply_bsub_flag(const GivenFlag& flag, Request& request, Submission& submission) {
  if (flag.name == "q") {
    request.partitions = split_words(flag.value);
  } else if (flag.name == "W") {
    request.time = require_run_limit(flag);
  } else if (flag.name == "P") {
    request.account = flag.value;
  } else if (flag.name == "x") {
    request.whole_nodes = true;
  } else if (flag.name == "J" && contains(flag.value, '[')) {
    const std::string_view name = flag.value;
    scheduler::set_array(flag, replace_all(name.substr(name.find('[') + 1), "]", ""), request);
  } else if (equals_any(flag.name, {"w", "b", "H"})) {
    request.is_deferred = true;
  } else if (equals_any(flag.name, {"m", "app", "U", "nnodes"})) {
    scheduler::warn_of_unweighed(fmt::format("-{} {}", flag.name, flag.value), submission);
  }
}

void warn_of_what_is_unweighed(const BsubShape& shape, const Request& request,
                               Submission& submission) {
  for (const std::string& requirement : shape.requirements) {
    scheduler::warn_of_unweighed(requirement, submission);
  }
  for (const std::string& option : shape.gpu_options.value_or(std::vector<std::string>())) {
    if (!starts_with_any(option, {"mode=", "j_exclusive=", "mps="})) {
      scheduler::warn_of_unweighed(option, submission);
    }
  }
  if (request.mem) {
    scheduler::warn_of_unweighed("memory on LSF", submission);
  }
}

// We offer only cards that no job has, so the line keeps others off them, unless the user's own
// -gpu decides that.
std::string gpu_value(const Request& request, const BsubShape& shape) {
  std::vector<std::string> parts{request.gpus_per_task
                                     ? fmt::format("num={}/task", *request.gpus_per_task)
                                     : fmt::format("num={}", request.gpus_per_node.value_or(1))};
  append(parts, shape.gpu_options.value_or(std::vector<std::string>{"j_exclusive=yes"}));
  if (!request.gpu_type.empty()) {
    parts.push_back("gmodel=" + request.gpu_type);
  }
  return join(parts, ":");
}

// The script's are repeated, since ours take their place.
std::vector<std::string> requirements_for(const Request& request, const BsubShape& shape) {
  std::vector<std::string> requirements = shape.requirements;
  if (request.mem) {
    requirements.push_back(fmt::format("rusage[mem={}MB/host]", *request.mem));
  }
  if (request.min_nodes == 1) {
    requirements.emplace_back("span[hosts=1]");
  } else if (request.min_nodes) {
    requirements.push_back(fmt::format("span[ptile={}]", request.cpus_per_task.value_or(1)));
  }
  return requirements;
}

int64_t slots_for(const Request& request, const BsubShape& shape) {
  if (request.tasks) return *request.tasks;
  const bool is_as_given =
      request.min_nodes == shape.hosts() && request.cpus_per_task == shape.slots_on_each();
  return is_as_given ? shape.slots.value_or(1)
                     : request.min_nodes.value_or(1) * request.cpus_per_task.value_or(1);
}

}  // namespace

void settle_bsub_request(Submission& submission) {
  const CommonRequest common = scheduler::common_request_of(submission);
  const BsubShape shape = shape_of(submission);
  Request request = request_of_shape(shape, common);
  for (const GivenFlag& flag : scheduler::own_flags_of(submission)) {
    apply_bsub_flag(flag, request, submission);
  }
  warn_of_what_is_unweighed(shape, request, submission);
  scheduler::finish_plain_request(common, std::move(request), submission);
}

std::vector<std::string> bsub_flags_for(const Request& request, const Submission& submission) {
  const BsubShape shape = shape_of(submission);
  std::vector<std::string> flags;
  if (!request.partitions.empty() && request.partitions.front() != kAnyPartition) {
    append(flags, {"-q", request.partitions.front()});
  }
  append(flags, {"-n", std::to_string(slots_for(request, shape))});
  for (const std::string& requirement : requirements_for(request, shape)) {
    append(flags, {"-R", requirement});
  }
  if (request.wants_gpus()) {
    append(flags, {"-gpu", gpu_value(request, shape)});
  }
  if (request.time) {
    const int64_t total = std::chrono::ceil<minutes>(*request.time).count();
    append(flags, {"-W", fmt::format("{}:{:02}", total / 60, total % 60)});
  }
  if (!request.account.empty()) {
    append(flags, {"-P", request.account});
  }
  append(flags, scheduler::flags_to_repeat(submission, {"q", "n", "R", "gpu", "W", "P"}));
  return flags;
}

// bsub reads a script's directives only from its standard input.
std::string bsub_line(const std::vector<std::string>& flags, const Submission& submission) {
  if (submission.interactive) return fmt::format("bsub -Is {} $SHELL", shell_line(flags));
  return fmt::format("bsub {} < {}", shell_line(flags),
                     shell_word(first_non_empty({submission.script, "job.sh"})));
}

}  // namespace cs::lsf
