#include "cluster_status/config/settings.h"

namespace cs {
namespace {

using Form = Setting::Form;
using S = Settings;

Setting bare(Setting setting) {
  setting.bare = true;
  return setting;
}

}  // namespace

const std::vector<Setting>& setting_table() {
  static const std::vector<Setting> table{
      bare({"SSH_HOST", &S::ssh_host, "", "ssh target or alias of a login node"}),
      bare({"CLUSTER_NAME", &S::cluster_name, "", "title"}),
      {"LOCAL", &S::local, "0", "run Slurm's commands on this machine, without ssh"},
      bare({"SSH_TIMEOUT", &S::ssh_timeout, "8", "seconds to connect", Form::Seconds, 1, 600}),
      {"QUERY_TIMEOUT", &S::query_timeout, "15", "seconds for all the commands of one refresh", Form::Seconds, 1, 600},
      {"SSH_ATTACH_ONLY", &S::attach_only, "0", "use only a connection that is already open; never dial"},
      {"REFRESH_INTERVAL", &S::refresh_interval, "15", "least seconds between reads of nodes and own jobs",
       Form::Seconds},
      {"QUEUE_INTERVAL", &S::queue_interval, "60", "least seconds between reads of the whole queue", Form::Seconds},
      bare({"TB_CONFIG", &S::tb_config, "", "Tunnelblick configuration; empty skips the VPN"}),
      {"VPN_CHECK_COMMAND", &S::vpn_check_command, "",
       "for any other VPN: a command that exits 0 when it is up, 1 when down"},
      {"VPN_CONNECT_COMMAND", &S::vpn_connect_command, "", "a command that connects that VPN"},
      bare({"AUTO_CONNECT", &S::auto_connect, "1", "connect the VPN when it is down"}),
      bare({"CONNECT_TIMEOUT", &S::connect_timeout, "30", "seconds to wait for the VPN", Form::Seconds, 0, 600}),
      bare({"PARTITIONS", &S::partitions, "", "partitions to show, separated by commas; empty shows all"}),
      bare({"GPU_ONLY", &S::gpu_only, "1", "only partitions that have GPUs, and no CPU bars"}),
      bare({"SHOW_NODES", &S::show_nodes, "0", "list each partition's nodes"}),
      bare({"SHOW_MY_JOBS", &S::show_my_jobs, "1", "list your jobs"}),
      bare({"GPU_MODELS", &S::gpu_models, "", "labels by partition, as in gpu=A100 80GB;old=V100"}),
      bare({"UI_LANG", &S::ui_lang, "auto", "en, zh, or auto for the system's language", Form::Language}),
      {"MENU_SECONDS", &S::menu_seconds, "0",
       "job clocks in the menu tick in seconds; SwiftBar then grows by hundreds of MB a day"},
      bare({"GPU_DETAIL", &S::gpu_detail, "0", "run nvidia-smi on each GPU node, by ssh from the login node"}),
      bare({"GPU_DETAIL_TIMEOUT", &S::gpu_detail_timeout, "6", "seconds for each node", Form::Seconds, 1, 600}),
      bare({"JOB_GPU_USAGE", &S::job_gpu_usage, "0",
            "run nvidia-smi inside up to 8 of your jobs; each round adds a job step"}),
      bare({"JOB_GPU_INTERVAL", &S::job_gpu_interval, "30", "least seconds between those rounds", Form::Seconds}),
      {"REDIS_URL", &S::redis_url, "",
       "the node agents' Redis as the login node reaches it: redis://:PASSWORD@HOST:PORT/DB"},
      {"IDLE_GPU_TIME", &S::idle_gpu_time, "1800", "seconds for which a job's measured card is idle before a warning",
       Form::Seconds},
      {"IDLE_GPU_PERCENT", &S::idle_gpu_percent, "5", "a card is idle below this utilisation", Form::Plain, 1, 100},
      {"NOTIFY", &S::notify, "0", "tell you when jobs start, end, near their limit or leave GPUs idle"},
      {"NOTIFY_COMMAND", &S::notify_command, "",
       "a command that gets each notification as JSON on stdin, in place of the desktop"},
      {"NOTIFY_FIT", &S::notify_fit, "", "tell you when this request comes to fit, as in a100:4"},
      {"HISTORY", &S::history, "0", "record what each refresh sees"},
      {"HISTORY_DB", &S::history_db, "~/.local/share/cluster-widget/history.db", "the history file", Form::Path},
      {"HISTORY_DAYS", &S::history_days, "30", "days of history to keep; 0 keeps all", Form::Plain, 0, 36500},
      {"PROMETHEUS_URL", &S::prometheus_url, "", "a Prometheus with dcgm-exporter's metrics or the agent's"},
      {"RRD_PATTERN", &S::rrd_pattern, "", "collectd's RRD files, with {node} and {gpu} in the path", Form::Path},
      {"HEATMAP_NODES", &S::heatmap_nodes, "", "nodes in order, each with an optional GPU count, as in a[1-4],desk:2"},
      {"HEATMAP_SCAN_MORE", &S::heatmap_scan_more, "0", "show the other GPU nodes after those"},
      {"HEATMAP_SKIP", &S::heatmap_skip, "", "nodes to leave out"},
      {"HEATMAP_SORT_BY_WEIGHT", &S::heatmap_sort_by_weight, "0", "order nodes by Slurm's weight"},
      {"HEATMAP_COLS", &S::heatmap_cols, "", "GPUs in a row, or all; empty chooses"},
      {"HEATMAP_ROWS", &S::heatmap_rows, "1", "rows when the columns are all", Form::Plain, 1, 10000},
      {"HEATMAP_THRESHOLDS", &S::heatmap_thresholds, "2,10,30,70,90,98",
       "the six percentages between its seven colours"},
      {"HEATMAP_PARTITION_SYMBOLS", &S::partition_symbols, "", "symbols by partition, as in gpu=G;preempt=P"},
      {"HEATMAP_QOS_SYMBOLS", &S::qos_symbols, "", "symbols by QOS"},
      {"HEATMAP_ACCOUNT_SYMBOLS", &S::account_symbols, "", "symbols by account"},
      {"HEATMAP_ICONS", &S::heatmap_icons, "", "a folder of USER.png, .jpg, .gif or .svg icons", Form::Path},
      bare({"CACHE_DIR", &S::cache_dir, "~/.cache/cluster-widget", "cache and lock", Form::Path}),
      bare({"MOCK_DIR", &S::mock_dir, "", "read Slurm's text from this folder; touch neither VPN nor ssh", Form::Path}),
  };
  return table;
}

}  // namespace cs
