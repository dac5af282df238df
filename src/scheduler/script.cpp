#include "cluster_status/scheduler/script.h"

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"

namespace cs::scheduler {

void Script::set_variable(std::string_view name, std::string_view value) {
  variables_ += fmt::format("{}={}\n", name, shell_word(value));
}

void Script::define(std::string_view functions) {
  if (contains(defined_, functions)) return;
  defined_.push_back(functions);
  definitions_ += compact_shell(functions);
}

void Script::call(const std::vector<std::string>& words) { calls_ += shell_line(words) + '\n'; }

std::string compact_shell(std::string_view source) {
  std::string compact;
  for (const std::string_view line : split_lines(source)) {
    const std::string_view code = trim(line);
    if (code.empty() || code.starts_with('#')) continue;
    compact += code;
    compact += '\n';
  }
  return compact;
}

}  // namespace cs::scheduler
