// The server's pages and downloads about the recorded jobs.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/store.h"
#include "cluster_status/html/form.h"
#include "cluster_status/html/page.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/mining/drawings.h"
#include "cluster_status/mining/findings.h"
#include "cluster_status/mining/log_export.h"
#include "cluster_status/mining/mining_parameters.h"
#include "cluster_status/mining/pages.h"
#include "cluster_status/model/job.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/web/history_status.h"
#include "event_tables.h"
#include "job_form.h"
#include "report_page.h"

namespace cs::mining {
namespace {

constexpr const char* kNetFile = "net.pnml";
constexpr size_t kUsualEventRows = 200;
constexpr int64_t kMostEventRows = 10'000;

Analysis analyse_as_asked(const std::vector<LoggedJob>& jobs, const MiningParameters& parameters) {
  Analysis analysis = analyse(make_log(jobs, parameters.notion()), jobs, parameters.method());
  analysis.filter = parameters.filter_text();
  return analysis;
}

/// What the two pages begin with.
class JobsPage {
 public:
  JobsPage(const refresh::ChosenClusters& clusters, web::Query& query, const char* title)
      : parameters(read_mining_parameters(query)),
        view{.title = title, .reports = web::glance_at_clusters(clusters)},
        query_(query) {
    const std::optional<history::Store> store = refresh::open_history(clusters.first());
    if (store) {
      names_ = store->job_names(history_host_of(clusters));
    }
    if (store && query.mistakes().empty()) {
      jobs = parameters.load_jobs(*store, history_host_of(clusters));
    }
    for (size_t i = 0; i < clusters.list.size(); ++i) {
      const Settings& settings = clusters.list[i].settings;
      if (settings.history_db == clusters.first().settings.history_db) {
        web::add_history_status(view, clusters, i, store, /*lacks_jobs=*/!has_recorded_jobs());
      } else {
        view.notices.push_back(
            {.text = settings.id() + " is left out, since it has a history file of its own.",
             .remedy = "Choose it above to see its jobs."});
      }
    }
  }

  std::vector<html::Field> filters() const { return filter_fields(names_, parameters.pseudonyms); }

  /// `draw_jobs` is called only if there are any.
  web::View finish(const html::Form& form, const std::function<std::string()>& draw_jobs) {
    std::string results;
    if (!jobs.empty() && query_.mistakes().empty()) {
      results = draw_jobs();
    } else if (has_recorded_jobs() && query_.mistakes().empty()) {
      results = html::paragraph(
          fmt::format("No recorded job matches: {}.", parameters.filter_text()), "lead");
    }
    view.body_html = html::live_region("controls", query_.form_html(form)) +
                     html::live_region("results", results);
    return view;
  }

  const MiningParameters parameters;
  web::View view;
  std::vector<LoggedJob> jobs;

 private:
  bool has_recorded_jobs() const {
    return !jobs.empty() || !names_.users.empty() || !names_.partitions.empty();
  }

  web::Query& query_;
  history::JobNames names_;
};

std::vector<Download> downloads_for(const web::Query& query) {
  std::vector<std::string> files = names_of(kLogFiles);
  files.emplace_back(kNetFile);
  std::vector<Download> downloads;
  downloads.reserve(files.size());
  for (const std::string& file : files) {
    downloads.push_back({.name = file, .address = query.address_with("/" + file, {})});
  }
  return downloads;
}

web::Answer serve_report(const refresh::ChosenClusters& clusters, web::Query& query) {
  JobsPage page(clusters, query, kReportTitle);
  const html::Form form{
      .label = "Which jobs", .fields = page.filters(), .more_fields = method_fields()};
  return page.finish(form, [&] {
    Analysis analysis = analyse_as_asked(page.jobs, page.parameters);
    if (analysis.cases == 0)
      return html::paragraph("These jobs make no case of that kind.", "lead");
    std::string html = report_html(analysis, page.jobs, downloads_for(query));
    append(page.view.notices, html::warnings_of(analysis.notes));
    return html;
  });
}

html::Field state_field() {
  html::Field field{.kind = html::Field::Kind::List,
                    .name = "state",
                    .label = "New state",
                    .choices = {{.label = "Any"}}};
  for (int state = 0; state <= static_cast<int>(JobState::Requeued); ++state) {
    field.choices.push_back({.value = std::string(state_name(static_cast<JobState>(state)))});
  }
  return field;
}

EventChoice read_event_choice(web::Query& query) {
  EventChoice choice{.most = kUsualEventRows};
  query.read("rows", [&](const std::string& value) {
    choice.most = static_cast<size_t>(require_whole_number("rows", value, 1, kMostEventRows));
  });
  query.read("state", [&](const std::string& value) {
    choice.state = state_named(to_upper(value));
    if (!choice.state) {
      throw UsageError(fmt::format("state must be one such as FAILED, not \"{}\"", excerpt(value)));
    }
  });
  return choice;
}

web::Answer serve_events(const refresh::ChosenClusters& clusters, web::Query& query) {
  const EventChoice choice = read_event_choice(query);
  JobsPage page(clusters, query, "Events");
  page.view.reload = 10s;
  const html::Form form{.label = "Which events",
                        .fields = page.filters(),
                        .more_fields = {state_field(),
                                        {.kind = html::Field::Kind::Number,
                                         .name = "rows",
                                         .label = "Rows",
                                         .usual = std::to_string(kUsualEventRows)}}};
  return page.finish(form, [&] {
    const std::string filter = page.parameters.filter_text();
    return (filter.empty() ? "" : html::paragraph(fmt::format("Filter: {}.", filter))) +
           html::panels((choice.state ? "" : failures_section(page.jobs)) +
                        events_section(page.jobs, choice));
  });
}

/// What each download begins with.
struct ChosenJobs {
  ChosenJobs(const refresh::ChosenClusters& clusters, web::Query& query)
      : parameters(read_mining_parameters(query)) {
    query.refuse_mistakes();
    jobs = parameters.load_jobs(clusters);
  }

  MiningParameters parameters;
  std::vector<LoggedJob> jobs;
};

web::Answer serve_analysis_json(const refresh::ChosenClusters& clusters, web::Query& query) {
  const ChosenJobs chosen(clusters, query);
  Analysis analysis = analyse_as_asked(chosen.jobs, chosen.parameters);
  if (clusters.first().settings.demo) {
    analysis.notes.emplace_back(refresh::kDemoNote);
  }
  return net::HttpResponse{.type = net::kJsonType,
                           .body = to_json_line(analysis_json(analysis, chosen.jobs))};
}

web::Answer serve_net(const refresh::ChosenClusters& clusters, web::Query& query) {
  const ChosenJobs chosen(clusters, query);
  return net::HttpResponse{.type = net::kXmlType,
                           .body = net_pnml(analyse_as_asked(chosen.jobs, chosen.parameters))};
}

web::Answer serve_log(const LogFile& file, const refresh::ChosenClusters& clusters,
                      web::Query& query) {
  const ChosenJobs chosen(clusters, query);
  return net::HttpResponse{
      .type = file.content_type,
      .body = export_log(file.format, chosen.jobs, chosen.parameters.notion())};
}

web::Route job_route(std::string path, std::string label, web::Handler handler) {
  return {.path = std::move(path),
          .label = std::move(label),
          .parameters = mining_parameter_names(),
          .shared_parameters = filter_parameter_names(),
          .cost = web::Route::Cost::AllJobs,
          .handler = std::move(handler)};
}

}  // namespace

std::vector<web::Route> served_routes() {
  web::Route events = job_route("/events", "Events", serve_events);
  append(events.parameters, {"state", "rows"});
  std::vector<web::Route> routes{job_route("/mining", kReportTitle, serve_report), events,
                                 job_route("/mining.json", "", serve_analysis_json),
                                 job_route(fmt::format("/{}", kNetFile), "", serve_net)};
  for (const LogFile& file : kLogFiles) {
    routes.push_back(
        job_route(fmt::format("/{}", file.name), "", std::bind_front(serve_log, file)));
  }
  return routes;
}

}  // namespace cs::mining
