// The first page: the user's jobs, what is available, where a job fits, and who holds the rest.

#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/html/page.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/holders.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/server/site.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/who.h"
#include "embedded.h"
#include "fit_panel.h"
#include "menu_html.h"

namespace cs::server {
namespace {

constexpr size_t kHoldersShownUnasked = 10;

// A mock's queue may be too short to tell who holds what, and its other files cost nothing.
refresh::ReadOptions summary_options(const refresh::Cluster& cluster) {
  return {.may_use_snapshot = true,
          .with_all_jobs = cluster.settings.is_simulated(),
          .with_requests = true};
}

std::vector<refresh::Reading> read_for_summary(const refresh::ChosenClusters& clusters) {
  if (!clusters.has_several())
    return refresh::read_all(clusters, summary_options(clusters.first()));
  // The workers that read several clusters ask only for what the front ends need.
  std::vector<refresh::Reading> readings = refresh::read_all(clusters, {.may_use_snapshot = true});
  for (size_t i = 0; i < readings.size(); ++i) {
    const refresh::ReadOptions options = summary_options(clusters.list[i]);
    if (!readings[i].report.failure && options.wants_all_jobs_of(clusters.list[i])) {
      readings[i] = refresh::read_one(clusters, i, options);
    }
  }
  return readings;
}

views::HolderKind read_holder_kind(web::Query& query) {
  query.read("by", [](const std::string& value) {
    if (!equals_any(value, {"user", "account"})) {
      throw UsageError(fmt::format("by must be user or account, not \"{}\"", excerpt(value)));
    }
  });
  return query.value_of("by") == "account" ? views::HolderKind::Account : views::HolderKind::User;
}

/// The panels of one cluster that has data.
class ClusterPanels {
 public:
  ClusterPanels(const refresh::ChosenClusters& clusters, size_t index,
                const refresh::Reading& reading, Language language)
      : cluster_(clusters.list[index]),
        reading_(reading),
        menu_(views::build_page_menu(reading.report, language)),
        language_(language),
        prefix_(clusters.has_several() ? reading.report.title_or_id() + ": " : "") {}

  std::string glance_html() const {
    return menu_section(prefix_ + "My jobs", menu_.jobs, "jobs") +
           menu_section(prefix_ + (report().is_stale() ? "Old data: " : "") + menu_.headline,
                        menu_.kinds, "kinds");
  }

  std::string detail_html(const web::Query& query, views::HolderKind kind) const {
    return who_sections(query, kind) +
           menu_section(prefix_ + "Partitions", menu_.partitions, "partitions", html::Width::Full) +
           menu_section(prefix_ + "Nodes", menu_.nodes, "nodes", html::Width::Full);
  }

 private:
  const Report& report() const { return reading_.report; }

  std::string menu_section(const std::string& heading, const std::vector<views::MenuLine>& lines,
                           const std::string& id, html::Width width = html::Width::Half) const {
    if (lines.empty()) return "";
    return html::section(
        heading,
        fmt::format(R"(<div lang="{}">{}</div>)", language_code(language_), menu_html(lines, id)),
        width);
  }

  std::string map_address(const std::string& search) const {
    const std::string cluster = cluster_.place == 0 ? "" : std::to_string(cluster_.place);
    return web::address_of("/heatmap", {{web::kClusterParameter, cluster}, {"search", search}});
  }

  std::string holders_html(const views::WhoPage& page, const views::WhoTables& tables,
                           views::HolderKind kind) const {
    if (tables.holders.empty()) return html::paragraph(tables.no_holder);
    html::LinkRows rows = html::without_links(tables.holders);
    const bool by_user = kind == views::HolderKind::User;
    for (size_t i = 0; by_user && i < page.holdings.users.size(); ++i) {
      const Holder& user = page.holdings.users[i];
      if (user.cards.held > 0) {
        rows.at(i + 1).front().address = map_address(user.name);
      }
    }
    return html::long_table(fmt::format("holders-{}", cluster_.place), rows, kHoldersShownUnasked,
                            by_user ? "users" : "accounts");
  }

  // It asks no source of utilisation, which could keep the page waiting.
  std::string who_sections(const web::Query& query, views::HolderKind kind) const {
    if (report().summary.kinds.empty()) return "";
    const std::string heading = prefix_ + "Who holds the GPUs";
    const refresh::HolderJobs holders = refresh::holder_jobs(cluster_, reading_);
    if (!holders.jobs) {
      return html::section(
          heading,
          html::paragraph("The queue is not read yet, or does not tell what its jobs ask for.",
                          "warn"));
    }
    const GpuNames names(*report().snapshot, report().summary);
    const views::WhoPage page{
        .report = report(),
        .holdings =
            count_holdings({.snapshot = *report().snapshot, .names = names, .jobs = *holders.jobs}),
        .lacks_others = holders.lacks_others};
    const views::WhoTables tables = views::who_tables(page, kind);

    const std::string id = fmt::format("who-{}", cluster_.place);
    const auto tab = [&](const char* text, const char* by, views::HolderKind its_kind) {
      return html::Link{.text = text,
                        .address = query.address_with("/", {{"by", by}}) + "#" + id,
                        .is_current = kind == its_kind};
    };
    const html::Link idle{.text = "Which of them are idle?", .address = map_address("")};
    const std::string types_html = html::table(tables.types) +
                                   html::paragraph(tables.notes, "faint") + "<p>" +
                                   html::link(idle) + "</p>";
    const std::string tabs_html =
        html::tabs(prefix_ + "Holders", {tab("By user", "", views::HolderKind::User),
                                         tab("By account", "account", views::HolderKind::Account)});
    return html::section(prefix_ + "Held and awaited", types_html) +
           html::section(heading, fmt::format(R"(<div id="{}" class="holders">{}{}</div>)", id,
                                              tabs_html, holders_html(page, tables, kind)));
  }

  const refresh::Cluster& cluster_;
  const refresh::Reading& reading_;
  views::PageMenu menu_;
  Language language_;
  /// Before each heading, on a page of several clusters.
  std::string prefix_;
};

std::string json_link_html(const web::Query& query) {
  const std::string address =
      web::address_of("/status.json", query.given_of({web::kClusterParameter}));
  return "<p>" + html::link({.text = "This data as JSON", .address = address}) + "</p>";
}

web::Answer serve_summary(const refresh::ChosenClusters& clusters, web::Query& query) {
  const views::HolderKind kind = read_holder_kind(query);
  const std::vector<refresh::Reading> readings = read_for_summary(clusters);
  const Language language = refresh::make_overview(clusters, {}).language;

  web::View view{.title = "Summary", .css = embedded::kSummaryCss, .reload = 15s};
  std::string glances;
  std::string details;
  for (size_t i = 0; i < readings.size(); ++i) {
    view.reports.push_back(readings[i].report);
    if (!readings[i].report.read_at) continue;
    const ClusterPanels panels(clusters, i, readings[i], language);
    glances += panels.glance_html();
    details += panels.detail_html(query, kind);
  }

  view.body_html = html::live_region("glance", html::panels(glances));
  view.body_html += fmt::format(
      R"(<div id="fit">{}</div>)",
      html::section("Where can my job start?", fit_panel_html(clusters, view.reports, query)));
  view.body_html += html::live_region("details", html::panels(details) + json_link_html(query));
  return view;
}

web::Answer serve_document(const refresh::ChosenClusters& clusters, web::Query& query) {
  query.refuse_mistakes();
  const Overview overview = refresh::read_overview(clusters, {.may_use_snapshot = true});
  return net::HttpResponse{.type = net::kJsonType, .body = views::overview_json_line(overview)};
}

}  // namespace

std::vector<web::Route> summary_routes() {
  std::vector<std::string> parameters = fit_parameters();
  parameters.emplace_back("by");
  return {{.path = "/",
           .label = "Summary",
           .parameters = parameters,
           .cost = web::Route::Cost::Low,
           .handler = serve_summary},
          {.path = "/status.json", .cost = web::Route::Cost::Low, .handler = serve_document}};
}

}  // namespace cs::server
