#include "clusters.h"

#include <list>

#include "cluster_status/os/process.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "commands.h"
#include "past.h"

namespace cs::commands {
namespace {

// The demo follows the environment's display settings, and only the language of the user's file.
Config demo_config(const Config& own) {
  Config config = read_config("CLUSTER_NAME=Demo\nGPU_DETAIL=1\nJOB_GPU_USAGE=1\n", "demo", os::environment());
  Settings& settings = config.clusters[0];
  settings.demo = true;
  settings.ui_lang = own.clusters[0].ui_lang;
  settings.history = false;
  for (auto* text : {&settings.mock_dir, &settings.redis_url, &settings.prometheus_url, &settings.rrd_pattern,
                     &settings.tb_config, &settings.vpn_check_command, &settings.vpn_connect_command})
    text->clear();
  return config;
}

void start_worker(std::list<os::Child>& workers, Int place, const refresh::Ask& ask) {
  os::Command command{{os::own_path(), "--worker", "--cluster", std::to_string(place)}};
  if (ask.force) command.argv.emplace_back("--refresh");
  if (ask.wait) command.argv.emplace_back("--worker-waits");
  workers.emplace_back(command, os::Child::Link::Detached);
}

}  // namespace

void Choice::add_to(Options& options) {
  options.flag("--refresh", refresh, "Ask the cluster for everything now");
  options.flag("--demo", demo, "Use a built-in cluster; needs no file and no network");
  options.text("--cluster", cluster, "Only the cluster of this name, or at this place in the config");
}

Clusters choose_quietly(const Choice& choice) {
  Clusters clusters{load_config(), {}, ""};
  if (choice.demo) clusters.config = demo_config(clusters.config);
  auto& all = clusters.config.clusters;
  Strings ids;
  for (const auto& settings : all) {
    ids.push_back(settings.id());
    clusters.places.push_back(all.size() > 1 ? count_of(ids) : 0);
  }
  if (choice.cluster.empty()) return clusters;
  auto index = static_cast<size_t>(
      std::find_if(all.begin(), all.end(),
                   [&](const Settings& settings) {
                     return one_of(lower(choice.cluster), {lower(settings.id()), lower(settings.cluster_name)});
                   }) -
      all.begin());
  if (const Int place = to_int(choice.cluster).value_or(0); place >= 1 && place <= count_of(all))
    index = static_cast<size_t>(place - 1);
  if (index == all.size()) {
    clusters.mistake = fill("There is no cluster \"{}\"; the config has {}", choice.cluster, join(ids, ", "));
    index = 0;
  }
  all = {Settings(all[index])};
  clusters.places = {Int{clusters.places[index]}};
  return clusters;
}

Clusters choose(const Choice& choice) {
  Clusters clusters = choose_quietly(choice);
  if (!clusters.mistake.empty()) wrong_call("{}", clusters.mistake);
  return clusters;
}

refresh::Reading read_one(const Clusters& clusters, size_t index, const refresh::Ask& ask) {
  const Settings& settings = clusters.config.clusters[index];
  // A refresh has children and a lock to clean up.
  os::catch_signals();
  refresh::Reading reading;
  if (clusters.mistake.empty() && (clusters.config.refusal.empty() || settings.has_source())) {
    reading = refresh::read_cluster(settings, ask);
  } else {
    reading.report.now = os::now();
    reading.next_at = os::wall_ms() + 15'000;
    reading.report.failure =
        clusters.mistake.empty()
            ? Failure{"config", clusters.config.refusal, "Correct or replace the file; config.example shows the form."}
            : Failure{"config", clusters.mistake, "Correct --cluster."};
  }
  Report& report = reading.report;
  report.place = clusters.places[index];
  if (index == 0)
    report.warnings.insert(report.warnings.begin(), clusters.config.warnings.begin(), clusters.config.warnings.end());
  if (index == 0 && !clusters.config.refusal.empty() && settings.has_source())
    report.warnings.push_back(clusters.config.refusal);
  if (settings.notify) notify(settings, reading.events);
  try {
    if (settings.history && !reading.fresh.empty()) remember(settings, reading, 1000);
  } catch (const std::runtime_error& error) {
    report.warnings.emplace_back(error.what());
  }
  return reading;
}

// Workers are processes, so that a slow cluster's refresh still lands in the cache after we have printed and gone.
std::vector<refresh::Reading> read_all(const Clusters& clusters, const refresh::Ask& ask, Int grace) {
  if (clusters.size() == 1) return {read_one(clusters, 0, ask)};
  refresh::Ask cached = ask;
  cached.cached_only = true;
  std::list<os::Child> workers;
  std::vector<os::Child*> working(clusters.size());
  for (size_t i = 0; i < clusters.size(); ++i) {
    if (!refresh::is_due(clusters.config.clusters[i], ask)) continue;
    start_worker(workers, clusters.places[i], ask);
    working[i] = &workers.back();
  }
  std::vector<std::optional<refresh::Reading>> done(clusters.size());
  os::Millis deadline = os::steady_ms() + 120'000;
  do {
    for (size_t i = 0; i < done.size(); ++i) {
      if (done[i] || (working[i] != nullptr && !working[i]->ended(0))) continue;
      done[i] = read_one(clusters, i, cached);
      if (!done[i]->report.failure) deadline = std::min(deadline, os::steady_ms() + grace);
    }
  } while (any(done, [](const auto& reading) { return !reading; }) && os::steady_ms() < deadline && os::sleep_ms(5));

  std::vector<refresh::Reading> readings;
  for (size_t i = 0; i < done.size(); ++i) {
    Report& report = readings.emplace_back(done[i] ? std::move(*done[i]) : read_one(clusters, i, cached)).report;
    if (done[i] || !ask.wait) continue;
    report.failure = {"busy", "The cluster has not answered yet", "Try again in a moment."};
    report.stale = report.epoch.has_value();
  }
  return readings;
}

refresh::Reading read_or_quit(const Clusters& clusters, refresh::Ask ask) {
  ask.wait = true;
  refresh::Reading reading = read_one(clusters, 0, ask);
  if (!reading.report.failure) return reading;
  tell_failure(reading.report, false);
  throw Finished{kUnreadable};
}

std::string dashboard_file(const Settings& settings) {
  return settings.cache_dir + (settings.demo ? "/dashboard-demo" : "/dashboard");
}

Overview overview_of(const Clusters& clusters, std::vector<Report> reports) {
  Overview overview{std::move(reports), refresh::language(clusters.first()), ""};
  const std::string path = dashboard_file(clusters.first());
  if (os::wall_ms() - os::modified_ms(path).value_or(0) > 15'000) return overview;
  const std::string url = os::read_file(path, 200).value_or("");
  if (url.starts_with("http://") && !any(url, [](char c) { return !is_word(c) && !contains(":/.-[]", View(&c, 1)); }))
    overview.dashboard_url = url;
  return overview;
}

std::vector<Report> reports_of(const std::vector<refresh::Reading>& readings) {
  std::vector<Report> reports;
  reports.reserve(readings.size());
  for (const auto& reading : readings) reports.push_back(reading.report);
  return reports;
}

void warn(View text) { os::print_error(fill("warning: {}\n", printable(text))); }

void tell_failure(const Report& report, bool with_name) {
  os::print_error(fill("cluster-status: {}{}\n  {}\n", with_name ? printable(report.id) + ": " : "",
                       printable(report.failure.message), printable(report.failure.remedy)));
}

void write_output(const std::string& path, View text) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    if (!os::print(text) && errno != EPIPE) fail("Cannot write the output: {}", os::last_error());
  } else if (os::exists(path) && os::file_stamp(path).empty()) {
    if (path != "/dev/null") fail("Cannot write {}: it is not a regular file", path);
  } else if (const std::string cause = os::replace_file(path, {text}, 0666); !cause.empty()) {
    fail("Cannot write {}: {}", path, cause);
  }
}

}  // namespace cs::commands
