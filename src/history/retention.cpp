#include "retention.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "cluster_rows.h"
#include "marks.h"

namespace cs::history {
namespace {

constexpr std::string_view kKeepMark = "keep";
constexpr std::string_view kPrunedMark = "pruned";

// 0 keeps all.
days longest_wished(Database& database, int64_t cluster, const std::vector<RetentionWish>& wishes,
                    const AddressOf& address_of) {
  const auto last_given = read_mark(database, cluster, kKeepMark);
  days longest(0);
  for (const RetentionWish& wish : wishes) {
    if (find_cluster(database, wish.host, address_of) != cluster) continue;
    const days span = !wish.is_given && last_given ? days(*last_given) : wish.span;
    if (span == days(0) || wish.span == days(0)) return days(0);
    longest = std::max(longest, span);
  }
  return longest;
}

void forget_before(Database& database, int64_t cluster, sys_seconds cutoff) {
  database.run(
      "DELETE FROM hours WHERE hour < ?2 / 3600 AND card IN (SELECT id FROM cards WHERE cluster = "
      "?1)",
      {cluster, cutoff});
  database.run(
      "DELETE FROM availability WHERE last < ?2 AND partition IN (SELECT id FROM partitions WHERE "
      "cluster = ?1)",
      {cluster, cutoff});
  database.run(
      "DELETE FROM type_availability WHERE last < ?2 AND gpu_type IN (SELECT id FROM gpu_types "
      "WHERE cluster = ?1)",
      {cluster, cutoff});
  database.run(
      "DELETE FROM events WHERE job IN (SELECT id FROM jobs WHERE cluster = ? AND recorded < ? AND "
      "NOT open)",
      {cluster, cutoff});
  database.run("DELETE FROM jobs WHERE cluster = ? AND recorded < ? AND NOT open",
               {cluster, cutoff});
}

}  // namespace

void apply_retention(Database& database, const RetentionWish& own,
                     const std::vector<RetentionWish>& others, sys_seconds now,
                     const AddressOf& address_of) {
  const auto cluster = find_cluster(database, own.host, address_of);
  if (!cluster) return;
  const int64_t own_days = own.span.count();
  if (own.is_given && read_mark(database, *cluster, kKeepMark) != own_days) {
    set_mark(database, *cluster, kKeepMark, own_days);
  }

  const int64_t hour = now.time_since_epoch() / 1h;
  auto last_hour = read_mark(database, *cluster, kPrunedMark);
  if (last_hour == hour) return;
  // A file may have the mark only for all its clusters together.
  if (!last_hour) {
    last_hour = read_mark(database, kNoCluster, kPrunedMark);
  }

  std::vector<RetentionWish> wishes = others;
  wishes.push_back(own);
  const days span = longest_wished(database, *cluster, wishes, address_of);
  database.transaction([&] {
    set_mark(database, *cluster, kPrunedMark, hour);
    if (!last_hour || span == days(0)) return;
    // It counts from the hour of the run before, so that one run with a wild clock cannot empty the
    // file.
    forget_before(database, *cluster, std::min(now, sys_seconds((*last_hour + 1) * 1h)) - span);
  });
}

}  // namespace cs::history
