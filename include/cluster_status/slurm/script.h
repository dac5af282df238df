// The shell script that asks Slurm, and the reading of its reply.
#pragma once

#include "cluster_status/model/report.h"
#include "cluster_status/slurm/capture.h"

namespace cs::slurm {

struct Query {
  /// Marks our own lines in the reply; no profile or job name can guess it.
  std::string marker;
  std::vector<Section> sections;
  /// Seconds for all the commands together, and for each node's nvidia-smi.
  Int budget = 15, probe_timeout = 6;
  /// From an earlier reply; spares looking these up again.
  std::string identity;
  /// From an earlier reply. Reservations are read too when the reserved nodes are no longer these.
  std::string reserved;
  /// Whose nodes `NodeGpus` covers; empty for all.
  Strings probe_partitions;
  /// The span of `Log`, in seconds since 1970, or before now where negative. An end of 0 is now.
  Int log_from = 0, log_to = 0;
  /// More commands, as name and words.
  std::vector<std::pair<std::string, Strings>> extras;
};

/// For `sh -s`.
std::string script_for(const Query& query);

struct Answer {
  View text, error;
  int status = 0;
  /// On the login node.
  Int took_ms = 0;
  /// Why it failed, in one line.
  std::string cause() const;
};

/// Points into the text that it was read from.
struct Reply {
  bool begun = false, complete = false;
  std::map<std::string, Answer, std::less<>> answers;
  std::string reserved;
};

Reply read_reply(View out, View err, View marker);
/// What a failed command means.
Failure explain(View command, const Answer& answer);

}  // namespace cs::slurm
