#include "availability_spans.h"

#include <chrono>
#include <string>
#include <string_view>

#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::history {
namespace {

/// One of the two tables of spans. The first argument of its statements is whose spans they are.
struct SpanTable {
  /// Only the first observation in each minute of the clock may begin a span. Unlike a least length
  /// for spans, that gives a brief state no more than its share of the time.
  bool samples_minutes = false;
  const char* select_last;
  const char* lengthen;
  const char* begin;
};

constexpr SpanTable kPartitionSpans{
    .select_last =
        "SELECT first, last, used, available, total, most_on_a_node FROM availability "
        "WHERE partition = ? AND first <= ? ORDER BY first DESC LIMIT 1",
    .lengthen = "UPDATE availability SET last = ?3 WHERE partition = ?1 AND first = ?2",
    .begin = "INSERT OR REPLACE INTO availability VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6)"};

// Each partition may have several types, so these would soon be most of the file.
constexpr SpanTable kTypeSpans{
    .samples_minutes = true,
    .select_last =
        "SELECT first, last, used, available, total, most_on_a_node FROM type_availability "
        "WHERE gpu_type = ? AND first <= ? ORDER BY first DESC LIMIT 1",
    .lengthen = "UPDATE type_availability SET last = ?3 WHERE gpu_type = ?1 AND first = ?2",
    .begin = "INSERT OR REPLACE INTO type_availability VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6)"};

AvailabilitySpan take_span(Row& row) {
  return {.first = row.take_time(),
          .last = row.take_time(),
          .used = row.take_number(),
          .available = row.take_number(),
          .total = row.take_number(),
          .most_on_a_node = row.take_number()};
}

// Lengthens the last span to now, and begins another if the counts have changed.
void record_span(Database& database, const SpanTable& table, std::optional<int64_t> owner,
                 const Observation& observation, const GpuCounts& counts) {
  const sys_seconds time = observation.time;
  std::optional<AvailabilitySpan> span;
  database.run(table.select_last, {owner, time}, [&](Row& row) { span = take_span(row); });
  if (span && time < span->last) return;

  if (span && time - span->last <= observation.longest_gap) {
    database.run(table.lengthen, {owner, span->first, time});
    const bool unchanged =
        span->used == counts.gpu_used && span->available == counts.idle.available &&
        span->total == counts.gpu_total && span->most_on_a_node == counts.gpu_max_free_node;
    const bool is_same_minute =
        std::chrono::floor<minutes>(time) == std::chrono::floor<minutes>(span->last);
    if (unchanged || (table.samples_minutes && is_same_minute)) return;
  }
  database.run(table.begin, {owner, time, counts.gpu_used, counts.idle.available, counts.gpu_total,
                             counts.gpu_max_free_node});
}

}  // namespace

void record_availability(Database& database, int64_t cluster, const Observation& observation) {
  for (const PartitionCounts& seen : observation.partitions) {
    database.run("INSERT OR IGNORE INTO partitions VALUES (NULL, ?, ?)", {cluster, seen.name});
    const auto partition = database.query_number(
        "SELECT id FROM partitions WHERE cluster = ? AND name = ?", {cluster, seen.name});
    record_span(database, kPartitionSpans, partition, observation, seen.counts);
  }
  for (const TypeCounts& seen : observation.gpu_types) {
    const std::string site_names = join(seen.site_names, ",");
    database.run(
        "INSERT INTO gpu_types VALUES (NULL, ?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT (cluster, name, partition) DO UPDATE SET site_names = ?4 "
        "WHERE site_names != ?4 AND ?4 != ''",
        {cluster, seen.name, seen.partition, site_names, int64_t{seen.mig}});
    const auto type = database.query_number(
        "SELECT id FROM gpu_types WHERE cluster = ? AND name = ? AND partition = ?",
        {cluster, seen.name, seen.partition});
    record_span(database, kTypeSpans, type, observation, seen.counts);
  }
}

AvailabilityHistory read_availability(Database& database, int64_t cluster, sys_seconds since) {
  constexpr const char* kSelect = R"(
      SELECT name, max(first, ?2), last, used, available, total, most_on_a_node
      FROM availability JOIN partitions ON partitions.id = partition
      WHERE cluster = ?1 AND last >= ?2 ORDER BY partition, first)";
  AvailabilityHistory spans;
  database.run(kSelect, {cluster, since}, [&](Row& row) {
    const std::string partition(row.take_text());
    spans[partition].push_back(take_span(row));
  });
  return spans;
}

std::vector<GpuTypeHistory> read_type_availability(Database& database, int64_t cluster,
                                                   sys_seconds since) {
  constexpr const char* kSelect = R"(
      SELECT name, site_names, mig, partition, max(first, ?2), last, used, available, total,
        most_on_a_node
      FROM type_availability JOIN gpu_types ON gpu_types.id = gpu_type
      WHERE cluster = ?1 AND last >= ?2 ORDER BY gpu_type, first)";
  std::vector<GpuTypeHistory> types;
  database.run(kSelect, {cluster, since}, [&](Row& row) {
    const std::string_view name = row.take_text();
    const std::string_view site_names = row.take_text();
    const bool mig = row.take_flag();
    const std::string partition(row.take_text());
    GpuTypeHistory* type = find_by_name(types, name);
    if (type == nullptr) {
      type = &types.emplace_back(GpuTypeHistory{
          .name = std::string(name), .site_names = split_list(site_names), .mig = mig});
    }
    type->partitions[partition].push_back(take_span(row));
  });
  return types;
}

std::optional<sys_seconds> last_watched(Database& database, int64_t cluster) {
  constexpr const char* kSelect = R"(
      SELECT last FROM availability
      WHERE partition = (SELECT id FROM partitions WHERE cluster = ? AND name = '')
      ORDER BY first DESC LIMIT 1)";
  const auto last = database.query_number(kSelect, {cluster});
  if (!last) return std::nullopt;
  return from_unix(*last);
}

}  // namespace cs::history
