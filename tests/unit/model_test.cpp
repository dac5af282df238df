#include "cluster_status/model/changes.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/slurm/sbatch.h"
#include "cluster_status/views/pages.h"
#include "cluster_status/views/words.h"
#include "support.h"

namespace cs {
namespace {

using slurm::Section;

// The best sbatch flags, or else why it does not fit.
std::string answer(const Snapshot& snapshot, View words) {
  slurm::Submission submission;
  for (const auto& word : slurm::read_flags(split_words(words), submission))
    slurm::read_gpu_shorthand(word, submission.request);
  const Fit fit = find_fit(snapshot, submission.request);
  return fit.options.empty() ? fit.rejected.at(0).reason : join(slurm::sbatch_flags(fit.options[0].request), " ");
}

struct Watcher {
  JobMemory memory;
  Snapshot snapshot = snapshot_of({});

  std::string after(Int seconds, JobState state, std::optional<Int> util = std::nullopt, Int elapsed = 0) {
    snapshot.now += seconds;
    Job& job = (snapshot.jobs = {Job()})[0];
    job.id = "7";
    job.state = state;
    job.end = snapshot.now;
    job.elapsed_s = elapsed;
    job.limit_s = 36000;
    job.gpus = {{"n", 0, "", {}, {}, util, snapshot.now}};
    Strings kinds;
    for (const auto& event : track(memory, snapshot, {})) kinds.push_back(event.kind);
    return join(kinds, " ");
  }
};

}  // namespace

TEST_CASE("fit finds the site's name or a feature for a type, and never a slice") {
  const auto on = [](View words) { return snapshot_of({{Section::Nodes, node_line("n", words)}}); };
  CHECK(answer(on("Gres=gpu:nvidia_a100-sxm4:4"), "a100:4") == "--partition=gpu --gres=gpu:nvidia_a100-sxm4:4");
  CHECK(answer(on("Gres=gpu:4 ActiveFeatures=ib,a100"), "a100:4") == "--partition=gpu --gres=gpu:4 --constraint=a100");
  CHECK(answer(on("Gres=gpu:a100_1g.10gb:7 ActiveFeatures=a100"), "a100:1") == "it has no a100 GPUs");
  CHECK(answer(on("Gres=gpu:l40s:4"), "l40:1") == "it has no l40 GPUs");
  CHECK(answer(on("GresUsed=gpu:a100:1"), "4").ends_with("; 3 GPUs fit"));
  CHECK(answer(on("State=IDLE+PLANNED"), "1").ends_with("; may backfill if short"));
}

TEST_CASE("Coming maintenance blocks only a job that would run into it") {
  const Snapshot snapshot = snapshot_of(
      {{Section::Nodes, node_line("n")},
       {Section::Reservations,
        fill("ReservationName=m StartTime={} EndTime={} Nodes=n Flags=MAINT Users=root\n", kNow + 1700, kNow + 9000)}});
  CHECK(summarize(snapshot, {}).idle.available == 4);
  CHECK(summarize(snapshot, {}).maintenance.size() == 1);
  CHECK(answer(snapshot, "1 -t 60").ends_with("; fits with -t 0:25:00, before maintenance"));
  CHECK(answer(snapshot, "1 -t 25").starts_with("--partition=gpu"));
}

TEST_CASE("Idle cards are blocked by the first cause that applies") {
  const std::string nodes =
      node_line("a") + node_line("b", "State=IDLE+RESERVED+PLANNED") + node_line("c", "CPUAlloc=8 GresUsed=gpu:a100:2");
  CHECK(views::Words("en").blocked(summarize(snapshot_of({{Section::Nodes, nodes}}), {}).idle) ==
        "4 available, 6 more idle: 4 reserved, 2 without CPUs");
}

TEST_CASE("Idle cards and the time limit are told once, and unknown is never idle") {
  Watcher watcher;
  CHECK(watcher.after(0, JobState::Running, 0).empty());
  for (int round = 0; round < 5; ++round) CHECK(watcher.after(300, JobState::Running, 0).empty());
  for (int round = 0; round < 10; ++round) CHECK(watcher.after(300, JobState::Running).empty());
  for (int round = 0; round < 9; ++round)
    CHECK(watcher.after(300, JobState::Running, 1) == (round == 6 ? "idle_gpus" : ""));
  CHECK(watcher.after(15, JobState::Running, 90, 35200) == "near_limit");
  CHECK(watcher.after(15, JobState::Running, 90, 35215).empty());
}

TEST_CASE("Each ending has its event, once") {
  for (const auto& [state, kind] : std::map<JobState, View>{{JobState::OutOfMemory, "out_of_memory"},
                                                            {JobState::Preempted, "preempted"},
                                                            {JobState::NodeFailed, "failed"},
                                                            {JobState::Cancelled, ""}}) {
    Watcher watcher;
    watcher.after(0, JobState::Running);
    CHECK(watcher.after(15, state) == kind);
    CHECK(watcher.after(15, state).empty());
  }
}

TEST_CASE("A fit that flaps is told once") {
  JobMemory memory;
  std::string told;
  Int now = 0;
  for (const char fits : View("0101010000110")) told += track_fit(memory, "4", fits == '1', now += 15, 15) ? '!' : '.';
  CHECK(told == ".!........!..");
}

TEST_CASE("The hour-of-week shares count only the time that was watched") {
  const Int monday = 4 * kDay - local_offset(4 * kDay);
  const auto shares =
      views::free_by_hour({{monday, monday + 900, 0, 4, 8, 4}, {monday + 900, monday + 1200, 0, 4, 8, 2}}, {"", 4});
  CHECK(shares[0] == 0.75);
  CHECK_FALSE(shares[1]);
}

TEST_CASE("Each translation takes as many values as its English") {
  for (const auto& [english, chinese] : views::chinese()) {
    CAPTURE(english);
    CHECK(std::count(english.begin(), english.end(), '{') == std::count(chinese.begin(), chinese.end(), '{'));
  }
}

}  // namespace cs
