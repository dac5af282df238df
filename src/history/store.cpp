#include "cluster_status/history/store.h"

#include <limits>
#include <unordered_map>

#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "job_log.h"

namespace cs::history {
namespace {

// Long enough for the heat map's 15 minutes to come from single samples.
constexpr Int kRawSeconds = 30 * kMinute;

// Whether this is the first time that `source` is seen with this time or stamp.
bool mark(Database& database, Int cluster, View source, Int at) {
  return database.run(
             "INSERT INTO marks VALUES (?1, ?2, ?3) ON CONFLICT (cluster, source) DO UPDATE SET at = ?3 WHERE at != ?3",
             {cluster, source, at}) > 0;
}

// Tells one reading from another, also when two recorders took theirs in the same millisecond.
Int stamp_of(const Sighting& sighting) {
  auto stamp = static_cast<std::uint64_t>(sighting.read_at);
  for (const auto& job : sighting.jobs)
    stamp = stamp * 31 + std::hash<std::string>()(job.id) + static_cast<std::uint64_t>(job.state);
  return static_cast<Int>(stamp);
}

void record_capacity(Database& database, Int cluster, const Observation& observation, const std::string& name,
                     const Capacity& capacity) {
  database.run("INSERT OR IGNORE INTO partitions VALUES (NULL, ?, ?)", {cluster, name});
  const auto partition = database.number("SELECT id FROM partitions WHERE cluster = ? AND name = ?", {cluster, name});
  const Int time = observation.time;
  std::optional<Int> first;
  bool same = false;
  bool covered = false;
  database.run(
      "SELECT first, last, (used, available, total, most_on_a_node) = (?, ?, ?, ?) FROM availability WHERE partition = "
      "? AND first <= ? ORDER BY first DESC LIMIT 1",
      {capacity.gpu_used, capacity.idle.available, capacity.gpu_total, capacity.gpu_max_free_node, partition, time},
      [&](const Row& row) {
        covered = time < row.number(1);
        if (time - row.number(1) <= observation.gap) first = row.number(0);
        same = first && row.number(2) != 0;
      });
  if (covered) return;
  if (first)
    database.run("UPDATE availability SET last = ? WHERE partition = ? AND first = ?", {time, partition, first});
  if (!same)
    database.run(
        "INSERT OR REPLACE INTO availability VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6)",
        {partition, time, capacity.gpu_used, capacity.idle.available, capacity.gpu_total, capacity.gpu_max_free_node});
}

void record_gpu(Database& database, Int cluster, const GpuReading& gpu) {
  constexpr const char* kFind = "SELECT id FROM cards WHERE cluster = ? AND node = ? AND gpu = ?";
  auto card = database.number(kFind, {cluster, gpu.node, gpu.gpu});
  if (!card) {
    database.run("INSERT INTO cards VALUES (NULL, ?, ?, ?)", {cluster, gpu.node, gpu.gpu});
    card = database.number(kFind, {cluster, gpu.node, gpu.gpu});
  }
  database.run(
      "INSERT INTO samples VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (at, card) DO UPDATE SET job = ?3 WHERE job = 0 AND "
      "?3 != 0",
      {gpu.time, card, gpu.job, gpu.util, gpu.memory});
}

struct Sum {
  double util = 0, count = 0;
  Int latest = 0;
};

std::vector<std::optional<double>> means(Database& database, const std::string& host,
                                         const std::vector<UseWindow>& windows) {
  std::map<std::pair<View, Int>, std::vector<size_t>> asked;
  Int earliest = std::numeric_limits<Int>::max();
  for (size_t i = 0; i < windows.size(); ++i) {
    asked[{windows[i].node, windows[i].gpu}].push_back(i);
    earliest = std::min(earliest, windows[i].from);
  }
  std::unordered_map<Int, const std::vector<size_t>*> by_card;
  database.run("SELECT cards.id, node, gpu FROM cards JOIN clusters ON clusters.id = cluster WHERE host = ?", {host},
               [&](const Row& row) {
                 if (const auto found = asked.find({row.text(1), row.number(2)}); found != asked.end())
                   by_card[row.number(0)] = &found->second;
               });
  std::vector<Sum> sums(windows.size());
  const auto add = [&](Int card, Int job, Int first, Int last, Int count, Int util) {
    const auto found = by_card.find(card);
    for (size_t i = 0; found != by_card.end() && i < found->second->size(); ++i) {
      const UseWindow& window = windows[(*found->second)[i]];
      Sum& sum = sums[(*found->second)[i]];
      if (last <= window.from || first > window.to || (window.job != 0 && job != 0 && job != window.job) ||
          (window.latest && (count > 1 || last < sum.latest)))
        continue;
      // An hour that the window cuts counts by its share.
      const double share = first == last
                               ? 1
                               : static_cast<double>(std::min(last, window.to) - std::max(first, window.from)) /
                                     static_cast<double>(last - first);
      if (window.latest) sum = {0, 0, last};
      sum.util += share * static_cast<double>(util);
      sum.count += share * static_cast<double>(count);
    }
  };
  database.run("SELECT card, job, first, last, count, util_sum FROM hours WHERE hour >= ? / 3600", {earliest},
               [&](const Row& row) {
                 add(row.number(0), row.number(1), row.number(2), row.number(3), row.number(4), row.number(5));
               });
  database.run("SELECT card, job, at, util FROM samples WHERE at > ?", {earliest}, [&](const Row& row) {
    const Int at = row.number(2);
    add(row.number(0), row.number(1), at, at, 1, row.number(3));
  });
  std::vector<std::optional<double>> found;
  found.reserve(sums.size());
  for (const auto& sum : sums) found.push_back(sum.count > 0 ? std::optional(sum.util / sum.count) : std::nullopt);
  return found;
}

}  // namespace

Observation observe(const Snapshot& snapshot, Int time, Int interval) {
  Observation observation{time, std::max<Int>(3 * interval, 2 * kMinute), {}, {}, {}};
  const Summary summary = summarize(snapshot, {});
  observation.capacities.emplace_back("", summary);
  for (const auto& partition : summary.partitions) observation.capacities.emplace_back(partition.name, partition);

  auto holders = snapshot.card_jobs;
  for (const auto& job : snapshot.all_jobs) {
    for (const auto& card : holds_resources(job.state) ? job.held : std::vector<HeldCard>())
      holders.try_emplace({card.node, card.index}, job.number);
  }
  const auto add = [&](const Card& card, View job) {
    if (card.util && !card.node.empty())
      observation.gpus.push_back(
          {card.node, card.index, card.measured_at, *card.util, card.mem_used, to_int(job).value_or(0)});
  };
  for (const auto& job : snapshot.jobs) {
    for (const auto& card : job.gpus)
      add(card, holders[{card.node, card.index}] = job.number.empty() ? job.id : job.number);
  }
  for (const auto& node : snapshot.nodes) {
    for (const auto& card : node.gpus) add(card, holders[{card.node, card.index}]);
  }
  return observation;
}

Store::Store(const std::string& path, Int patience) {
  if (const size_t slash = path.rfind('/'); slash != npos && slash > 0) os::make_dirs(path.substr(0, slash));
  database_ = std::make_shared<Database>(path, patience);
  migrate(*database_, path);
}

Int Store::record(const ClusterName& cluster, const Observation& observation) {
  Database& database = *database_;
  Int added = 0;
  database.transaction([&] {
    database.run(
        "INSERT INTO clusters VALUES (NULL, ?1, ?2) ON CONFLICT (host) DO UPDATE SET title = ?2 WHERE title != ?2",
        {cluster.host, cluster.title});
    const Int id = database.number("SELECT id FROM clusters WHERE host = ?", {cluster.host}).value_or(0);
    for (const auto& [name, capacity] : observation.capacities)
      record_capacity(database, id, observation, name, capacity);
    for (const auto& gpu : observation.gpus) record_gpu(database, id, gpu);
    for (const auto& sighting : observation.sightings) {
      const bool first =
          !database.number("SELECT at FROM marks WHERE cluster = ? AND source = ?", {id, sighting.source});
      if (sighting.source.empty() || mark(database, id, sighting.source, stamp_of(sighting)))
        added += log_jobs(database, id, sighting, first);
    }
  });
  return added;
}

void Store::tidy(Int now, Int days) {
  Database& database = *database_;
  if (database.number("SELECT at FROM marks WHERE cluster = 0 AND source = 'rolled'") == now / (5 * kMinute)) return;
  database.transaction([&] {
    mark(database, 0, "rolled", now / (5 * kMinute));
    database.run(
        "INSERT INTO hours SELECT at / 3600, card, job, min(at), max(at), count(*), sum(util), max(memory) FROM "
        "samples WHERE at < ? GROUP BY 1, 2, 3 "
        "ON CONFLICT (hour, card, job) DO UPDATE SET first = min(first, excluded.first), last = max(last, "
        "excluded.last), count = count + excluded.count, util_sum = util_sum + excluded.util_sum, "
        "memory_peak = coalesce(max(memory_peak, excluded.memory_peak), memory_peak, excluded.memory_peak)",
        {now - kRawSeconds});
    database.run("DELETE FROM samples WHERE at < ?", {now - kRawSeconds});
    // Counted from the hour of the run before, so that one run with a wild clock cannot empty the file.
    const auto earlier = database.number("SELECT at FROM marks WHERE cluster = 0 AND source = 'pruned'");
    if (!mark(database, 0, "pruned", now / kHour) || days == 0 || !earlier) return;
    const Int cutoff = std::min(now, (*earlier + 1) * kHour) - days * kDay;
    database.run("DELETE FROM hours WHERE hour < ?", {cutoff / kHour});
    database.run("DELETE FROM availability WHERE last < ?", {cutoff});
    database.run("DELETE FROM events WHERE job IN (SELECT id FROM jobs WHERE recorded < ? AND NOT open)", {cutoff});
    database.run("DELETE FROM jobs WHERE recorded < ? AND NOT open", {cutoff});
  });
}

void Store::reset(View host) {
  Database& database = *database_;
  database.transaction([&] {
    database.run("DELETE FROM clusters WHERE ?1 IN ('', host)", {host});
    for (const View table : {"marks", "partitions", "cards", "jobs"})
      database.script(fill("DELETE FROM {} WHERE cluster NOT IN (SELECT id FROM clusters)", table));
    for (const View rows :
         {"availability WHERE partition NOT IN (SELECT id FROM partitions)",
          "samples WHERE card NOT IN (SELECT id FROM cards)", "hours WHERE card NOT IN (SELECT id FROM cards)",
          "events WHERE job NOT IN (SELECT id FROM jobs)"})
      database.script(fill("DELETE FROM {}", rows));
  });
  database.script("VACUUM");
}

std::map<std::string, std::vector<AvailabilitySpan>> Store::availability(View host, Int since) const {
  std::map<std::string, std::vector<AvailabilitySpan>> spans;
  database_->run(
      "SELECT name, first, last, used, available, total, most_on_a_node FROM availability JOIN partitions ON "
      "partitions.id = partition JOIN clusters ON clusters.id = cluster WHERE host = ? AND last >= ? ORDER BY "
      "partition, first",
      {host, since}, [&](const Row& row) {
        spans[std::string(row.text(0))].push_back({std::max(since, row.number(1)), row.number(2), row.number(3),
                                                   row.number(4), row.number(5), row.number(6)});
      });
  return spans;
}

std::vector<LoggedJob> Store::jobs(View host, const JobFilter& filter) const {
  return read_jobs(*database_, host, filter);
}

UseSource Store::utilisation(View host) const {
  return [database = database_, name = std::string(host)](const std::vector<UseWindow>& windows) {
    return means(*database, name, windows);
  };
}

}  // namespace cs::history
