#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/translator.h"
#include "slurm/sections.h"
#include "support/catch.h"
#include "support/fits.h"
#include "support/snapshots.h"

namespace cs {

#include "support/catch.h"
namespace {

// The best flags to submit with, or else why it does not fit.
std::string answer(const Snapshot& snapshot, std::string_view words) {
  const Answered answered = ask(snapshot, words);
  return answered.fits() ? answered.line() : why_not(snapshot, words);
}

// Follows one job, which has one card and a limit of ten hours.
class Watcher {
 public:
  // The names of the events that a look after `pause` brings.
  std::string after(seconds pause, JobState state, std::optional<int64_t> util = std::nullopt,
                    seconds elapsed = 0s) {
    snapshot_.now += pause;
    const Card card{.node = "n", .util = util, .measured_at = snapshot_.now};
    snapshot_.jobs = {{.id = "7",
                       .state = state,
                       .elapsed = elapsed,
                       .limit = 10h,
                       .end = snapshot_.now,
                       .gpus = {card}}};

    std::vector<std::string> names;
    for (const Event& event : track_jobs(memory_, snapshot_, {})) {
      names.emplace_back(event_name(event.kind));
    }
    return join(names, " ");
  }

 private:
  JobMemory memory_;
  Snapshot snapshot_ = snapshot_of({});
};

}  // namespace

TEST_CASE("fit finds the site's name or a feature for a type, and never a slice") {
  const auto on = [](std::string_view words) {
    return snapshot_of({{slurm::kNodes, node_line("n", words)}});
  };
  CHECK(answer(on("Gres=gpu:nvidia_a100-sxm4:4"), "a100:4") ==
        "--partition=gpu --gres=gpu:nvidia_a100-sxm4:4");
  CHECK(answer(on("Gres=gpu:4 ActiveFeatures=ib,a100"), "a100:4") ==
        "--partition=gpu --gres=gpu:4 --constraint=a100");
  CHECK(answer(on("Gres=gpu:a100_1g.10gb:7 ActiveFeatures=a100"), "a100:1") ==
        "it has no a100 GPUs");
  CHECK(answer(on("Gres=gpu:l40s:4"), "l40:1") == "it has no l40 GPUs");
  CHECK(answer(on("GresUsed=gpu:a100:1"), "4").ends_with("; 3 GPUs fit"));
  CHECK(answer(on("State=IDLE+PLANNED"), "1").ends_with("; may backfill if short"));
}

TEST_CASE("Coming maintenance blocks only a job that would run into it") {
  const std::string reservation =
      fmt::format("ReservationName=m StartTime={} EndTime={} Nodes=n Flags=MAINT Users=root\n",
                  to_unix(kNow + 1700s), to_unix(kNow + 9000s));
  const Snapshot snapshot =
      snapshot_of({{slurm::kNodes, node_line("n")}, {slurm::kReservations, reservation}});
  CHECK(summarize(snapshot, {}).idle.available == 4);
  CHECK(summarize(snapshot, {}).maintenance.size() == 1);
  CHECK(answer(snapshot, "1 -t 60").ends_with("; fits with -t 0:25:00, before maintenance"));
  CHECK(answer(snapshot, "1 -t 25").starts_with("--partition=gpu"));
}

TEST_CASE("Idle cards are blocked by the first cause that applies") {
  const std::string nodes = node_line("a") + node_line("b", "State=IDLE+RESERVED+PLANNED") +
                            node_line("c", "CPUAlloc=8 GresUsed=gpu:a100:2");
  const Snapshot snapshot = snapshot_of({{slurm::kNodes, nodes}});
  CHECK(views::blocked_text(views::Translator(Language::English), summarize(snapshot, {}).idle) ==
        "4 available, 6 more idle: 4 reserved, 2 without CPUs");
}

TEST_CASE("Idle cards and the time limit are told once, and unknown is never idle") {
  Watcher watcher;
  CHECK(watcher.after(0s, JobState::Running, 0).empty());
  for (int round = 0; round < 5; ++round) {
    CHECK(watcher.after(300s, JobState::Running, 0).empty());
  }
  for (int round = 0; round < 10; ++round) {
    CHECK(watcher.after(300s, JobState::Running).empty());
  }
  for (int round = 0; round < 9; ++round) {
    CHECK(watcher.after(300s, JobState::Running, 1) == (round == 6 ? "idle_gpus" : ""));
  }
  CHECK(watcher.after(15s, JobState::Running, 90, 35200s) == "near_limit");
  CHECK(watcher.after(15s, JobState::Running, 90, 35215s).empty());
}

TEST_CASE("Each ending has its event, once") {
  const std::map<JobState, std::string_view> endings{{JobState::OutOfMemory, "out_of_memory"},
                                                     {JobState::Preempted, "preempted"},
                                                     {JobState::NodeFailed, "failed"},
                                                     {JobState::Cancelled, ""}};
  for (const auto& [state, name] : endings) {
    Watcher watcher;
    watcher.after(0s, JobState::Running);
    CHECK(watcher.after(15s, state) == name);
    CHECK(watcher.after(15s, state).empty());
  }
}

TEST_CASE("A fit that flaps is told once") {
  WatchedFit watched;
  std::string told;
  sys_seconds now = kNow;
  for (const char fits : std::string_view("0101010000110")) {
    now += 15s;
    told += track_fit(watched, "4", fits == '1', now, 15s) ? '!' : '.';
  }
  CHECK(told == ".!........!..");
}

}  // namespace cs
