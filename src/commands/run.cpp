#include "cluster_status/commands/run.h"

#include <csignal>
#include <cstdlib>

#include "cluster_status/os/system.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "commands.h"
#include "options.h"

namespace cs::commands {
namespace {

struct Command {
  View name;
  int (*run)(const Strings&);
  View summary;
};

const std::vector<Command>& commands() {
  static const std::vector<Command> table{
      {"fit", fit, "where can this job start now?"},
      {"jobs", jobs, "your running, waiting and ended jobs"},
      {"doctor", doctor, "check the set-up, with the fix for what fails"},
      {"login", login, "sign in by hand, for sites with two factors"},
      {"capture", capture, "save what Slurm says, anonymised, for a bug report"},
      {"record", record, "keep a history of availability, GPU use and jobs"},
      {"heatmap", heatmap, "a map of every GPU, as SVG or HTML"},
      {"serve", serve, "the summary, the map and charts, in a browser"},
      {"export", export_events, "the job log as CSV, XES or OCEL"},
      {"analyze", analyze, "mine the job log: models, waits, batches"},
      {"agent", agent, "on a compute node: publish each job's use to Redis"},
      {"dcgm", dcgm, "on a compute node: GPU reports for each job"},
      {"_deliver", deliver, ""},
  };
  return table;
}

int dispatch(Strings& arguments) {
  auto word = arguments.begin();
  while (word != arguments.end() && word->starts_with('-'))
    word += *word == "--cluster" && word + 1 != arguments.end() ? 2 : 1;
  if (word == arguments.end()) return status(arguments);
  const Command* command = named(commands(), *word);
  if (command == nullptr) {
    const auto nearest =
        std::min_element(commands().begin(), commands().end() - 1, [&](const Command& a, const Command& b) {
          return edit_distance(word->substr(0, 40), a.name) < edit_distance(word->substr(0, 40), b.name);
        });
    wrong_call("there is no command \"{}\"; did you mean {}?", *word, nearest->name);
  }
  arguments.erase(word);
  return command->run(arguments);
}

}  // namespace

std::string command_list() {
  std::string text = "Commands (each has --help):\n";
  for (const auto& command : commands())
    text += command.summary.empty() ? "" : fill("  {:<10}{}\n", command.name, command.summary);
  return text;
}

int run(Strings arguments) {
  try {
    std::signal(SIGPIPE, SIG_IGN);
    setenv("PATH", os::with_homebrew(os::env("PATH").value_or("/usr/bin:/bin")).c_str(), 1);
    return dispatch(arguments);
  } catch (const Finished& finished) {
    return finished.status;
  } catch (const UsageError& error) {
    os::print_error(fill("cluster-status: {}\n", printable(error.what())));
    return kWrongCall;
  } catch (const std::exception& error) {
    os::print_error(fill("cluster-status: {}\n", printable(error.what())));
    return kNo;
  }
}

}  // namespace cs::commands
