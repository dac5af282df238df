// The server's page: the controls, and each chosen cluster's map.

#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/heatmap/heat_map.h"
#include "cluster_status/heatmap/parameters.h"
#include "cluster_status/html/form.h"
#include "cluster_status/html/page.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/web/history_status.h"
#include "cluster_status/web/query.h"
#include "map.h"
#include "map_panels.h"
#include "picture.h"

namespace cs::heatmap {
namespace {

using Kind = html::Field::Kind;

constexpr const char* kMapPath = "/heatmap";

MapOptions read_map_options(const Settings& settings, web::Query& query) {
  MapOptions options = default_map_options(settings);
  for (const auto& parameter : query.given()) {
    const std::string& name = parameter.first;
    // A form sends its empty fields.
    if (name == web::kClusterParameter || (parameter.second.empty() && !is_map_switch(name)))
      continue;
    query.check(name, [&] { set_map_parameter(options, name, parameter.second); });
  }
  return options;
}

// An address has several spellings of on and off.
html::Field switch_field(const char* name, const char* label, bool is_usual, bool is_on) {
  return {.kind = Kind::Switch,
          .name = name,
          .label = label,
          .usual = is_usual ? "1" : "0",
          .value = is_on ? "1" : "0"};
}

html::Form map_form(const MapOptions& options, const std::set<std::string>& users) {
  std::vector<html::Choice> suggestions = html::any_or_one_of("", users);
  suggestions.erase(suggestions.begin());
  const std::vector<html::Choice> sizes{{.label = "Readable"},
                                        {.value = "w", .label = "As wide as the page"},
                                        {.value = "h", .label = "As high as the window"},
                                        {.value = "full", .label = "All in view"},
                                        {.value = "fill", .label = "Stretched"},
                                        {.value = "50%", .label = "Half as wide"}};
  return {.label = "What the map shows",
          .fields = {{.kind = Kind::Search,
                      .name = "search",
                      .label = "Search",
                      .choices = suggestions,
                      .placeholder = "a user, job, node or GPU type"},
                     {.kind = Kind::List, .name = "size", .label = "Size", .choices = sizes},
                     switch_field("showjob", "Label the jobs", false, options.show_job),
                     switch_field("showidle", "Use of free GPUs", false, options.show_idle)},
          .more_fields = {
              {.name = "cols", .label = "GPUs in a row", .hint = "A number, or all."},
              {.kind = Kind::Number, .name = "rows", .label = "Rows", .hint = "Only with all."},
              {.kind = Kind::List,
               .name = "showuser",
               .label = "Outline a user",
               .choices = html::any_or_one_of("Nobody", users)},
              {.name = "rangeinterval", .label = "Span of a job's mean", .usual = "1d"},
              {.kind = Kind::Number,
               .name = "avgweight",
               .label = "Earlier spans' weight",
               .usual = "60",
               .hint = "In percent."},
              {.kind = Kind::Number,
               .name = "refresh",
               .label = "Update every",
               .usual = "300",
               .hint = "In seconds."},
              switch_field("fast", "Only the last span", true, options.averaging.fast),
              switch_field("names", "Node names", true, options.names),
              switch_field("usericon", "User icons", true, options.has_icons()),
              switch_field("key", "Key", true, options.has_key()),
              switch_field("showhostname", "Label each GPU", false, options.show_hostname),
              switch_field("showclass", "Partition symbols", false, options.show_class),
              switch_field("showall", "Everything", false, options.show_all)}};
}

Report read_for_map(const refresh::ChosenClusters& clusters, size_t index) {
  return refresh::read_one(clusters, index, {.wait = true, .with_all_jobs = true}).report;
}

// A picture is of one cluster.
net::HttpResponse serve_picture(const refresh::ChosenClusters& clusters,
                                const MapOptions& options) {
  const Report report = read_for_map(clusters, 0);
  return {.status = report.read_at ? 200 : 503,
          .type = "image/svg+xml",
          .body = paint_picture(make_map(clusters.first(), report, options)),
          .headers = {{"Refresh", std::to_string(options.reload.count())}}};
}

/// Collects the maps of the chosen clusters.
class MapPage {
 public:
  MapPage(const refresh::ChosenClusters& clusters, web::Query& query)
      : clusters_(clusters), query_(query) {}

  web::View draw(const MapOptions& options) {
    view_ = {.title = "Heat map", .css = map_page_css(), .reload = options.reload};
    if (query_.mistakes().empty()) {
      view_.status = 503;
      for (size_t i = 0; i < clusters_.list.size(); ++i) {
        add_cluster(i);
      }
    } else {
      view_.reports = web::glance_at_clusters(clusters_);
    }
    view_.body_html = html::live_region("controls", query_.form_html(map_form(options, users_))) +
                      html::live_region("results", shared_definitions_html() + maps_html_);
    return view_;
  }

 private:
  void add_cluster(size_t index) {
    const refresh::Cluster& cluster = clusters_.list[index];
    const Report& report = view_.reports.emplace_back(read_for_map(clusters_, index));
    if (!report.read_at) return;
    view_.status = 200;

    // Each cluster's settings may lay its map out in their own way.
    const MapOptions options = read_map_options(cluster.settings, query_);
    Map map = make_map(cluster, report, options);
    map.id_suffix = index == 0 ? "" : fmt::format("-{}", index + 1);
    for (const auto& [user, tag] : map.tags) {
      users_.insert(user);
    }
    const std::string name = clusters_.has_several() ? report.id + ": " : "";
    for (const std::string& note : map.notes) {
      view_.notices.push_back({.text = name + note});
    }

    const SearchLinks links{.address_for = [&](const std::string& text) {
      return query_.address_with(kMapPath, {{"search", text}});
    }};
    if (clusters_.has_several()) {
      maps_html_ += html::cluster_heading(report.id);
    }
    maps_html_ += map_panels_html(map, links);
    const std::string place = cluster.place == 0 ? "" : std::to_string(cluster.place);
    const std::string picture =
        query_.address_with(kMapPath, {{"mode", "svg"}, {web::kClusterParameter, place}});
    maps_html_ +=
        "<p>" + html::link({.text = "This map as one picture", .address = picture}) + "</p>";
  }

  const refresh::ChosenClusters& clusters_;
  web::Query& query_;
  web::View view_;
  std::set<std::string> users_;
  std::string maps_html_;
};

web::Answer serve_heat_map(const refresh::ChosenClusters& clusters, web::Query& query) {
  const MapOptions options = read_map_options(clusters.first().settings, query);
  if (options.format == MapOptions::Format::Svg && query.mistakes().empty()) {
    return serve_picture(clusters, options);
  }
  return MapPage(clusters, query).draw(options);
}

}  // namespace

std::vector<web::Route> served_routes() {
  return {{.path = kMapPath,
           .label = "Heat map",
           .parameters = map_parameter_names(),
           .defaults_to_first_cluster = true,
           .handler = serve_heat_map}};
}

}  // namespace cs::heatmap
