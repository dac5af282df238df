#include "cluster_status/os/proc.h"

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/text/strings.h"

namespace cs::os {

std::string process_environment(const std::string& proc_root, int64_t pid) {
  return read_file(fmt::format("{}/{}/environ", proc_root, pid), 16 * kMebibyte).value_or("");
}

std::string_view variable_in(std::string_view environment, std::string_view name) {
  while (!environment.empty()) {
    std::string_view value = take_until(environment, '\0');
    if (take_until(value, '=') == name) return value;
  }
  return {};
}

std::string_view table_value(std::string_view table, std::string_view key) {
  while (!table.empty()) {
    std::string_view line = take_line(table);
    if (!consume_prefix(line, key) || line.empty() || !is_space(line.front())) continue;
    line = trim(line);
    return line.substr(0, line.find_first_of(" \t"));
  }
  return {};
}

}  // namespace cs::os
