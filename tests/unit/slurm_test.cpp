#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "slurm/job_detail.h"
#include "slurm/sections.h"
#include "slurm/squeue.h"
#include "support/catch.h"
#include "support/dice.h"
#include "support/snapshots.h"

namespace cs {
namespace {

Node node_with(std::string_view words) {
  return snapshot_of({{slurm::kNodes, node_line("n", words)}}).nodes.at(0);
}

}  // namespace

TEST_CASE("Node states decide whether a node is in service") {
  for (const std::string_view state :
       {"DOWN", "IDLE*", "MIXED+DRAIN", "IDLE+FAIL", "MAINT", "IDLE$", "IDLE+NOT_RESPONDING",
        "UNKNOWN", "FUTURE", "ERROR", "DOWN+INVALID_REG", "IDLE+REBOOT_ISSUED"}) {
    CAPTURE(state);
    CHECK_FALSE(node_with(fmt::format("State={}", state)).in_service);
  }
  for (const std::string_view state :
       {"IDLE", "ALLOCATED+", "IDLE+CLOUD+POWERED_DOWN", "IDLE~", "MIXED+REBOOT_REQUESTED",
        "MIXED@", "MIXED+NOT_RESPONDING+POWERING_UP", "IDLE+PLANNED", "RESERVED"}) {
    CAPTURE(state);
    CHECK(node_with(fmt::format("State={}", state)).in_service);
  }
}

TEST_CASE("Cards and their use are read from each spelling") {
  const std::vector<std::tuple<std::string_view, int64_t, int64_t>> cases{
      {"Gres=gpu:2 GresUsed=gpu:(null):1(IDX:0)", 1, 2},
      {"Gres=gpu:a100:2(S:0),gpu:v100:2(S:1) GresUsed=gpu:a100:2(IDX:0,1),gpu:v100:1(IDX:3)", 3, 4},
      {"Gres=gpu:1g.10gb:7 GresUsed=gpu:1g.10gb:3(IDX:0-2)", 3, 7},
      {"Gres=gpu:t4:2,shard:8 GresUsed=gpu:t4:0(IDX:N/A),shard:t4:3(3/4,0/4)", 1, 2},
      {"Gres=gpu:t4:2,mps:200 GresUsed=gpu:t4:1(IDX:1),mps:t4:50(IDX:0)", 2, 2},
      {"Gres=gpumem:no_consume:48G,gpu_mem:96000,nogpu:3", 0, 0},
      {"Gres=gpu:2080:4 GresUsed=gpu:2080:1", 1, 4},
      {"State=MIXED CfgTRES=cpu=8,gres/gpu=4 AllocTRES=cpu=1,gres/gpu=3,gres/gpu:a100=3", 3, 4},
      {"State=MIXED CfgTRES=cpu=8,gres/gpu:a100=4 AllocTRES=cpu=1,gres/gpu:a100=1", 1, 4},
      {"State=MIXED CfgTRES=cpu=8 AllocTRES=cpu=1", 4, 4}};
  for (const auto& [words, used, total] : cases) {
    CAPTURE(words);
    CHECK(node_with(words).gpu_used() == used);
    CHECK(node_with(words).gpu_total() == total);
  }
}

TEST_CASE("Random nodes read back the same on one line or many, whatever their free text") {
  Dice dice(4);
  for (int round = 0; round < 300; ++round) {
    const std::string gap = dice.one({" ", "\n   ", "\r\n   "});
    std::string text;
    std::vector<std::string> expected;
    for (int64_t i = dice.below(5); i >= 0; --i) {
      const std::string type = dice.one({"", "a100:", "nvidia_h100_80gb_hbm3:", "3g.40gb:"});
      const int64_t total = 1 + dice.below(8);
      const int64_t used = dice.below(total + 1);
      const int64_t cpus = dice.below(64);
      const bool detailed = dice.below(2) == 0;
      const std::vector<std::string> lines{
          fmt::format("NodeName=n{} CoresPerSocket=4", i),
          fmt::format("CPUAlloc={} CPUTot=64", cpus),
          fmt::format("Gres=gpu:{}{}{}", type, total,
                      dice.one({"", "(S:0-1)", "(S:0,2),bandwidth:4G"})),
          detailed ? fmt::format("GresUsed=gpu:{}{}(IDX:0,2-3)", type, used) : "GresDrain=N/A",
          "OS=Linux 5.14 #1 SMP Wed May 1",
          "State=MIXED Partitions=a,b",
          fmt::format("CfgTRES=cpu=64,gres/gpu={} AllocTRES=gres/gpu={}", total, used),
          dice.one({"Reason=", "Comment="}) +
              dice.mix({"x", " State=DOWN", " GresUsed=gpu:9", " CPUAlloc=1", " NodeName=y", "|",
                        "=", "\xff"},
                       5)};
      text += join(lines, gap) + (gap == " " ? "\n" : "\n\n");
      expected.push_back(fmt::format("n{} {}/{} {} mixed 2", i, used, total, cpus));
    }
    std::vector<std::string> found;
    for (const auto& node : snapshot_of({{slurm::kNodes, text}}).nodes) {
      found.push_back(fmt::format("{} {}/{} {} {} {}", node.name, node.gpu_used(), node.gpu_total(),
                                  node.cpu_used, node.state_text, node.partitions.size()));
    }
    CAPTURE(text);
    REQUIRE(found == expected);
  }
}

TEST_CASE("Random job names never shift a field") {
  Dice dice(5);
  for (int round = 0; round < 500; ++round) {
    const std::string name =
        "j" +
        dice.mix({"|", " ", "\n", "1", "训", " UserId=root(0)", " JobState=FAILED", "\xff"}, 5) +
        "j";
    const std::string id = dice.one({"7", "7_3", "7+1"});
    CAPTURE(name);
    const auto running = slurm::read_mock_jobs(
        fmt::format("{}|{}|gpu|1:00|UNLIMITED|n[1-2]|gres:gpu:2\n", id, name));
    REQUIRE(running.size() == 1);
    CHECK(std::vector<std::string>{running[0].id, running[0].name, running[0].nodes} ==
          std::vector<std::string>{id, name, "n[1-2]"});
    CHECK((running[0].elapsed == 60s && running[0].limit == kUnlimited &&
           running[0].amount("gpu") == 4));
    const auto detailed = slurm::read_job_detail(
        fmt::format("JobId=7 JobName={} UserId=bob(1) JobState=RUNNING NumNodes=1\n", name), 0s);
    REQUIRE(detailed.size() == 1);
    CHECK(std::vector<std::string>{detailed[0].name, detailed[0].user, detailed[0].state_text} ==
          std::vector<std::string>{name, "bob", "RUNNING"});
  }
}

TEST_CASE("The queue counts array tasks one by one, and a job in each of its partitions") {
  const Snapshot snapshot = snapshot_of({{slurm::kNodes, node_line("n", "Partitions=a,b")},
                                         {slurm::kQueue,
                                          "a,b|PENDING|alice|7_[1-10:3,20%2]\na|RUNNING|alice2|8+"
                                          "0\na|COMPLETING|alice|9\nb|RUNNING|bob\n"}});
  const auto counts = [&](size_t i) {
    return std::array{snapshot.partitions[i].running, snapshot.partitions[i].pending,
                      snapshot.partitions[i].mine};
  };
  CHECK(counts(0) == std::array<int64_t, 3>{1, 5, 6});
  CHECK(counts(1) == std::array<int64_t, 3>{1, 5, 5});
}

TEST_CASE("A reply that is cut anywhere is never complete") {
  const std::string reply =
      "motd\n\nM hello\n\nM begin scontrol\nNodeName=a done\n\nM end 0 3\n\nM done\n";
  for (size_t size = 0; size < reply.size(); ++size) {
    REQUIRE_FALSE(
        scheduler::read_reply(os::SharedText::from(reply.substr(0, size)), "", "M").complete);
  }
  const scheduler::Reply whole = scheduler::read_reply(os::SharedText::from(reply), "", "M");
  CHECK((whole.complete && whole.answers.at("scontrol").output.view == "NodeName=a done\n" &&
         whole.answers.at("scontrol").took == 30ms));
}

TEST_CASE("nvidia-smi's errors are no cards, and its N/A is unknown") {
  CHECK_FALSE(gpu::read_card("Failed to initialize NVML: Driver/library version mismatch"));
  const Card card = gpu::read_card("3, Tesla, rev 2, [N/A], 81920 MiB, [Insufficient Permissions]")
                        .value_or(Card());
  CHECK((card.index == 3 && card.name == "Tesla, rev 2" && !card.mem_used &&
         card.mem_total == 81920 && !card.util));
}

TEST_CASE("A card's utilisation is the driver's mean, where it surely is that card's") {
  const auto block = [](std::string_view mean) {
    return fmt::format(
        "GPU 00000000:00:06.0\n    Utilization\n        GPU : 0 %\n    GPU Utilization Samples\n   "
        "     Number of Samples : 71\n        Max : 98 %\n        Avg : {}\n    Memory Utilization "
        "Samples\n        Avg : 5 %\n",
        mean);
  };
  Card first{.util = 0};
  Card second{.util = 94};
  gpu::use_mean_utilisation(block("31 %"), {&first, &second});
  CHECK(first.util == 0);
  gpu::use_mean_utilisation("Attached GPUs : 2\n" + block("31 %") + block("N/A"),
                            {&first, &second});
  CHECK(first.util == 31);
  CHECK(second.util == 94);
}

}  // namespace cs
