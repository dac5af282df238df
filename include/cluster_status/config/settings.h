// The settings, and where they come from: the environment, else the config file, else the default.
#pragma once

#include <variant>

#include "cluster_status/os/system.h"
#include "cluster_status/text/strings.h"

namespace cs {

/// One cluster's settings. `setting_table` has each one's name, default and meaning. Durations are seconds.
struct Settings {
  std::string ssh_host, cluster_name, ui_lang, cache_dir, mock_dir;
  std::string tb_config, vpn_check_command, vpn_connect_command;
  std::string gpu_models, notify_command, notify_fit, redis_url, history_db;
  std::string prometheus_url, rrd_pattern, heatmap_icons, partition_symbols, qos_symbols, account_symbols;
  std::string heatmap_nodes, heatmap_skip, heatmap_cols;
  Strings partitions, heatmap_thresholds;
  Int ssh_timeout = 0, query_timeout = 0, connect_timeout = 0, refresh_interval = 0, queue_interval = 0;
  Int gpu_detail_timeout = 0, job_gpu_interval = 0, idle_gpu_time = 0, idle_gpu_percent = 0, history_days = 0,
      heatmap_rows = 0;
  bool local = false, attach_only = false, auto_connect = false, gpu_only = false, show_nodes = false,
       show_my_jobs = false;
  bool gpu_detail = false, job_gpu_usage = false, notify = false, menu_seconds = false, history = false;
  bool heatmap_scan_more = false, heatmap_sort_by_weight = false;

  /// The `[name]` of its section; empty for the top level.
  std::string section;
  bool demo = false;
  /// Variables that the file hands to our children.
  os::Environment exported;
  /// By key, for those not at their default: "the environment" or "FILE:LINE".
  os::Environment origins;
  /// Changes with the config file's text.
  std::string file_digest;

  /// What `--cluster` takes.
  std::string id() const;
  bool has_source() const { return demo || local || !mock_dir.empty() || !ssh_host.empty(); }
  bool simulated() const { return demo || !mock_dir.empty(); }
};

struct Setting {
  enum class Form { Plain, Path, Seconds, Language };
  View key;
  std::variant<std::string Settings::*, Strings Settings::*, Int Settings::*, bool Settings::*> field;
  View fallback, help;
  Form form = Form::Plain;
  Int least = 0, most = 86400;
  /// Whether the environment has it under the bare key, as for the shell script, or under CLUSTER_STATUS_<KEY>.
  bool bare = false;
  std::string variable() const { return (bare ? "" : "CLUSTER_STATUS_") + std::string(key); }
};

const std::vector<Setting>& setting_table();

struct Config {
  std::string path;
  bool found = false;
  /// At least one.
  std::vector<Settings> clusters;
  Strings warnings;
  /// Why the file could not be used at all.
  std::string refusal;
};

inline constexpr size_t kLargestConfig = size_t{1} << 20;

std::string config_path();
/// Never throws and never runs anything.
Config load_config();
Config read_config(View text, const std::string& path, const os::Environment& environment);

}  // namespace cs
