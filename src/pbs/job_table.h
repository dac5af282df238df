// The table of everyone's jobs that `qstat -w -t` prints.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "records.h"

namespace cs::pbs {

struct TableRow {
  /// Without the server's name.
  std::string_view id;
  // These two may be cut short, and then end in *.
  std::string_view user;
  std::string_view queue;
  std::string_view letter;
};

/// Whether a cell, which may be cut short, can be that name.
bool may_stand_for(std::string_view cell, std::string_view name);

/// Nothing for a line that is no job's.
std::optional<TableRow> read_table_row(std::string_view line);

/// It is empty, or begins as the table does.
bool is_job_table(std::string_view text);

/// Sets the partitions' counts. With `trusts_own_jobs`, the user's are those of the snapshot. The
/// queues' own counts serve where the table cannot.
void count_jobs(std::string_view table, const std::vector<Record>& queues, bool trusts_own_jobs,
                Snapshot& snapshot);

/// With no more than their ids, states, users and queues.
std::vector<Job> read_job_table(std::string_view table);

}  // namespace cs::pbs
