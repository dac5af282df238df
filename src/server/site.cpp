#include "cluster_status/server/site.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "cluster_status/html/page.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/web/history_status.h"
#include "frame.h"

namespace cs::server {
namespace {

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; form-action 'self'";

bool is_from_browser(const net::HttpRequest& request) {
  return contains(request.accept, "text/html");
}

std::string key_of(const net::HttpRequest& request) {
  std::string key = fmt::format("{} {}?", is_from_browser(request), request.path);
  for (const auto& [name, value] : request.parameters) {
    key += fmt::format("{}={}&", url_encode(name), url_encode(value));
  }
  return key;
}

// An unknown parameter is left out, so that the page's links and its form lead away from it.
web::Query read_query(const web::Route& route, net::Parameters parameters) {
  std::vector<std::string> known = route.parameters;
  known.emplace_back(web::kClusterParameter);
  std::vector<std::string> unknown;
  std::erase_if(parameters, [&](const auto& parameter) {
    if (contains(known, parameter.first)) return false;
    unknown.push_back(excerpt(parameter.first));
    return true;
  });

  web::Query query(std::move(parameters));
  if (!unknown.empty()) {
    query.add_mistake(unknown.front(),
                      fmt::format("{} is not a parameter of this page. It takes: {}",
                                  unknown.front(), join(known, ", ")));
  }
  return query;
}

refresh::ChosenClusters choose_for(const web::Route& route, refresh::ClusterChoice choice,
                                   web::Query& query) {
  // A server that was started for one cluster shows no other, even once the config has lost it.
  if (!choice.cluster.empty()) return refresh::choose_clusters(choice);

  choice.cluster = query.value_of(web::kClusterParameter);
  refresh::ChosenClusters clusters = refresh::choose_clusters_leniently(choice);
  if (!clusters.mistake.empty()) {
    if (choice.cluster != kAllClusters) {
      query.add_mistake(web::kClusterParameter, printable(clusters.mistake));
    }
    choice.cluster.clear();
    return refresh::choose_clusters_leniently(choice);
  }
  if (choice.cluster.empty() && route.defaults_to_first_cluster) {
    clusters.list = {refresh::Cluster(clusters.first())};
  }
  return clusters;
}

web::View trouble_view(const web::Route& route, int status, const std::string& text) {
  return {.status = status,
          .title = std::string(first_non_empty({route.label, route.path})),
          .notices = {{.level = html::Notice::Level::Failure, .text = text}}};
}

web::Answer answer_browser(const web::Route& route, const refresh::ChosenClusters& clusters,
                           web::Query& query) {
  try {
    return route.handler(clusters, query);
  } catch (const UsageError& error) {
    return trouble_view(route, 400, error.what());
  } catch (const std::exception& error) {
    web::View view = trouble_view(route, 500, error.what());
    view.reports = web::glance_at_clusters(clusters);
    view.reload = 30s;
    return view;
  }
}

web::Answer answer_program(const web::Route& route, const refresh::ChosenClusters& clusters,
                           web::Query& query) {
  query.refuse_mistakes();
  web::Answer answer = route.handler(clusters, query);
  query.refuse_mistakes();
  return answer;
}

web::Answer serve_missing_page(const refresh::ChosenClusters& /*clusters*/, web::Query& /*query*/) {
  return web::View{
      .status = 404,
      .title = "No such page",
      .notices = {{.text = "There is no page at this address. The links above lead to all."}}};
}

}  // namespace

Site::Site(refresh::ClusterChoice choice, std::vector<web::Route> routes)
    : choice_(std::move(choice)), routes_(std::move(routes)) {
  for (const web::Route& route : routes_) {
    if (route.cost == web::Route::Cost::AllJobs) {
      turns_.try_emplace(route.path);
    }
  }
}

net::HttpResponse Site::answer(const net::HttpRequest& request) {
  if (request.path == html::kScriptPath) {
    return {.type = "text/javascript; charset=utf-8", .body = std::string(html::page_script())};
  }
  const auto route = std::ranges::find(routes_, request.path, &web::Route::path);
  if (route == routes_.end()) {
    if (is_from_browser(request)) {
      return draw({.path = "/", .handler = serve_missing_page}, {.accept = request.accept});
    }
    return {.status = 404, .body = "There is no such page; start at /\n"};
  }
  if (route->cost == web::Route::Cost::Low) return draw(*route, request);

  return shared_.get(key_of(request), [&] {
    std::mutex* turn = find_value(turns_, route->path);
    const auto lock = turn == nullptr ? std::unique_lock<std::mutex>() : std::unique_lock(*turn);
    return draw(*route, request);
  });
}

// The config and the time zone are read for each page, so that a change shows without a restart.
net::HttpResponse Site::draw(const web::Route& route, const net::HttpRequest& request) const {
  reload_time_zone();
  web::Query query = read_query(route, request.parameters);
  const refresh::ChosenClusters clusters = choose_for(route, choice_, query);
  web::Answer answer = is_from_browser(request) ? answer_browser(route, clusters, query)
                                                : answer_program(route, clusters, query);

  net::HttpResponse response;
  if (const auto* view = std::get_if<web::View>(&answer)) {
    const Place place{.routes = routes_,
                      .route = route,
                      .clusters = clusters,
                      .query = query,
                      .has_choice = choice_.cluster.empty() && clusters.config.clusters.size() > 1};
    response = {.status = query.mistakes().empty() ? view->status : 400,
                .type = net::kHtmlType,
                .body = html::page(frame_for(*view, place), view->body_html)};
  } else {
    response = std::get<net::HttpResponse>(std::move(answer));
  }
  response.headers["Content-Security-Policy"] = kContentPolicy;
  return response;
}

}  // namespace cs::server
