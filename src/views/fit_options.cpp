#include "fit_options.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"

namespace cs::views {
namespace {

std::string one_of_text(std::vector<std::string> names) {
  if (names.size() < 2) return join(names, "");
  const std::string last = names.back();
  names.pop_back();
  return fmt::format("{} or {}", join(names, ", "), last);
}

std::string room_text(const FitOption& option) {
  std::string text = one_of_text(model_labels(option));
  if (option.later) return text;
  if (!text.empty()) {
    text += ", ";
  }
  return text + "room on " + ellipsize(join(option.nodes, ","), 40);
}

std::string array_text(int64_t tasks_now, int64_t tasks) {
  if (tasks_now == tasks) {
    return tasks == 1 ? "its one task starts now" : fmt::format("all {} tasks start now", tasks);
  }
  return fmt::format("{} of {} tasks {} now", tasks_now, tasks,
                     tasks_now == 1 ? "starts" : "start");
}

void add_queue_note(std::vector<std::string>& notes, const FitOption& option,
                    const Snapshot& snapshot) {
  if (option.later || snapshot.site.hides_jobs) return;
  if (!snapshot.queue_known) {
    notes.emplace_back("the queue is unknown");
  } else if (option.rivals > 0) {
    notes.push_back(fmt::format("{} waiting here may go first", option.rivals));
  }
}

// The user did not ask for these, and may have to answer for them.
void add_chosen_names(std::vector<std::string>& notes, const Request& chosen,
                      const Request& asked) {
  if (chosen.account != asked.account) {
    notes.push_back("charged to account " + chosen.account);
  }
  if (chosen.qos != asked.qos) {
    notes.push_back("with QOS " + chosen.qos);
  }
  if (chosen.reservation != asked.reservation) {
    notes.push_back("in reservation " + chosen.reservation);
  }
}

}  // namespace

bool are_plans_known(const Snapshot& snapshot) {
  const auto has_pending_jobs = [](const Partition& partition) { return partition.pending > 0; };
  return snapshot.queue.plans_known ||
         (snapshot.queue_known && !snapshot.site.hides_jobs &&
          std::ranges::none_of(snapshot.partitions, has_pending_jobs));
}

std::vector<std::string> model_labels(const FitOption& option) {
  std::vector<std::string> labels;
  for (const GpuModel& model : option.models) {
    add_unique(labels, model.label);
  }
  return labels;
}

std::vector<std::string> option_notes(const FitOption& option, const Request& asked,
                                      const Snapshot& snapshot) {
  std::vector<std::string> notes;
  if (std::string room = room_text(option); !room.empty()) {
    notes.push_back(std::move(room));
  }
  if (option.tasks_now) {
    notes.push_back(array_text(*option.tasks_now, option.request.array_tasks.value_or(1)));
  }
  if (option.tasks_that_preempt > 0) {
    notes.push_back(fmt::format("{} of them by preempting", option.tasks_that_preempt));
  } else if (option.preempts > 0) {
    notes.push_back("preempts " + format_count(option.preempts, "running job"));
  }
  add_queue_note(notes, option, snapshot);
  if (option.mig) {
    notes.emplace_back("MIG slices, not whole cards");
  }
  if (option.preemptible) {
    notes.emplace_back("may be preempted");
  }
  if (option.takes_whole_nodes) {
    notes.emplace_back("takes whole nodes");
  }
  const Partition* partition = find_by_name(snapshot.partitions, option.partition());
  const Route* route = partition == nullptr ? nullptr : partition->route_for(asked.partitions);
  if (route != nullptr && option.request.reservation.empty()) {
    notes.push_back(fmt::format("through {}{}", route->name,
                                route->has_other_ends ? ", which may route it elsewhere" : ""));
  }
  add_chosen_names(notes, option.request, asked);
  if (option.default_time) {
    notes.push_back(fmt::format("default time limit of {}", format_duration(*option.default_time)));
  }
  if (option.cut_short_at) {
    notes.push_back(fmt::format("the reservation ends in {}, and may end the job",
                                format_duration(*option.cut_short_at - snapshot.now)));
  }
  if (option.short_budget) {
    notes.push_back(fmt::format("the budget of {} runs out before the time limit, and ends the job",
                                holder_text(option.short_budget->holder)));
  }
  return notes;
}

std::string change_text(const Alternative& alternative) {
  using Change = Alternative::Change;
  const Request& request = alternative.option.request;
  switch (alternative.change) {
    case Change::Partition:
      return "in another partition";
    case Change::Time:
      return fmt::format("with a limit of {}", format_duration(request.time.value_or(0s)));
    case Change::Gpus: {
      const int64_t total =
          request.gpus.value_or(request.gpus_per_task.value_or(0) * request.tasks.value_or(0));
      const bool is_per_node = request.gpus_per_node && request.min_nodes.value_or(1) > 1;
      return fmt::format("with {}{}", format_count(request.gpus_per_node.value_or(total), "GPU"),
                         is_per_node ? " a node" : "");
    }
    case Change::Type:
      return "with another type";
    case Change::Nodes:
      return fmt::format("on {}", format_count(request.min_nodes.value_or(1), "node"));
    case Change::Cpus:
      return fmt::format("with {} a task", format_count(request.cpus_per_task.value_or(1), "CPU"));
    case Change::Memory:
      return fmt::format("with {} of memory", format_memory(request.mem.value_or(0)));
  }
  return "";
}

std::string job_change_text(const JobChange& change, const Snapshot& snapshot) {
  const FitOption& option = change.option;
  std::string text = snapshot.queue.plans_known ? "now" : "maybe now";
  if (option.later) {
    text = estimate_text(*option.later, snapshot);
  }
  if (change.time_limit) {
    text += fmt::format(", with a limit of {}", format_duration(*change.time_limit));
  }
  if (!change.partition.empty()) {
    text += ", in " + change.partition;
  }
  std::vector<std::string> notes = option_notes(option, option.request, snapshot);
  if (option.for_cpu_jobs && !change.partition.empty()) {
    notes.emplace_back("a partition for jobs without GPUs");
  } else if (option.for_debugging && !change.partition.empty()) {
    notes.emplace_back("a partition for short trials");
  }
  return notes.empty() ? text : fmt::format("{}: {}", text, join(notes, "; "));
}

std::string estimate_text(const StartEstimate& estimate, const Snapshot& snapshot) {
  const seconds wait = std::max<seconds>(1min, estimate.time - snapshot.now);
  // Minutes would claim more than is known about a long wait.
  const seconds step = wait >= 3h ? seconds(1h) : seconds(1min);
  const seconds rounded = (wait + step / 2) / step * step;
  return fmt::format("in about {}{} ({})", format_duration(rounded),
                     estimate.is_earliest ? " or later" : "", moment_text(estimate.time, snapshot));
}

}  // namespace cs::views
