#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/availability.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/terminal.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/snapshots.h"

namespace cs {
namespace {

// A row of the whole queue, for a job of an hour.
std::string queue_row(std::string_view partitions, std::string_view id, std::string_view gres,
                      std::string_view node = "", seconds left = 0s,
                      std::string_view reason = "Priority") {
  return fmt::format("{}|{}|bob|{}|1|{}|lab|normal||1|1:00:00||{}|{}|1|1|cpu=1,node=1|{}|||{}\n",
                     partitions, node.empty() ? "PENDING" : "RUNNING", id, to_unix(kNow - 1min),
                     node, to_unix(kNow + left), gres, node.empty() ? reason : "None");
}

Snapshot two_tier_site(const std::string& queue) {
  Snapshot snapshot = snapshot_of(
      {{slurm::kNodes,
        node_line("v", "Gres=gpu:v100:4 Partitions=low") +
            node_line("a1", "Gres=gpu:a100_80gb:4 GresUsed=gpu:a100_80gb:4 Partitions=high,low") +
            node_line("a2",
                      "Gres=gpu:nvidia_a100-sxm4-80gb:4 GresUsed=gpu:nvidia_a100-sxm4-80gb:1 "
                      "Partitions=high,low") +
            node_line("m", "Gres=gpu:1g.10gb:7 Partitions=high") +
            node_line("h", "Gres=gpu:h100_80gb:8 Partitions=theirs,low") +
            node_line("l", "Gres=gpu:l40s:2 Partitions=theirs")},
       {slurm::kPartitions,
        "PartitionName=high PriorityTier=5 PreemptMode=OFF State=UP\n"
        "PartitionName=low PriorityTier=1 PreemptMode=REQUEUE State=UP\n"
        "PartitionName=theirs AllowGroups=others PriorityTier=9 PreemptMode=OFF State=UP\n"},
       {slurm::kIdentity, "user=alice\ngroups=lab\n"},
       {slurm::kQueue, queue}});
  identify_gpus(snapshot, "");
  return snapshot;
}

Report report_with(std::vector<Job> jobs) {
  Snapshot snapshot = snapshot_of({{slurm::kNodes, node_line("n1")}});
  snapshot.jobs = std::move(jobs);
  Report report{.snapshot = std::make_shared<Snapshot>(std::move(snapshot)),
                .read_at = kNow,
                .own_jobs = {.read_at = kNow},
                .now = kNow};
  report.summary = summarize(*report.snapshot, {});
  return report;
}

std::string drawn(const Report& report, int64_t width = 100,
                  views::Lens lens = views::Lens::Types) {
  const views::MenuStyle style{
      .surface = views::MenuStyle::Surface::Text, .lens = lens, .width = width};
  return views::terminal_text(views::build_menu({.clusters = {report}}, style), width,
                              /*with_colour=*/false);
}

Job job_named(std::string id, std::string name, JobState state) {
  return {.id = std::move(id),
          .name = std::move(name),
          .state = state,
          .elapsed = 1h,
          .limit = 9h,
          .end = kNow - 1min};
}

}  // namespace

TEST_CASE(
    "Kinds join a site's names for one card, strongest first, and tell what is only preemptible") {
  const Snapshot snapshot = two_tier_site("");
  const Summary summary = summarize(snapshot, {});
  std::vector<std::string> rows;
  for (const GpuKind& kind : summary.kinds) {
    rows.push_back(fmt::format("{} {}/{}, {} preemptible, in {}", kind.name, kind.available,
                               kind.total, kind.only_preemptible, kind.shares.size()));
  }
  // Nothing outranks partition low on node v.
  CHECK(rows == std::vector<std::string>{
                    "H100 80G 8/8, 8 preemptible, in 1", "A100 80G 3/8, 0 preemptible, in 2",
                    "L40S 48G 0/2, 0 preemptible, in 0", "V100 4/4, 0 preemptible, in 1",
                    "MIG 10G 7/7, 0 preemptible, in 1"});
  CHECK(summary.kinds.at(2).idle.blocked_by(BlockCause::NotAllowed) == 2);
}

TEST_CASE("The cards that wait count once for each kind that they could take") {
  const Snapshot snapshot = two_tier_site(
      queue_row("low", "1", "gpu:3", "a1", 2h) + queue_row("high", "2", "gpu:1", "a1", 1h) +
      queue_row("high", "3", "gpu:1", "a2", 5h) + queue_row("high,low", "4", "gpu:a100_80gb:4") +
      queue_row("low", "5_[1-10%3]", "gpu:2") + queue_row("theirs", "6", "gpu:h100_80gb:8") +
      queue_row("high", "7", "gpu:4", "", 0s, "Dependency") + queue_row("low", "8", "N/A"));
  const Summary summary = summarize(snapshot, {});

  const GpuKind& a100 = *find_by_name(summary.kinds, "A100 80G");
  CHECK(a100.waiting == 4 + 3 * 2);
  CHECK(a100.next_free == kNow + 1h);
  CHECK(a100.by_preempting == 3);
  CHECK(find_by_name(summary.kinds, "H100 80G")->waiting == 3 * 2 + 8);
  CHECK(find_by_name(summary.kinds, "MIG 10G")->waiting == 0);
  CHECK(find_by_name(summary.types, "nvidia_a100-sxm4-80gb")->waiting == 3 * 2);
  CHECK(find_by_name(find_by_name(summary.partitions, "high")->types, "a100_80gb")->waiting == 4);

  const Snapshot without_columns = two_tier_site("low|PENDING|bob|5\n");
  CHECK_FALSE(summarize(without_columns, {}).kinds.front().waiting);
}

TEST_CASE("No job that needs attention is among the more, and an array is one row") {
  std::vector<Job> jobs;
  jobs.reserve(45);
  for (int i = 0; i < 30; ++i) {
    jobs.push_back(job_named(std::to_string(100 + i), fmt::format("fine{}", i), JobState::Running));
  }
  for (int i = 0; i < 12; ++i) {
    jobs.push_back(
        job_named(std::to_string(200 + i), fmt::format("broken{}", i), JobState::TimedOut));
  }
  jobs.push_back(job_named("7_1", "sweep", JobState::Running));
  jobs.push_back(job_named("7_2", "sweep", JobState::OutOfMemory));
  jobs.push_back(job_named("7_[3-9]", "sweep", JobState::Pending));
  jobs.back().tasks = 7;

  const std::string text = drawn(report_with(jobs));
  for (int i = 0; i < 12; ++i) {
    CHECK(contains(text, fmt::format("✕ broken{} ", i)));
  }
  CHECK(contains(text, "1 of 9 failed: out of memory · 7 pending, 1 running"));
  CHECK(text.find("sweep") == text.rfind("sweep"));
  CHECK(text.find("sweep") < text.find("fine0"));
  CHECK(contains(text, "and 27 more: 27 running"));
}

TEST_CASE("Jobs of one name that failed alike are one row") {
  std::vector<Job> jobs;
  jobs.reserve(500);
  for (int i = 0; i < 500; ++i) {
    jobs.push_back(job_named(std::to_string(i + 1), "loop", JobState::TimedOut));
  }
  const std::string text = drawn(report_with(jobs));
  CHECK(contains(text, "500 of 500 failed: timed out"));
  CHECK(text.find("loop") == text.rfind("loop"));
}

TEST_CASE("A long name keeps both its ends") {
  CHECK(cut_in_middle("ablation_lr0.001_seed42", 12) == "ablat…seed42");
  CHECK(cut_in_middle("训练模型的第四十二次", 9) == "训练…二次");
  CHECK(cut_in_middle("short", 5) == "short");
}

TEST_CASE("At any width no line is wider than the terminal, and the counts stay") {
  const Snapshot snapshot = two_tier_site(queue_row("low", "1", "gpu:3", "a1", 2h));
  Report report = report_with({job_named("1", repeat("训x", 50), JobState::Running)});
  report.warn(repeat("word ", 40));
  Snapshot whole = snapshot;
  whole.jobs = report.snapshot->jobs;
  report.snapshot = std::make_shared<Snapshot>(whole);
  report.summary = summarize(*report.snapshot, {});

  for (int64_t width = 1; width <= 120; ++width) {
    CAPTURE(width);
    for (const views::Lens lens :
         {views::Lens::Types, views::Lens::Partitions, views::Lens::Nodes}) {
      const std::string text = drawn(report, width, lens);
      for (const std::string_view line : split_lines(text)) {
        REQUIRE(display_width(line) <= width);
      }
    }
    REQUIRE((width < 30 || contains(drawn(report, width), " 3/8")));
  }
}

}  // namespace cs
