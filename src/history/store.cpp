#include "cluster_status/history/store.h"

#include <utility>

#include "availability_spans.h"
#include "cluster_rows.h"
#include "cluster_status/model/job.h"
#include "cluster_status/os/files.h"
#include "database.h"
#include "gpu_samples.h"
#include "job_reader.h"
#include "job_writer.h"
#include "marks.h"
#include "migration.h"
#include "retention.h"
#include "trace_reader.h"

namespace cs::history {
namespace {

constexpr std::string_view kPrivateMark = "private";
constexpr std::string_view kLogMark = "logged";

// The history names everyone's jobs and commands. Once we have recorded into a file that we made
// private, its mode is the user's to choose. So is that of a file that a group writes.
void make_private(Database& database, const std::string& path) {
  constexpr unsigned kGroupMayWrite = 0020;
  const unsigned mode = os::permissions_of(path).value_or(0);
  if ((mode & 0077) != 0 && (mode & kGroupMayWrite) == 0 &&
      !read_mark(database, kNoCluster, kPrivateMark)) {
    os::set_permissions(path, mode & 0700);
  }
}

// It tells one reading from another, also when two recorders took theirs in the same millisecond.
int64_t stamp_of(const Sighting& sighting) {
  auto stamp = static_cast<uint64_t>(sighting.read_at.time_since_epoch().count());
  for (const Job& job : sighting.jobs) {
    stamp = stamp * 31 + std::hash<std::string>()(job.id) + static_cast<uint64_t>(job.state);
  }
  return static_cast<int64_t>(stamp);
}

}  // namespace

Store::Store(const std::string& path, milliseconds patience, AddressOf address_of)
    : address_of_(std::move(address_of)) {
  if (const size_t slash = path.rfind('/'); slash != std::string::npos && slash > 0) {
    os::make_dirs(path.substr(0, slash));
  }
  database_ = std::make_shared<Database>(path, patience);
  migrate(*database_, path);
  make_private(*database_, path);
}

int64_t Store::record(const ClusterName& cluster, const Observation& observation) {
  Database& database = *database_;
  int64_t new_events = 0;
  database.transaction([&] {
    const int64_t id = find_or_add_cluster(database, cluster, address_of_);
    set_mark(database, kNoCluster, kPrivateMark, 1);
    record_availability(database, id, observation);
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

void Store::tidy(sys_seconds now, const RetentionWish& own,
                 const std::vector<RetentionWish>& others) {
  Database& database = *database_;
  const int64_t period = now.time_since_epoch() / 5min;
  if (read_mark(database, kNoCluster, "rolled") != period) {
    database.transaction([&] {
      set_mark(database, kNoCluster, "rolled", period);
      roll_up_samples(database, now);
    });
  }
  apply_retention(database, own, others, now, address_of_);
}

std::optional<sys_seconds> Store::end_of_log(std::string_view host) const {
  // A file without the mark tells it by the last change that was recorded with the log.
  constexpr const char* kSelect = R"(
      SELECT coalesce(
        (SELECT at FROM marks WHERE cluster = ?1 AND source = ?2),
        (SELECT max(recorded) FROM jobs WHERE cluster = ?1
          AND EXISTS (SELECT 1 FROM marks WHERE cluster = ?1 AND source = 'joblog'))))";
  const auto end =
      database_->query_number(kSelect, {find_cluster(*database_, host, address_of_), kLogMark});
  if (!end) return std::nullopt;
  return from_unix(*end);
}

void Store::extend_log(std::string_view host, sys_seconds from, sys_seconds to) {
  const auto cluster = find_cluster(*database_, host, address_of_);
  if (!cluster) return;
  database_->transaction([&] {
    const auto end = read_mark(*database_, *cluster, kLogMark);
    if (!end || (to_unix(from) <= *end && *end < to_unix(to))) {
      set_mark(*database_, *cluster, kLogMark, to_unix(to));
    }
  });
}

void Store::reset(std::string_view host) {
  constexpr const char* kDeleteOrphans = R"(
      DELETE FROM marks WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM partitions WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM gpu_types WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM cards WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM jobs WHERE cluster NOT IN (SELECT id FROM clusters);
      DELETE FROM availability WHERE partition NOT IN (SELECT id FROM partitions);
      DELETE FROM type_availability WHERE gpu_type NOT IN (SELECT id FROM gpu_types);
      DELETE FROM samples WHERE card NOT IN (SELECT id FROM cards);
      DELETE FROM hours WHERE card NOT IN (SELECT id FROM cards);
      DELETE FROM events WHERE job NOT IN (SELECT id FROM jobs))";
  database_->transaction([&] {
    for (const ClusterRow& row : cluster_rows(*database_, host, address_of_)) {
      database_->run("DELETE FROM clusters WHERE id = ?", {row.id});
    }
    database_->run_script(kDeleteOrphans);
  });
  database_->run_script("VACUUM");
}

std::optional<sys_seconds> Store::recorded_until(std::string_view host) const {
  const auto cluster = find_cluster(*database_, host, address_of_);
  if (!cluster) return std::nullopt;
  if (const auto watched = last_watched(*database_, *cluster)) return watched;
  return end_of_log(host);
}

AvailabilityHistory Store::availability(std::string_view host, sys_seconds since) const {
  const auto cluster = find_cluster(*database_, host, address_of_);
  if (!cluster) return {};
  return read_availability(*database_, *cluster, since);
}

std::vector<GpuTypeHistory> Store::availability_by_type(std::string_view host,
                                                        sys_seconds since) const {
  const auto cluster = find_cluster(*database_, host, address_of_);
  if (!cluster || database_->query_number("PRAGMA user_version") < 3) return {};
  return read_type_availability(*database_, *cluster, since);
}

std::vector<LoggedJob> Store::jobs(std::string_view host, const JobFilter& filter) const {
  return read_logged_jobs(*database_, cluster_rows(*database_, host, address_of_), filter);
}

JobNames Store::job_names(std::string_view host) const {
  return read_job_names(*database_, cluster_rows(*database_, host, address_of_));
}

JobTrace Store::job_trace(std::string_view host, sys_seconds since, TraceExtent extent) const {
  const auto cluster = find_cluster(*database_, host, address_of_);
  if (!cluster || database_->query_number("PRAGMA user_version") < 2) return {};
  return read_job_trace(*database_, *cluster, since, extent);
}

UseSource Store::utilisation(std::string_view host) const {
  const int64_t cluster = find_cluster(*database_, host, address_of_).value_or(kNoCluster);
  return [database = database_, cluster](const std::vector<UseWindow>& windows) {
    return read_utilisation(*database, cluster, windows);
  };
}

}  // namespace cs::history
