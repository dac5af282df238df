// What is told and remembered of a sweep that is too large to follow job by job.

#include <any>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/strings.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/simulation.h"

namespace cs {
namespace {

// A site without accounting, so that only our memory has the jobs that have left the queue.
class SweepSite {
 public:
  SweepSite() { site.login.outputs[slurm::kConfig].text = "AccountingStorageType = none\n"; }

  // The jobs from `first` to before `last`, whose ids begin with `prefix`. Each runs for 6 minutes.
  std::string records(std::string_view prefix, int64_t first, int64_t last,
                      std::string_view state) const {
    const bool waits = state == "PENDING";
    const std::string end = waits || state == "RUNNING" ? "" : std::to_string(cluster_time());
    std::string text;
    for (int64_t i = first; i < last; ++i) {
      text += fmt::format(
          "{0}{1}|{1}|{2}|1|1|gres/gpu=1||||gpu|alice|lab|lab|normal|{3}|2:00:00|{4}|1|||{5}|{6}||0"
          "||||sweep\x1e\n",
          prefix, i, state, waits ? "0:00" : "6:00", waits ? "" : "n1", end,
          waits ? "Priority" : "None");
    }
    return replace_all(text, "|", "\x1f");
  }

  // The next refresh finds these records, and only its events are kept.
  Report refresh_with(const std::string& own_jobs, seconds pause = 15s) {
    site.clock.sleep(pause);
    site.login.outputs[slurm::kClock].text = fmt::format("{} +0000", cluster_time());
    site.login.outputs[slurm::kOwnJobs].text = own_jobs;
    site.events.clear();
    return site.poll({.may_fold_jobs = true, .memo = &memo_}).report;
  }

  Simulation site;

 private:
  int64_t cluster_time() const { return to_unix(whole_seconds(site.clock.true_time())); }

  std::any memo_;
};

int64_t count_ended_rows(const Report& report) {
  return count_of(report.summary.jobs.ended) + report.summary.jobs.more_ended;
}

}  // namespace

TEST_CASE("a sweep's endings are counted once, and remembered small until the next day") {
  SweepSite sweep;
  const Report before = sweep.refresh_with(sweep.records("", 1, 2001, "PENDING"));
  CHECK(count_of(before.summary.jobs.waiting) + before.summary.jobs.more_waiting == 2000);

  const std::string ended = sweep.records("", 1, 2001, "COMPLETED");
  CHECK(count_ended_rows(sweep.refresh_with(ended)) == 2000);
  REQUIRE(sweep.site.events.size() == 1);
  CHECK(sweep.site.events[0].count_of_parts() == 2000);

  sweep.refresh_with(ended);
  CHECK(sweep.site.events.empty());
  CHECK(count_ended_rows(sweep.refresh_with("")) == 2000);
  CHECK(sweep.site.events.empty());
  const JobMemory memory = MemoryCache(sweep.site.disk).load_memory();
  CHECK(memory.jobs.size() <= kMostWholeJobs);
  CHECK(sweep.site.poll().report.summary.jobs.ended.size() == 2000);

  CHECK(count_ended_rows(sweep.refresh_with("", 26h)) == 0);
  CHECK(MemoryCache(sweep.site.disk).load_memory().folded_jobs.empty());
}

TEST_CASE("a huge array is told of once, with all its tasks, however they left the queue") {
  SweepSite sweep;
  sweep.refresh_with(sweep.records("7_", 0, 1500, "PENDING"));
  for (const int64_t done : {500, 1000}) {
    sweep.refresh_with(sweep.records("7_", done - 500, done, "COMPLETED") +
                       sweep.records("7_", done, 1500, "PENDING"));
    CHECK(sweep.site.events.empty());
  }

  const Report report = sweep.refresh_with(sweep.records("7_", 1000, 1498, "COMPLETED") +
                                           sweep.records("7_", 1498, 1500, "FAILED"));
  const std::map<JobState, int64_t> counts{{JobState::Completed, 1498}, {JobState::Failed, 2}};
  REQUIRE(sweep.site.events.size() == 1);
  CHECK(sweep.site.events[0].counts == counts);
  REQUIRE(report.summary.jobs.ended.size() == 1);
  CHECK(report.summary.jobs.ended[0].counts == counts);
  CHECK(std::lround(report.summary.jobs.ended[0].gpu_hours.value_or(0) * 10) == 1500);
}

TEST_CASE("the start of a job at the far end of a sweep is told") {
  SweepSite sweep;
  sweep.refresh_with(sweep.records("", 1, 2001, "PENDING"));
  sweep.refresh_with(sweep.records("", 1, 2000, "PENDING") +
                     sweep.records("", 2000, 2001, "RUNNING"));
  REQUIRE(sweep.site.events.size() == 1);
  CHECK(sweep.site.events[0].kind == Event::Kind::Started);
  CHECK(sweep.site.events[0].job.id == "2000");
}

TEST_CASE("beside a sweep that stands still, a job's clock moves and a new name is seen") {
  SweepSite sweep;
  const std::string waiting = sweep.records("", 2, 2002, "PENDING");
  const std::string running = sweep.records("", 1, 2, "RUNNING");
  sweep.refresh_with(waiting + running);

  const Report later = sweep.refresh_with(waiting + replace_all(running, "6:00", "6:15"));
  REQUIRE(later.summary.jobs.running.size() == 1);
  CHECK(later.snapshot->jobs.back().elapsed == 375s);
  CHECK(count_of(later.summary.jobs.waiting) + later.summary.jobs.more_waiting == 2000);

  const Report renamed = sweep.refresh_with(replace_all(waiting, "sweep", "again") + running);
  const FoldedJobs& folded = renamed.snapshot->folded_jobs;
  REQUIRE(!folded.empty());
  CHECK(folded.name_of(folded.jobs.back()) == "again");
}

TEST_CASE("a folded job that is requeued waits again, and its second ending is told") {
  SweepSite sweep;
  sweep.refresh_with(sweep.records("", 1, 2001, "COMPLETED"));
  const Report waiting = sweep.refresh_with(sweep.records("", 1500, 1501, "PENDING"));
  CHECK(waiting.summary.jobs.waiting.size() == 1);
  CHECK(count_ended_rows(waiting) == 1999);

  CHECK(count_ended_rows(sweep.refresh_with(sweep.records("", 1500, 1501, "FAILED"))) == 2000);
  REQUIRE(sweep.site.events.size() == 1);
  CHECK(sweep.site.events[0].kind == Event::Kind::Failed);
}

}  // namespace cs
