#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/records.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "server/week.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {

#include "support/catch.h"
namespace {

const history::ClusterName kCluster{.host = "host"};

// Of card 0 on node n.
history::UseWindow window(sys_seconds from, sys_seconds to) {
  return {.node = "n", .from = from, .to = to};
}

std::vector<std::string> events_in(const history::Store& store) {
  std::vector<std::string> found;
  for (const history::LoggedJob& job : store.jobs("", {})) {
    for (const history::JobEvent& event : job.events) {
      found.push_back(fmt::format("{} {}{}", state_name(event.state), (event.time - kNow).count(),
                                  event.exact ? "" : "?"));
    }
  }
  return found;
}

// One that was submitted and recorded then, and has ended.
void record_ended_job(history::Store& store, const std::string& host, sys_seconds time) {
  const Job job{.id = "7", .state = JobState::Completed, .submit = time};
  store.record({.host = host, .title = host},
               {.time = time,
                .partitions = {{.name = ""}},
                .sightings = {{.read_at = time, .now = time, .jobs = {job}}}});
}

// The first run only notes its hour.
void tidy_after(history::Store& store, days time, const history::RetentionWish& own,
                const std::vector<history::RetentionWish>& others = {}) {
  store.tidy(kNow + time, own, others);
  store.tidy(kNow + time + 1h, own, others);
}

std::string without_user(std::string_view host) { return std::string(after_last(host, '@')); }

}  // namespace

TEST_CASE("Rolling samples up keeps their mean, and retention forgets only what is old") {
  history::Store store(":memory:", 0ms);
  const sys_seconds end = kNow + days(3);
  for (sys_seconds time = kNow + 1min; time <= end; time += 1min) {
    const bool is_even_minute = to_unix(time) / 60 % 2 == 0;
    const history::GpuSample sample{
        .node = "n", .time = time, .util = is_even_minute ? 100 : 20, .job = 7};
    store.record(
        kCluster,
        {.time = time, .longest_gap = 2min, .partitions = {{.name = ""}}, .gpus = {sample}});
    store.tidy(time, {.host = "host", .span = days(2)});
  }

  const history::UseWindow last_day = window(end - 24h, end);
  history::UseWindow latest = window(end - 1min, end);
  latest.latest = true;
  history::UseWindow other_job = last_day;
  other_job.job = 8;
  const auto means =
      store.utilisation("host")({last_day, latest, window(kNow, kNow + 20h), other_job});
  CHECK(std::abs(means[0].value_or(0) - 60) < 0.1);
  CHECK(means[1] == 100);
  CHECK_FALSE(means[2]);
  CHECK_FALSE(means[3]);
  CHECK(store.availability("host", from_unix(0)).at("").size() == 1);

  store.tidy(end + days(400), {.host = "host", .span = days(2)});
  CHECK(store.utilisation("host")({last_day})[0]);
}

TEST_CASE("A retention holds for its own cluster alone, and the longest for that") {
  history::Store store(":memory:", 0ms, without_user);
  record_ended_job(store, "a", kNow);
  record_ended_job(store, "b", kNow);
  const auto is_kept = [&](std::string_view host) {
    const bool has_jobs = !store.jobs(host, {}).empty();
    CHECK(has_jobs == !store.availability(host, from_unix(0)).empty());
    return has_jobs;
  };

  SECTION("Two clusters") {
    tidy_after(store, days(10), {.host = "a", .span = days(7)}, {{.host = "b", .span = days(0)}});
    CHECK_FALSE(is_kept("a"));
  }
  SECTION("Two names for one") {
    tidy_after(store, days(10), {.host = "a", .span = days(7)},
               {{.host = "bob@a", .span = days(20)}});
    CHECK(is_kept("a"));
  }
  SECTION("A run that was given none") {
    store.tidy(kNow, {.host = "a", .span = days(365)});
    tidy_after(store, days(100), {.host = "a", .span = days(30), .is_given = false});
    CHECK(is_kept("a"));
    tidy_after(store, days(101), {.host = "a", .span = days(30)});
    CHECK_FALSE(is_kept("a"));
  }
  CHECK(is_kept("b"));
}

TEST_CASE("One cluster under two names counts once") {
  bool knows_addresses = GENERATE(true, false);
  history::Store store(":memory:", 0ms, [&](std::string_view host) {
    return knows_addresses ? without_user(host) : std::string(host);
  });
  record_ended_job(store, "hpc", kNow);
  record_ended_job(store, "alice@hpc", kNow);
  record_ended_job(store, "alice@hpc", kNow + 1h);

  knows_addresses = true;
  for (const std::string_view host : {"", "hpc", "alice@hpc", "bob@hpc"}) {
    std::vector<std::string> keys;
    for (const history::LoggedJob& job : store.jobs(host, {})) {
      keys.push_back(job.key);
    }
    CHECK(keys == std::vector<std::string>{"7", "7#2"});
  }
  store.reset("bob@hpc");
  CHECK(store.jobs("", {}).empty());
}

TEST_CASE("Two readings from one millisecond are both recorded") {
  history::Store store(":memory:", 0ms);
  for (const char* id : {"7", "8"}) {
    const Job job{.id = id, .state = JobState::Pending, .submit = kNow};
    const history::Sighting sighting{
        .source = "detail", .read_at = kNow, .now = kNow, .jobs = {job}};
    store.record(kCluster, {.time = kNow, .sightings = {sighting}});
  }
  CHECK(store.jobs("", {}).size() == 2);
}

TEST_CASE("Slurm's own time replaces the time at which a change was noticed") {
  history::Store store(":memory:", 0ms);
  const auto see = [&](sys_seconds now, const std::vector<Job>& jobs) {
    const history::Sighting sighting{
        .source = "queue", .read_at = now, .now = now, .jobs = jobs, .whole_queue = true};
    store.record(kCluster, {.time = now, .sightings = {sighting}});
  };

  Job job{.id = "7", .state = JobState::Running, .submit = kNow};
  see(kNow + 60s, {job});
  see(kNow + 120s, {});
  CHECK(events_in(store) == std::vector<std::string>{"PENDING 0", "RUNNING 60?", "ENDED 120?"});

  job.state = JobState::Failed;
  job.nodes = "n";
  job.start = kNow + 5s;
  job.end = kNow + 70s;
  see(kNow + 180s, {job});
  CHECK(events_in(store) == std::vector<std::string>{"PENDING 0", "RUNNING 5", "FAILED 70"});
}

TEST_CASE("Availability is kept by type, for the cluster and each partition, until it is reset") {
  const std::string nodes = node_line("a1", "State=MIXED GresUsed=gpu:a100:1 Partitions=gpu,long") +
                            node_line("a2", "State=MIXED GresUsed=gpu:a100:2") +
                            node_line("v", "Gres=gpu:v100:2");
  Snapshot snapshot = snapshot_of({{slurm::kNodes, nodes}});
  identify_gpus(snapshot, "");
  history::Store store(":memory:", 0ms);
  store.record(kCluster, history::observe(snapshot, kNow, 1min));
  store.record(kCluster, history::observe(snapshot, kNow + 1min, 1min));

  const auto types = store.availability_by_type(kCluster.host, kNow);
  REQUIRE(names_of(types) == std::vector<std::string>{"A100", "V100"});
  const auto counts_in = [&](const std::string& partition) {
    const history::AvailabilitySpan& span = types.front().partitions.at(partition).at(0);
    return std::vector{span.used, span.available, span.total, span.most_on_a_node};
  };
  CHECK(counts_in("") == std::vector<int64_t>{3, 5, 8, 3});
  CHECK(counts_in("long") == std::vector<int64_t>{1, 3, 4, 3});
  CHECK(store.recorded_until(kCluster.host) == kNow + 1min);

  store.reset("");
  store.record(kCluster, {.time = kNow});
  CHECK(store.availability_by_type(kCluster.host, kNow).empty());
}

TEST_CASE("A type is sampled once a minute, so a card that is briefly free keeps its share") {
  history::Store store(":memory:", 0ms);
  const sys_seconds start = std::chrono::floor<minutes>(kNow);
  // It is free at every fifth poll, and four polls make a minute.
  for (int poll = 0; poll <= 100; ++poll) {
    const GpuCounts counts{.gpu_total = 1, .idle = {.available = poll % 5 == 0 ? 1 : 0}};
    store.record(kCluster, {.time = start + poll * 15s,
                            .longest_gap = 1min,
                            .gpu_types = {{.name = "A100", .counts = counts}}});
  }
  const auto spans = store.availability_by_type(kCluster.host, start).at(0).partitions.at("");
  CHECK(spans.size() == 11);
  CHECK(server::share_text(server::free_share(spans, {.gpus = 1, .one_node = false})) == "20%");
}

TEST_CASE("The hour-of-week shares count only the time that was watched") {
  const sys_seconds monday_in_utc = from_unix(0) + days(4);
  const sys_seconds monday = monday_in_utc - local_offset(monday_in_utc);
  const std::vector<history::AvailabilitySpan> spans{
      {.first = monday, .last = monday + 15min, .available = 4, .total = 8, .most_on_a_node = 4},
      {.first = monday + 15min,
       .last = monday + 20min,
       .available = 4,
       .total = 8,
       .most_on_a_node = 2}};

  const auto shares = server::free_by_hour(spans, {.gpus = 4});
  CHECK(shares[0] == 0.75);
  CHECK_FALSE(shares[1]);
}

}  // namespace cs
