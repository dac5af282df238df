// A waiting job's place in line, what would start it sooner, and who holds the cards.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/holders.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/translator.h"
#include "cluster_status/views/wait_text.h"
#include "slurm/queue.h"
#include "slurm/queued_job.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fits.h"
#include "support/snapshots.h"

namespace cs {
namespace {

// `rest` goes on from the queue's column of nodes.
std::string queue_row(std::string_view head, int64_t priority, std::string_view plan,
                      std::string_view rest) {
  return fmt::format("{}|1|{}|lab|normal||{}|10:00:00|{}|{}\n", head, to_unix(kNow + 4h), priority,
                     plan, rest);
}

std::string waiting_row(std::string_view partition, std::string_view id, int64_t priority,
                        std::string_view gres, std::string_view reason = "Priority",
                        std::string_view plan = "") {
  return queue_row(fmt::format("{}|PENDING|{}|{}", partition, id == "50" ? "alice" : "bob", id),
                   priority, plan, fmt::format("||1|1|cpu=1|{}|||{}", gres, reason));
}

std::string running_row(std::string_view head, std::string_view nodes, std::string_view tres) {
  return queue_row(head, 1, "",
                   fmt::format("{}|{}|1|1|cpu=1,{}||||None", nodes, to_unix(kNow + 4h), tres));
}

// Job 50 is alice's.
Snapshot cluster_with(const std::string& queue, std::string_view used_on_a = "4") {
  Snapshot snapshot = snapshot_of(
      {{slurm::kNodes,
        node_line("a", fmt::format("GresUsed=gpu:a100:{} State=MIXED Partitions=gpu,owner,low",
                                   used_on_a)) +
            node_line("v", "Gres=gpu:v100:4 GresUsed=gpu:v100:4 State=MIXED Partitions=gpu,old") +
            node_line("x",
                      "Gres=gpu:a100:2,gpu:v100:2 GresUsed=gpu:a100:0,gpu:v100:2 State=MIXED "
                      "Partitions=short")},
       {slurm::kConfig,
        config_with("AccountingStorageEnforce = none\nPreemptType = preempt/partition_prio")},
       {slurm::kPartitions,
        "PartitionName=gpu State=UP PriorityTier=5\nPartitionName=old State=UP "
        "PriorityTier=5\nPartitionName=owner State=UP PriorityTier=9 "
        "AllowGroups=x\nPartitionName=low State=UP PriorityTier=1 PreemptMode=REQUEUE "
        "AllowGroups=x\nPartitionName=short State=UP MaxTime=06:00:00\n"},
       {slurm::kIdentity, "user=alice\ngroups=alice\n"},
       {slurm::kQueue, queue}});
  snapshot.jobs.push_back({.id = "50", .partition = "gpu", .cause = WaitCause::Priority});
  identify_gpus(snapshot, "");
  return snapshot;
}

std::optional<Request> request_of_job_50(const Snapshot& snapshot, std::string_view words) {
  return slurm::read_queued_request(
      fmt::format(
          "JobId=50 JobName=a Partition=x Priority=100 JobState=PENDING {} TimeLimit=10:00:00 "
          "Partition=gpu NumNodes=1 NumTasks=1 CPUs/Task=1 MinMemoryCPU=100M OverSubscribe=OK",
          words),
      snapshot.jobs.front(), snapshot);
}

}  // namespace

TEST_CASE("Ahead are the competing jobs that are tried first and could take the same cards") {
  const std::string own = waiting_row("gpu", "50", 100, "gres/gpu:a100:1");
  for (const auto& [other, ahead] : std::vector<std::pair<std::string, int64_t>>{
           {waiting_row("gpu", "60", 101, "gres/gpu:1"), 1},
           {waiting_row("gpu", "40", 100, "gres/gpu:1"), 1},
           {waiting_row("gpu", "60", 100, "gres/gpu:1"), 0},
           {waiting_row("gpu", "40", 200, "gres/gpu:v100:1"), 0},
           {waiting_row("old", "40", 200, "gres/gpu:1"), 0},
           {waiting_row("owner", "60", 1, "gres/gpu:1"), 1},
           {waiting_row("low", "40", 200, "gres/gpu:1"), 0},
           {waiting_row("gpu,owner", "40", 200, "gres/gpu:1"), 1},
           {waiting_row("gpu", "40_[1-90%7]", 200, "gres/gpu:1"), 7},
           {waiting_row("gpu", "40", 200, "gres/gpu:1", "Dependency"), 0},
           {waiting_row("gpu", "40", 200, "gres/gpu:1", "QOSMaxGRESPerUser"), 0}}) {
    CAPTURE(other);
    Snapshot snapshot = cluster_with(own + other);
    find_places_in_line(snapshot);
    CHECK(snapshot.jobs.front().place.value_or(PlaceInLine{.ahead = -1}).ahead == ahead);
  }
}

TEST_CASE("A place is said as an ordinal, and a bound is rounded up") {
  const views::Translator tr(Language::English);
  std::string ordinals;
  for (const int64_t ahead : {0, 1, 2, 3, 10, 11, 12, 20, 111}) {
    ordinals += before(views::place_in_line_text(tr, {.ahead = ahead}), 'i');
  }
  CHECK(ordinals == "1st 2nd 3rd 4th 11th 12th 13th 21st 112th ");
  CHECK(views::bound_text(0s) + views::bound_text(61s) + views::bound_text(36min) +
            views::bound_text(3h + 1s) ==
        "1m2m40m4h");
}

TEST_CASE("A change is a limit that ends before the plan ahead, or a partition that has room") {
  const std::string queue = running_row("gpu|RUNNING|bob|1", "a", "gres/gpu=2") +
                            waiting_row("gpu", "40", 200, "gres/gpu:a100:4", "Resources", "a") +
                            waiting_row("gpu", "50", 100, "gres/gpu:a100:2");
  const Snapshot snapshot = cluster_with(queue, "2");
  const Job& job = snapshot.jobs.front();
  const WaitAccount account = account_for_wait(
      snapshot, job, request_of_job_50(snapshot, "TresPerNode=gres:gpu:a100:2"), {});
  std::vector<std::string> lines;
  for (const JobChange& change : account.changes) {
    lines.push_back(slurm::update_line(job, change));
  }
  CHECK(lines ==
        std::vector<std::string>{"scontrol update job=50 Partition=short TimeLimit=6:00:00",
                                 "scontrol update job=50 TimeLimit=3:45:00"});
  CHECK(snapshot.queue.running.at(account.running.at(0)).id == "1");

  const WaitAccount hopeless = account_for_wait(
      snapshot, job, request_of_job_50(snapshot, "TresPerNode=gres:gpu:a100:4"), {});
  CHECK((hopeless.was_weighed && hopeless.changes.empty()));
  CHECK_FALSE(request_of_job_50(snapshot, "Licenses=matlab"));
}

TEST_CASE("A change to an array names only its waiting tasks") {
  CHECK(slurm::update_line({.id = "7_[3-9%2]"}, {.time_limit = 25min}) ==
        "scontrol update 'job=7_[3-9]' TimeLimit=0:25:00");
}

TEST_CASE("A priority's parts are read once for each job, with its resources summed") {
  const auto jobs = slurm::read_sprio(
      "7|160|100|20|0|0|0|cpu=5,gres/gpu=45|0|0|10\n7|999|9|9|9|9|9||9|9|9\nsprio: error\n");
  REQUIRE(jobs.size() == 1);
  int64_t sum = 0;
  for (const scheduler::JobPriority::Part& part : jobs.front().parts) {
    sum += part.value;
  }
  CHECK(sum == 160);
}

TEST_CASE("Cards go to the type of their nodes, and to none where that cannot be told") {
  const std::string queue =
      running_row("gpu|RUNNING|bob|1", "a,v", "gres/gpu=4") +
      running_row("low|RUNNING|carol|2", "a", "gres/gpu=2") +
      running_row("short|RUNNING|carol|3", "x", "gres/gpu=1") +
      running_row("short|SUSPENDED|dave|4", "x", "gres/gpu=1,gres/gpu:v100=1") +
      running_row("gpu|COMPLETING|dave|5", "v", "gres/gpu=2") +
      waiting_row("gpu", "6_[1-10%2]", 1, "gres/gpu:v100:3") +
      waiting_row("gpu", "50", 1, "gres/gpu:1", "JobHeldUser");
  const Snapshot snapshot = cluster_with(queue);
  const Summary summary = summarize(snapshot, {});
  const GpuNames names(snapshot, summary);
  const std::vector<Job> jobs = slurm::read_queue(queue, 0s);
  const std::vector<MeasuredCard> measured{{.job_id = "1", .card = {"a", 0}, .is_idle = true},
                                           {.job_id = "1", .card = {"v", 0}}};
  const auto rows_for = [&](std::string_view word) {
    std::vector<std::string> rows;
    const auto types = word.empty() ? std::vector<std::string>()
                                    : gpu_names_meant_by(list_gpu_places(snapshot, names), word);
    for (const Holder& user : count_holdings({.snapshot = snapshot,
                              .names = names,
                              .jobs = jobs,
                              .measured = measured,
                              .types = types})
                                  .users) {
      const CardTally& cards = user.cards;
      rows.push_back(fmt::format("{} held {} preemptible {} idle {} waiting {} competing {}",
                                 user.name, cards.held, cards.preemptible, cards.idle.value_or(-1),
                                 cards.waiting, cards.competing));
    }
    return rows;
  };
  CHECK(rows_for("") ==
        std::vector<std::string>{"bob held 4 preemptible 0 idle 1 waiting 30 competing 6",
                                 "carol held 3 preemptible 2 idle -1 waiting 0 competing 0",
                                 "dave held 1 preemptible 0 idle -1 waiting 0 competing 0",
                                 "alice held 0 preemptible 0 idle -1 waiting 1 competing 0"});
  CHECK(rows_for("V100") ==
        std::vector<std::string>{"bob held 2 preemptible 0 idle 0 waiting 30 competing 6",
                                 "dave held 1 preemptible 0 idle -1 waiting 0 competing 0",
                                 "alice held 0 preemptible 0 idle -1 waiting 1 competing 0"});
}

}  // namespace cs
