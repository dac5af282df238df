#include "gpu_samples.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "cluster_status/text/collections.h"

namespace cs::history {
namespace {

// Long enough for the heat map's 15 minutes to come from single samples.
constexpr seconds kSingleSamplesKept = 30min;

/// One sample, or an hour's.
struct SampleRun {
  int64_t card = 0;
  int64_t job = 0;
  sys_seconds first;
  sys_seconds last;
  int64_t count = 0;
  int64_t util_sum = 0;
};

class WindowMean {
 public:
  void add(const UseWindow& window, const SampleRun& run) {
    const bool overlaps = run.last > window.from && run.first <= window.to;
    const bool is_another_jobs = window.job != 0 && run.job != 0 && run.job != window.job;
    if (!overlaps || is_another_jobs) return;

    if (window.latest) {
      if (run.count > 1 || run.last < latest_) return;
      *this = {};
      latest_ = run.last;
    }
    // An hour that the window cuts counts by its share.
    double share = 1;
    if (run.first != run.last) {
      const seconds inside = std::min(run.last, window.to) - std::max(run.first, window.from);
      share =
          static_cast<double>(inside.count()) / static_cast<double>((run.last - run.first).count());
    }
    util_sum_ += share * static_cast<double>(run.util_sum);
    count_ += share * static_cast<double>(run.count);
  }

  std::optional<double> value() const {
    if (count_ <= 0) return std::nullopt;
    return util_sum_ / count_;
  }

 private:
  double util_sum_ = 0;
  double count_ = 0;
  sys_seconds latest_;
};

// By a card's row, the places of the windows that ask about it.
std::unordered_map<int64_t, std::vector<size_t>> windows_by_card(
    Database& database, int64_t cluster, const std::vector<UseWindow>& windows) {
  std::map<std::pair<std::string_view, int64_t>, std::vector<size_t>> by_name;
  for (size_t i = 0; i < windows.size(); ++i) {
    by_name[{windows[i].node, windows[i].gpu}].push_back(i);
  }

  std::unordered_map<int64_t, std::vector<size_t>> by_card;
  database.run("SELECT id, node, gpu FROM cards WHERE cluster = ?", {cluster}, [&](Row& row) {
    const int64_t card = row.take_number();
    const std::string_view node = row.take_text();
    if (auto* places = find_value(by_name, std::pair(node, row.take_number()))) {
      by_card[card] = std::move(*places);
    }
  });
  return by_card;
}

}  // namespace

void record_gpu_sample(Database& database, int64_t cluster, const GpuSample& sample) {
  const auto find_card = [&] {
    return database.query_number("SELECT id FROM cards WHERE cluster = ? AND node = ? AND gpu = ?",
                                 {cluster, sample.node, sample.gpu});
  };
  auto card = find_card();
  if (!card) {
    database.run("INSERT INTO cards VALUES (NULL, ?, ?, ?)", {cluster, sample.node, sample.gpu});
    card = find_card();
  }
  // A second source of the same sample may know its job.
  database.run(
      "INSERT INTO samples VALUES (?1, ?2, ?3, ?4, ?5) "
      "ON CONFLICT (at, card) DO UPDATE SET job = ?3 WHERE job = 0 AND ?3 != 0",
      {sample.time, card, sample.job, sample.util, sample.memory});
}

void roll_up_samples(Database& database, sys_seconds now) {
  constexpr const char* kRollUp = R"(
      INSERT INTO hours
      SELECT at / 3600, card, job, min(at), max(at), count(*), sum(util), max(memory)
      FROM samples WHERE at < ? GROUP BY 1, 2, 3
      ON CONFLICT (hour, card, job) DO UPDATE SET
        first = min(first, excluded.first),
        last = max(last, excluded.last),
        count = count + excluded.count,
        util_sum = util_sum + excluded.util_sum,
        memory_peak =
          coalesce(max(memory_peak, excluded.memory_peak), memory_peak, excluded.memory_peak))";
  const sys_seconds cutoff = now - kSingleSamplesKept;
  database.run(kRollUp, {cutoff});
  database.run("DELETE FROM samples WHERE at < ?", {cutoff});
}

UseAnswers read_utilisation(Database& database, int64_t cluster,
                            const std::vector<UseWindow>& windows) {
  if (windows.empty()) return {};
  const auto by_card = windows_by_card(database, cluster, windows);
  std::vector<WindowMean> means(windows.size());
  const auto add_run = [&](Row& row) {
    const SampleRun run{.card = row.take_number(),
                        .job = row.take_number(),
                        .first = row.take_time(),
                        .last = row.take_time(),
                        .count = row.take_number(),
                        .util_sum = row.take_number()};
    if (const auto* places = find_value(by_card, run.card)) {
      for (const size_t place : *places) {
        means[place].add(windows[place], run);
      }
    }
  };

  const sys_seconds earliest = std::ranges::min_element(windows, {}, &UseWindow::from)->from;
  database.run("SELECT card, job, first, last, count, util_sum FROM hours WHERE hour >= ? / 3600",
               {earliest}, add_run);
  database.run("SELECT card, job, at, at, 1, util FROM samples WHERE at > ?", {earliest}, add_run);

  UseAnswers answers;
  answers.reserve(means.size());
  for (const WindowMean& mean : means) {
    answers.push_back(mean.value());
  }
  return answers;
}

}  // namespace cs::history
