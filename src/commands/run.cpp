#include "cluster_status/commands/run.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cluster_status/notify/notify.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/tunnelblick.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "command.h"
#include "help.h"
#include "output.h"

namespace cs::commands {
namespace {

void add_commands(CLI::App& program, Outcome& outcome) {
  add_fit(program, outcome);
  add_jobs(program, outcome);
  add_logs(program, outcome);
  add_cancel(program, outcome);
  add_who(program, outcome);
  add_waits(program, outcome);
  add_doctor(program, outcome);
  add_login(program, outcome);
  add_capture(program, outcome);
  add_publish(program, outcome);
  add_record(program, outcome);
  add_heatmap(program, outcome);
  add_serve(program, outcome);
  add_export(program, outcome);
  add_analyze(program, outcome);
  add_agent(program, outcome);
  add_dcgm(program, outcome);
  program.add_subcommand(notify::kDeliverCommand)
      ->group("")
      ->callback(notify::deliver_notifications);
  program.add_subcommand(refresh::kTunnelblickCommand)->group("")->callback([&outcome] {
    outcome.exit_code = refresh::relay_to_tunnelblick() ? ExitCode::Success : ExitCode::No;
  });
}

bool may_concern_a_command(std::string_view word) {
  return !word.starts_with("--") || word.starts_with("--help");
}

void declare_program(CLI::App& program, Outcome& outcome, const std::vector<std::string>& words) {
  // The commands inherit these three.
  program.formatter_fn(format_help);
  program.option_defaults()->take_last();
  program.require_subcommand(0, 1);

  // Declaring them would be a fifth of the work of a front end's answer from the cache.
  if (std::ranges::any_of(words, may_concern_a_command)) {
    add_commands(program, outcome);
  }
  add_modes(program, outcome);
}

void check_command_exists(const CLI::App& program, std::string_view word) {
  std::vector<std::string_view> shown;
  for (const CLI::App* command : program.get_subcommands({})) {
    if (command->get_name() == word) return;
    if (!command->get_group().empty()) {
      shown.push_back(command->get_name());
    }
  }
  const std::string as_flag = fmt::format("--{}", word);
  const std::string_view closest = program.get_option_no_throw(as_flag) != nullptr
                                       ? std::string_view(as_flag)
                                       : closest_match(word, shown);
  const bool is_close = closest == as_flag || edit_distance(word.substr(0, 64), closest) <= 2 ||
                        closest.starts_with(word);
  const std::string advice =
      is_close ? fmt::format("did you mean {}?", closest) : "see cluster-status --help";
  throw UsageError(fmt::format("there is no command \"{}\"; {}", word, advice));
}

// A flag before the command is the command's: "--demo fit 4" is "fit --demo 4".
void put_command_first(const CLI::App& program, std::vector<std::string>& words) {
  // After "--", CLI11 would hand the command's words to the program.
  std::erase(words, "--");
  // "help fit" is "fit --help".
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-')) {
    const bool takes_value = equals_any(*word, {"--cluster", "--by"}) && word + 1 != words.end();
    word += takes_value ? 2 : 1;
  }
  if (word == words.end()) return;
  check_command_exists(program, *word);
  std::rotate(words.begin(), word, word + 1);
}

ExitCode report_error(const Outcome& outcome, const std::exception& error, ExitCode exit_code) {
  if (outcome.swallow_error) {
    outcome.swallow_error(error.what());
    return ExitCode::Success;
  }
  tell_error(error.what());
  return exit_code;
}

ExitCode parse_and_run(std::vector<std::string> words) {
  CLI::App program(
      "Where are GPUs free on a Slurm, PBS or LSF cluster, and how are my jobs doing?\n"
      "Without a mode or a command it prints one JSON object.",
      "cluster-status");
  Outcome outcome;
  try {
    declare_program(program, outcome, words);
    put_command_first(program, words);
    // CLI11 takes its words from the back.
    std::ranges::reverse(words);
    program.parse(words);
    return outcome.exit_code;
  } catch (const CLI::CallForHelp&) {
    os::print(program.help());
    return ExitCode::Success;
  } catch (const CLI::ParseError& error) {
    return report_error(outcome, error, ExitCode::WrongCall);
  } catch (const UsageError& error) {
    return report_error(outcome, error, ExitCode::WrongCall);
  } catch (const std::bad_alloc&) {
    return report_error(outcome, std::runtime_error("the input needs more memory than there is"),
                        ExitCode::No);
  } catch (const std::exception& error) {
    return report_error(outcome, error, ExitCode::No);
  }
}

}  // namespace

int run_program(std::vector<std::string> arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  // Front ends start us with a bare PATH, and people rely on Homebrew's ssh.
  const std::string path = os::with_homebrew(os::get_env("PATH").value_or("/usr/bin:/bin"));
  setenv("PATH", path.c_str(), /*overwrite=*/1);
  return static_cast<int>(parse_and_run(std::move(arguments)));
}

}  // namespace cs::commands
