#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/dcgm/hooks.h"
#include "cluster_status/dcgm/reports.h"
#include "cluster_status/gpu/job_report.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct HookFlags {
  dcgm::HookOptions options;
  int64_t timeout_seconds = 10;
  int64_t keep_days = 30;
};

void add_dcgm_hook(CLI::App& parent, dcgm::Hook hook, const std::string& name,
                   const std::string& summary, Outcome& outcome) {
  const auto flags = std::make_shared<HookFlags>();
  CLI::App* command =
      parent.add_subcommand(name, summary + "\nIt always exits 0, and logs to syslog.");
  command->add_option("--dcgmi", flags->options.dcgmi, "The dcgmi program");
  command->add_option("--json-dir", flags->options.json_dir,
                      "Also write each report here, as JSON");
  command->add_option("--state-dir", flags->options.state_dir,
                      "In place of /run/cluster-status-dcgm");
  command
      ->add_option("--scheduler-config", flags->options.location.config_dir,
                   "The folder with gres.conf, where it is not the usual one")
      ->type_name("DIR");
  command->add_option("--proc-root", flags->options.location.proc_root, "In place of /proc");
  command->add_option("--timeout", flags->timeout_seconds, "Seconds for all the calls to dcgmi")
      ->transform(whole_number(1, 300))
      ->capture_default_str();
  command
      ->add_option("--keep-days", flags->keep_days,
                   "Days of samples to keep, where the job's end is not told")
      ->transform(whole_number(1, 1000))
      ->capture_default_str();

  // Any status but 0 would drain the node, so this holds even for a mistake in the flags.
  command->preparse_callback(
      [&outcome](size_t /*words*/) { outcome.swallow_error = dcgm::log_hook_message; });
  command->callback([flags, hook] {
    flags->options.timeout = seconds(flags->timeout_seconds);
    flags->options.retention = days(flags->keep_days);
    dcgm::run_hook(hook, scheduler::own_compute_node(), flags->options);
  });
}

struct ReportFlags {
  std::vector<std::string> paths;
  bool json = false;
};

ExitCode run_dcgm_report(const ReportFlags& flags) {
  const auto [reports, errors] = dcgm::collect_reports(flags.paths);
  for (const std::string& error : errors) {
    tell_error(error);
  }
  if (reports.empty() && errors.empty()) {
    throw std::runtime_error(
        fmt::format("No {}* file is in {}", gpu::kReportFilePrefix, join(flags.paths, ", ")));
  }
  if (reports.empty()) return ExitCode::No;

  if (flags.json) {
    os::print(to_json_line(dcgm::reports_json(reports)));
  } else if (std::ranges::any_of(flags.paths, os::is_dir)) {
    os::print(dcgm::totals_text(reports));
  } else {
    os::print(dcgm::verdicts_text(reports));
  }
  return errors.empty() ? ExitCode::Success : ExitCode::No;
}

void add_dcgm_report(CLI::App& parent, Outcome& outcome) {
  const auto flags = std::make_shared<ReportFlags>();
  CLI::App* command = parent.add_subcommand(
      "report", "Read job reports into a verdict; for a folder, totals by user");
  command->add_option("PATH", flags->paths, "Files or folders")->required()->take_all();
  command->add_flag("--json", flags->json, "Print JSON");
  command->callback([flags, &outcome] { outcome.exit_code = run_dcgm_report(*flags); });
}

}  // namespace

void add_dcgm(CLI::App& program, Outcome& outcome) {
  CLI::App* command = program.add_subcommand(
      "dcgm", "On a compute node: GPU reports for each job, from NVIDIA's DCGM");
  add_dcgm_hook(*command, dcgm::Hook::Prolog, "prolog",
                "For the scheduler's prolog: start a job's statistics", outcome);
  add_dcgm_hook(*command, dcgm::Hook::Epilog, "epilog",
                "For the scheduler's epilog: write the job's report", outcome);
  add_dcgm_report(*command, outcome);
  command->callback([command] {
    if (command->get_subcommands().empty()) {
      throw UsageError("dcgm needs prolog, epilog or report");
    }
  });
}

}  // namespace cs::commands
