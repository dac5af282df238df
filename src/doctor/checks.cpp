#include "cluster_status/doctor/checks.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_checks.h"
#include "cluster_status/config/config.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/unicode.h"
#include "front_end_checks.h"

namespace cs::doctor {
namespace {

std::string_view status_name(Check::Status status) {
  switch (status) {
    case Check::Status::Ok:
      return "ok";
    case Check::Status::Note:
      return "note";
    case Check::Status::Skip:
      return "skip";
    case Check::Status::Fail:
      return "fail";
  }
  return "";
}

Check check_config_file(const refresh::ChosenClusters& clusters) {
  const Config& config = clusters.config;
  if (!config.refusal.empty()) {
    return {.status = Check::Status::Fail,
            .name = "config",
            .detail = config.refusal,
            .fix = "Replace it; config.example shows the form."};
  }

  const auto has_source = [](const refresh::Cluster& cluster) {
    return cluster.settings.has_source();
  };
  if (!std::ranges::all_of(clusters.list, has_source)) {
    const std::string missing_file = config.found ? "" : config.path + " does not exist, and ";
    return {.status = Check::Status::Fail,
            .name = "config",
            .detail = missing_file + "SSH_HOST is not set",
            .fix = "Put SSH_HOST=your-login-node in " + config.path};
  }
  if (config.found) return {.name = "config", .detail = config.path};
  const Settings& settings = clusters.first().settings;
  const bool found_own_cluster = settings.local && !settings.origins.contains("LOCAL");
  return {.name = "config",
          .detail = found_own_cluster ? "no file; this machine's own cluster is used"
                                      : "no file; settings come from the environment"};
}

std::vector<Check> check_config(const refresh::ChosenClusters& clusters) {
  std::vector<Check> checks{check_config_file(clusters)};
  for (const std::string& warning : clusters.config.warnings) {
    checks.push_back({.status = Check::Status::Note, .name = "config", .detail = warning});
  }
  if (!clusters.config.found) return checks;

  for (const auto& [key, origin] : clusters.first().settings.origins) {
    if (origin == Settings::Origin::Environment) {
      checks.push_back(
          {.status = Check::Status::Note,
           .name = "config",
           .detail = key + " comes from the environment, which the card and the menu do not have"});
    }
  }
  return checks;
}

}  // namespace

std::vector<Check> run_checks(const refresh::ChosenClusters& clusters) {
  std::vector<Check> checks = check_config(clusters);
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    const Settings& settings = clusters.list[i].settings;
    const Report report =
        refresh::read_one(clusters, i, {.force = true, .wait = true, .wait_for_all = true}).report;
    for (Check& check : check_cluster(settings, report)) {
      if (clusters.has_several()) {
        check.name += fmt::format(" ({})", settings.id());
      }
      checks.push_back(std::move(check));
    }
  }
  append(checks, check_front_ends());
  checks.push_back(check_notifications(clusters));
  return checks;
}

bool all_passed(const std::vector<Check>& checks) {
  return std::ranges::find(checks, Check::Status::Fail, &Check::status) == checks.end();
}

std::string checks_text(const std::vector<Check>& checks) {
  TableRows rows;
  for (const Check& check : checks) {
    const std::string_view status =
        check.status == Check::Status::Fail ? "FAIL" : status_name(check.status);
    rows.push_back({std::string(status), check.name, check.detail});
    if (!check.fix.empty()) {
      rows.push_back({"", "", "→ " + check.fix});
    }
  }
  return format_table(rows);
}

ordered_json checks_json(const std::vector<Check>& checks) {
  ordered_json list = ordered_json::array();
  for (const Check& check : checks) {
    list.push_back({
        {"name", check.name},
        {"status", status_name(check.status)},
        {"detail", check.detail},
        {"fix", check.fix},
    });
  }
  return {{"ok", all_passed(checks)}, {"checks", list}};
}

}  // namespace cs::doctor
