#include "cluster_status/history/store.h"
#include "cluster_status/text/time.h"
#include "support.h"

namespace cs {

TEST_CASE("Rolling samples up keeps their mean, and retention forgets only what is old") {
  history::Store store(":memory:", 0);
  const Int end = kNow + 3 * kDay;
  for (Int time = kNow + 60; time <= end; time += 60) {
    store.record({"host", ""}, {time, 120, {{"", {}}}, {{"n", 0, time, time / 60 % 2 == 0 ? 100 : 20, {}, 7}}, {}});
    store.tidy(time, 2);
  }
  const auto means = store.utilisation("host")({{"n", 0, end - kDay, end},
                                                {"n", 0, end - 60, end, true},
                                                {"n", 0, kNow, kNow + 20 * kHour},
                                                {"n", 0, end - kDay, end, false, 8}});
  CHECK(std::abs(means[0].value_or(0) - 60) < 0.1);
  CHECK(means[1] == 100);
  CHECK_FALSE(means[2]);
  CHECK_FALSE(means[3]);
  CHECK(store.availability("host", 0).at("").size() == 1);

  store.tidy(end + 400 * kDay, 2);
  CHECK(store.utilisation("host")({{"n", 0, end - kDay, end}})[0]);
}

TEST_CASE("Two readings from one millisecond are both recorded") {
  history::Store store(":memory:", 0);
  for (const char* id : {"7", "8"}) {
    Job job;
    job.id = id;
    job.submit = kNow;
    job.state = JobState::Pending;
    store.record({"host", ""}, {kNow, 0, {}, {}, {{"detail", kNow * 1000, kNow, {job}}}});
  }
  CHECK(store.jobs("", {}).size() == 2);
}

TEST_CASE("Slurm's own time replaces the time at which a change was noticed") {
  history::Store store(":memory:", 0);
  Job job;
  job.id = "7";
  job.submit = kNow;
  job.state = JobState::Running;
  const auto see = [&](Int now, std::vector<Job> jobs) {
    store.record({"host", ""}, {now, 0, {}, {}, {{"queue", now * 1000, now, std::move(jobs), true}}});
  };
  const auto events = [&] {
    Strings found;
    for (const auto& logged : store.jobs("", {})) {
      for (const auto& event : logged.events)
        found.push_back(fill("{} {}{}", event.state, event.time - kNow, event.exact ? "" : "?"));
    }
    return found;
  };
  see(kNow + 60, {job});
  see(kNow + 120, {});
  CHECK(events() == Strings{"PENDING 0", "RUNNING 60?", "ENDED 120?"});
  job.state = JobState::Failed;
  job.nodes = "n";
  job.start = kNow + 5;
  job.end = kNow + 70;
  see(kNow + 180, {job});
  CHECK(events() == Strings{"PENDING 0", "RUNNING 5", "FAILED 70"});
}

}  // namespace cs
