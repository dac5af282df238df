#include "cluster_status/refresh/clusters.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/config/setting_table.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "scheduler_choice.h"

namespace cs::refresh {
namespace {

// The demo follows the environment's display settings, and only the language of the user's file. It
// touches nothing outside itself.
Config demo_config(const Config& own) {
  Config config = read_config("CLUSTER_NAME=Demo\nGPU_DETAIL=1\nJOB_GPU_USAGE=1\n", "demo",
                              os::current_environment());
  config.stamp = own.stamp;
  Settings& settings = config.clusters.front();
  settings.demo = true;
  settings.ui_lang = own.clusters.front().ui_lang;
  settings.history = false;
  settings.mock_dir.clear();
  settings.redis_url.clear();
  settings.prometheus_url.clear();
  settings.rrd_pattern.clear();
  settings.tb_config.clear();
  settings.vpn_check_command.clear();
  settings.vpn_connect_command.clear();
  return config;
}

// With nothing said about where the cluster is, it is the one that this machine belongs to.
void use_own_cluster_if_unset(Config& config) {
  Settings& settings = config.clusters.front();
  const bool nothing_is_said = config.clusters.size() == 1 && !settings.has_source() &&
                               config.refusal.empty() && config.warnings.empty() &&
                               !settings.origins.contains("SSH_HOST") &&
                               !settings.origins.contains("LOCAL");
  const auto is_here = [&](const scheduler::Scheduler* scheduler) {
    return scheduler->is_set_up_here(settings.exported);
  };
  if (nothing_is_said && std::ranges::any_of(scheduler::known_schedulers(), is_here)) {
    settings.local = true;
  }
}

void warn_of_stray_local(Config& config) {
  const Settings& settings = config.clusters.front();
  const std::string value = to_lower(os::get_env("LOCAL").value_or(""));
  if (equals_any(value, {"1", "yes", "true", "on"}) && !settings.local &&
      !settings.is_simulated()) {
    config.warnings.push_back(
        fmt::format("LOCAL in the environment does nothing: set {}LOCAL=1 there, or LOCAL=1 in {}",
                    kEnvironmentPrefix, config.path));
  }
}

// A place wins over a name.
const Cluster* find_cluster(const std::vector<Cluster>& clusters, std::string_view wanted) {
  const int64_t place = parse_int(wanted).value_or(0);
  if (place >= 1 && place <= count_of(clusters)) return &clusters[static_cast<size_t>(place - 1)];
  const std::string name = to_lower(wanted);
  for (const Cluster& cluster : clusters) {
    if (name == to_lower(cluster.settings.id()) ||
        name == to_lower(cluster.settings.cluster_name)) {
      return &cluster;
    }
  }
  return nullptr;
}

}  // namespace

ChosenClusters choose_clusters_leniently(const ClusterChoice& choice) {
  ChosenClusters chosen{.config = load_config(), .chosen_name = choice.cluster};
  if (choice.demo) {
    chosen.config = demo_config(chosen.config);
  }
  use_own_cluster_if_unset(chosen.config);
  warn_of_stray_local(chosen.config);

  const bool has_places = chosen.config.clusters.size() > 1;
  std::vector<std::string> ids;
  for (const Settings& settings : chosen.config.clusters) {
    ids.push_back(settings.id());
    chosen.list.push_back({.settings = settings,
                           .scheduler = SchedulerInUse(scheduler_by_settings(settings)),
                           .place = has_places ? count_of(ids) : 0});
  }
  if (choice.cluster.empty()) return chosen;

  if (const Cluster* found = find_cluster(chosen.list, choice.cluster)) {
    chosen.list = {Cluster(*found)};
  } else {
    chosen.mistake = fmt::format("There is no cluster \"{}\"; the config has {}", choice.cluster,
                                 join(ids, ", "));
    chosen.list = {Cluster(chosen.first())};
  }
  return chosen;
}

ChosenClusters choose_clusters(const ClusterChoice& choice) {
  ChosenClusters chosen = choose_clusters_leniently(choice);
  if (!chosen.mistake.empty()) {
    throw UsageError(chosen.mistake);
  }
  return chosen;
}

}  // namespace cs::refresh
