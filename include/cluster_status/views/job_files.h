// What was fetched from the login node about one job or array.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/job_tools.h"

namespace cs::views {

/// The end of one of a job's files.
struct JobLog {
  scheduler::LogFile file;
  /// Its text is fit to show.
  scheduler::FileText tail;
  /// What the reader should know about it, such as that another job has written to it since.
  std::string caveat;
};

struct JobFiles {
  /// The job or task whose logs these are. Those of its earlier runs come first.
  std::string id;
  std::vector<JobLog> logs;
  std::vector<gpu::GpuReport> gpu_reports;

  /// They point into the chosen job.
  std::vector<TaskFailure> failures;
  LargerRequest larger;
  scheduler::Rerun rerun;
};

}  // namespace cs::views
