#include "cluster_status/slurm/saved_log.h"

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"
#include "saved_json.h"
#include "saved_row.h"
#include "saved_table.h"

namespace cs::slurm {
namespace {

void require_wait_columns(const SavedRow& columns, const SavedPlace& place) {
  const bool has_elapsed = columns.elapsed || columns.elapsed_seconds;
  const auto require = [&](bool is_there, std::string_view title) {
    if (!is_there) {
      place.refuse(fmt::format("there is no column {}. {}", title, kHowToSave));
    }
  };
  require(columns.submit.has_value(), "Submit");
  require(columns.start.has_value(), "Start");
  require(columns.end || (has_elapsed && columns.state), "End");
  require(columns.partition.has_value(), "Partition");
  require(columns.requested || columns.allocated, "ReqTRES or AllocTRES");
}

WaitShape saved_wait_shape(const SavedRow& row, const SavedPlace& place) {
  const std::string_view limit = text_of_cell(row.limit);
  const auto time = parse_clock(limit);
  if (!time && !is_no_limit(limit)) {
    place.refuse(fmt::format("\"{}\" is no time limit as sacct writes it, such as 1-12:00:00",
                             excerpt(limit)));
  }
  const std::string_view tres =
      first_non_empty({text_of_cell(row.requested), text_of_cell(row.allocated)});
  if (tres.ends_with('+')) {
    place.refuse(fmt::format("\"{}\" is cut short, so the job's GPUs are not known. {}",
                             excerpt(tres), kHowToSave));
  }
  const Resources resources = read_tres(tres);
  return {.partition = std::string(text_of_cell(row.partition)),
          .gpu_type = only_gpu_type_in(resources),
          .gpus = amount_of(resources, resource::kGpu).value_or(0),
          .limit = time.value_or(0s)};
}

void add_saved_wait(const SavedRow& row, const SavedPlace& place, JobTrace& trace) {
  // The zone does not matter, since only differences are used.
  const SavedTimes times = read_saved_times(row, place, std::identity());
  if (!times.submit) {
    place.refuse("the job has no time of submission");
  }
  const TracedJob job{.submit = *times.submit,
                      .start = times.start.value_or(kNotYet),
                      .end = times.end.value_or(kNotYet),
                      .is_deferred = !text_of_cell(row.eligible).empty() &&
                                     times.eligible.value_or(kNotYet) > *times.submit + 1min};
  const WaitShape shape = saved_wait_shape(row, place);
  for (const std::string& id : saved_task_ids(row)) {
    trace.add(shape, text_of_cell(row.user), job, id);
  }
}

}  // namespace

bool looks_like_sacct(std::string_view text) {
  return find_sacct_json(text) || looks_like_sacct_table(text);
}

void read_sacct_waits(const scheduler::SavedLog& log, JobTrace& trace) {
  const auto add_row = [&](const SavedRow& row, const SavedPlace& place) {
    if (!row.is_step) {
      add_saved_wait(row, place, trace);
    }
  };
  read_saved_rows(log, {.on_columns = require_wait_columns, .on_row = add_row});
}

}  // namespace cs::slurm
