#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/store.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/wait_estimate.h"
#include "cluster_status/model/wait_forecast.h"
#include "cluster_status/text/time.h"
#include "model/survival.h"
#include "support/catch.h"
#include "support/dice.h"
#include "support/snapshots.h"

namespace cs {
namespace {

const WaitShape kSmall{.partition = "gpu", .gpus = 1, .limit = 1h};
const WaitShape kLarge{.partition = "gpu", .gpus = 8, .limit = 24h};

// One every hour up to `kNow`, of which the nth from the last waits `wait_of(n)`.
void add_hourly_jobs(JobTrace& trace, const WaitShape& shape, int64_t count,
                     const std::function<seconds(int64_t)>& wait_of) {
  for (int64_t n = count; n > 0; --n) {
    const sys_seconds submit = kNow - n * 1h;
    trace.add(shape, fmt::format("user{}", shape.gpus),
              {.submit = submit, .start = submit + wait_of(n), .end = submit + wait_of(n) + 1min});
  }
}

WaitForecast forecast_now(const JobTrace& trace, const WaitShape& shape) {
  return forecast_waits({.past = trace}, {{.shape = shape, .time = kNow}}).front();
}

// As it would have been recorded just before `horizon`, or in full.
JobTrace random_trace(sys_seconds horizon) {
  Dice dice(3);
  JobTrace trace;
  const auto seen = [&](sys_seconds time) { return time < horizon ? time : kNotYet; };
  for (sys_seconds submit = kNow; submit < kNow + days(3) && submit <= horizon;
       submit += minutes(dice.below(30))) {
    const WaitShape shape{.partition = dice.one({"a", "b"}),
                          .gpus = 1 + dice.below(4),
                          .limit = hours(1 + dice.below(3))};
    const std::string user = dice.one({"", "alice", "bob", "carol"});
    const sys_seconds start = submit + minutes(dice.below(60 * shape.gpus));
    const bool is_cancelled = dice.below(10) == 0;
    const sys_seconds end = is_cancelled ? start : start + minutes(dice.below(200));
    trace.add(shape, user,
              {.submit = submit, .start = is_cancelled ? kNotYet : seen(start), .end = seen(end)});
  }
  // The recorder was running, though nothing may have happened.
  trace.extend_to(std::min(horizon, kNow + days(4)));
  return trace;
}

auto figures_of(const WaitForecast& forecast) {
  return std::tuple(forecast.kind, forecast.median, forecast.bound);
}

}  // namespace

TEST_CASE("A wait that is not over counts as at least that long") {
  // Of four, one starts at 1 and one leaves at 2. Of the last two, one starts at 3: 3/8 are left.
  const std::vector<WaitSample> samples{{.time = 3s},
                                        {.time = 1s},
                                        {.time = 2s, .has_started = false},
                                        {.time = 9s, .has_started = false}};
  CHECK(time_until_share_waits(samples, 0.75) == 1s);
  CHECK(time_until_share_waits(samples, 0.375) == 3s);
  CHECK_FALSE(time_until_share_waits(samples, 0.3));
}

TEST_CASE("A forecast goes by the jobs that are like the one asked about") {
  JobTrace trace;
  add_hourly_jobs(trace, kSmall, 100, [](int64_t) { return 30s; });
  add_hourly_jobs(trace, kLarge, 100, [](int64_t n) { return n % 5 == 0 ? 40min : 10min; });
  CHECK(figures_of(forecast_now(trace, kSmall)) == std::tuple(WaitForecast::Kind::Bound, 30s, 30s));
  CHECK(figures_of(forecast_now(trace, kLarge)) ==
        std::tuple(WaitForecast::Kind::Bound, seconds(10min), seconds(40min)));
}

TEST_CASE("It declines with few jobs, with unlike or old ones, and while the like still wait") {
  using Kind = WaitForecast::Kind;
  JobTrace few;
  add_hourly_jobs(few, kSmall, 9, [](int64_t) { return 1s; });
  CHECK(forecast_now(few, kSmall).kind == Kind::TooFewJobs);
  add_hourly_jobs(few, kLarge, 1, [](int64_t) { return 1s; });
  CHECK(forecast_now(few, kSmall).kind == Kind::Bound);
  CHECK(forecast_now(few, {.partition = "gpu", .gpus = 32, .limit = 1h}).kind == Kind::Rough);
  CHECK(forecast_now(few, {.partition = "gpu", .gpus = 512, .limit = 1h}).kind ==
        Kind::NoneSimilar);
  CHECK(forecast_waits({.past = few}, {{.shape = kSmall, .time = kNow + days(29)}}).front().kind ==
        Kind::TooFewJobs);

  JobTrace stuck;
  for (int64_t n = 12; n > 0; --n) {
    stuck.add(kSmall, "bob", {.submit = kNow - n * 1h});
  }
  stuck.extend_to(kNow);
  CHECK(forecast_now(stuck, kSmall).kind == Kind::StillWaiting);
  CHECK(forecast_now(stuck, kSmall).bound == 12h);
}

TEST_CASE("A sweep counts only a few times, and a job that waited for another not at all") {
  JobTrace trace;
  for (int task = 0; task < 500; ++task) {
    trace.add(kSmall, "bob", {.submit = kNow - 9h, .start = kNow - 8h, .end = kNow - 7h});
    trace.add(kSmall, fmt::format("user{}", task),
              {.submit = kNow - 9h, .start = kNow - 2h, .end = kNow - 1h, .is_deferred = true});
  }
  // The 1st, 2nd, 4th and so on, to the 256th.
  CHECK(review_waits({.past = trace}).usual.at(0).jobs == 9);
}

TEST_CASE("No forecast uses the future") {
  const JobTrace whole = random_trace(sys_seconds::max());
  const std::vector<WaitForecast> with_hindsight = replay_forecasts({.past = whole});
  std::set<seconds> bounds;
  for (size_t i = 0; i < whole.jobs().size(); i += 3) {
    const TracedJob& job = whole.jobs()[i];
    const JobTrace so_far = random_trace(job.submit);
    REQUIRE(figures_of(replay_forecasts({.past = so_far}).at(i)) == figures_of(with_hindsight[i]));

    const WaitQuestion question{.shape = whole.shapes()[job.shape], .time = job.submit};
    REQUIRE(figures_of(forecast_waits({.past = so_far}, {question}).front()) ==
            figures_of(forecast_waits({.past = whole}, {question}).front()));
    bounds.insert(with_hindsight[i].bound);
  }
  CHECK(bounds.size() > 20);
}

TEST_CASE("Past the end of the history, the live queue tells how busy it is") {
  // On odd days five jobs of its shape wait before each one, and it waits long.
  JobTrace past;
  for (int64_t n = 240; n > 0; --n) {
    const sys_seconds submit = kNow - 1h - n * 1h;
    const bool is_crowded = n / 24 % 2 == 1;
    const sys_seconds start = submit + (is_crowded ? 5h + 30min : 1min);
    past.add(kSmall, "bob", {.submit = submit, .start = start, .end = start + 1min});
  }
  const auto bound_behind = [&](int waiting) {
    JobTrace present;
    for (int i = 0; i < waiting; ++i) {
      present.add(kSmall, "carol", {.submit = kNow - 1min});
    }
    return forecast_waits({.past = past, .present = present}, {{.shape = kSmall, .time = kNow}})
        .front()
        .bound;
  };
  CHECK(bound_behind(0) == 1min);
  CHECK(bound_behind(5) == 5h + 30min);
}

TEST_CASE(
    "A history that is read in part keeps the jobs that ended last, and those that are open") {
  std::vector<Job> jobs;
  for (int64_t n = 1; n <= 6; ++n) {
    jobs.push_back({.id = std::to_string(n),
                    .state = n == 1 ? JobState::Running : JobState::Completed,
                    .limit = 2h,
                    .submit = kNow + n * 1h,
                    .start = kNow + n * 1h + 5s,
                    .end = kNow + n * 1h + 1min,
                    .resources = {{resource::kGpu, n == 6 ? 0 : 2}},
                    .nodes = "n"});
  }
  history::Store store(":memory:", 0ms);
  store.record({.host = "host"}, {.sightings = {{.jobs = jobs}}});
  const JobTrace trace = store.job_trace("host", kNow, {.most_jobs = 3, .with_ids = true});
  CHECK(trace.ids() == std::vector<std::string>{"1", "5", "4"});
  CHECK(trace.whole_from == kNow + 4h + 1min);
  CHECK(trace.jobs().front().start == kNow + 1h + 5s);
  CHECK(trace.shapes().front().limit == 2h);
}

}  // namespace cs
