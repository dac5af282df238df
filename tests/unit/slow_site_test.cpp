#include <set>
#include <string>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/document.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/simulation.h"
#include "support/snapshots.h"

namespace cs {
namespace {

constexpr const char* kOneWaitingJob = "gpu|PENDING|bob|7\n";

}  // namespace

TEST_CASE("A slow queue never costs the nodes, and lands from the background") {
  Simulation simulation;
  SECTION("A slow shell and a slow command") {
    simulation.login.shell_start = 6s;
    simulation.login.outputs[slurm::kQueue] = {.text = kOneWaitingJob, .took = 40s};
  }
  SECTION("A slow link") {
    simulation.login.outputs[slurm::kQueue] = {
        .text = kOneWaitingJob, .took = 1s, .transfer = 100s};
  }

  const Report first = simulation.poll().report;
  CHECK_FALSE(first.failure);
  CHECK(first.summary.idle.available == 4);
  CHECK_FALSE(first.snapshot->queue_known);
  CHECK(contains(all_warnings(first), "still being read: the queue"));

  simulation.poll_for(2min);
  simulation.login.calls.clear();
  simulation.longest_poll = 0ms;
  const Report later = simulation.poll_for(1h).report;
  CHECK_FALSE(later.failure);
  CHECK(later.snapshot->partitions.at(0).pending == 1);
  CHECK(simulation.longest_poll == simulation.login.shell_start);
  CHECK(simulation.login.times_asked(slurm::kNodes) == 1h / 15s);
  CHECK(simulation.login.times_asked(slurm::kQueue) >= 11);
  CHECK(simulation.login.times_asked(slurm::kQueue) <= 1h / 200s);
}

TEST_CASE(
    "Slow jobs of one's own are unknown, then marked old, and their clocks hold at the nodes' "
    "time") {
  Simulation simulation;
  simulation.login.on_script = [&](const scheduler::Query&) {
    const seconds elapsed = whole_seconds(simulation.clock.true_time() - kNow);
    simulation.login.outputs[slurm::kOwnJobs] = {.text = running_job_record("train", elapsed),
                                                 .took = 20s};
  };

  const Report first = simulation.poll().report;
  CHECK_FALSE(first.failure);
  CHECK(first.summary.gpu_total == 4);
  CHECK_FALSE(first.own_jobs.read_at);
  CHECK_FALSE(views::overview_json({.clusters = {first}}).contains("my_jobs"));
  CHECK(first.snapshot->queue_known);

  CHECK_FALSE(simulation.poll_for(1min).report.own_jobs.is_old);
  const Report later = simulation.poll_for(2min).report;
  CHECK(later.own_jobs.is_old);
  CHECK(contains(all_warnings(later),
                 format_local(later.own_jobs.read_at.value_or(kNow), "%H:%M") + ": your jobs"));
  REQUIRE(later.summary.jobs.running.size() == 1);
  CHECK(later.summary.jobs.running[0]->elapsed == later.read_at.value_or(kNow) - kNow);

  SECTION("After a night they are unknown, not last night's") {
    simulation.clock.suspend(9h);
    const Report morning = simulation.poll().report;
    CHECK_FALSE(morning.failure);
    CHECK_FALSE(morning.own_jobs.read_at);
  }
  SECTION("A command waits for them") {
    simulation.clock.suspend(9h);
    CHECK(simulation.poll({.wait = true}).report.summary.jobs.running.size() == 1);
  }
  SECTION("Refresh asks for them too, without waiting") {
    const os::steady_time began = simulation.clock.steady();
    simulation.poll({.force = true});
    CHECK(simulation.clock.steady() == began);
    CHECK_FALSE(simulation.poll_for(45s).report.own_jobs.is_old);
  }
  SECTION("Once they are quick again, they come with the nodes") {
    simulation.login.on_script = nullptr;
    simulation.login.outputs[slurm::kOwnJobs].took = 0s;
    const Report mended = simulation.poll_for(6min).report;
    CHECK(mended.own_jobs.read_at == mended.read_at);
    CHECK(mended.warnings.empty());
  }
}

TEST_CASE("Jobs that are not shown are not warned of") {
  Simulation simulation("SHOW_MY_JOBS=0");
  simulation.login.outputs[slurm::kOwnJobs].took = 20s;
  CHECK(all_warnings(simulation.poll().report).empty());
  CHECK(all_warnings(simulation.poll_for(4min).report).empty());
}

TEST_CASE("A slow shell or a slow controller is named, and then waited for in the background") {
  Simulation simulation;
  Failure::Kind kind = Failure::Kind::SlowShell;
  SECTION("The shell") { simulation.login.shell_start = 20s; }
  SECTION("The controller") {
    simulation.login.outputs[slurm::kNodes].took = 25s;
    kind = Failure::Kind::Controller;
  }

  CHECK(simulation.poll().report.failure.kind == kind);
  CHECK(simulation.time_to_recover() <= 45s);
  for (int minute = 0; minute < 60; ++minute) {
    const Report report = simulation.poll_for(1min).report;
    REQUIRE_FALSE(report.failure);
    REQUIRE(report.summary.idle.available == 4);
  }
  CHECK(simulation.longest_poll < 20s);

  simulation.clock.suspend(9h);
  CHECK_FALSE(simulation.poll({.wait = true}).report.failure);
}

TEST_CASE("What never answers keeps nobody waiting, and is not asked for without a pause") {
  Simulation simulation;
  simulation.login.outputs[slurm::kQueue].took = 100h;
  simulation.poll();
  const Report report = simulation.poll_for(2h).report;
  CHECK_FALSE(report.failure);
  CHECK(contains(all_warnings(report), "The queue could not be read (no answer in time)"));
  CHECK(simulation.login.times_asked(slurm::kQueue) <= 2 + 2h / 8min);

  const os::steady_time began = simulation.clock.steady();
  simulation.poll({.force = true, .wait = true, .wait_for_all = true});
  CHECK(simulation.clock.steady() == began);
}

TEST_CASE("A command that waited long for the queue still has fresh nodes") {
  Simulation simulation;
  simulation.login.outputs[slurm::kQueue] = {.text = kOneWaitingJob, .took = 200s};
  simulation.poll_for(5min);
  simulation.clock.suspend(9h);

  const Report report = simulation.poll({.wait = true, .wait_for_all = true}).report;
  CHECK_FALSE(report.failure);
  CHECK(report.snapshot->queue_known);
  CHECK(report.read_at == whole_seconds(simulation.clock.now()));
}

TEST_CASE(
    "Of a reply that is cut anywhere, the sections that arrived whole are used, and no other") {
  Simulation measure;
  const auto set_outputs = [](Simulation& simulation) {
    simulation.login.outputs[slurm::kNodes].text = node_line("n1") + node_line("n2");
    simulation.login.outputs[slurm::kQueue].text = "gpu|PENDING|bob|7\ngpu|PENDING|bob|8\n";
  };
  set_outputs(measure);
  measure.poll();

  std::set<std::string> outcomes;
  for (size_t cut = 0; cut < measure.login.last_reply_size; ++cut) {
    Simulation simulation;
    set_outputs(simulation);
    simulation.login.cut_after = cut;
    const Report report = simulation.poll().report;
    const bool queue_known = report.snapshot->queue_known;
    outcomes.insert(fmt::format("{} GPUs, {} waiting, error {}", report.summary.gpu_total,
                                queue_known ? report.snapshot->partitions.at(0).pending : -1,
                                failure_name(report.failure.kind)));
  }
  CHECK(outcomes ==
        std::set<std::string>{"0 GPUs, -1 waiting, error ssh", "0 GPUs, -1 waiting, error link",
                              "8 GPUs, -1 waiting, error ", "8 GPUs, 2 waiting, error "});
}

}  // namespace cs
