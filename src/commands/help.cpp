#include "help.h"

#include <string_view>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"

namespace cs::commands {
namespace {

// What has an empty group is hidden.
bool is_shown(const CLI::Option* option) { return !option->get_group().empty(); }

std::string help_entry(const std::string& name, std::string_view description) {
  constexpr size_t kNameWidth = 26;
  if (name.size() + 2 <= kNameWidth) {
    return fmt::format("  {:<{}}{}\n", name, kNameWidth, description);
  }
  return fmt::format("  {}\n  {:<{}}{}\n", name, "", kNameWidth, description);
}

std::string option_entry(const CLI::Option& option) {
  if (option.get_positional()) return help_entry(option.get_name(), option.get_description());
  std::string name =
      join(split_list(option.get_name(/*positional=*/false, /*all_options=*/true)), ", ");
  if (option.get_expected_min() > 0) {
    name += fmt::format(" {}", before(option.get_type_name(), ':'));
  }
  std::string description = option.get_description();
  if (option.get_expected_min() > 0 && !option.get_default_str().empty()) {
    description += fmt::format(" (default {})", option.get_default_str());
  }
  return help_entry(name, description);
}

std::string command_path(const CLI::App& app) {
  const CLI::App* parent = app.get_parent();
  return parent == nullptr ? app.get_name() : command_path(*parent) + " " + app.get_name();
}

}  // namespace

std::string format_help(const CLI::App* app, const std::string& /*name*/,
                        CLI::AppFormatMode /*mode*/) {
  std::string usage = command_path(*app) + " [OPTIONS]";
  std::string entries;
  for (const CLI::Option* option : app->get_options(is_shown)) {
    if (option->get_positional()) {
      usage += " " + option->get_name();
    }
    entries += option_entry(*option);
  }

  const auto commands =
      app->get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
  if (!commands.empty()) {
    usage += " [COMMAND]";
    entries += "\nCommands (each has --help):\n";
  }
  for (const CLI::App* command : commands) {
    entries +=
        fmt::format("  {:<10}{}\n", command->get_name(), before(command->get_description(), '\n'));
  }

  std::string text = fmt::format("{}\n\nUsage: {}\n\n{}", app->get_description(), usage, entries);
  if (!app->get_footer().empty()) {
    text += "\n" + app->get_footer();
  }
  return text;
}

}  // namespace cs::commands
