#include "cluster_status/heatmap/heat_map.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "card_matcher.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/history/records.h"
#include "cluster_status/html/page.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "legend.h"
#include "painter.h"
#include "squares.h"
#include "use_sources.h"

namespace cs::heatmap {
namespace {

constexpr size_t kLargestIcon = 256 << 10;
constexpr std::string_view kPrometheus = "Prometheus";
constexpr std::string_view kRrdFiles = "The RRD files";

std::optional<std::string_view> image_type_of(std::string_view ending) {
  if (ending == "png") return "image/png";
  if (ending == "jpg" || ending == "jpeg") return "image/jpeg";
  if (ending == "gif") return "image/gif";
  if (ending == "svg") return "image/svg+xml";
  return std::nullopt;
}

// Only those of users who have a job.
void load_icons(MapStyle& style, const Snapshot& snapshot) {
  const std::string& folder = style.settings.heatmap_icons;
  if (folder.empty()) return;
  for (const std::string& name : os::list_dir(folder)) {
    const std::string user = name.substr(0, name.rfind('.'));
    const auto type = image_type_of(to_lower(after_last(name, '.')));
    if (!type ||
        std::ranges::find(snapshot.all_jobs, user, &Job::user) == snapshot.all_jobs.end()) {
      continue;
    }
    if (const auto bytes = os::read_file(fmt::format("{}/{}", folder, name), kLargestIcon)) {
      style.icons[user] = fmt::format("data:{};base64,{}", *type, base64(*bytes));
    } else {
      style.notes.push_back(fmt::format("The icon {} cannot be read, or is over 256 KB", name));
    }
  }
}

MapStyle style_for(const Settings& settings, const Report& report) {
  MapStyle style{.settings = settings,
                 .terms = report.terms,
                 .colours = ColourScale(settings.heatmap_thresholds),
                 .title = "GPUs of " + report.title_or_id(),
                 .notes = report.warning_texts()};
  if (report.read_at) {
    style.title += " at " + format_local(*report.read_at, "%F %T");
  }
  if (report.failure) {
    const std::string_view caution = report.is_stale() ? "This is old data. " : "";
    style.notes.push_back(
        fmt::format("{}{}. {}", caution, report.failure.message, report.failure.remedy));
  }
  if (settings.demo) {
    style.notes.emplace_back(refresh::kDemoNote);
  }
  load_icons(style, *report.snapshot);
  return style;
}

// Of those nodes, only the ones are named that were left with a square without a figure.
void note_unmatched_cards(const std::vector<MapNode>& nodes, const CardMatcher& matcher,
                          std::vector<std::string>& notes) {
  const auto lacks_figure = [](const Square& square) { return !square.recent && !square.last; };
  std::vector<std::string_view> names;
  for (const MapNode& node : nodes) {
    if (matcher.nodes_in_doubt().contains(node.name) &&
        std::ranges::any_of(node.squares, lacks_figure)) {
      names.emplace_back(node.name);
    }
  }
  if (names.empty()) return;
  const std::string others =
      names.size() == 1 ? "" : " and " + format_count(count_of(names) - 1, "other node");
  notes.push_back(
      fmt::format("Some cards of {}{} are measured, but which square is theirs cannot be told. "
                  "Unless they are MIG slices, GPU_ORDER may settle it",
                  names.front(), others));
}

// Each source fills in what those before it did not know. One that fails becomes a note.
std::vector<MapNode> measured_squares(const refresh::Cluster& cluster, const Snapshot& snapshot,
                                      const Averaging& averaging, std::vector<std::string>& notes) {
  const Settings& settings = cluster.settings;
  const auto try_source = [&](std::string_view name, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      add_unique(notes, fmt::format("{} cannot be read: {}", name, error.what()));
    }
  };

  CardMatcher matcher(snapshot, card_order_named(settings.gpu_order));
  std::vector<std::pair<std::string_view, std::unique_ptr<SiteSource>>> sources;
  if (!settings.prometheus_url.empty()) {
    try_source(kPrometheus,
               [&] { sources.emplace_back(kPrometheus, open_prometheus(cluster, matcher)); });
  }
  if (!settings.rrd_pattern.empty()) {
    try_source(kRrdFiles, [&] {
      sources.emplace_back(kRrdFiles, open_rrd_files(settings.rrd_pattern, matcher));
    });
  }
  MeasuredNodes measured;
  for (const auto& [name, source] : sources) {
    for (const auto& [node, count] : source->measured_nodes()) {
      measured[node] = std::max(measured[node], count);
    }
  }
  std::vector<MapNode> nodes = lay_out_squares(snapshot, settings, measured);

  const auto fill_from = [&](const history::UseSource& source) {
    add_utilisation(nodes, source, averaging, os::now(), snapshot.skew);
  };
  for (const auto& entry : sources) {
    SiteSource* source = entry.second.get();
    try_source(entry.first, [&] {
      fill_from(std::bind_front(&SiteSource::ask, source));
      append(notes, source->notes());
    });
  }
  try_source("The history", [&] {
    if (const auto store = refresh::open_history(cluster)) {
      fill_from(store->utilisation(refresh::history_name(settings).host));
    }
  });
  note_unmatched_cards(nodes, matcher, notes);
  return nodes;
}

}  // namespace

history::UseAnswers ask_site_monitoring(const refresh::Cluster& cluster, Report& report,
                                        const std::vector<history::UseWindow>& windows) {
  const Settings& settings = cluster.settings;
  if (windows.empty() || (settings.prometheus_url.empty() && settings.rrd_pattern.empty()))
    return {};
  const bool has_prometheus = !settings.prometheus_url.empty();
  try {
    CardMatcher matcher(*report.snapshot, card_order_named(settings.gpu_order));
    const std::unique_ptr<SiteSource> source = has_prometheus
                                                   ? open_prometheus(cluster, matcher)
                                                   : open_rrd_files(settings.rrd_pattern, matcher);
    history::UseAnswers answers = source->ask(windows);
    for (const std::string& note : source->notes()) {
      report.warn(note);
    }
    return answers;
  } catch (const std::runtime_error& error) {
    report.warn(fmt::format("{} cannot be read: {}", has_prometheus ? kPrometheus : kRrdFiles,
                            error.what()));
    return {};
  }
}

HeatMap draw_heat_map(const refresh::Cluster& cluster, const Report& report,
                      const MapOptions& options, bool served) {
  MapStyle style = style_for(cluster.settings, report);
  const std::vector<MapNode> nodes =
      measured_squares(cluster, *report.snapshot, options.averaging, style.notes);
  HeatMap map{.text = paint_map(nodes, options, style), .notes = style.notes};
  if (options.format == MapOptions::Format::Html) {
    map.text = html::page(
        {.title = style.title, .notes = style.notes, .reload = options.reload, .served = served},
        map.text);
  }
  return map;
}

net::HttpResponse serve_heat_map(const refresh::ChosenClusters& clusters,
                                 const net::Parameters& parameters) {
  MapOptions options = default_map_options(clusters.first().settings);
  for (const auto& [name, value] : parameters) {
    set_map_parameter(options, name, value);
  }
  const Report report =
      refresh::read_one(clusters, 0, {.wait = true, .with_all_jobs = true}).report;

  net::HttpResponse response{
      .status = report.read_at ? 200 : 503,
      .type = net::kHtmlType,
      .body = draw_heat_map(clusters.first(), report, options, /*served=*/true).text};
  if (options.format == MapOptions::Format::Svg) {
    response.type = "image/svg+xml";
    response.headers["Refresh"] = std::to_string(options.reload.count());
  }
  return response;
}

}  // namespace cs::heatmap
