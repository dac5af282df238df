#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/config/settings.h"
#include "cluster_status/heatmap/heat_map.h"
#include "cluster_status/history/records.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/holders.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/who.h"
#include "command.h"
#include "output.h"

namespace cs::commands {
namespace {

struct WhoFlags {
  refresh::ClusterChoice choice;
  std::string type;
  std::string by = "user";
  bool json = false;
};

bool measures_nodes(const Settings& settings) {
  return settings.gpu_detail || !settings.redis_url.empty() || !settings.prometheus_url.empty() ||
         !settings.rrd_pattern.empty();
}

// In percent, by job and card. Only the full list of jobs tells which cards each holds.
using CardLoads = std::map<std::pair<std::string, CardId>, double>;

void add_live_loads(const Snapshot& snapshot, CardLoads& loads) {
  std::map<CardId, int64_t> measured;
  for (const Node& node : snapshot.nodes) {
    for (const Card& card : node.gpus) {
      if (const auto id = card.id(); id && card.util) {
        measured[*id] = *card.util;
      }
    }
  }
  for (const Job& job : snapshot.all_jobs) {
    for (const CardId& card : job.held_cards) {
      if (const int64_t* util = find_value(measured, card)) {
        loads[{job.id, card}] = static_cast<double>(*util);
      }
    }
  }
  for (const Job& job : snapshot.jobs) {
    for (const Card& card : job.gpus) {
      if (const auto id = card.id(); id && card.util) {
        loads[{job.id, *id}] = static_cast<double>(*card.util);
      }
    }
  }
}

// A mean over some minutes is steadier, so it beats a live figure.
void add_recorded_loads(const refresh::Cluster& cluster, Report& report, CardLoads& loads) {
  constexpr seconds kSpanOfMean = 10min;
  const Snapshot& snapshot = *report.snapshot;
  std::vector<history::UseWindow> windows;
  std::vector<CardLoads::key_type> keys;
  for (const Job& job : snapshot.all_jobs) {
    const sys_seconds from = std::max(report.now - kSpanOfMean,
                                      snapshot.to_local_clock(job.start.value_or(snapshot.now)));
    for (const CardId& card : job.held_cards) {
      windows.push_back({.node = card.node, .gpu = card.index, .from = from, .to = report.now});
      keys.emplace_back(job.id, card);
    }
  }
  const history::UseAnswers answers = heatmap::ask_site_monitoring(cluster, report, windows);
  for (size_t i = 0; i < answers.size(); ++i) {
    if (const std::optional<double> mean = answers[i]) {
      loads[keys[i]] = *mean;
    }
  }
}

std::vector<MeasuredCard> measured_cards(const refresh::Cluster& cluster, Report& report) {
  const Settings& settings = cluster.settings;
  CardLoads loads;
  add_live_loads(*report.snapshot, loads);
  add_recorded_loads(cluster, report, loads);
  std::vector<MeasuredCard> cards;
  cards.reserve(loads.size());
  for (const auto& [key, load] : loads) {
    cards.push_back({.job_id = key.first,
                     .card = key.second,
                     .is_idle = load < static_cast<double>(settings.idle_gpu_percent)});
  }
  return cards;
}

// Nothing where the cluster has no such type. Its own are then added to `other_types`.
std::optional<views::WhoPage> read_who(const refresh::ChosenClusters& clusters, size_t index,
                                       const WhoFlags& flags,
                                       std::vector<std::string>& other_types) {
  const refresh::Cluster& cluster = clusters.list[index];
  const refresh::Reading reading = refresh::read_one(
      clusters, index,
      {.force = flags.choice.refresh,
       .wait = true,
       .wait_for_all = true,
       .with_all_jobs = measures_nodes(cluster.settings) || cluster.settings.is_simulated(),
       .with_requests = true});
  views::WhoPage page{.report = reading.report};
  Report& report = page.report;
  const refresh::HolderJobs holders = refresh::holder_jobs(cluster, reading);
  page.lacks_others = holders.lacks_others;
  if (!report.failure && !holders.jobs) {
    report.failure = {
        .kind = Failure::Kind::Scheduler,
        .message = "The queue could not be read, or does not tell what its jobs ask for",
        .remedy = "Try again in a moment, or run: cluster-status doctor"};
  }
  if (report.failure) return page;

  const GpuNames names(*report.snapshot, report.summary);
  std::vector<std::string> types;
  if (!flags.type.empty()) {
    const std::vector<GpuPlace> places = list_gpu_places(*report.snapshot, names);
    types = gpu_names_meant_by(places, flags.type);
    for (const GpuPlace& place : places) {
      add_unique(other_types, place.name);
    }
    if (types.empty()) return std::nullopt;
  }
  const std::vector<MeasuredCard> measured = measured_cards(cluster, report);
  page.holdings = count_holdings({.snapshot = *report.snapshot,
                                  .names = names,
                                  .jobs = *holders.jobs,
                                  .measured = measured,
                                  .types = types});
  return page;
}

ExitCode run_who(const WhoFlags& flags) {
  const refresh::ChosenClusters clusters = refresh::choose_clusters(flags.choice);
  std::vector<views::WhoPage> pages;
  std::vector<std::string> other_types;
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    if (auto page = read_who(clusters, i, flags, other_types)) {
      pages.push_back(std::move(*page));
    }
  }
  if (pages.empty()) {
    throw std::runtime_error(fmt::format("There is no GPU of type {}{}{}", excerpt(flags.type),
                                         other_types.empty() ? "" : "; there are ",
                                         join(other_types, ", ")));
  }

  const auto kind = flags.by == "user" ? views::HolderKind::User : views::HolderKind::Account;
  std::vector<std::string> texts;
  for (const views::WhoPage& page : pages) {
    tell_troubles(page.report, clusters.has_several());
    if (!page.report.failure) {
      const std::string title =
          clusters.has_several() ? printable(page.report.title_or_id()) + "\n" : "";
      texts.push_back(title + views::who_text(page, kind, os::terminal_size().columns));
    }
  }
  os::print(flags.json ? to_json_line(views::who_json(pages)) : join(texts, "\n"));
  return texts.empty() ? ExitCode::ClusterUnreadable : ExitCode::Success;
}

}  // namespace

void add_who(CLI::App& program, Outcome& outcome) {
  const auto flags = std::make_shared<WhoFlags>();
  CLI::App* command = program.add_subcommand("who", "Who holds the GPUs, and who waits for them?");
  command->add_option("TYPE", flags->type, "Only cards of this type, as in h100");
  command->add_option("--by", flags->by, "List by user or by account")
      ->type_name("WHAT")
      ->check(CLI::IsMember({"user", "account"}))
      ->capture_default_str();
  command->add_flag("--json", flags->json, "Print JSON");
  add_cluster_flags(*command, flags->choice);
  command->callback([flags, &outcome] { outcome.exit_code = run_who(*flags); });
}

}  // namespace cs::commands
