#include "cluster_status/heatmap/heat_map.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "card_matcher.h"
#include "cluster_status/config/settings.h"
#include "cluster_status/history/records.h"
#include "cluster_status/html/page.h"
#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "legend.h"
#include "map.h"
#include "map_panels.h"
#include "picture.h"
#include "search.h"
#include "squares.h"
#include "use_sources.h"
#include "user_tags.h"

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
void load_icons(Map& map, const Snapshot& snapshot) {
  const std::string& folder = map.settings.heatmap_icons;
  if (folder.empty()) return;
  for (const std::string& name : os::list_dir(folder)) {
    const std::string user = name.substr(0, name.rfind('.'));
    const auto type = image_type_of(to_lower(after_last(name, '.')));
    if (!type ||
        std::ranges::find(snapshot.all_jobs, user, &Job::user) == snapshot.all_jobs.end()) {
      continue;
    }
    if (const auto bytes = os::read_file(fmt::format("{}/{}", folder, name), kLargestIcon)) {
      map.icons[user] = fmt::format("data:{};base64,{}", *type, base64(*bytes));
    } else {
      map.notes.push_back(fmt::format("The icon {} cannot be read, or is over 256 KB", name));
    }
  }
}

void name_gpu_types(std::vector<MapNode>& nodes, const Report& report) {
  const GpuNames names(*report.snapshot, report.summary);
  for (MapNode& entry : nodes) {
    if (entry.node == nullptr) continue;
    std::vector<std::string> types;
    for (const GpuGroup& group : entry.node->gpu_groups) {
      add_unique(types, names.of(*entry.node, group));
    }
    entry.gpu_type = join(types, ", ");
  }
}

std::set<std::string> holders_on(const std::vector<MapNode>& nodes) {
  std::set<std::string> users;
  for (const MapNode& node : nodes) {
    for (const Square& square : node.squares) {
      for (const Job* job : square.jobs()) {
        users.insert(job->user);
      }
    }
  }
  return users;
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

Map make_map(const refresh::Cluster& cluster, const Report& report, const MapOptions& options) {
  Map map{.settings = cluster.settings,
          .report = report,
          .options = options,
          .colours = ColourScale(cluster.settings.heatmap_thresholds)};
  load_icons(map, *report.snapshot);
  map.nodes = measured_squares(cluster, *report.snapshot, options.averaging, map.notes);
  name_gpu_types(map.nodes, report);
  // A user's tag is the same whatever is searched for.
  map.tags = tags_for(holders_on(map.nodes));
  if (!options.search.empty()) {
    keep_matches(map.nodes, options.search);
  }
  return map;
}

std::string title_of(const Map& map) {
  const Report& report = map.report;
  const std::string title = "GPUs of " + report.title_or_id();
  return report.read_at ? title + " at " + format_local(*report.read_at, "%F %T") : title;
}

std::vector<std::string> all_notes_of(const Map& map) {
  const Report& report = map.report;
  std::vector<std::string> notes = report.warning_texts();
  if (report.failure) {
    const std::string_view caution = report.is_stale() ? "This is old data. " : "";
    notes.push_back(
        fmt::format("{}{}. {}", caution, report.failure.message, report.failure.remedy));
  }
  if (map.settings.demo) {
    notes.emplace_back(refresh::kDemoNote);
  }
  append(notes, map.notes);
  return notes;
}

HeatMap draw_heat_map(const refresh::Cluster& cluster, const Report& report,
                      const MapOptions& options) {
  const Map map = make_map(cluster, report, options);
  const std::vector<std::string> notes = all_notes_of(map);
  if (options.format == MapOptions::Format::Svg)
    return {.text = paint_picture(map), .notes = notes};
  const html::Frame frame{.title = title_of(map),
                          .notices = html::warnings_of(notes),
                          .reload = options.reload,
                          .css = map_page_css()};
  return {.text = html::page(frame, html::live_region("results", shared_definitions_html() +
                                                                     map_panels_html(map, {}))),
          .notes = notes};
}

}  // namespace cs::heatmap
