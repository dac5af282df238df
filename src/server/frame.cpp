#include "frame.h"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/translator.h"

namespace cs::server {
namespace {

using Level = html::Notice::Level;

constexpr seconds kPauseWhileBusy = 5s;
constexpr seconds kPauseAfterFailure = 30s;

// Its name makes the better link, unless that would choose another.
std::string link_value_of(const std::vector<Settings>& clusters, size_t index) {
  const std::string name = clusters[index].id();
  const auto answers_to_it = [&](const Settings& other) {
    return equals_any(to_lower(name), {to_lower(other.id()), to_lower(other.cluster_name)});
  };
  const bool is_clear = !parse_int(name) && std::ranges::count_if(clusters, answers_to_it) == 1;
  return is_clear ? name : std::to_string(index + 1);
}

std::string link_value_of_all(const web::Route& route) {
  return route.defaults_to_first_cluster ? kAllClusters : "";
}

// What keeps the present choice on the way to that page.
std::string chosen_value(const Place& place, const web::Route& target) {
  if (!place.has_choice) return "";
  if (place.clusters.has_several()) return link_value_of_all(target);
  return link_value_of(place.clusters.config.clusters,
                       static_cast<size_t>(place.clusters.first().place - 1));
}

std::vector<html::Link> page_links(const Place& place) {
  std::vector<html::Link> links;
  for (const web::Route& target : place.routes) {
    if (target.label.empty()) continue;
    net::Parameters kept = place.query.given_of(place.route.shared_parameters);
    std::erase_if(kept, [&](const auto& parameter) {
      return !contains(target.shared_parameters, parameter.first);
    });
    kept.emplace_back(web::kClusterParameter, chosen_value(place, target));
    links.push_back({.text = target.label,
                     .address = web::address_of(target.path, kept),
                     .is_current = &target == &place.route});
  }
  return links;
}

std::vector<html::Link> cluster_links(const Place& place) {
  if (!place.has_choice) return {};
  // Another cluster has other partitions, types and accounts.
  const auto address_for = [&](const std::string& cluster) {
    return place.query.address_with(
        place.route.path,
        {{"partition", ""}, {"type", ""}, {"account", ""}, {web::kClusterParameter, cluster}});
  };
  const bool shows_all = place.clusters.has_several();
  std::vector<html::Link> links{{.text = "All clusters",
                                 .address = address_for(link_value_of_all(place.route)),
                                 .is_current = shows_all}};
  const std::vector<Settings>& clusters = place.clusters.config.clusters;
  for (size_t i = 0; i < clusters.size(); ++i) {
    links.push_back(
        {.text = clusters[i].id(),
         .address = address_for(link_value_of(clusters, i)),
         .is_current = !shows_all && place.clusters.first().place == static_cast<int64_t>(i) + 1});
  }
  return links;
}

void add_notice(html::Frame& frame, const html::Notice& notice) {
  if (!contains(frame.notices, notice)) {
    frame.notices.push_back(notice);
  }
}

void reload_within(html::Frame& frame, seconds pause) {
  frame.reload = std::min(frame.reload.value_or(pause), pause);
}

void add_report(html::Frame& frame, const Report& report, const Place& place, Language language) {
  const std::string name = place.clusters.has_several() ? report.id + ": " : "";
  if (report.read_at) {
    frame.ages.push_back({.lead = name + (report.failure ? "Last good data at" : "Cluster read at"),
                          .time = *report.read_at,
                          .old_after = report.failure ? -1s : report.stale_after()});
  }
  if (report.failure) {
    const Failure failure = views::translated_failure(views::Translator(language), report);
    const bool is_busy = failure.kind == Failure::Kind::Busy;
    add_notice(frame, {.level = is_busy ? Level::Warning : Level::Failure,
                       .text = name + failure.message,
                       .remedy = failure.remedy});
    reload_within(frame, is_busy ? kPauseWhileBusy : kPauseAfterFailure);
  }
  for (const Warning& warning : report.warnings) {
    const bool is_of_all = warning.source == Warning::Source::Config;
    add_notice(frame, {.text = is_of_all ? warning.text : name + warning.text});
  }
}

}  // namespace

html::Frame frame_for(const web::View& view, const Place& place) {
  html::Frame frame{
      .title = view.title,
      .pages = page_links(place),
      .cluster_name = place.clusters.has_several() ? "" : place.clusters.first().settings.id(),
      .clusters = cluster_links(place),
      .now = os::now(),
      .reload = view.reload,
      .css = view.css};
  for (const web::Query::Mistake& mistake : place.query.mistakes()) {
    if (!mistake.is_shown) {
      add_notice(frame, {.level = Level::Failure, .text = mistake.text});
    }
  }
  const Language language = refresh::make_overview(place.clusters, {}).language;
  for (const Report& report : view.reports) {
    add_report(frame, report, place, language);
  }
  append(frame.ages, view.ages);
  for (const html::Notice& notice : view.notices) {
    add_notice(frame, notice);
  }
  if (place.clusters.first().settings.demo) {
    add_notice(frame, {.level = Level::Info, .text = refresh::kDemoNote});
  }
  std::ranges::stable_sort(frame.notices, std::greater(), &html::Notice::level);
  return frame;
}

}  // namespace cs::server
