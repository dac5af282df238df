#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster_status/os/system.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/time.h"

namespace cs {

/// How long a history is kept.
struct Retention {
  /// 0 keeps all.
  days span{0};
  /// Otherwise it is the default.
  bool is_given = false;
};

/// One cluster's settings. Each field has a row in `setting_table`, with its key, default and
/// meaning.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by topic.
struct Settings {
  enum class Origin { File, Environment };

  // The way to the cluster.
  std::string ssh_host;
  std::string cluster_name;
  bool local = false;
  bool attach_only = false;
  seconds ssh_timeout = 0s;
  seconds query_timeout = 0s;
  seconds refresh_interval = 0s;
  seconds queue_interval = 0s;
  std::string snapshot_dir;
  std::string cache_dir;
  std::string mock_dir;

  // The scheduler.
  std::string scheduler;
  std::string gpu_type_resource;
  std::string queue_nodes;

  // The VPN.
  std::string tb_config;
  std::string vpn_check_command;
  std::string vpn_connect_command;
  bool auto_connect = false;
  seconds connect_timeout = 0s;

  // What is shown.
  std::vector<std::string> partitions;
  bool gpu_only = false;
  bool show_nodes = false;
  bool show_my_jobs = false;
  bool error_lines = false;
  bool menu_seconds = false;
  std::string gpu_models;
  std::string gpu_vram;
  /// Empty follows the system.
  std::optional<Language> ui_lang;

  // Measured use.
  bool gpu_detail = false;
  seconds gpu_detail_timeout = 0s;
  bool job_gpu_usage = false;
  seconds job_gpu_interval = 0s;
  std::string gpu_order;
  std::string redis_url;
  seconds idle_gpu_time = 0s;
  int64_t idle_gpu_percent = 0;

  // Notifications.
  bool notify = false;
  std::string notify_command;
  bool notify_error_lines = false;
  std::string notify_fit;

  // The history.
  bool history = false;
  std::string history_db;
  Retention retention;

  // The heat map.
  std::string prometheus_url;
  std::string prometheus_selector;
  std::string prometheus_ca_file;
  std::string prometheus_token_file;
  bool prometheus_via_ssh = false;
  std::string rrd_pattern;
  std::string heatmap_nodes;
  std::string heatmap_skip;
  bool heatmap_scan_more = false;
  bool heatmap_sort_by_weight = false;
  std::string heatmap_cols;
  int64_t heatmap_rows = 0;
  std::vector<std::string> heatmap_thresholds;
  std::string heatmap_icons;
  std::string partition_symbols;
  std::string qos_symbols;
  std::string account_symbols;

  // The rest has no key.
  /// The `[name]` of its section. Empty for the top level.
  std::string section;
  bool demo = false;
  /// Variables that the file hands to our children.
  os::Environment exported;
  /// By key, for the settings that were given.
  std::map<std::string, Origin> origins;
  /// Changes with the config file's text.
  std::string file_digest;

  /// What `--cluster` takes.
  std::string id() const;
  bool is_simulated() const { return demo || !mock_dir.empty(); }
  bool detects_scheduler() const { return scheduler == "auto" && !is_simulated(); }
  bool has_source() const { return is_simulated() || local || !ssh_host.empty(); }
  /// The desktop's notifier gets them, and a command of the user's only if they ask.
  bool notifies_error_lines() const {
    return notify && error_lines && (notify_command.empty() || notify_error_lines);
  }
  bool uses_ssh() const { return !local && !is_simulated(); }
};

}  // namespace cs
