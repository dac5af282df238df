#pragma once

#include <string>

#include <CLI/CLI.hpp>

namespace cs::commands {

/// CLI11's own layout of --help differs from one version to the next, and shows a command's whole
/// description in the list of commands.
std::string format_help(const CLI::App* app, const std::string& name, CLI::AppFormatMode mode);

}  // namespace cs::commands
