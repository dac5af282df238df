#include "trace_reader.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"

namespace cs::history {
namespace {

// Returns when it ended.
sys_seconds add_traced_job(Row& row, bool with_id, WaitShape& shape, JobTrace& trace) {
  const auto take_time = [&] {
    const auto time = row.take_optional();
    return time ? from_unix(*time) : kNotYet;
  };
  const int64_t submit = row.take_number();
  TracedJob job{.submit = from_unix(submit),
                .start = take_time(),
                .end = take_time(),
                .is_deferred = row.take_flag()};
  const sys_seconds end = job.end;
  shape.gpus = row.take_number();
  shape.limit = seconds(row.take_number());
  shape.partition = row.take_text();
  shape.gpu_type = row.take_text();

  // One that vanished may have run unseen, and we noticed its end only some time after.
  const bool has_vanished = row.take_flag();
  if (has_vanished && job.start != kNotYet && shape.limit > 0s) {
    job.end = std::min(job.end, job.start + shape.limit);
  }
  // A negative time marks one that was there before we first looked.
  job.is_deferred = job.is_deferred || submit < 0 || (has_vanished && job.start == kNotYet);
  const std::string_view user = row.take_text();
  trace.add(shape, user, job, with_id ? std::optional(row.take_text()) : std::nullopt);
  return end;
}

}  // namespace

// Cutting by the end keeps every job that held or awaited a card after the cut.
JobTrace read_job_trace(Database& database, int64_t cluster, sys_seconds since,
                        TraceExtent extent) {
  const int64_t most = extent.most_jobs;
  constexpr const char* kSelectOpen = R"(
      SELECT submit, started, ended, deferred, gpus, time_limit, partition, gpu_type, 0,
        user, job_id
      FROM jobs WHERE cluster = ?1 AND gpus > 0 AND ended IS NULL LIMIT ?2)";
  constexpr const char* kSelectEnded = R"(
      SELECT submit, started, ended, deferred, gpus, time_limit, partition, gpu_type,
        state = ?4, user, job_id
      FROM jobs WHERE cluster = ?1 AND gpus > 0 AND ended > ?3 ORDER BY ended DESC LIMIT ?2)";
  JobTrace trace;
  WaitShape shape;
  database.run(kSelectOpen, {cluster, most / 2},
               [&](Row& row) { add_traced_job(row, extent.with_ids, shape, trace); });
  sys_seconds first_end = since;
  database.run(kSelectEnded,
               {cluster, most - count_of(trace.jobs()), since, state_name(JobState::Gone)},
               [&](Row& row) { first_end = add_traced_job(row, extent.with_ids, shape, trace); });
  trace.whole_from = count_of(trace.jobs()) < most ? since : first_end;
  return trace;
}

}  // namespace cs::history
