#include "job_facts.h"

#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::views {

JobRow row_of(const JobPage& page) {
  std::vector<const Job*> members;
  members.reserve(page.chosen.members.size());
  for (const Job& job : page.chosen.members) {
    members.push_back(&job);
  }
  JobRow row = job_row_of(members, *page.report.snapshot);
  row.id = page.chosen.id;
  if (!page.chosen.is_array) {
    row.counts.clear();
  }
  return row;
}

std::string gpu_type_of(const Job& job, const Snapshot& snapshot) {
  if (job.amount(resource::kGpu) == 0) return "";
  for (const auto& [same, model] : gpu_models_of({&job}, snapshot)) {
    if (model->label != kUnnamedGpu) return model->label;
  }
  const std::string recorded = only_gpu_type_in(job.resources);
  return recorded.empty() ? job.gpu_type : recorded;
}

std::span<const Job> earlier_runs_of(const JobPage& page) {
  const std::vector<Job>* runs = find_value(page.report.snapshot->earlier_runs, page.chosen.id);
  return runs == nullptr ? std::span<const Job>() : *runs;
}

int64_t count_read(const std::vector<TaskFailure>& failures) {
  int64_t count = 0;
  for (const TaskFailure& failure : failures) {
    count += failure.error ? failure.count() : 0;
  }
  return count;
}

std::vector<std::string> rerun_notes(const JobFiles& files) {
  const LargerRequest& larger = files.larger;
  std::vector<std::string> notes;
  if (larger.memory) {
    notes.push_back(fmt::format("Memory ran out, so it asks for {} on each node.",
                                format_memory(*larger.memory)));
  }
  if (larger.is_at_most_memory) {
    notes.emplace_back(
        "Memory ran out, and no node of this partition has more. Use less, or another partition.");
  }
  if (larger.time) {
    notes.push_back(fmt::format("Time ran out, so it asks for {}.", format_duration(*larger.time)));
  }
  if (larger.is_at_most_time) {
    notes.emplace_back(
        "Time ran out, and you may not have more here. Resume from a checkpoint, or use another "
        "partition.");
  }
  if (larger.lacks_gpu_memory) {
    notes.emplace_back(
        "The card's own memory ran out, which no flag raises. Use a smaller batch, or find a "
        "larger card with: cluster-status fit --vram SIZE");
  }
  if (!files.rerun.doubt.empty()) {
    notes.push_back(files.rerun.doubt);
  }
  return notes;
}

}  // namespace cs::views
