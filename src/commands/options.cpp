#include "options.h"

#include <CLI/CLI.hpp>

#include "cluster_status/os/system.h"
#include "cluster_status/text/format.h"

namespace cs::commands {

Options::Options(View usage, View description, View footer)
    : app_(std::make_shared<CLI::App>(std::string(description))), usage_(usage), footer_(footer) {
  app_->allow_extras();
}

Options& Options::flag(View names, bool& value, View help) {
  app_->add_flag(std::string(names), value, std::string(help));
  return *this;
}

Options& Options::text(View names, std::string& value, View help) {
  app_->add_option(std::string(names), value, std::string(help))->take_last()->type_name("VALUE");
  return *this;
}

Options& Options::number(View names, Int& value, Int least, Int most, View help) {
  const auto read = [&value, least, most, name = std::string(names)](const std::string& given) {
    const auto number = to_int(given);
    if (!number || *number < least || *number > most)
      wrong_call("{} needs a whole number from {} to {}, not \"{}\"", name, least, most, given);
    value = *number;
  };
  app_->add_option_function<std::string>(std::string(names), read, fill("{} (default {})", help, value))
      ->take_last()
      ->type_name("N");
  return *this;
}

Options& Options::choice(View names, std::string& value, const Strings& choices, View help) {
  const auto read = [&value, choices, name = std::string(names)](const std::string& given) {
    if (!has(choices, given)) wrong_call("{} must be one of {}, not \"{}\"", name, join(choices, ", "), given);
    value = given;
  };
  app_->add_option_function<std::string>(std::string(names), read, std::string(help))
      ->take_last()
      ->type_name(join(choices, "|"));
  return *this;
}

Strings Options::parse(const Strings& arguments, Rest rest) {
  try {
    app_->parse(Strings(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    std::string text = fill("{}\n\nUsage: cluster-status {}\n\n", app_->get_description(), usage_);
    for (const CLI::Option* option : app_->get_options()) {
      const std::string names = join(split_list(option->get_name(false, true)), ", ") +
                                (option->get_expected_min() > 0 ? " " + option->get_type_name() : "");
      if (!option->get_description().empty())
        text +=
            fill("  {:<26}{}{}\n", names, names.size() > 24 ? "\n" + repeat(" ", 28) : "", option->get_description());
    }
    os::print(text + (footer_.empty() ? "" : "\n" + footer_));
    throw Finished{};
  } catch (const CLI::ParseError& error) {
    wrong_call("{}", error.what());
  }
  Strings others = app_->remaining();
  std::erase(others, "--");
  for (const auto& word : others) {
    if (rest == Rest::None || (rest == Rest::Words && word.size() > 1 && word[0] == '-'))
      wrong_call("\"{}\" is not expected here; see --help", word);
  }
  return others;
}

}  // namespace cs::commands
