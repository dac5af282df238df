#pragma once

#include <CLI/CLI.hpp>

#include "cluster_status/mining/mining_parameters.h"

namespace cs::commands {

/// The flags with which both `export` and `analyze` choose jobs from the history.
inline void add_job_selection_flags(CLI::App& command, mining::MiningParameters& parameters) {
  command
      .add_option("--case", parameters.case_notion,
                  "A case is a job, a group of dependent jobs, or an account and group")
      ->check(CLI::IsMember({"job", "workflow", "account"}))
      ->type_name("job|workflow|account");
  command
      .add_option("--since", parameters.since,
                  "Only jobs submitted from this date, or as long ago as 7d")
      ->type_name("DATE");
  command
      .add_option("--until", parameters.until,
                  "Only jobs submitted before this date; its own day is left out")
      ->type_name("DATE");
  command.add_option("--account", parameters.accounts, "Only these accounts");
  command.add_option("--user", parameters.users, "Only these users");
  command.add_option("--partition", parameters.partitions, "Only these partitions");
  command.add_flag("--pseudonyms", parameters.pseudonyms,
                   "Replace the names of users, accounts, groups, jobs and commands");
}

inline CLI::Option* add_columns_flag(CLI::App& command, std::string& columns) {
  return command
      .add_option("--columns", columns,
                  "With --log: the columns of a file that has no heading, as in JobID,Submit,...")
      ->type_name("NAMES");
}

}  // namespace cs::commands
