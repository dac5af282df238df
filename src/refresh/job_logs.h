// Finding and reading the output of the user's jobs.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/job_tools.h"

namespace cs::refresh {

/// Gives one text for each part, in one call.
using FileReader =
    std::function<std::vector<scheduler::FileText>(const std::vector<scheduler::FilePart>&)>;

/// Enough of a script for its directives.
scheduler::FilePart head_of_script(std::string path);

/// For jobs of which the scheduler no longer tells where they wrote, it reads that from their
/// scripts.
void find_output_in_scripts(const scheduler::JobTools& tools, const FileReader& read,
                            std::vector<Job>& jobs);

/// One of `others` that started later and wrote to the same file, or null. That happens to a file
/// whose name has no job id in it.
const Job* later_writer(const scheduler::JobTools& tools, const Job& job,
                        const scheduler::LogFile& file, const std::vector<const Job*>& others);

/// Reads the ends of the jobs' files in one call. `others` are all the user's jobs. The result has,
/// by id, those whose files were all asked for or hung.
std::map<std::string, ErrorLine> read_error_lines(const scheduler::JobTools& tools,
                                                  const FileReader& read,
                                                  const std::vector<const Job*>& jobs,
                                                  const std::vector<const Job*>& others);

std::vector<const Job*> pointers_to(const std::vector<Job>& jobs);

}  // namespace cs::refresh
