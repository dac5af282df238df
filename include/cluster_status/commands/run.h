#pragma once

#include <string>
#include <vector>

namespace cs::commands {

/// The whole program. Returns the exit status.
int run_program(std::vector<std::string> arguments);

}  // namespace cs::commands
