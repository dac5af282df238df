// How the queue decides whether a job starts now, and when it will.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/cluster_fit.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/fit_answer.h"
#include "cluster_status/views/translator.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fits.h"
#include "support/snapshots.h"

namespace cs {
namespace {

using Sections = std::map<scheduler::Section, std::string>;

// One node, n, with two of its four cards in use for five more hours. alice's jobs get priority
// 495.
Sections half_busy_node(const std::string& waiting, std::string_view config = "") {
  return {
      {slurm::kNodes,
       node_line("n",
                 "Partitions=gpu,low,high CPUAlloc=2 GresUsed=gpu:a100:2 State=MIXED+PLANNED")},
      {slurm::kPartitions,
       "PartitionName=gpu PriorityTier=5\nPartitionName=low PriorityTier=1 PreemptMode=REQUEUE\n"
       "PartitionName=high PriorityTier=9\n"},
      {slurm::kConfig, config_with(config)},
      {slurm::kLimits, alice_in_lab()},
      {slurm::kQueue, Running{.cpus = 2, .gpus = 2}.row() + waiting}};
}

Snapshot behind(const Waiting& job, std::string_view config = "") {
  return snapshot_of(half_busy_node(job.row(), config));
}

Summary counts_in_gpu(const Snapshot& snapshot) {
  return summarize(snapshot, {.partitions = {"gpu"}});
}

// One node whose four cards are all held by three jobs of partition low, under QOS cheap.
Sections node_full_of_scavengers(std::string_view config) {
  Sections sections = half_busy_node("", config);
  sections[slurm::kNodes] =
      node_line("n", "Partitions=gpu,low,high CPUAlloc=3 GresUsed=gpu:a100:4");
  sections[slurm::kQueue] = repeat(Running{.partition = "low", .qos = "cheap"}.row(), 2) +
                            Running{.partition = "low", .qos = "cheap", .gpus = 2}.row();
  sections[slurm::kAssociations] = "c|lab||normal,cheap|normal\n";
  return sections;
}

}  // namespace

TEST_CASE("A job starts now if it ends before the plans of the jobs ahead") {
  const Snapshot snapshot = behind({.plan_nodes = "n", .plan_in = 5h});
  CHECK(ask(snapshot, "1 -p gpu -t 5:00:00").fits());
  CHECK_FALSE(ask(snapshot, "1 -p gpu -t 5:01:00").fits());
  CHECK(ask(snapshot, "1 -p gpu -t 6h").wait() == 29h);
  CHECK(ask(snapshot, "1 -p high -t 2d").fits());
}

TEST_CASE("Only the plans of jobs ahead count, by tier and then by priority") {
  const auto blocks = [](const std::string& partition, int64_t priority) {
    return !ask(behind({.partition = partition,
                        .priority = priority,
                        .plan_nodes = "n",
                        .plan_in = 5h}),
                "1 -p gpu -t 1d")
                .fits();
  };
  CHECK(blocks("gpu", 495));
  CHECK_FALSE(blocks("gpu", 490));
  CHECK(blocks("high", 1));
  CHECK(blocks("low,high", 1));
  CHECK_FALSE(blocks("low", 99999));
  CHECK(blocks("unlisted", 1));
}

TEST_CASE("A start without nodes is no plan") {
  CHECK(ask(behind({.plan_in = 1h, .reason = "QOSGrpGRES"}), "1 -p gpu -t 1d").fits());
}

TEST_CASE("A new job's priority has each term that the site weighs") {
  // Whether alice's job goes ahead of one with that priority.
  const auto outranks = [](int64_t priority, std::string_view config,
                           std::string_view flags = "1") {
    Sections sections = half_busy_node(
        Waiting{.priority = priority, .plan_nodes = "n", .plan_in = 1h}.row(), config);
    sections[slurm::kFairShares] = "lab|alice|1|0.5|0|0|0.700400\n";
    sections[slurm::kLimits] += "QOS=normal(1) Priority=10\nQOS=urgent(2) Priority=40\n";
    sections[slurm::kAssociations] = "c|lab||normal|normal\n";
    return ask(snapshot_of(sections), fmt::format("{} -p gpu -t 1d", flags)).fits();
  };
  const auto has_priority = [&](int64_t priority, std::string_view config,
                                std::string_view flags = "1") {
    return outranks(priority - 1, config, flags) && !outranks(priority, config, flags);
  };
  CHECK(has_priority(700, ""));
  CHECK(has_priority(600, "", "1 --nice"));
  CHECK(has_priority(950, "PriorityWeightQOS = 1000"));
  CHECK(has_priority(10'700, "PriorityWeightQOS = 1000\nPriorityFlags = NO_NORMAL_QOS"));
  CHECK(has_priority(1700, "PriorityWeightPartition = 1000"));
  // It takes the only node, and four of its eight CPUs.
  CHECK(has_priority(1450, "PriorityWeightJobSize = 1000", "1 -c4"));
  CHECK(has_priority(950, "PriorityWeightJobSize = 1000\nPriorityFavorSmall = Yes", "1 -c4"));
  CHECK(has_priority(1200, "PriorityWeightTRES = GRES/gpu=1000", "2"));
  CHECK_FALSE(outranks(1, "PriorityType = priority/basic"));
}

TEST_CASE("A job that backfill does not reach needs nodes that no job ahead could use") {
  const std::string own =
      repeat(Waiting{.partition = "high", .user = "alice", .reason = "QOSMaxGRESPerUser"}.row(), 3);
  const auto fits = [&](const std::string& others, std::string_view config) {
    return ask(snapshot_of(half_busy_node(own + others, config)), "1 -p gpu -t 10").fits();
  };
  const std::string rival = Waiting{.reason = "Resources"}.row();
  CHECK(fits("", "SchedulerParameters = bf_max_job_user=3"));
  CHECK_FALSE(fits(rival, "SchedulerParameters = bf_max_job_user=3"));
  CHECK(fits(Waiting{.reason = "ReqNodeNotAvail, UnavailableNodes:x"}.row(),
             "SchedulerParameters = bf_max_job_user=3"));
  CHECK(fits(rival, "SchedulerParameters = bf_max_job_user=4"));
  CHECK(fits(rival, "SchedulerParameters = bf_max_job_user_part=3"));
  CHECK_FALSE(fits(rival, "SchedulerParameters = bf_max_job_part=1"));
  CHECK_FALSE(fits(rival, "SchedulerType = sched/builtin"));
  CHECK(fits(repeat(rival, 499), ""));
  CHECK_FALSE(fits(repeat(rival, 500), ""));
  CHECK(fits(repeat(rival, 500), "SchedulerParameters = bf_max_job_user=10"));
}

TEST_CASE("Cards are planned only for a job ahead that is about to start") {
  const Snapshot soon = behind({.plan_nodes = "n", .plan_in = 10min});
  CHECK(counts_in_gpu(soon).idle.blocked_by(BlockCause::Planned) == 2);

  const Snapshot later = behind({.plan_nodes = "n", .plan_in = 11h + 20min});
  const Summary summary = counts_in_gpu(later);
  CHECK(summary.types.at(0).available_for == 11h + 20min);
  CHECK(views::available_for_text(views::Translator(Language::English), summary.partitions.at(0)) ==
        "for up to 11h");

  const Snapshot lower = behind({.partition = "low", .plan_nodes = "n", .plan_in = 1min});
  CHECK(counts_in_gpu(lower).idle.available == 2);
  CHECK(counts_in_gpu(lower).available_for == kNoEnd);
}

TEST_CASE("A short partition that outranks the plans does not make cards free for long") {
  Sections sections = half_busy_node(Waiting{.plan_nodes = "n", .plan_in = 3h}.row());
  sections[slurm::kPartitions] += "PartitionName=high PriorityTier=9 MaxTime=1:00:00\n";
  const Snapshot snapshot = snapshot_of(sections);
  CHECK(summarize(snapshot, {}).available_for == 3h);
}

TEST_CASE("Where plans are hidden, the flag decides and the answer is a maybe") {
  Sections sections = half_busy_node("", "PrivateData = jobs");
  CHECK(why_not(snapshot_of(sections), "1 -p gpu").ends_with("may backfill if short"));
  const Snapshot flagged = snapshot_of(sections);
  CHECK(counts_in_gpu(flagged).idle.blocked_by(BlockCause::Planned) == 2);

  sections[slurm::kNodes] = node_line("n");
  const auto snapshot = std::make_shared<Snapshot>(snapshot_of(sections));
  const Answered answered = ask(*snapshot, "1");
  const scheduler::ClusterFit answer{.report = {.snapshot = snapshot},
                                     .scheduler = &slurm::slurm_scheduler(),
                                     .submission = answered.submission,
                                     .fit = answered.fit};
  CHECK(views::fit_text({answer}).starts_with("May start now"));
}

TEST_CASE("Only jobs that compete count as waiting") {
  const std::string queue =
      Waiting{.reason = "Resources"}.row() + Waiting{.id = "3_[1-200%20]"}.row() +
      Waiting{.id = "4_[1-30]", .reason = "QOSMaxGRESPerUser"}.row() +
      Waiting{.reason = "Dependency"}.row() + Waiting{.reason = "JobHeldUser"}.row() +
      Waiting{.plan_nodes = "n", .plan_in = 9h, .reason = "QOSGrpGRES"}.row();
  const Snapshot snapshot = snapshot_of(half_busy_node(queue));
  CHECK(views::queue_text(views::Translator(Language::English), snapshot.partitions.at(0),
                          snapshot) == "1 running · 22 waiting · 212 held · 0 mine");
}

TEST_CASE("Jobs of a lower tier are room, and as few as will do are counted") {
  Sections sections = node_full_of_scavengers("PreemptType = preempt/partition_prio");
  const Snapshot snapshot = snapshot_of(sections);
  CHECK(ask(snapshot, "2 -p gpu").best().preempts == 1);
  CHECK(ask(snapshot, "3 -p gpu").best().preempts == 2);
  CHECK(ask(snapshot, "4 -p gpu").best().preempts == 3);
  CHECK_FALSE(ask(snapshot, "4 -p gpu").best().preemptible);
  CHECK(ask(snapshot, "1 -p gpu -a 1-9").best().tasks_that_preempt == 4);
  CHECK(ask(snapshot, "1 -p low").wait() == 5h);
  CHECK(ask(snapshot, "-p low").best().preemptible);

  CHECK_FALSE(
      ask(snapshot_of(node_full_of_scavengers("PreemptType = preempt/none")), "1 -p gpu").fits());
  CHECK_FALSE(
      ask(snapshot_of(node_full_of_scavengers("PreemptExemptTime = 02:00:00")), "1 -p gpu").fits());
  sections[slurm::kPartitions] += "PartitionName=low PriorityTier=1 PreemptMode=GANG,SUSPEND\n";
  CHECK_FALSE(ask(snapshot_of(sections), "1 -p gpu").fits());
}

TEST_CASE("With preemption by QOS, the lists decide and the tiers do not") {
  Sections sections = node_full_of_scavengers("PreemptType = preempt/qos\nPreemptMode = REQUEUE");
  sections[slurm::kQos] = "normal||||||||||cheap|cluster||1.0\ncheap|||||||||||cluster||1.0\n";
  sections[slurm::kQueue] +=
      Waiting{.partition = "high", .qos = "cheap", .plan_nodes = "n", .plan_in = 5h}.row();
  const Snapshot snapshot = snapshot_of(sections);
  CHECK(ask(snapshot, "4 -p low -t 1d").best().preempts == 3);
  CHECK_FALSE(ask(snapshot, "4 -p low -t 1d").best().preemptible);
  CHECK_FALSE(ask(snapshot, "1 -p high -q cheap").fits());
  CHECK(ask(snapshot, "-p high -q cheap -t 10").best().preemptible);
}

TEST_CASE("The estimate is the first gap that is long enough") {
  const std::string plans = Waiting{.limit = 2h, .plan_nodes = "n", .plan_in = 5h}.row() +
                            Waiting{.limit = 10h, .plan_nodes = "n", .plan_in = 10h}.row();
  Sections sections = half_busy_node(plans);
  sections[slurm::kReservations] =
      fmt::format("ReservationName=m StartTime={} EndTime={} Nodes=n Flags=MAINT Users=root\n",
                  to_unix(kNow + 30h), to_unix(kNow + 40h));
  const Snapshot snapshot = snapshot_of(sections);
  CHECK(ask(snapshot, "4 -p gpu -t 3h").wait() == 7h);
  CHECK(ask(snapshot, "4 -p gpu -t 4h").wait() == 20h);
  CHECK(ask(snapshot, "4 -p gpu -t 11h").wait() == 40h);
  CHECK(ask(snapshot, "4 -p high -t 11h").wait() == 5h);

  CHECK(why_not(snapshot, "4 -p gpu -t 4h").starts_with("in about 20h ("));
  // Backfill has planned only a day ahead.
  CHECK(why_not(snapshot, "4 -p gpu -t 11h").starts_with("in about 1d 16h or later ("));
}

TEST_CASE("The estimate follows backfill, which sees room at the end of a batch of endings") {
  // From the first ending, the batches reach about 2.1, 4.3 and 8.5 hours.
  const auto wait_with = [](std::string_view config) {
    const std::string queue = Running{.nodes = "a", .left = 1h}.row() +
                              Running{.nodes = "a", .left = 20h}.row() +
                              Running{.nodes = "b", .gpus = 4, .left = 6h}.row() +
                              Running{.nodes = "c", .gpus = 4, .left = 9h}.row();
    const std::string nodes = node_line("a", "CPUAlloc=2 GresUsed=gpu:a100:2") +
                              node_line("b", "CPUAlloc=1 GresUsed=gpu:a100:4") +
                              node_line("c", "CPUAlloc=1 GresUsed=gpu:a100:4");
    return ask(snapshot_of({{slurm::kNodes, nodes},
                            {slurm::kQueue, queue},
                            {slurm::kConfig, config_with(config)}}),
               "4 -t 1h")
        .wait();
  };
  CHECK(wait_with("") == 9h);
  CHECK(wait_with("SchedulerParameters = bf_window_linear=30") == 6h);
}

TEST_CASE("A plan that squeue does not show is found by the one that follows it") {
  const auto fits = [](const std::string& partitions) {
    const std::string elsewhere =
        Waiting{.partition = partitions, .limit = 36h, .plan_nodes = "far", .plan_in = 2h}.row();
    const std::string follower = Waiting{.plan_nodes = "n", .plan_in = 44h}.row();
    const Snapshot snapshot = snapshot_of(half_busy_node(elsewhere + follower));
    return std::pair(ask(snapshot, "1 -p gpu -t 8h").fits(),
                     ask(snapshot, "1 -p gpu -t 9h").fits());
  };
  CHECK(fits("gpu,low") == std::pair(true, false));
  CHECK(fits("gpu") == std::pair(true, true));
}

TEST_CASE("Plans that cannot both be true are taken to begin when the node is clear") {
  const std::string plan = Waiting{.partition = "gpu,low",
                                   .limit = 36h,
                                   .plan_nodes = "n",
                                   .plan_in = 96h + 1s,
                                   .reason = "QOSGrpGRES"}
                               .row();
  CHECK(ask(snapshot_of(half_busy_node(plan)), "1 -p gpu -t 6h").fits());
  CHECK(ask(snapshot_of(half_busy_node(plan + plan)), "1 -p gpu -t 5h").fits());
  CHECK_FALSE(ask(snapshot_of(half_busy_node(plan + plan)), "1 -p gpu -t 6h").fits());
}

TEST_CASE("A job on several nodes waits until enough of them are free together") {
  const std::string busy = "CPUAlloc=4 GresUsed=gpu:a100:4";
  const std::string queue = Running{.nodes = "n1", .cpus = 4, .gpus = 4, .left = 1h}.row() +
                            Running{.nodes = "n[2-3]", .cpus = 8, .gpus = 8, .left = 6h}.row() +
                            Waiting{.limit = 4h, .plan_nodes = "n1", .plan_in = 5h}.row();
  const Snapshot snapshot = snapshot_of(
      {{slurm::kNodes, node_line("n1", busy) + node_line("n2", busy) + node_line("n3", busy)},
       {slurm::kQueue, queue}});
  CHECK(ask(snapshot, "4 -t 2h").wait() == 1h);
  CHECK(ask(snapshot, "--gpus=8 -t 2h").wait() == 6h);
  CHECK(ask(snapshot, "4 -N3 -t 2h").wait() == 9h);
}

TEST_CASE("At the user's cap a job waits for their own jobs, and above it for ever") {
  Sections sections = half_busy_node(Running{.user = "alice", .gpus = 2, .left = 2h}.row());
  sections[slurm::kLimits] = alice_in_lab("GrpTRES=gres/gpu=3(2)");
  const Snapshot snapshot = snapshot_of(sections);
  CHECK(ask(snapshot, "2 -p gpu").wait() == 2h);
  CHECK_FALSE(ask(snapshot, "3").fit.is_hopeless());
  CHECK(ask(snapshot, "4").fit.is_hopeless());
  CHECK(why_not(snapshot, "4")
            .starts_with("your use of account lab is limited to 3 GPUs, and it needs 4"));
}

TEST_CASE("A budget must cover the whole job only where the site says so") {
  const auto with_enforcement = [](std::string_view enforced) {
    Sections sections = half_busy_node("", fmt::format("AccountingStorageEnforce = {}", enforced));
    sections[slurm::kPartitions] =
        "PartitionName=gpu TRESBillingWeights=CPU=1,Mem=0.5G,GRES/gpu=7\n";
    sections[slurm::kLimits] =
        alice_in_lab("GrpTRESMins=billing=1000(300) GrpTRESRunMins=billing=N(100)");
    return snapshot_of(sections);
  };
  // It is billed 1 + 2 + 7 a minute, and 600 are neither spent nor promised.
  const Snapshot safe = with_enforcement("associations,limits,safe");
  CHECK(ask(safe, "1 -p gpu --mem=4G -t 60").fits());
  CHECK(why_not(safe, "1 -p gpu --mem=4G -t 61")
            .starts_with("the budget of your use of account lab has 600 billing minutes left, and "
                         "it needs 610"));
  CHECK(ask(safe, "1 -p gpu --mem=4G -t 30 --array=1-9").best().tasks_now == 2);

  const Snapshot lax = with_enforcement("associations,limits");
  CHECK_FALSE(ask(lax, "1 -p gpu --mem=4G -t 70").best().short_budget);
  CHECK(ask(lax, "1 -p gpu --mem=4G -t 71").best().short_budget);
}

TEST_CASE("A capture keeps the plans, and none of the names in them") {
  Sections sections = half_busy_node(Waiting{.user = "zed",
                                             .plan_nodes = "rack7",
                                             .plan_in = 5h,
                                             .reason = "ReqNodeNotAvail, UnavailableNodes:rack7"}
                                         .row());
  sections[slurm::kNodes] = node_line("rack7");
  sections[slurm::kFairShares] = "lab|alice|1|0.5|0|0|0.5\n";
  scheduler::Capture capture{.simultaneous = true};
  for (const auto& [section, text] : sections) {
    capture.set(section, text, kNow);
  }
  capture.set(slurm::kClock, fmt::format("{} +0000", to_unix(kNow)), kNow);

  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  const scheduler::Capture anonymous =
      slurm.anonymise(capture, slurm.read_snapshot(capture, {.user = "alice"}));
  for (const auto& [section, part] : anonymous.parts) {
    CAPTURE(part.text.view);
    CHECK_FALSE(contains_any(part.text.view, {"zed", "alice", "rack7", "lab|"}));
  }
  CHECK(ask(slurm.read_snapshot(anonymous, {}), "1 -p gpu -t 6h").wait() == 29h);
}

TEST_CASE("What would start sooner changes one thing each") {
  Sections sections = half_busy_node(Waiting{.plan_nodes = "n", .plan_in = 5h}.row());
  sections[slurm::kNodes] += node_line("v", "Gres=gpu:v100:4");
  const Answered too_long = ask(snapshot_of(sections), "a100:2 -p gpu -t 1d");
  std::vector<std::string> lines;
  for (const Alternative& alternative : too_long.fit.alternatives) {
    lines.push_back(too_long.line_of(alternative.option));
  }
  CHECK(lines == std::vector<std::string>{"--partition=high --gres=gpu:a100:2 --time=1-00:00:00",
                                          "--partition=gpu --gres=gpu:a100:2 --time=4:45:00",
                                          "--partition=gpu --gres=gpu:v100:2 --time=1-00:00:00"});

  const Answered too_large = ask(snapshot_of(half_busy_node("")), "4 -t 1h");
  REQUIRE(too_large.fit.alternatives.size() == 1);
  CHECK(too_large.fit.alternatives[0].option.request.gpus_per_node == 2);
}

}  // namespace cs
