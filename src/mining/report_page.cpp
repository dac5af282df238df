#include "report_page.h"

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/html/page.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/mining/drawings.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/mining/log_export.h"
#include "cluster_status/mining/pages.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "job_charts.h"

namespace cs::mining {
namespace {

// With more, the page has no logs in it, and stays small enough to open.
constexpr int64_t kMostEmbeddedEvents = 20'000;
constexpr size_t kMostDrawnTransitions = 400;

constexpr size_t kMostEdgesListed = 200;
constexpr size_t kEdgesShownUnasked = 8;

// It is an image, so that nothing in the drawing can act on the page.
std::string picture_html(const std::string& dot, std::string_view description) {
  return fmt::format(
      R"(<div class="scroll drawing" tabindex="0"><img alt="{}" src="data:image/svg+xml;base64,{}"></div>)",
      description, base64(draw_dot(dot)));
}

struct Pictures {
  std::string follows_html;
  std::string net_html;
};

// What cannot be drawn becomes a note.
Pictures draw_pictures(Analysis& analysis) {
  Pictures pictures;
  try {
    pictures.follows_html = picture_html(follows_dot(analysis), "Directly-follows graph");
    if (analysis.net.transitions.size() > kMostDrawnTransitions) {
      throw std::runtime_error(
          "The Petri net is too large to draw; filter the log, or raise the noise");
    }
    pictures.net_html = picture_html(net_dot(analysis), "Petri net");
  } catch (const std::runtime_error& error) {
    analysis.notes.emplace_back(error.what());
  }
  return pictures;
}

std::string summary_html(const Analysis& analysis, const std::vector<LoggedJob>& jobs,
                         const std::vector<Download>& downloads) {
  std::string links;
  for (const Download& download : downloads) {
    links += fmt::format(R"(<a download="{0}" href="{1}">{0}</a>)", escape_markup(download.name),
                         escape_markup(download.address));
  }
  return html::facts(summary_rows(analysis, jobs)) +
         fmt::format(R"(<p class="downloads">Download: {}</p>)", links);
}

std::string anomalies_html(const Analysis& analysis) {
  if (analysis.anomalies.empty()) return html::paragraph("None.", "faint");
  TableRows rows;
  for (const Anomaly& anomaly : analysis.anomalies) {
    rows.push_back({replace_all(anomaly_name(anomaly.kind), "_", " "), anomaly.text});
  }
  return html::facts(rows);
}

}  // namespace

std::string report_html(Analysis& analysis, const std::vector<LoggedJob>& jobs,
                        const std::vector<Download>& downloads) {
  const Pictures pictures = draw_pictures(analysis);
  const std::string tree_html =
      fmt::format("<p><code>{}</code></p>", escape_markup(tree_text(analysis.tree, analysis)));
  const std::string edges_html =
      html::long_table("edges", html::without_links(edge_rows(analysis, kMostEdgesListed)),
                       kEdgesShownUnasked, "edges");

  std::string html = html::section("Summary", summary_html(analysis, jobs, downloads));
  html += html::section("The worst anomalies", anomalies_html(analysis));
  html += html::section("Process model", pictures.net_html + tree_html, html::Width::Full);
  html += html::section(
      fmt::format("Directly follows ({})", edges_shown_text(analysis, kMostEdgesListed)),
      pictures.follows_html + edges_html, html::Width::Full);
  if (!jobs.empty()) {
    html += job_sections_html(analysis, jobs);
  }
  return html::panels(html);
}

std::string standalone_page(Analysis analysis, const std::vector<LoggedJob>& jobs,
                            CaseNotion notion) {
  std::vector<Download> downloads;
  const auto embed = [&](const char* name, std::string_view text) {
    downloads.push_back(
        {.name = name, .address = "data:application/octet-stream;base64," + base64(text)});
  };
  embed("net.pnml", net_pnml(analysis));
  if (!jobs.empty() && analysis.events > kMostEmbeddedEvents) {
    analysis.notes.emplace_back(
        "The log is too large to include; get it with: cluster-status export");
  } else if (!jobs.empty()) {
    for (const LogFile& file : kLogFiles) {
      embed(file.name, export_log(file.format, jobs, notion));
    }
  }
  const std::string body = html::live_region("results", report_html(analysis, jobs, downloads));
  return html::page({.title = kReportTitle, .notices = html::warnings_of(analysis.notes)}, body);
}

}  // namespace cs::mining
