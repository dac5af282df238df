// sbatch's flags: from a command line or a script to a request, and back.
#pragma once

#include "cluster_status/model/fit.h"

namespace cs::slurm {

struct Submission {
  Request request;
  /// Flags that we do not model, as given. They belong to the request all the same.
  Strings other_flags;
  /// For those among them that affect placement.
  Strings warnings;
  std::string script, dependency, output;
};

/// Applies the flags to `submission`, and returns the other words. Throws `UsageError` for a bad flag or value.
/// With `stop_at_script`, all from the first other word on is returned unread, as sbatch does.
Strings read_flags(const Strings& words, Submission& submission, bool stop_at_script = false);
/// Applies a script's #SBATCH lines; errors name `name` and the line.
void read_directives(View script, View name, Submission& submission);
/// "4", "a100:4" or "a100". False when the word has no such form.
bool read_gpu_shorthand(View word, Request& request);
/// Throws `UsageError` where sbatch would refuse the combination.
void check_request(const Request& request);
/// What sacct's SubmitLine tells. Never throws.
Submission read_submit_line(View line);

Strings sbatch_flags(const Request& request);

}  // namespace cs::slurm
