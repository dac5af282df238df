#include <memory>
#include <vector>

#include <CLI/CLI.hpp>

#include "cluster_status/doctor/checks.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/json.h"
#include "command.h"

namespace cs::commands {
namespace {

struct DoctorFlags {
  refresh::ClusterChoice choice;
  bool json = false;
};

ExitCode run_doctor(const DoctorFlags& flags) {
  const std::vector<doctor::Check> checks =
      doctor::run_checks(refresh::choose_clusters(flags.choice));
  os::print(flags.json ? to_json_line(doctor::checks_json(checks)) : doctor::checks_text(checks));
  return doctor::all_passed(checks) ? ExitCode::Success : ExitCode::No;
}

}  // namespace

void add_doctor(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<DoctorFlags>();
  CLI::App* command = program.add_subcommand(
      "doctor",
      "Check the set-up, with the fix for what fails\n"
      "It covers the config, the VPN, ssh, the scheduler, GPU accounting and the front ends, "
      "and exits 1 if a check fails. With NOTIFY=1 it sends a test notification.");
  command->add_flag("--json", flags->json, "Print JSON");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_doctor(*flags); });
}

}  // namespace cs::commands
