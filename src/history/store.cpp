#include "cluster_status/history/store.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "cluster_status/model/job.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/os/files.h"
#include "database.h"
#include "gpu_samples.h"
#include "job_reader.h"
#include "job_writer.h"
#include "migration.h"

namespace cs::history {
namespace {

// The marks that are about the whole file have this for their cluster.
constexpr int64_t kNoCluster = 0;

std::optional<int64_t> read_mark(Database& database, int64_t cluster, std::string_view source) {
  return database.query_number("SELECT at FROM marks WHERE cluster = ? AND source = ?",
                               {cluster, source});
}

// Returns whether the mark has changed.
bool set_mark(Database& database, int64_t cluster, std::string_view source, int64_t value) {
  const int64_t changed = database.run(
      "INSERT INTO marks VALUES (?1, ?2, ?3) "
      "ON CONFLICT (cluster, source) DO UPDATE SET at = ?3 WHERE at != ?3",
      {cluster, source, value});
  return changed > 0;
}

// It tells one reading from another, also when two recorders took theirs in the same millisecond.
int64_t stamp_of(const Sighting& sighting) {
  auto stamp = static_cast<uint64_t>(sighting.read_at.time_since_epoch().count());
  for (const Job& job : sighting.jobs) {
    stamp = stamp * 31 + std::hash<std::string>()(job.id) + static_cast<uint64_t>(job.state);
  }
  return static_cast<int64_t>(stamp);
}

int64_t find_or_add_cluster(Database& database, const ClusterName& cluster) {
  database.run(
      "INSERT INTO clusters VALUES (NULL, ?1, ?2) "
      "ON CONFLICT (host) DO UPDATE SET title = ?2 WHERE title != ?2",
      {cluster.host, cluster.title});
  return database.query_number("SELECT id FROM clusters WHERE host = ?", {cluster.host})
      .value_or(0);
}

AvailabilitySpan take_span(Row& row) {
  return {.first = row.take_time(),
          .last = row.take_time(),
          .used = row.take_number(),
          .available = row.take_number(),
          .total = row.take_number(),
          .most_on_a_node = row.take_number()};
}

// Lengthens the last span to now, and begins another if the counts have changed.
void record_availability(Database& database, int64_t cluster, const Observation& observation,
                         const PartitionCounts& seen) {
  database.run("INSERT OR IGNORE INTO partitions VALUES (NULL, ?, ?)", {cluster, seen.name});
  const auto partition = database.query_number(
      "SELECT id FROM partitions WHERE cluster = ? AND name = ?", {cluster, seen.name});
  const sys_seconds time = observation.time;
  const GpuCounts& counts = seen.counts;

  std::optional<AvailabilitySpan> span;
  database.run(
      "SELECT first, last, used, available, total, most_on_a_node FROM availability "
      "WHERE partition = ? AND first <= ? ORDER BY first DESC LIMIT 1",
      {partition, time}, [&](Row& row) { span = take_span(row); });
  if (span && time < span->last) return;

  if (span && time - span->last <= observation.longest_gap) {
    database.run("UPDATE availability SET last = ? WHERE partition = ? AND first = ?",
                 {time, partition, span->first});
    const bool unchanged =
        span->used == counts.gpu_used && span->available == counts.idle.available &&
        span->total == counts.gpu_total && span->most_on_a_node == counts.gpu_max_free_node;
    if (unchanged) return;
  }
  database.run("INSERT OR REPLACE INTO availability VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6)",
               {partition, time, counts.gpu_used, counts.idle.available, counts.gpu_total,
                counts.gpu_max_free_node});
}

// At most once an hour.
void forget_old_records(Database& database, sys_seconds now, days retention) {
  const auto last_hour = read_mark(database, kNoCluster, "pruned");
  const bool is_new_hour = set_mark(database, kNoCluster, "pruned", now.time_since_epoch() / 1h);
  if (!is_new_hour || !last_hour || retention == days(0)) return;

  // It counts from the hour of the run before, so that one run with a wild clock cannot empty the
  // file.
  const sys_seconds cutoff = std::min(now, sys_seconds((*last_hour + 1) * 1h)) - retention;
  database.run("DELETE FROM hours WHERE hour < ? / 3600", {cutoff});
  database.run("DELETE FROM availability WHERE last < ?", {cutoff});
  database.run(
      "DELETE FROM events WHERE job IN (SELECT id FROM jobs WHERE recorded < ? AND NOT open)",
      {cutoff});
  database.run("DELETE FROM jobs WHERE recorded < ? AND NOT open", {cutoff});
}

}  // namespace

Store::Store(const std::string& path, milliseconds patience) {
  if (const size_t slash = path.rfind('/'); slash != std::string::npos && slash > 0) {
    os::make_dirs(path.substr(0, slash));
  }
  database_ = std::make_shared<Database>(path, patience);
  migrate(*database_, path);
}

int64_t Store::record(const ClusterName& cluster, const Observation& observation) {
  Database& database = *database_;
  int64_t new_events = 0;
  database.transaction([&] {
    const int64_t id = find_or_add_cluster(database, cluster);
    for (const PartitionCounts& partition : observation.partitions) {
      record_availability(database, id, observation, partition);
    }
    for (const GpuSample& sample : observation.gpus) {
      record_gpu_sample(database, id, sample);
    }
    for (const Sighting& sighting : observation.sightings) {
      const bool is_first = !read_mark(database, id, sighting.source);
      const bool is_new =
          sighting.source.empty() || set_mark(database, id, sighting.source, stamp_of(sighting));
      if (is_new) {
        new_events += record_sighting(database, id, sighting, is_first);
      }
    }
  });
  return new_events;
}

void Store::tidy(sys_seconds now, days retention) {
  Database& database = *database_;
  const int64_t period = now.time_since_epoch() / 5min;
  if (read_mark(database, kNoCluster, "rolled") == period) return;
  database.transaction([&] {
    set_mark(database, kNoCluster, "rolled", period);
    roll_up_samples(database, now);
    forget_old_records(database, now, retention);
  });
}

void Store::reset(std::string_view host) {
  constexpr const char* kDeleteOrphans = R"(
      DELETE FROM marks WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM partitions WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM cards WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM jobs WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM availability WHERE partition NOT IN (SELECT id FROM partitions);
      DELETE FROM samples WHERE card NOT IN (SELECT id FROM cards);
      DELETE FROM hours WHERE card NOT IN (SELECT id FROM cards);
      DELETE FROM events WHERE job NOT IN (SELECT id FROM jobs))";
  database_->transaction([&] {
    database_->run("DELETE FROM clusters WHERE ?1 IN ('', host)", {host});
    database_->run_script(kDeleteOrphans);
  });
  database_->run_script("VACUUM");
}

AvailabilityHistory Store::availability(std::string_view host, sys_seconds since) const {
  constexpr const char* kSelect = R"(
      SELECT name, max(first, ?2), last, used, available, total, most_on_a_node
      FROM availability
        JOIN partitions ON partitions.id = partition
        JOIN clusters ON clusters.id = cluster
      WHERE host = ?1 AND last >= ?2 ORDER BY partition, first)";
  AvailabilityHistory spans;
  database_->run(kSelect, {host, since}, [&](Row& row) {
    const std::string partition(row.take_text());
    spans[partition].push_back(take_span(row));
  });
  return spans;
}

std::vector<LoggedJob> Store::jobs(std::string_view host, const JobFilter& filter) const {
  return read_logged_jobs(*database_, host, filter);
}

UseSource Store::utilisation(std::string_view host) const {
  return [database = database_, host = std::string(host)](const std::vector<UseWindow>& windows) {
    return read_utilisation(*database, host, windows);
  };
}

}  // namespace cs::history
