#include "options.h"

#include "cluster_status/os/process.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::ssh {

void add_ssh_options(std::vector<std::string>& words, const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    append(words, {"-o", option});
  }
}

std::string without_tokens(std::string_view text) { return replace_all(text, "%", "%%"); }

ResolvedOptions::ResolvedOptions(const std::vector<std::string>& target,
                                 const os::Environment& environment) {
  std::vector<std::string> argv{"ssh", "-G"};
  append(argv, target);
  text_ = os::run({.argv = argv, .timeout = 3s, .env = environment}).out;
}

std::string ResolvedOptions::operator[](std::string_view key) const {
  for (std::string_view value : split_lines(text_)) {
    if (take_until(value, ' ') == key) return std::string(value == "none" ? "" : value);
  }
  return "";
}

}  // namespace cs::ssh
