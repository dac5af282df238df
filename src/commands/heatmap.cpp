#include "heatmap.h"

#include "cluster_status/os/files.h"
#include "cluster_status/telemetry/use_sources.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "commands.h"
#include "past.h"

namespace cs::commands {
namespace {

constexpr View kParameters = R"(Parameters, as in the server's addresses:
  --mode svg|html           The default is html, or svg for a file that ends in .svg
  --refresh SECONDS         How often the page reloads, 30 to 86000 (300); with no number, asks the cluster now
  --cols N|all, --rows N    GPUs in a row; with all, how many rows
  --size PIXELS|N%|full|fill|w|h
  --key, --usericon         On for html, off for svg; =0 or =1 decides
  --showhostname, --showjob, --showclass, --showidle, --showall
  --showuser NAME,...       Outline and label these users' jobs
  --rangeinterval TIME      The longest span of a job's mean (1d)
  --fast=0, --avgweight N   Use the job's whole run, with N% (60) of the weight on what came earlier
)";

std::vector<double> thresholds_of(const Settings& settings) {
  std::vector<double> bounds;
  for (const auto& word : settings.heatmap_thresholds) bounds.push_back(to_double(word).value_or(-1));
  if (bounds.size() != 6 || bounds[0] <= 0 || bounds.back() > 100 || !std::is_sorted(bounds.begin(), bounds.end()))
    fail("HEATMAP_THRESHOLDS must be six rising percentages");
  return bounds;
}

void add_icons(views::HeatStyle& style, const std::string& folder, const Snapshot& snapshot) {
  const std::map<View, View> types{
      {"png", "png"}, {"jpg", "jpeg"}, {"jpeg", "jpeg"}, {"gif", "gif"}, {"svg", "svg+xml"}};
  for (const auto& name : folder.empty() ? Strings() : os::list_dir(folder)) {
    const std::string user = name.substr(0, name.rfind('.'));
    const auto type = types.find(lower(name.substr(name.rfind('.') + 1)));
    if (type == types.end() || !any(snapshot.all_jobs, [&](const Job& job) { return job.user == user; })) continue;
    const auto bytes = os::read_file(fill("{}/{}", folder, name), 256 << 10);
    bytes ? void(style.icons[user] = fill("data:image/{};base64,{}", type->second, base64(*bytes)))
          : style.notes.push_back(fill("The icon {} cannot be read, or is over 256 KB", name));
  }
}

}  // namespace

views::HeatOptions heat_defaults(const Settings& settings) {
  views::HeatOptions options;
  options.rows = settings.heatmap_rows;
  try {
    if (!settings.heatmap_cols.empty()) options.set("cols", settings.heatmap_cols);
  } catch (const UsageError& error) {
    fail("HEATMAP_COLS: {}", error.what());
  }
  return options;
}

std::string draw_heat_map(const Settings& settings, const Report& report, const views::HeatOptions& options,
                          views::HeatStyle& style) {
  const Snapshot& snapshot = *report.snapshot;
  style.thresholds = thresholds_of(settings);
  style.partition_symbols = settings.partition_symbols;
  style.qos_symbols = settings.qos_symbols;
  style.account_symbols = settings.account_symbols;
  style.title = fill("GPUs of {}{}", report.title.empty() ? report.id : report.title,
                     report.epoch ? " at " + local_text(*report.epoch, "%F %T") : "");
  style.notes = report.warnings;
  if (report.failure)
    style.notes.push_back(
        fill("{}{}. {}", report.stale ? "This is old data. " : "", report.failure.message, report.failure.remedy));
  if (settings.demo) style.notes.emplace_back(kDemoNote);
  add_icons(style, settings.heatmap_icons, snapshot);

  const auto attempt = [&](View source, const auto& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      add_unique(style.notes, fill("{} cannot be read: {}", source, error.what()));
    }
  };
  NodeChoice choice{settings.heatmap_nodes, settings.heatmap_skip, settings.heatmap_scan_more,
                    settings.heatmap_sort_by_weight};
  if (!settings.rrd_pattern.empty())
    attempt("The RRD files", [&] { choice.known = telemetry::rrd_nodes(settings.rrd_pattern); });
  auto nodes = lay_out_cards(snapshot, choice);
  const auto add = [&](const UseSource& source) {
    add_use(nodes, source, options.averaging, os::now(), snapshot.skew);
  };
  if (!settings.prometheus_url.empty())
    attempt("Prometheus", [&] { add(telemetry::prometheus_source(settings.prometheus_url)); });
  if (!settings.rrd_pattern.empty())
    attempt("The RRD files", [&] { add(telemetry::rrd_source(settings.rrd_pattern)); });
  attempt("The history", [&] {
    if (const auto store = open_history(settings)) add(store->utilisation(history_name(settings).host));
  });
  return views::heat_map(nodes, options, style);
}

int heatmap(const Strings& arguments) {
  Choice choice;
  std::string output;
  Options options("heatmap [PARAMETERS]", "A square for every GPU: who holds it, and how hard it works.", kParameters);
  options.text("-o,--output", output, "Write this file, in place of standard output");
  choice.add_to(options);
  // With a number, --refresh is the page's parameter and not the flag that every command has.
  Strings words = arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with("--refresh=") ||
        (words[i] == "--refresh" && i + 1 < words.size() && !words[i + 1].starts_with('-')))
      words[i].insert(2, "page-");
  }
  words = options.parse(words, Options::Rest::Anything);
  const Clusters clusters = choose(choice);
  views::HeatOptions heat = heat_defaults(clusters.first());
  heat.html = !output.ends_with(".svg");
  for (size_t i = 0; i < words.size(); ++i) {
    View value = words[i];
    if (!skip(value, "--page-")) skip(value, "--");
    const bool attached = contains(value, "=");
    const View name = take(value, '=');
    const bool follows =
        i + 1 < words.size() &&
        (views::HeatOptions::is_switch(name) ? !words[i + 1].starts_with('-') && !contains(words[i + 1], "=") : true);
    heat.set(name, !attached && follows ? View(words[++i]) : value);
  }
  const refresh::Reading reading =
      read_or_quit(clusters, {choice.refresh, true, false, false, {slurm::Section::JobDetail}});
  views::HeatStyle style;
  write_output(output, draw_heat_map(clusters.first(), reading.report, heat, style));
  for (const auto& note : clusters.first().demo ? Strings() : style.notes) warn(note);
  return 0;
}

}  // namespace cs::commands
