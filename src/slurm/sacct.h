#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"
#include "job_outline.h"

namespace cs::slurm {

/// The names for sacct's --format, in order. Where sacct has SubmitLine, that follows them, and
/// then perhaps StdOut and StdErr.
std::vector<std::string> accounting_columns();

/// The database keeps a double quote as a backquote, which is the rarer of the two.
std::string with_double_quotes(std::string_view text);

/// A job's steps give it its peak memory.
std::vector<Job> read_accounting(std::string_view text, seconds utc_offset);
/// A record that is spread over several lines has no id in its outline.
void outline_accounting(std::string_view text, const OutlineReceiver& receive);

}  // namespace cs::slurm
