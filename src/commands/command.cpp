#include "command.h"

#include <string>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"

namespace cs::commands {

void add_cluster_flags(CLI::App& command, refresh::ClusterChoice& choice) {
  command.add_flag("--refresh", choice.refresh, "Ask the cluster for everything now");
  command.add_flag("--demo", choice.demo, "Use a built-in cluster; needs no file and no network");
  command
      .add_option("--cluster", choice.cluster,
                  "Only the cluster of this name, or at this place in the config")
      ->type_name("NAME");
}

CLI::Validator whole_number(int64_t least, int64_t most) {
  const auto check = [least, most](std::string& text) -> std::string {
    try {
      text = std::to_string(require_whole_number("it", text, least, most));
      return "";
    } catch (const UsageError& error) {
      return error.what();
    }
  };
  return {check, ""};
}

CLI::Validator job_word() {
  const auto check = [](const std::string& word) -> std::string {
    return word.empty() ? "it is empty; give a job's id or name" : "";
  };
  return {check, ""};
}

}  // namespace cs::commands
