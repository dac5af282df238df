// Thirty days of a laptop that shows the cluster and records it, with all that goes wrong on one.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/dice.h"
#include "support/fake_clock.h"
#include "support/fake_transport.h"
#include "support/simulation.h"
#include "support/snapshots.h"

namespace cs {
namespace {

constexpr days kRetention(7);
// Someone's job ends at this interval, and only the accounting tells.
constexpr seconds kJobInterval = 1h;

sys_seconds end_of_job(int64_t id) { return kNow + id * kJobInterval; }

// The queue tells its time by its length, which grows every 20 s and begins anew at a prime.
constexpr int64_t kLongestQueue = 101;
int64_t queue_length_at(sys_seconds time) { return (time - kNow) / 20s % kLongestQueue; }

std::string log_between(sys_seconds from, sys_seconds to) {
  std::string log;
  for (int64_t id = std::max<int64_t>(1, (from - kNow) / kJobInterval); end_of_job(id) <= to;
       ++id) {
    const int64_t end = to_unix(end_of_job(id));
    if (end_of_job(id) >= from) {
      log += fmt::format(
          "{0}|{0}|COMPLETED|gpu|bob|lab|lab|normal|{1}|{1}|{2}|1:00|1:00:00|n1|0:0|||||job\n", id,
          end - 60, end);
    }
  }
  return replace_all(log, "|", "\x1f");
}

class LaptopLife {
 public:
  explicit LaptopLife(int64_t seed) : dice_(seed) {
    login_.on_script = [this](const scheduler::Query& query) { describe_cluster(query); };
    simulation_.disk.before_write = [this] {
      if (dice_.below(400) == 0) {
        throw Killed();
      }
    };
    const history::Sighting sighting{
        .read_at = kNow,
        .now = kNow,
        .jobs = {{.id = "1", .state = JobState::Completed, .submit = kNow}}};
    store_.record({.host = "another cluster"}, {.time = kNow, .sightings = {sighting}});
  }

  LaptopLife(const LaptopLife&) = delete;
  LaptopLife& operator=(const LaptopLife&) = delete;
  ~LaptopLife() { clock_.stop_processes(); }

  void live_for(days duration) {
    while (clock_.true_time() < kNow + duration) {
      change_something();
      const int64_t polls = 1 + dice_.below(40);
      for (int64_t poll = 0; poll < polls; ++poll) {
        survive([this] { check_report(simulation_.poll().report); });
        clock_.sleep(15s);
      }
      survive([this] { record_once(); });
      check_sign_ins();
      check_history();
    }
  }

  /// How often each thing was seen, so that the test can tell that the life was a varied one.
  std::map<std::string, int64_t> seen;

 private:
  void survive(const std::function<void()>& run) {
    try {
      run();
    } catch (const Killed&) {
      ++seen["killed"];
    }
  }

  // Each section carries the true time at which it was read.
  void describe_cluster(const scheduler::Query& query) {
    const sys_seconds now = whole_seconds(clock_.true_time());
    const std::string stamp = std::to_string(to_unix(now));
    login_.outputs[slurm::kClock].text = stamp + " +0000";
    login_.outputs[slurm::kConfig].text = "AccountingStorageType = accounting_storage/slurmdbd\n";
    login_.outputs[slurm::kNodes].text = node_line(stamp);
    login_.outputs[slurm::kOwnJobs].text = running_job_record(stamp, 1h);
    login_.outputs[slurm::kQueue].text = repeat("gpu|PENDING|bob\n", queue_length_at(now));
    login_.outputs[slurm::kJobLog].text =
        log_between(query.log.from.value_or(now - query.log.reach), query.log.to.value_or(now));
  }

  void change_something() {
    const auto pick = [this](const std::vector<seconds>& choices) {
      return choices[static_cast<size_t>(dice_.below(count_of(choices)))];
    };
    switch (dice_.below(10)) {
      case 0:
      case 1:
        clock_.suspend(pick({40s, 3min, 20min, 20min, 1h, 2h, 9h, 9h, 30h}));
        login_.is_connected = false;
        break;
      case 2:
        login_.fail_with(
            dice_.one({kNoRoute, kNoRoute, kPortClosed, kKeyRefused, kAccountExpired}));
        break;
      case 3:
        login_.keys.push_back(std::to_string(dice_.below(1'000'000)));
        break;
      case 4:
        login_.shell_start = pick({0s, 0s, 0s, 6s, 20s});
        login_.outputs[slurm::kNodes].took = pick({0s, 0s, 0s, 0s, 2s, 30s});
        break;
      case 5:
        login_.outputs[slurm::kOwnJobs].took = pick({0s, 0s, 20s, 1h});
        login_.outputs[slurm::kQueue].took = pick({0s, 0s, 40s, 1h});
        login_.outputs[slurm::kQueue].transfer = pick({0s, 0s, 90s});
        login_.outputs[slurm::kJobLog].took = pick({0s, 0s, 0s, 30s, 1h});
        break;
      case 6:
        clock_.set_error(pick({0s, 0s, 0s, 3h, -3h, days(400), days(-400)}));
        break;
      default:
        mend_the_way();
    }
  }

  // Where we have stopped trying, the user signs in by hand.
  void mend_the_way() {
    login_.fail_with("");
    if (simulation_.poll({.cached_only = true}).report.failure.needs_sign_in()) {
      login_.is_connected = true;
      login_.failed_in_a_row = 0;
    }
  }

  void check_report(const Report& report) {
    ++seen[report.failure ? std::string(failure_name(report.failure.kind)) : "fresh"];
    if (report.failure) return;

    const Snapshot& snapshot = *report.snapshot;
    const sys_seconds nodes_at = from_unix(parse_int(snapshot.nodes.at(0).name).value_or(0));
    REQUIRE(whole_seconds(clock_.true_time()) - nodes_at <= report.stale_after() + 1s);

    REQUIRE(report.own_jobs.read_at.has_value() == !snapshot.jobs.empty());
    if (!report.own_jobs.read_at) {
      ++seen["jobs unknown"];
    } else if (report.own_jobs.is_old) {
      ++seen["jobs old"];
    } else {
      REQUIRE(nodes_at - from_unix(parse_int(snapshot.jobs.at(0).name).value_or(0)) <= 76s);
    }

    if (!snapshot.queue_known) {
      ++seen["queue unknown"];
    } else if (report.queue.is_old) {
      ++seen["queue old"];
      REQUIRE(contains(to_lower(all_warnings(report)), "the queue"));
    } else {
      const int64_t difference =
          std::abs(queue_length_at(nodes_at) - snapshot.partitions.at(0).pending);
      REQUIRE(std::min(difference, kLongestQueue - difference) * 20s <= 140s);
    }
  }

  // The strictest sites ban at the third failure, fail2ban at the fifth in ten minutes, and Duo at
  // the tenth in a row.
  void check_sign_ins() {
    const std::vector<sys_milliseconds>& failures = login_.failed_sign_ins;
    for (size_t i = 2; i < failures.size(); ++i) {
      REQUIRE(failures[i] - failures[i - 2] >= 15min);
    }
    REQUIRE(login_.failed_in_a_row < 10);
    seen["failed sign-in"] = count_of(failures);
  }

  // As `record --once` does.
  void record_once() {
    const refresh::Reading reading = simulation_.poll(
        {.wait = true, .wait_for_all = true, .with_all_jobs = true, .with_job_log = true});
    if (reading.report.failure) return;
    const auto ask = [this](const scheduler::Query& query) {
      ssh::Route route;
      return login_.exchange(query, {.timeout = query.budget + 1min, .may_dial = false}, route);
    };
    refresh::Recorder recorder(simulation_.config, simulation_.cluster, store_, ask);
    const refresh::ImportProgress missed =
        recorder.catch_up(reading, [](const refresh::ImportProgress&) {});
    recorder.record(reading);

    const sys_seconds nodes_at =
        from_unix(parse_int(reading.report.snapshot->nodes.at(0).name).value_or(0));
    seen["caught up"] += missed.new_events > 0 ? 1 : 0;
    if (reading.log_reach && !missed.trouble) {
      recorded_to_ = nodes_at - 5min;
      recorded_from_ = recorded_from_.value_or(nodes_at);
    }
  }

  void check_history() {
    std::set<std::string> ids;
    for (const history::LoggedJob& job : store_.jobs("hpc", {})) {
      if (job.name == "job") {
        ids.insert(job.id);
      }
    }
    const sys_seconds now = whole_seconds(clock_.true_time());
    const sys_seconds from = std::max<sys_seconds>(recorded_from_.value_or(now), now - kRetention);
    for (int64_t id = (from - kNow) / kJobInterval + 1; end_of_job(id) <= recorded_to_; ++id) {
      CAPTURE(id);
      REQUIRE(ids.contains(std::to_string(id)));
    }
    REQUIRE(store_.jobs("another cluster", {}).size() == 1);
    seen["jobs in the history"] = count_of(ids);
  }

  Simulation simulation_{"HISTORY_DAYS=1w"};
  FakeClock& clock_ = simulation_.clock;
  FakeTransport& login_ = simulation_.login;
  history::Store store_{":memory:", 0ms};
  Dice dice_;
  /// All jobs that ended in this span should have been recorded.
  std::optional<sys_seconds> recorded_from_;
  sys_seconds recorded_to_;
};

}  // namespace

TEST_CASE(
    "In thirty days of a laptop's life nothing old looks fresh, nobody is banned, and no history "
    "is lost") {
  const int64_t seeds = parse_count(os::get_env("LIFE_SEEDS").value_or("")).value_or(1);
  for (int64_t seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    LaptopLife life(seed);
    life.live_for(days(30));

    for (const char* what : {"fresh", "network", "auth", "killed", "jobs unknown", "jobs old",
                             "queue unknown", "queue old", "failed sign-in", "caught up"}) {
      CAPTURE(what);
      CHECK(life.seen[what] > 0);
    }
    CHECK(life.seen["jobs in the history"] < days(20) / kJobInterval);
  }
}

}  // namespace cs
