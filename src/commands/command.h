// Each command has one file, with one of the functions below. That declares the command and its
// flags, with a callback that runs it.

#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <CLI/CLI.hpp>

#include "cluster_status/refresh/clusters.h"

namespace cs::commands {

enum class ExitCode {
  Success = 0,
  /// The answer is no, or the command failed.
  No = 1,
  WrongCall = 2,
  ClusterUnreadable = 3
};

struct Outcome {
  ExitCode exit_code = ExitCode::Success;
  /// Where a command sets this, an error goes to it, and the program still exits 0.
  std::function<void(std::string_view)> swallow_error;
};

/// The modes without a command, as flags of the program itself.
void add_modes(CLI::App& program, Outcome& outcome);

void add_fit(CLI::App& program, Outcome& outcome);
void add_jobs(CLI::App& program, Outcome& outcome);
void add_logs(CLI::App& program, Outcome& outcome);
void add_cancel(CLI::App& program, Outcome& outcome);
void add_who(CLI::App& program, Outcome& outcome);
void add_waits(CLI::App& program, Outcome& outcome);
void add_doctor(CLI::App& program, Outcome& outcome);
void add_login(CLI::App& program, Outcome& outcome);
void add_capture(CLI::App& program, Outcome& outcome);
void add_publish(CLI::App& program, Outcome& outcome);
void add_record(CLI::App& program, Outcome& outcome);
void add_heatmap(CLI::App& program, Outcome& outcome);
void add_serve(CLI::App& program, Outcome& outcome);
void add_export(CLI::App& program, Outcome& outcome);
void add_analyze(CLI::App& program, Outcome& outcome);
void add_agent(CLI::App& program, Outcome& outcome);
void add_dcgm(CLI::App& program, Outcome& outcome);

/// --refresh, --demo and --cluster.
void add_cluster_flags(CLI::App& command, refresh::ClusterChoice& choice);

/// For an option's `transform`. CLI11's own range would read 010 as 8.
CLI::Validator whole_number(int64_t least, int64_t most);

/// For an option's `check`. An unset variable in a script must not come to mean the latest job.
CLI::Validator job_word();

}  // namespace cs::commands
