#include "cluster_status/refresh/recording.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/history/demo.h"
#include "cluster_status/history/observation.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/lock.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

// The fullest come first and the whole queue last, so that a job is called gone only when nothing
// told how it ended.
constexpr std::array kJobTopics{Topic::AllJobs, Topic::JobLog, Topic::OwnJobs, Topic::EndedJobs,
                                Topic::Queue};

// So that neither clock has to be exact.
constexpr seconds kLogMargin = 1min;

// The history goes by this machine's clock, unless that is plainly wrong. A mock's is not to be
// trusted over it.
seconds error_of_own_clock(const Cluster& cluster, const Snapshot& snapshot) {
  const bool is_wrong = !cluster.settings.is_simulated() && std::chrono::abs(snapshot.skew) > 5min;
  return is_wrong ? snapshot.skew : 0s;
}

history::AddressOf ssh_addresses(const Settings& settings) {
  return [environment = settings.exported](std::string_view host) {
    // The host may come from a shared file. A mock's has a space, and so is never taken for one.
    const bool is_for_ssh = host != "local" && !ssh::check_host({.ssh_host = std::string(host)});
    return is_for_ssh ? ssh::address_of(host, environment) : std::string(host);
  };
}

history::RetentionWish retention_wish(const Settings& settings) {
  return {.host = history_name(settings).host,
          .span = settings.retention.span,
          .is_given = settings.retention.is_given};
}

// What the reading's own call saw of the accounting's log, on the cluster's clock.
std::optional<scheduler::LogSpan> span_of_log(const Reading& reading) {
  const auto read_at = reading.capture.read_at(Topic::JobLog);
  if (!read_at || !reading.log_reach) return std::nullopt;
  const sys_seconds to = whole_seconds(*read_at) - reading.report.snapshot->skew;
  return scheduler::LogSpan{.from = to - *reading.log_reach + kLogMargin, .to = to};
}

history::Sighting sighting_of(const Cluster& cluster, const Section& section,
                              const scheduler::Capture::Part& part, const Snapshot& snapshot) {
  history::Sighting sighting{
      .source = std::string(section.name),
      .read_at = part.read_at - error_of_own_clock(cluster, snapshot),
      .now = whole_seconds(part.read_at) - snapshot.skew,
      .jobs = cluster.scheduler->read_jobs(section, part.text.view, snapshot)};
  // A mock's queue may have no ids, and then says nothing about single jobs.
  const bool lacks_ids = sighting.jobs.empty() && !trim(part.text.view).empty();
  sighting.whole_queue = section.topic == Topic::Queue && !lacks_ids;
  return sighting;
}

std::vector<history::Sighting> sightings_in(const Cluster& cluster, const Reading& reading) {
  // A front end records only what it read itself. `record` also takes what others left in the
  // cache.
  const bool takes_all = reading.fresh.empty() || reading.capture.find(Topic::AllJobs) != nullptr;
  std::vector<history::Sighting> sightings;
  for (const Topic topic : kJobTopics) {
    for (const auto& [section, part] : reading.capture.parts) {
      if (section.topic == topic && (takes_all || contains(reading.fresh, section))) {
        sightings.push_back(sighting_of(cluster, section, part, *reading.report.snapshot));
      }
    }
  }
  return sightings;
}

// Stretches grow while they hold few jobs and shrink when they hold many, so that no one query is
// heavy for the accounting's database.
seconds next_stretch(seconds stretch, size_t job_count) {
  if (job_count < 5000) return std::min<seconds>(2 * stretch, days(365));
  if (job_count > 50'000) return std::max<seconds>(stretch / 2, 1h);
  return stretch;
}

struct LogFetch {
  std::vector<Job> jobs;
  std::optional<std::string> trouble;
};

LogFetch fetch_job_log(const Cluster& cluster, const Recorder::Asker& ask,
                       const scheduler::LogSpan& span, const Snapshot& snapshot) {
  const scheduler::Query query{
      .sections = scheduler::sections_about(*cluster.scheduler, Topic::JobLog),
      .budget = 5min,
      .log = span};
  const ssh::Exchange exchange = ask(query);
  LogFetch fetch;
  for (const Section& section : query.sections) {
    const scheduler::Answer* answer = exchange.reply.find(section.name);
    if (answer == nullptr) return {.trouble = exchange.fault.failure.message};
    if (answer->status != 0) return {.trouble = answer->cause()};
    append(fetch.jobs, cluster.scheduler->read_jobs(section, answer->output.view, snapshot));
  }
  return fetch;
}

std::string recorder_file(const Settings& settings) {
  return settings.cache_dir + "/recorder-" +
         digest(settings.history_db + "\n" + history_name(settings).host);
}

}  // namespace

history::ClusterName history_name(const Settings& settings) {
  history::ClusterName name{.host = settings.ssh_host, .title = settings.id()};
  if (settings.is_simulated()) {
    name.host = "mock " + settings.section;
  } else if (settings.local) {
    name.host = "local";
  }
  return name;
}

std::optional<history::Store> open_history(const Cluster& cluster) {
  const Settings& settings = cluster.settings;
  if (settings.demo) {
    const Reading reading = read_cluster(cluster, {.with_all_jobs = true});
    return history::demo_store(history_name(settings), *reading.report.snapshot, os::now());
  }
  if (!os::exists(settings.history_db)) return std::nullopt;
  return history::Store(settings.history_db, 10s, ssh_addresses(settings));
}

void announce_recorder(const Settings& settings) {
  os::make_dirs(settings.cache_dir);
  os::announce_process(recorder_file(settings));
}

bool is_recorder_running(const Settings& settings) {
  // A pass may take minutes, and so may the pause after it.
  return os::is_process_announced(recorder_file(settings), 15min);
}

Recorder::Recorder(const Config& config, const Cluster& cluster, milliseconds patience)
    : Recorder(
          config, cluster,
          history::Store(cluster.settings.history_db, patience, ssh_addresses(cluster.settings)),
          [&cluster](const scheduler::Query& query) { return query_cluster(cluster, query); }) {}

Recorder::Recorder(const Config& config, const Cluster& cluster, history::Store store, Asker ask)
    : config_(config),
      cluster_(cluster),
      name_(history_name(cluster.settings)),
      store_(std::move(store)),
      ask_(std::move(ask)) {}

int64_t Recorder::record(const Reading& reading) {
  const Report& report = reading.report;
  if (report.failure || !report.read_at) return 0;
  const seconds clock_error = error_of_own_clock(cluster_, *report.snapshot);
  history::Observation observation =
      history::observe(*report.snapshot, *report.read_at - clock_error, report.interval);
  for (history::GpuSample& sample : observation.gpus) {
    sample.time -= clock_error;
  }
  observation.sightings = sightings_in(cluster_, reading);

  const int64_t new_events = store_.record(name_, observation);
  if (const auto span = span_of_log(reading)) {
    store_.extend_log(name_.host, *span->from, *span->to);
  }
  tidy(report);
  return new_events;
}

void Recorder::tidy(const Report& report) {
  const Settings& settings = cluster_.settings;
  std::vector<history::RetentionWish> others;
  for (const Settings& other : config_.clusters) {
    if (other.history_db == settings.history_db) {
      others.push_back(retention_wish(other));
    }
  }
  // Nothing is forgotten unless both clocks say that it is old.
  const sys_seconds now =
      settings.is_simulated() ? report.now : std::min(report.now, report.snapshot->now);
  store_.tidy(now, retention_wish(settings), others);
}

ImportProgress Recorder::catch_up(const Reading& reading, const ProgressListener& on_progress) {
  const auto span = span_of_log(reading);
  if (!span || reading.report.failure) return {};
  const auto end = store_.end_of_log(name_.host);
  if (!end || *end >= *span->from) return {};

  // What would not be kept is not fetched.
  const days kept = cluster_.settings.retention.span;
  const sys_seconds since = kept == days(0) ? *end : std::max<sys_seconds>(*end, *span->to - kept);
  store_.extend_log(name_.host, *end, since);
  return import_since(since - kLogMargin, reading.report, on_progress);
}

ImportProgress Recorder::import_since(sys_seconds since, const Report& report,
                                      const ProgressListener& on_progress) {
  const Snapshot& snapshot = *report.snapshot;
  const sys_seconds recorded_at = report.now - error_of_own_clock(cluster_, snapshot);
  // West of Greenwich, an earlier time would be a date in 1969.
  constexpr sys_seconds kEarliest{24h};
  const seconds whole = std::max(1s, snapshot.now - since);
  ImportProgress progress{.reached = since};
  seconds stretch = 24h;
  sys_seconds from = since;
  while (from <= snapshot.now) {
    scheduler::LogSpan span{.from = std::max(from, kEarliest)};
    if (from + stretch <= snapshot.now) {
      span.to = from + stretch;
    }
    LogFetch fetch = fetch_job_log(cluster_, ask_, span, snapshot);
    if (fetch.trouble) {
      progress.trouble = fetch.trouble;
      break;
    }

    from += stretch;
    stretch = next_stretch(stretch, fetch.jobs.size());
    history::Observation observation;
    observation.sightings.push_back(
        {.read_at = recorded_at, .now = snapshot.now, .jobs = std::move(fetch.jobs)});
    progress.new_events += store_.record(name_, observation);
    progress.reached = std::min(from, snapshot.now);
    store_.extend_log(name_.host, since, progress.reached);
    progress.percent = std::min<int64_t>(100, 100 * (from - since) / whole);
    on_progress(progress);
  }
  return progress;
}

}  // namespace cs::refresh
