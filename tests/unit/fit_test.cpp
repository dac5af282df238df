// Which option comes first, and the rules that real Slurm was seen to apply.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fits.h"
#include "support/snapshots.h"

namespace cs {
namespace {

// A folder of tests/rules. Each was captured from a real Slurm, which then judged the request.
Snapshot captured(std::string_view name) {
  return snapshot_in(fmt::format("{}/tests/rules/{}", PROJECT_DIR, name), "");
}

Snapshot with_models(const std::string& nodes, const std::string& partitions = "",
                     std::string_view given_sizes = "") {
  Snapshot snapshot = snapshot_of({{slurm::kNodes, nodes}, {slurm::kPartitions, partitions}});
  identify_gpus(snapshot, given_sizes);
  return snapshot;
}

std::string label_of(const GpuClues& clues) { return recognise_gpu(clues).label; }

}  // namespace

TEST_CASE("What real Slurm started fits") {
  CHECK(ask(captured("max-cpus-per-node"), "-p gpu --gres=gpu:1 -t 30").fits());
  CHECK(ask(captured("oversubscribe-force"), "-p over --gres=gpu:1 -t 30").fits());
  CHECK(ask(captured("planned-by-lower-tier"), "-p chen -t 240 -A chen --gres=gpu:1 -c16 --mem=32G")
            .fits());
  CHECK(
      ask(captured("planned-short-job"), "-p h100 -t 120 --gpus=1 -c16 --mem-per-cpu=12G").fits());
  CHECK(ask(captured("reservation-parent-account"), "-p racct --gres=gpu:1 -t 60")
            .line()
            .ends_with("--reservation=reservation003"));
  CHECK_FALSE(ask(captured("never-preempted"), "-p bill --gres=gpu:1 -t 60").best().preemptible);
}

TEST_CASE("What real Slurm held does not fit, and for its reason") {
  const auto says = [](std::string_view name, std::string_view words, std::string_view reason) {
    const std::string text = why_not(captured(name), words);
    CAPTURE(name, text);
    CHECK(contains(text, reason));
  };
  says("backfill-per-user-cap", "-p gpu -t 30 --gres=gpu:2 -c16", "only 3 of your waiting jobs");
  says("billing-budget", "-p bill --gres=gpu:1 -t 60", "100 billing minutes left");
  says("billing-cap", "-p bill --gres=gpu:3 -t 30", "limited to 20 billing units");
  says("group-wall", "-p bill --gres=gpu:1 -t 60", "10 minutes left");
  says("max-cpus-per-socket", "-p sock --gres=gpu:1 -c 8 -t 30", "too few CPUs");
  says("one-task-per-core", "-p tasks --gres=gpu:1 -N1 -n6 -t 30", "too few free CPUs");
  says("planned-not-flagged", "-p h100 -t 1440 --gpus-per-node=1 -N2 -c4",
       "planned for a waiting job");
  says("reserved-cards", "-p rgres --gres=gpu:4 -t 30", "2 GPUs fit");
  says("run-minutes-per-user", "-p runmin --gres=gpu:2 -t 120", "limited to 60 GPU minutes");
}

TEST_CASE("The counts follow what real Slurm granted") {
  const Snapshot planned = captured("planned-short-job");
  CHECK(summarize(planned, {.partitions = {"h100"}}).idle.available == 5);
  const Snapshot reserved = captured("reserved-cards");
  const Availability idle = summarize(reserved, {}).idle;
  CHECK((idle.available == 2 && idle.blocked_by(BlockCause::Reserved) == 2));
}

TEST_CASE("A job above its user's cap never starts") {
  const Snapshot snapshot = captured("over-own-cap");
  const auto job = std::ranges::find(snapshot.jobs, "23", &Job::id);
  REQUIRE(job != snapshot.jobs.end());
  CHECK(never_starts(job->cause));
}

TEST_CASE("A job may outlast its reservation, and is warned") {
  const Snapshot snapshot = captured("reservation-parent-account");
  CHECK_FALSE(ask(snapshot, "1 -t 9h").best().cut_short_at);
  CHECK(ask(snapshot, "1 -t 11h").best().cut_short_at == snapshot.reservations.at(0).end);
}

TEST_CASE("The first option is the one that a person would pick") {
  const std::string nodes = node_line("v", "Gres=gpu:v100:4 Partitions=old,spare") +
                            node_line("a", "Partitions=gpu,spare") +
                            node_line("h", "Gres=gpu:h100:4 Partitions=spare,debug") +
                            node_line("m", "Gres=gpu:3g.40gb:4 Partitions=mig");
  const Snapshot snapshot =
      with_models(nodes, "PartitionName=spare PriorityTier=0 PreemptMode=CANCEL\n");
  std::vector<std::string> order;
  for (const FitOption& option : ask(snapshot, "1").fit.options) {
    order.push_back(option.partition());
  }
  CHECK(order == std::vector<std::string>{"gpu", "old", "debug", "spare", "mig"});
  CHECK(ask(snapshot, "1").line() == "--partition=gpu --gres=gpu:1");
}

TEST_CASE("Another account is used to get ahead only where the usual one starts nowhere") {
  const std::string accounts = alice_in_lab() +
                               "ClusterName=c Account=grant UserName=alice(1) Partition= "
                               "SharesRaw/Norm/Level/Factor=1/1/1/0.90\n";
  Snapshot snapshot = snapshot_of(
      {{slurm::kNodes, node_line("a") + node_line("h", "Gres=gpu:h100:4 Partitions=fast")},
       {slurm::kConfig, config_with()},
       {slurm::kLimits, accounts},
       {slurm::kQueue,
        Waiting{.partition = "fast", .priority = 700, .plan_nodes = "h", .plan_in = 2h}.row()}});
  identify_gpus(snapshot, "");
  CHECK(ask(snapshot, "1 -t 1h").best().partition() == "fast");
  CHECK(ask(snapshot, "1 -t 3h").best().partition() == "gpu");
  CHECK(ask(snapshot, "1 -t 3h -p fast").line().ends_with("--account=grant"));
}

TEST_CASE("A type is pinned only where that is what makes it start") {
  const Snapshot snapshot =
      snapshot_of({{slurm::kNodes, node_line("n", "Gres=gpu:a100:2,gpu:v100:2")},
                   {slurm::kLimits, alice_in_lab("GrpTRES=gres/gpu:a100=1(0)")}});
  CHECK(ask(snapshot, "1").line() == "--partition=gpu --gres=gpu:1");
  CHECK(ask(snapshot, "2").line() == "--partition=gpu --gres=gpu:v100:2");
}

TEST_CASE("Slices stand in for several cards only when they are asked for") {
  const Snapshot snapshot = with_models(node_line("a", "GresUsed=gpu:a100:4") +
                                        node_line("m", "Gres=gpu:1g.10gb:7 Partitions=mig"));
  CHECK(ask(snapshot, "1").best().mig);
  CHECK_FALSE(ask(snapshot, "4").fits());
  CHECK(ask(snapshot, "4 -p mig").fits());
  CHECK(ask(snapshot, "1g.10gb:4").fits());
}

TEST_CASE("An array's tasks are counted against room and throttle") {
  const Snapshot snapshot =
      with_models(node_line("a") + node_line("b", "GresUsed=gpu:a100:1") + node_line("c"));
  CHECK(ask(snapshot, "1 -a 0-99").best().tasks_now == 11);
  CHECK(ask(snapshot, "2 -a 0-99").best().tasks_now == 5);
  CHECK(ask(snapshot, "1 -c3 -a 0-99").best().tasks_now == 6);
  CHECK(ask(snapshot, "4 -N2 -a 0-99").best().tasks_now == 1);
  CHECK(ask(snapshot, "1 -a 0-99%4").best().tasks_now == 4);
  CHECK(ask(snapshot, "1 -a 1-9:4").best().tasks_now == 3);
}

TEST_CASE("An array past the site's size never fits") {
  const Snapshot snapshot = snapshot_of(
      {{slurm::kNodes, node_line("n")}, {slurm::kConfig, config_with("MaxArraySize = 1001")}});
  CHECK(ask(snapshot, "1 -a 0-1000").fits());
  CHECK(why_not(snapshot, "1 -a 5,1001") == "an array's indices go up to 1000 here");
}

TEST_CASE("A hidden partition is used only when it is named, and its plans always count") {
  const Snapshot snapshot = snapshot_of(
      {{slurm::kNodes, node_line("n")},
       {slurm::kPartitions, "PartitionName=gpu Nodes=n\n"},
       {slurm::kAllPartitions,
        "PartitionName=gpu Nodes=n\nPartitionName=owners Nodes=n,far PriorityTier=9 Hidden=YES\n"},
       {slurm::kQueue,
        Waiting{.partition = "owners", .priority = 0, .plan_nodes = "n", .plan_in = 1h}.row()}});
  CHECK(summarize(snapshot, {}).partitions.size() == 1);
  CHECK(ask(snapshot, "1 -t 30").fit.options.size() == 1);
  CHECK_FALSE(ask(snapshot, "1 -t 2h").fits());
  CHECK(ask(snapshot, "1 -t 30 -p owners").fits());
  CHECK(ask(snapshot, "1 -t 30 -x far").fits());
  CHECK(why_not(snapshot, "1 -x nowhere") == "the cluster has no node nowhere");
  CHECK(why_not(snapshot, "1 -w nowhere") == "the cluster has no node nowhere");
  CHECK(why_not(snapshot, "1 -w far") == "node far is not in it");
}

TEST_CASE("A card's size comes from the setting, a measurement, its name, a feature or the table") {
  CHECK(label_of({.type = "a100", .measured_vram = 40960, .given_vram = 81920}) == "A100 80G");
  CHECK(label_of({.type = "a100_80gb", .measured_vram = 40960}) == "A100 40G");
  CHECK(label_of({.measured_name = "NVIDIA L40S", .measured_vram = 46068}) == "L40S 48G");
  CHECK(label_of({.type = "nvidia_h100_80gb_hbm3"}) == "H100 80G");
  CHECK(label_of({.type = "v100-32"}) == "V100 32G");
  CHECK(label_of({.type = "a100_3g.40gb", .mig = true}) == "MIG 40G");
  CHECK(label_of({.type = "a100", .features = "ib100g,mem512g,80gb"}) == "A100 80G");
  CHECK(label_of({.features = "rack7,GPU_SKU:V100_PCIE,GPU_MEM:32GB"}) == "V100 32G");
  CHECK(label_of({.type = "secret", .features = "256G,vram24"}) == "secret 24G");
  CHECK(label_of({.type = "rtx3090"}) == "RTX 3090 24G");
  CHECK(label_of({.type = "nvidia_rtx_a4000"}) == "A4000 16G");
  CHECK(label_of({.type = "a100", .features = "512G"}) == "A100");
  CHECK(label_of({.type = "a1000"}) == "a1000");

  for (const std::string_view text : {"40G", "40g", "40GB", "40 GiB", "40", "40960M"}) {
    CHECK(parse_vram(text) == 40960);
  }
  for (const std::string_view text : {"", "big", "0", "-4G"}) {
    CHECK_FALSE(parse_vram(text));
  }
}

TEST_CASE("A least size takes any card that is known to have it") {
  constexpr int64_t kGiB = 1024;
  const std::string nodes = node_line("a40", "ActiveFeatures=ib") +
                            node_line("a80", "ActiveFeatures=ib,a100_80") +
                            node_line("v", "Gres=gpu:v100:4");
  const Snapshot snapshot = with_models(nodes);
  CHECK(ask(snapshot, "1", 16 * kGiB).line() == "--partition=gpu --gres=gpu:1");
  CHECK(ask(snapshot, "1", 40 * kGiB).line() == "--partition=gpu --gres=gpu:a100:1");
  CHECK(ask(snapshot, "1", 41 * kGiB).line() ==
        "--partition=gpu --gres=gpu:a100:1 --constraint=a100_80");
  CHECK_FALSE(ask(snapshot, "1", 81 * kGiB).fits());

  const std::string untyped =
      node_line("x", "Gres=gpu:4 Partitions=gpu,big") + node_line("y", "Gres=gpu:4");
  CHECK_FALSE(ask(with_models(untyped), "1", kGiB).fits());
  CHECK(ask(with_models(untyped, "", "big=48G"), "1 -p gpu", 48 * kGiB).line() ==
        "--partition=gpu --gres=gpu:1 --exclude=y");
  CHECK(with_models(untyped, "", "big=lots").warnings.size() == 1);
}

TEST_CASE("A card can be asked for by the name that the summary gives it") {
  const auto line_for = [](const std::string& nodes, const std::string& label) {
    const Snapshot snapshot = with_models(nodes);
    return ask(snapshot, replace_all(label, " ", "_") + ":1").line();
  };
  const std::string one_type = node_line("a40", "ActiveFeatures=a100_40") +
                               node_line("a80", "ActiveFeatures=big,vram80") +
                               node_line("l", "Gres=gpu:nvidia_l40s:4");
  CHECK(line_for(one_type, "L40S 48G") == "--partition=gpu --gres=gpu:nvidia_l40s:1");
  CHECK(line_for(one_type, "A100 80G") == "--partition=gpu --gres=gpu:a100:1 --constraint=big");
  CHECK(line_for(one_type, "A100 40G") == "--partition=gpu --gres=gpu:a100:1 --constraint=a100_40");

  const std::string untyped = node_line("x", "Gres=gpu:4 ActiveFeatures=l40s") +
                              node_line("y", "Gres=gpu:4 ActiveFeatures=v100");
  CHECK(line_for(untyped, "L40S 48G") == "--partition=gpu --gres=gpu:1 --constraint=l40s");
  CHECK_FALSE(ask(with_models(one_type), "H100_80G:1").fits());
}

TEST_CASE("Without GresUsed, configured mps does not make every card of a busy node used") {
  const Snapshot snapshot =
      with_models(node_line("n",
                            "Gres=gpu:a100:4,mps:a100:400 CPUAlloc=2 CfgTRES=cpu=8,gres/gpu=4 "
                            "AllocTRES=cpu=2,gres/gpu=1"));
  const Summary summary = summarize(snapshot, {});
  CHECK((summary.gpu_used == 1 && summary.idle.available == 3 &&
         summary.nodes_of_unknown_shares == 1));
}

}  // namespace cs
