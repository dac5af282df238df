// Tokenizers for Slurm's text, 17.11 to 26.05. They accept any bytes; what they cannot read stays unknown.
// `zone` is the cluster's offset from UTC, for times that Slurm printed as dates.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs::slurm {

inline constexpr char kField = '\x1f';
inline constexpr char kRecord = '\x1e';

/// `scontrol show node`, with or without -o and -d. Adds the nodes, and their partitions by name.
void read_nodes(View text, Snapshot& snapshot);
void read_partitions(View text, Snapshot& snapshot);
void read_reservations(View text, Int zone, Snapshot& snapshot);
/// `scontrol show config`.
void read_site(View text, Site& site);
/// `scontrol -o show assoc_mgr`, then the two sacctmgr tables, which may be empty.
void read_limits(View assoc_mgr, View associations, View qos, Snapshot& snapshot);

/// Counts "%P|%T|%u|%i" rows by partition. With `own_from_jobs`, the user's rows give way to `snapshot.jobs`.
void count_queue(View text, bool own_from_jobs, Snapshot& snapshot);
/// The same rows as jobs, for the history.
std::vector<Job> read_queue(View text, Int zone);
/// squeue, in the format of `job_format`.
std::vector<Job> read_jobs(View text, Int zone);
/// A mock's "%i|%j|%P|%M|%l|%N|%b".
std::vector<Job> read_running_jobs(View text);
/// sacct, in the format of `accounting_format`. Steps give their job its peak memory.
std::vector<Job> read_accounting(View text, Int zone);
/// `scontrol -d show job`.
std::vector<Job> read_job_detail(View text, Int zone);

/// squeue's -O argument; where `old` (before 20.11), its -o argument.
std::string job_format(bool old);
std::string accounting_format(bool with_submit_line);

/// The ids in "afterok:1:2(unfulfilled),afterany:3_*".
Strings dependency_ids(View dependency);
/// The job's output file, with %j and its kin filled in. Empty when it is not known.
std::string output_path(const Job& job);

}  // namespace cs::slurm
