// sacct's SubmitLine. Slurm joins the words with spaces and keeps no quotes, so where a word had a
// space in it, its end has to be inferred.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/submission.h"

namespace cs::slurm {

struct SubmitLine {
  /// It is srun's or salloc's.
  bool is_interactive = false;
  /// By their long names. A --wrap is the last.
  std::vector<scheduler::GivenFlag> flags;
  std::string script;
  std::vector<std::string> arguments;
  /// Its words could have been split otherwise.
  bool is_ambiguous = false;
  /// Every flag in it is one that we know. Past any other, a value cannot be told from the script.
  bool is_whole = false;

  /// The last one's. Empty where the flag is not there.
  std::string_view value_of(std::string_view name) const;
};

/// The job's name and folder show where those end in the line. It never throws.
SubmitLine read_submit_line(std::string_view line, const Job& job);

}  // namespace cs::slurm
