#include "cluster_status/server/site.h"

#include <cstdint>

#include <fmt/format.h>

#include "availability_page.h"
#include "cluster_status/html/page.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/terminal.h"
#include "cluster_status/views/tone.h"

namespace cs::server {
namespace {

constexpr const char* kContentPolicy =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'";

Overview overview_for_page(const refresh::ChosenClusters& clusters,
                           const net::Parameters& parameters) {
  if (!parameters.empty()) {
    net::refuse_parameter(parameters.front().first);
  }
  return refresh::read_overview(clusters, {.may_use_snapshot = true});
}

net::HttpResponse serve_summary(const refresh::ChosenClusters& clusters,
                                const net::Parameters& parameters) {
  constexpr int64_t kTextWidth = 120;
  Overview overview = overview_for_page(clusters, parameters);
  overview.dashboard_url.clear();
  const views::Menu menu =
      views::build_menu(overview, {.surface = views::MenuStyle::Surface::Page});
  const std::string text = views::menu_text(menu, kTextWidth, [](const views::MenuCell& cell) {
    return fmt::format(R"(<span class="{}">{}</span>)", views::tone_name(cell.tone),
                       escape_markup(cell.text));
  });
  const html::PageHead head{.title = menu.title, .reload = 15s, .served = true};
  return {.type = net::kHtmlType,
          .body = html::page(head, "<section><pre>" + text + "</pre></section>")};
}

net::HttpResponse serve_document(const refresh::ChosenClusters& clusters,
                                 const net::Parameters& parameters) {
  return {.type = net::kJsonType,
          .body = views::overview_json_line(overview_for_page(clusters, parameters))};
}

}  // namespace

Site::Site(refresh::ClusterChoice choice) : choice_(std::move(choice)) {
  pages_["/"] = {.handler = serve_summary, .is_costly = false};
  pages_["/status.json"] = {.handler = serve_document, .is_costly = false};
  add_page("/availability", serve_availability);
}

void Site::add_page(const std::string& path, PageHandler handler) {
  pages_[path] = {.handler = std::move(handler)};
}

net::HttpResponse Site::answer(const std::string& path, const net::Parameters& parameters) {
  const Page* page = find_value(pages_, path);
  if (page == nullptr) return {.status = 404, .body = "There is no such page; start at /\n"};
  if (!page->is_costly) return draw(*page, parameters);

  const std::lock_guard guard(mutex_);
  std::erase_if(recent_, [](const auto& entry) { return os::steady_now() - entry.second.at > 1s; });
  const std::pair key(path, parameters);
  if (!recent_.contains(key)) {
    net::HttpResponse response = draw(*page, parameters);
    recent_[key] = {.at = os::steady_now(), .response = std::move(response)};
  }
  return recent_.at(key).response;
}

// The config and the time zone are read for each page, so that a change shows without a restart.
net::HttpResponse Site::draw(const Page& page, net::Parameters parameters) const {
  reload_time_zone();
  refresh::ClusterChoice choice = choice_;
  for (const auto& [name, value] : parameters) {
    if (name == "cluster" && choice_.cluster.empty()) {
      choice.cluster = value;
    }
  }
  std::erase_if(parameters, [](const auto& parameter) { return parameter.first == "cluster"; });
  const refresh::ChosenClusters clusters = refresh::choose_clusters_leniently(choice);
  if (!clusters.mistake.empty()) {
    throw UsageError(fmt::format("cluster: {}", printable(clusters.mistake)));
  }

  net::HttpResponse response = page.handler(clusters, parameters);
  response.headers["Content-Security-Policy"] = kContentPolicy;
  return response;
}

}  // namespace cs::server
