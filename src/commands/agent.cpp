#include <memory>
#include <stdexcept>
#include <string>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/agent/agent.h"
#include "cluster_status/agent/agent_config.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/scheduler/compute_node.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/errors.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct AgentFlags {
  std::string config_file;
  agent::AgentOptions options;
  bool once = false;
};

ExitCode run_agent_command(const AgentFlags& flags) {
  agent::AgentOptions options = flags.options;
  const scheduler::NodeLocation& location = options.location;
  if (options.no_redis && options.listen.empty()) {
    throw UsageError("--no-redis goes with --listen");
  }
  options.config = agent::load_agent_config(flags.config_file);
  warn_all(options.config.warnings);
  if (!os::exists(location.proc_root + "/meminfo")) {
    throw std::runtime_error(fmt::format(
        "The agent needs Linux's /proc, and {}/meminfo is not there", location.proc_root));
  }
  if (!os::is_dir(location.cgroup_root)) {
    warn(location.cgroup_root + " is not there, so no job will be found");
  }

  os::catch_signals();
  const scheduler::ComputeNode& node = scheduler::own_compute_node();
  if (flags.once) {
    return os::print(agent::sample_node_once(node, options)) ? ExitCode::Success : ExitCode::No;
  }
  agent::run_agent(node, options);
  return ExitCode::Success;
}

}  // namespace

void add_agent(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<AgentFlags>();
  agent::AgentOptions& options = flags->options;
  CLI::App* command =
      program.add_subcommand("agent",
                             "On a compute node: publish each job's use to Redis\n"
                             "That is its processes, memory, CPUs and GPUs, in Noded's schema.");
  command->add_option("-c,--config", flags->config_file, "Noded's INI file")->type_name("FILE");
  command->add_option("--node", options.location.node,
                      "The node's name; picks its cgroups where several nodes share a host");
  command->add_flag("--once", flags->once, "Print one document and exit; needs no Redis");
  // Every command that reports takes it, though this one prints JSON anyway.
  command->add_flag("--json")->group("");
  command->add_option(
      "--listen", options.listen,
      "Also serve Prometheus metrics on [HOST:]PORT; the host is 127.0.0.1 unless given");
  command->add_flag("--no-redis", options.no_redis, "With --listen: only serve metrics");
  command
      ->add_option("--scheduler-config", options.location.config_dir,
                   "The folder with gres.conf, where it is not the usual one")
      ->type_name("DIR");
  command->add_option("--proc-root", options.location.proc_root, "In place of /proc");
  command->add_option("--sys-root", options.location.sys_root, "In place of /sys, for AMD's cards");
  command->add_option("--cgroup-root", options.location.cgroup_root, "In place of /sys/fs/cgroup");
  command->callback([flags, &outcome] { outcome.exit_code = run_agent_command(*flags); });
}

}  // namespace cs::commands
