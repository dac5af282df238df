#include "gres_conf.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

/// The values of one line, by their keys in lower case.
using ConfLine = std::map<std::string, std::string>;

std::vector<ConfLine> read_conf_lines(const std::string& path) {
  const std::string text = os::read_file(path, 16 * os::kMebibyte).value_or("");
  const std::string joined = replace_all(replace_all(text, "\\\n", " "), "\"", "");
  std::vector<ConfLine> lines;
  for (const std::string_view line : split_lines(joined)) {
    ConfLine& values = lines.emplace_back();
    for (const std::string& word : split_words(before(line, '#'))) {
      std::string_view value = word;
      const std::string key = to_lower(take_until(value, '='));
      values[key] = value;
    }
  }
  return lines;
}

// The last is where a node without config files keeps the controller's.
std::string find_config_dir(const scheduler::NodeLocation& location) {
  if (!location.config_dir.empty()) return location.config_dir;
  if (const std::string main = os::get_env("SLURM_CONF").value_or(""); contains(main, '/')) {
    return main.substr(0, main.rfind('/'));
  }
  for (const char* folder : {"/etc/slurm", "/etc/slurm-llnl"}) {
    if (os::exists(std::string(folder) + "/slurm.conf")) return folder;
  }
  return "/run/slurm/conf";
}

bool confines_jobs_to_devices(const std::string& folder) {
  bool confines = false;
  for (const ConfLine& line : read_conf_lines(folder + "/cgroup.conf")) {
    if (const std::string* value = find_value(line, "constraindevices")) {
      confines = to_lower(*value) == "yes";
    }
  }
  return confines;
}

// From "/dev/nvidia[0-3]" or "/dev/dri/renderD128". A slice's list starts with its card's file.
void add_minors(std::string_view files, std::vector<int64_t>& minors) {
  for (const std::string& path : expand_hosts(files)) {
    std::string_view name = base_name(path);
    if (!consume_prefix(name, "nvidia") && !consume_prefix(name, "renderD")) continue;
    if (const auto minor = parse_count(name)) {
      minors.push_back(*minor);
    }
  }
}

}  // namespace

CardRules read_card_rules(const scheduler::NodeLocation& location) {
  const std::string folder = find_config_dir(location);
  const std::string node = location.node.empty() ? os::short_host_name() : location.node;
  CardRules rules;
  std::string detection;
  std::string own_detection;
  for (ConfLine& line : read_conf_lines(folder + "/gres.conf")) {
    const std::string nodes = line["nodename"];
    if (!nodes.empty() && !contains(expand_hosts(nodes), node)) continue;
    if (line.contains("autodetect")) {
      (nodes.empty() ? detection : own_detection) = to_lower(line["autodetect"]);
    }
    if (to_lower(line["name"]) == "gpu") {
      add_minors(first_non_empty({line["file"], line["multiplefiles"]}), rules.minors);
    }
  }

  // Unconfined, a job uses the card that CUDA has under its number, whatever file Slurm meant.
  detection = first_non_empty({own_detection, detection, "off"});
  if (equals_any(detection, {"nvml", "rsmi"})) {
    rules.order = CardOrder::Bus;
  } else if (detection == "off" && !rules.minors.empty() && confines_jobs_to_devices(folder)) {
    rules.order = CardOrder::DeviceFile;
  }
  return rules;
}

}  // namespace cs::slurm
