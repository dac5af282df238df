#include "qsub_request.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/scheduler/plain_flags.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "qsub_resources.h"
#include "values.h"

namespace cs::pbs {
namespace {

using scheduler::CommonRequest;
using scheduler::GivenFlag;
using scheduler::Submission;

void apply_common_flags(const CommonRequest& common, ResourceList& list) {
  list.gpus = common.gpus ? common.gpus : list.gpus;
  list.cpus = common.cpus ? common.cpus : list.cpus;
  list.memory = common.memory ? common.memory : list.memory;
  if (common.implies_a_gpu && list.gpus.value_or(0) == 0) {
    list.gpus = 1;
  }
  if (!common.gpu_type.empty()) {
    list.gpu_type = common.gpu_type;
  }
  if (common.nodes > 1 && list.is_job_wide) {
    throw UsageError(
        "several nodes need -l select, which qsub refuses beside -l ncpus, ngpus or mem");
  }
  if (common.nodes) {
    list.chunks = *common.nodes;
    list.arrangement = "scatter";
  }
}

// Chunks that must lie apart are nodes. Others are tasks, which may share one.
Request request_of_chunks(const ResourceList& list) {
  const auto gpus = list.gpus > 0 ? list.gpus : std::nullopt;
  const auto memory = list.memory > 0 ? list.memory : std::nullopt;
  Request request{
      .gpu_type = gpus ? list.gpu_type : "", .cpus_per_task = list.cpus, .time = list.walltime};
  if (list.chunks == 1 || list.arrangement.ends_with("scatter")) {
    request.min_nodes = list.chunks;
    request.gpus_per_node = gpus;
    request.mem = memory;
  } else {
    request.tasks = list.chunks;
    request.gpus_per_task = gpus;
    request.mem_per_task = memory;
    if (list.arrangement == "pack") {
      request.min_nodes = 1;
    }
  }
  return request;
}

// A word is something that a node has or lacks. An amount is one that we do not count.
void add_other_resources(const ResourceList& list, Request& request, Submission& submission) {
  for (const std::string& item : list.in_chunk) {
    const std::string lower = to_lower(item);
    const std::string_view value = after_last(lower, '=');
    if (starts_with_any(lower, {"mpiprocs=", "ompthreads="})) continue;
    if (parse_size(value) || parse_double(value) || value == "false") {
      scheduler::warn_of_unweighed(item, submission);
    } else {
      request.attributes.push_back(lower);
    }
  }
  for (const std::string& word : list.placing) {
    request.whole_nodes = request.whole_nodes || word.starts_with("excl");
    if (word.starts_with("group=")) {
      scheduler::warn_of_unweighed("place=" + word, submission);
    }
  }
  for (const std::string& item : list.job_wide) {
    scheduler::warn_of_unweighed(item, submission);
  }
}

void apply_qsub_flag(const GivenFlag& flag, Request& request) {
  if (flag.name == "q") {
    request.partitions = split_list(before(flag.value, '@'));
  } else if (flag.name == "A") {
    request.account = flag.value;
  } else if (flag.name == "J") {
    scheduler::set_array(flag, flag.value, request);
  } else if (flag.name == "a" || (flag.value.empty() && contains(flag.name, 'h')) ||
             (flag.name == "W" && contains(flag.value, "depend=after"))) {
    request.is_deferred = true;
  }
}

std::string size_value(int64_t mebibytes) {
  return mebibytes % 1024 == 0 ? fmt::format("{}gb", mebibytes / 1024)
                               : fmt::format("{}mb", mebibytes);
}

std::vector<std::string> amounts_of_chunk(const Request& request) {
  std::vector<std::string> items;
  if (request.cpus_per_task) {
    items.push_back(fmt::format("ncpus={}", *request.cpus_per_task));
  }
  if (const auto gpus = request.tasks ? request.gpus_per_task : request.gpus_per_node) {
    items.push_back(fmt::format("ngpus={}", *gpus));
  }
  if (const auto memory = request.tasks ? request.mem_per_task : request.mem) {
    items.push_back("mem=" + size_value(*memory));
  }
  return items;
}

// Each is the value of a -l flag. They keep the script's style, since the line has to beat it.
std::vector<std::string> resources_for(const Request& request, const ResourceList& given,
                                       const Site& site) {
  std::vector<std::string> chunk = amounts_of_chunk(request);
  std::vector<std::string> job_wide;
  if (!request.gpu_type.empty()) {
    (given.type_is_job_wide ? job_wide : chunk)
        .push_back(fmt::format("{}={}", site.gpu_type_resource, request.gpu_type));
  }
  append(chunk, given.in_chunk);

  const int64_t chunks = request.tasks.value_or(request.min_nodes.value_or(1));
  if (!given.is_job_wide) {
    chunk.insert(chunk.begin(), fmt::format("select={}", chunks));
  }
  std::vector<std::string> resources{join(chunk, given.is_job_wide ? "," : ":")};

  std::vector<std::string> place = given.placing;
  const bool lies_apart = !request.tasks && chunks > 1 && given.arrangement != "vscatter";
  if (lies_apart || !given.arrangement.empty()) {
    place.insert(place.begin(), lies_apart ? "scatter" : given.arrangement);
  }
  if (!place.empty()) {
    resources.push_back("place=" + join(place, ":"));
  }
  if (request.time) {
    const int64_t total = request.time->count();
    resources.push_back(
        fmt::format("walltime={}:{:02}:{:02}", total / 3600, total / 60 % 60, total % 60));
  }
  append(resources, job_wide);
  append(resources, given.job_wide_on_line);
  std::erase(resources, "");
  return resources;
}

// Empty leaves it to the server.
std::string queue_for(const Request& request, const Submission& submission,
                      const Snapshot& snapshot) {
  if (!request.reservation.empty()) return request.reservation;
  const std::string name = request.partitions.empty() ? kAnyPartition : request.partitions.front();
  const Partition* partition = find_by_name(snapshot.partitions, name);
  const Route* route =
      partition == nullptr ? nullptr : partition->route_for(submission.request.partitions);
  if (route != nullptr) return route->name;
  return name == kAnyPartition ? "" : name;
}

}  // namespace

void settle_qsub_request(Submission& submission) {
  const CommonRequest common = scheduler::common_request_of(submission);
  ResourceList list = resource_list_of(submission);
  apply_common_flags(common, list);

  Request request = request_of_chunks(list);
  add_other_resources(list, request, submission);
  for (const GivenFlag& flag : scheduler::own_flags_of(submission)) {
    apply_qsub_flag(flag, request);
  }
  scheduler::finish_plain_request(common, std::move(request), submission);
}

std::vector<std::string> qsub_flags_for(const Request& request, const Submission& submission,
                                        const Snapshot& snapshot) {
  std::vector<std::string> flags;
  if (const std::string queue = queue_for(request, submission, snapshot); !queue.empty()) {
    append(flags, {"-q", queue});
  }
  for (const std::string& resources :
       resources_for(request, resource_list_of(submission), snapshot.site)) {
    append(flags, {"-l", resources});
  }
  if (!request.account.empty()) {
    append(flags, {"-A", request.account});
  }
  append(flags, scheduler::flags_to_repeat(submission, {"q", "l", "A"}));
  return flags;
}

std::string qsub_line(const std::vector<std::string>& flags, const Submission& submission) {
  if (submission.interactive) return "qsub -I " + shell_line(flags);
  if (contains(flags, "-I")) return "qsub " + shell_line(flags);
  return fmt::format("qsub {} {}", shell_line(flags),
                     shell_word(first_non_empty({submission.script, "job.sh"})));
}

}  // namespace cs::pbs
