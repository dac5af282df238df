#include <mutex>

#include "cluster_status/os/files.h"
#include "cluster_status/telemetry/http.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/pages.h"
#include "commands.h"
#include "heatmap.h"
#include "past.h"
#include "study.h"

namespace cs::commands {
namespace {

using telemetry::HttpParameters;
using telemetry::HttpResponse;
constexpr Int kPort = 8765;

HttpResponse html(std::string body, int status = 200) { return {status, "text/html; charset=utf-8", std::move(body)}; }

[[noreturn]] void unknown_parameter(View name) {
  wrong_call("{} is not a parameter of this page", cut(printable(name), 40));
}

Int number(View name, View value, Int least, Int most) {
  const Int given = to_int(value).value_or(least - 1);
  if (given < least || given > most) wrong_call("{} must be a whole number from {} to {}", name, least, most);
  return given;
}

class Site {
 public:
  explicit Site(Choice choice) : choice_(std::move(choice)) {}

  // The cache paces the cluster. This also spares the history and Prometheus when many look at once.
  HttpResponse answer(const std::string& path, const HttpParameters& parameters) {
    if (one_of(path, {"/", "/status.json"})) return route(path, parameters);
    const std::lock_guard guard(mutex_);
    std::erase_if(recent_, [](const auto& entry) { return os::steady_ms() - entry.second.first > 1000; });
    const auto found = recent_.find({path, parameters});
    if (found != recent_.end()) return found->second.second;
    HttpResponse response = route(path, parameters);
    recent_[{path, parameters}] = {os::steady_ms(), response};
    return response;
  }

 private:
  HttpResponse route(const std::string& path, HttpParameters parameters) const {
    Choice choice = choice_;
    for (const auto& [name, value] : parameters) {
      if (name == "cluster" && choice_.cluster.empty()) choice.cluster = value;
    }
    std::erase_if(parameters, [](const auto& parameter) { return parameter.first == "cluster"; });
    const Clusters clusters = choose_quietly(choice);
    if (!clusters.mistake.empty()) wrong_call("cluster: {}", printable(clusters.mistake));
    if (path == "/heatmap") return heat_map(clusters, parameters);
    if (path == "/availability") return availability(clusters, parameters);
    if (one_of(path, {"/mining", "/mining.json", "/events", "/net.pnml", "/log.csv", "/log.xes", "/log.ocel.json"}))
      return mining(path, clusters, parameters, choice.cluster);
    if (!one_of(path, {"/", "/status.json"})) return {404, HttpResponse().type, "There is no such page; start at /\n"};
    if (!parameters.empty()) unknown_parameter(parameters[0].first);
    const Overview overview = overview_of(clusters, reports_of(read_all(clusters, {})));
    return path == "/" ? html(views::summary_page(overview))
                       : HttpResponse{200, "application/json", views::overview_json(overview).dump() + "\n"};
  }

  static Strings notes(const Clusters& clusters) { return clusters.first().demo ? Strings{kDemoNote} : Strings(); }

  static HttpResponse heat_map(const Clusters& clusters, const HttpParameters& parameters) {
    views::HeatOptions options = heat_defaults(clusters.first());
    for (const auto& [name, value] : parameters) options.set(name, value);
    const Report report = read_one(clusters, 0, {false, true, false, false, {slurm::Section::JobDetail}}).report;
    views::HeatStyle style;
    style.served = true;
    HttpResponse response = html(draw_heat_map(clusters.first(), report, options, style), report.epoch ? 200 : 503);
    if (!options.html)
      response = {
          response.status, "image/svg+xml", std::move(response.body), {{"Refresh", std::to_string(options.refresh)}}};
    return response;
  }

  static HttpResponse availability(const Clusters& clusters, const HttpParameters& parameters) {
    views::AvailabilityQuery query;
    for (const auto& [name, value] : parameters) {
      if (name == "partition") {
        query.partition = value;
      } else if (name == "onenode") {
        query.one_node = number(name, value, 0, 1) == 1;
      } else {
        name == "gpus"   ? void(query.gpus = number(name, value, 1, 1'000'000))
        : name == "days" ? void(query.days = number(name, value, 1, 3650))
                         : unknown_parameter(name);
      }
    }
    const auto store = open_history(clusters.first());
    const auto spans = store ? store->availability(history_name(clusters.first()).host, os::now() - query.days * kDay)
                             : std::map<std::string, std::vector<AvailabilitySpan>>();
    if (!query.partition.empty() && !spans.contains(query.partition))
      wrong_call("partition: nothing is recorded for \"{}\"", cut(printable(query.partition), 40));
    return html(views::availability_page(spans, query, os::now(), notes(clusters), clusters.first().id()));
  }

  static HttpResponse mining(const std::string& path, const Clusters& clusters, const HttpParameters& parameters,
                             const std::string& cluster) {
    Study study;
    std::string query = "?cluster=" + url_encode(cluster);
    for (const auto& [name, value] : parameters) {
      name == "pseudonyms"          ? void(study.pseudonyms = number(name, value, 0, 1) == 1)
      : study.values.contains(name) ? void(study.values[name] = value)
                                    : unknown_parameter(name);
      query += fill("&{}={}", name, url_encode(value));
    }
    const mining::Method method = study.method();
    const auto jobs = study.jobs(clusters, cluster.empty());
    if (path == "/events") return html(views::events_page(jobs, notes(clusters)));
    if (View name = path; skip(name, "/log."))
      return {200,
              name == "csv"   ? "text/csv; charset=utf-8"
              : name == "xes" ? "application/xml"
                              : "application/json",
              export_log(before(name, '.'), study, jobs)};
    mining::Analysis analysis = mining::analyse(mining::make_log(jobs, study.notion()), jobs, method);
    for (const auto& note : notes(clusters)) analysis.notes.push_back(note);
    if (path == "/net.pnml") return {200, "application/xml", views::net_pnml(analysis)};
    if (path == "/mining.json") return {200, "application/json", views::analysis_json(analysis, jobs).dump() + "\n"};
    views::AnalysisPage extras;
    for (const char* name :
         {"case", "since", "until", "account", "user", "partition", "noise", "batch-size", "batch-window"})
      extras.form.emplace_back(name, study.values.at(name));
    if (!cluster.empty()) extras.form.emplace_back("cluster", cluster);
    for (const char* name : {"log.csv", "log.xes", "log.ocel.json", "net.pnml"})
      extras.downloads.emplace_back(name, fill("/{}{}", name, query));
    return html(mining_page(std::move(analysis), jobs, extras));
  }

  Choice choice_;
  std::mutex mutex_;
  std::map<std::pair<std::string, HttpParameters>, std::pair<os::Millis, HttpResponse>> recent_;
};

}  // namespace

int serve(const Strings& arguments) {
  Choice choice;
  std::string listen, names;
  Int port = kPort;
  Options options("serve",
                  "Serves the summary, the heat map, availability over time and the job flow as read-only pages.\nIt "
                  "has no passwords: whoever can reach it sees what you see.");
  options.text("--listen", listen, "[HOST:]PORT; the host is 127.0.0.1 unless given")
      .number("--port", port, 0, 65535, "The port, where --listen gives none; 0 takes a free one");
  options.text("--allow-host", names, "More names that the Host header may have, separated by commas");
  choice.add_to(options);
  options.parse(arguments);
  const Clusters clusters = choose(choice);
  for (const auto& warning : clusters.config.warnings) warn(warning);
  if (choice.refresh) read_all(clusters, {true});
  os::catch_signals();
  Site site(choice);
  const telemetry::HttpServer server(
      listen, port, split_list(lower(names)), [&](const std::string& path, const HttpParameters& parameters) {
        HttpResponse response = site.answer(path, parameters);
        response.headers["Content-Security-Policy"] =
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'";
        return response;
      });
  const std::string file = dashboard_file(clusters.first());
  os::make_dirs(clusters.first().cache_dir);
  os::replace_file(file, {server.url()});
  os::print(fill("Serving on {}\n", server.url()));
  while (os::sleep_ms(5000)) os::replace_file(file, {server.url()});
  os::remove_file(file);
  return 0;
}

}  // namespace cs::commands
