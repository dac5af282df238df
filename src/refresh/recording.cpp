#include "cluster_status/refresh/recording.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "cluster_status/history/demo.h"
#include "cluster_status/history/observation.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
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

history::Sighting sighting_of(const Cluster& cluster, const Section& section,
                              const scheduler::Capture::Part& part, const Snapshot& snapshot) {
  history::Sighting sighting{
      .source = std::string(section.name),
      .read_at = part.read_at,
      .now = whole_seconds(part.read_at) - snapshot.skew,
      .jobs = cluster.scheduler->read_jobs(section, part.text.view, snapshot.utc_offset)};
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

LogFetch fetch_job_log(const Cluster& cluster, const scheduler::LogSpan& span, seconds utc_offset) {
  const scheduler::Query query{
      .sections = scheduler::sections_about(*cluster.scheduler, Topic::JobLog),
      .budget = 5min,
      .log = span};
  const ssh::Exchange exchange = query_cluster(cluster, query);
  LogFetch fetch;
  for (const Section& section : query.sections) {
    const scheduler::Answer* answer = exchange.reply.find(section.name);
    if (exchange.failure || answer == nullptr) return {.trouble = exchange.failure.message};
    if (answer->status != 0) return {.trouble = answer->cause()};
    append(fetch.jobs, cluster.scheduler->read_jobs(section, answer->output.view, utc_offset));
  }
  return fetch;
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

int64_t record_reading(const Cluster& cluster, const Reading& reading, milliseconds patience) {
  const Report& report = reading.report;
  if (report.failure || !report.read_at) return 0;
  history::Observation observation =
      history::observe(*report.snapshot, *report.read_at, report.interval);
  observation.sightings = sightings_in(cluster, reading);

  const Settings& settings = cluster.settings;
  history::Store store(settings.history_db, patience);
  const int64_t new_events = store.record(history_name(settings), observation);
  store.tidy(os::now(), days(settings.history_days));
  return new_events;
}

std::optional<history::Store> open_history(const Cluster& cluster) {
  const Settings& settings = cluster.settings;
  if (settings.demo) {
    const Reading reading = read_cluster(cluster, {.with_all_jobs = true});
    return history::demo_store(history_name(settings), *reading.report.snapshot, os::now());
  }
  if (!os::exists(settings.history_db)) return std::nullopt;
  return history::Store(settings.history_db, 10s);
}

ImportProgress import_jobs(const Cluster& cluster, const Snapshot& snapshot, sys_seconds since,
                           history::Store& store,
                           const std::function<void(const ImportProgress&)>& on_progress) {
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
    LogFetch fetch = fetch_job_log(cluster, span, snapshot.utc_offset);
    if (fetch.trouble) {
      progress.trouble = fetch.trouble;
      break;
    }

    from += stretch;
    stretch = next_stretch(stretch, fetch.jobs.size());
    history::Observation observation;
    observation.sightings.push_back(
        {.read_at = os::now_precise(), .now = snapshot.now, .jobs = std::move(fetch.jobs)});
    progress.new_events += store.record(history_name(cluster.settings), observation);
    progress.reached = std::min(from, snapshot.now);
    progress.percent = std::min<int64_t>(100, 100 * (from - since) / whole);
    on_progress(progress);
  }
  return progress;
}

}  // namespace cs::refresh
