#include "cluster_status/mining/pages.h"

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/html/page.h"
#include "cluster_status/mining/drawings.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/mining/log_export.h"
#include "cluster_status/mining/mining_parameters.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "job_charts.h"

namespace cs::mining {
namespace {

// With more, the page has no logs in it, and stays small enough to open.
constexpr int64_t kMostEmbeddedEvents = 20'000;
constexpr size_t kMostDrawnTransitions = 400;

struct Download {
  std::string name;
  std::string address;
};

struct TextParameter {
  std::string_view name;
  std::string MiningParameters::*field;
};

// In the order of the form.
constexpr auto kTextParameters = std::to_array<TextParameter>({
    {"case", &MiningParameters::case_notion},
    {"since", &MiningParameters::since},
    {"until", &MiningParameters::until},
    {"account", &MiningParameters::accounts},
    {"user", &MiningParameters::users},
    {"partition", &MiningParameters::partitions},
    {"noise", &MiningParameters::noise},
    {"batch-size", &MiningParameters::batch_size},
    {"batch-window", &MiningParameters::batch_window},
});

// It is an image, so that nothing in the drawing can act on the page.
std::string picture_html(const std::string& dot, std::string_view description) {
  return fmt::format(R"(<p><img alt="{}" src="data:image/svg+xml;base64,{}"></p>)", description,
                     base64(draw_dot(dot)));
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
  // The table has an empty header.
  TableRows rows(1);
  append(rows, summary_rows(analysis, jobs));
  std::string links;
  for (const Download& download : downloads) {
    links += fmt::format(R"(<a download="{0}" href="{1}">{0}</a>)", escape_markup(download.name),
                         escape_markup(download.address));
  }
  return html::table(rows) + "<p>" + links + "</p>";
}

std::string anomalies_html(const Analysis& analysis) {
  TableRows rows{{"Kind", "What"}};
  for (const Anomaly& anomaly : analysis.anomalies) {
    rows.push_back({replace_all(anomaly_name(anomaly.kind), "_", " "), anomaly.text});
  }
  return html::table(rows);
}

// Only a served page has a form.
std::string analysis_page(Analysis analysis, const std::vector<LoggedJob>& jobs,
                          const std::vector<Download>& downloads, const html::FormFields& form) {
  const Pictures pictures = draw_pictures(analysis);
  const html::PageHead head{.title = "Job flow", .notes = analysis.notes, .served = !form.empty()};
  std::string body = form.empty() ? "" : html::form(form);
  if (analysis.cases == 0) {
    return html::page(
        head,
        body + "<p>No job matches. To fill the log, run: cluster-status record --since 7d</p>");
  }

  const std::string tree_html =
      fmt::format("<code>{}</code>", escape_markup(tree_text(analysis.tree, analysis)));
  body += html::section("Summary", summary_html(analysis, jobs, downloads));
  body += html::section("Process model", pictures.net_html + tree_html);
  body += html::section("Directly follows",
                        pictures.follows_html + html::table(edge_rows(analysis, 15)));
  body += html::section("Anomalies", anomalies_html(analysis));
  if (!jobs.empty()) {
    body += job_sections_html(analysis, jobs);
  }
  return html::page(head, body);
}

/// What each served page begins with.
struct ServedJobs {
  ServedJobs(const refresh::ChosenClusters& clusters, const net::Parameters& given) {
    for (const auto& [name, value] : given) {
      if (const TextParameter* known = find_by_name(kTextParameters, name)) {
        parameters.*known->field = value;
      } else if (name == "pseudonyms") {
        parameters.pseudonyms = require_whole_number(name, value, 0, 1) == 1;
      } else {
        net::refuse_parameter(name);
      }
    }
    method = parameters.method();
    jobs = parameters.load_jobs(clusters);
    if (clusters.first().settings.demo) {
      notes.emplace_back(refresh::kDemoNote);
    }
  }

  Analysis analysis() const {
    Analysis result = analyse(make_log(jobs, parameters.notion()), jobs, method);
    append(result.notes, notes);
    return result;
  }

  MiningParameters parameters;
  Method method;
  std::vector<LoggedJob> jobs;
  std::vector<std::string> notes;
};

net::HttpResponse serve_analysis(const refresh::ChosenClusters& clusters,
                                 const net::Parameters& given) {
  const ServedJobs served(clusters, given);
  html::FormFields form;
  for (const TextParameter& parameter : kTextParameters) {
    form.emplace_back(parameter.name, served.parameters.*parameter.field);
  }
  if (!clusters.chosen_name.empty()) {
    form.emplace_back("cluster", clusters.chosen_name);
  }

  std::string query = "?cluster=" + url_encode(clusters.chosen_name);
  for (const auto& [name, value] : given) {
    query += fmt::format("&{}={}", name, url_encode(value));
  }
  std::vector<Download> downloads;
  downloads.reserve(kLogFiles.size() + 1);
  for (const LogFile& file : kLogFiles) {
    downloads.push_back({.name = file.name, .address = fmt::format("/{}{}", file.name, query)});
  }
  downloads.push_back({.name = "net.pnml", .address = "/net.pnml" + query});
  return {.type = net::kHtmlType,
          .body = analysis_page(served.analysis(), served.jobs, downloads, form)};
}

net::HttpResponse serve_analysis_json(const refresh::ChosenClusters& clusters,
                                      const net::Parameters& given) {
  const ServedJobs served(clusters, given);
  return {.type = net::kJsonType,
          .body = to_json_line(analysis_json(served.analysis(), served.jobs))};
}

net::HttpResponse serve_net(const refresh::ChosenClusters& clusters, const net::Parameters& given) {
  return {.type = net::kXmlType, .body = net_pnml(ServedJobs(clusters, given).analysis())};
}

net::HttpResponse serve_events(const refresh::ChosenClusters& clusters,
                               const net::Parameters& given) {
  const ServedJobs served(clusters, given);
  const std::string body = html::section("The latest changes of state",
                                         html::table(latest_event_rows(served.jobs, 200)));
  return {.type = net::kHtmlType,
          .body = html::page(
              {.title = "Events", .notes = served.notes, .reload = 10s, .served = true}, body)};
}

net::HttpResponse serve_log(const LogFile& file, const refresh::ChosenClusters& clusters,
                            const net::Parameters& given) {
  const ServedJobs served(clusters, given);
  return {.type = file.content_type,
          .body = export_log(file.format, served.jobs, served.parameters.notion())};
}

}  // namespace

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
  return analysis_page(std::move(analysis), jobs, downloads, {});
}

std::map<std::string, MiningPage> served_pages() {
  std::map<std::string, MiningPage> pages{
      {"/mining", serve_analysis},
      {"/mining.json", serve_analysis_json},
      {"/net.pnml", serve_net},
      {"/events", serve_events},
  };
  for (const LogFile& file : kLogFiles) {
    pages[fmt::format("/{}", file.name)] = std::bind_front(serve_log, file);
  }
  return pages;
}

}  // namespace cs::mining
