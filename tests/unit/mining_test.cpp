#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/mining/analysis.h"
#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "support/catch.h"
#include "support/dice.h"

namespace cs::mining {
namespace {

using Kind = ProcessTree::Kind;
using Marking = std::multiset<size_t>;

// Tries every firing sequence, so shares nothing with the replay under test.
bool accepts(const PetriNet& net, const Trace& trace) {
  std::set<std::pair<size_t, Marking>> seen{{0, {0}}};
  for (std::vector open{*seen.begin()}; !open.empty();) {
    const auto [done, marking] = open.back();
    open.pop_back();
    if (done == trace.size() && marking == Marking{1}) return true;
    for (const auto& transition : net.transitions) {
      Marking next = marking;
      const bool silent = !transition.activity;
      if ((!silent && (done == trace.size() || trace[done] != transition.activity)) ||
          std::ranges::any_of(transition.in,
                              [&](size_t place) { return next.extract(place).empty(); }))
        continue;
      next.insert(transition.out.begin(), transition.out.end());
      if (seen.emplace(done + (silent ? 0 : 1), next).second)
        open.emplace_back(done + (silent ? 0 : 1), next);
    }
  }
  return false;
}

// The class that the miner guarantees: distinct activities, no silent steps, and loop bodies whose
// start and end activities differ, which a sequence ensures.
ProcessTree random_tree(Dice& dice, Activity& next, int64_t size,
                        std::optional<Kind> forced = std::nullopt) {
  if (size == 1) return {.kind = Kind::Leaf, .activity = next++};
  const Kind kind = forced.value_or(static_cast<Kind>(2 + dice.below(size > 2 ? 4 : 3)));
  const int64_t left = kind == Kind::Loop ? 2 + dice.below(size - 2) : 1 + dice.below(size - 1);
  ProcessTree first = random_tree(
      dice, next, left, kind == Kind::Loop ? std::optional(Kind::Sequence) : std::nullopt);
  return {.kind = kind, .children = {std::move(first), random_tree(dice, next, size - left)}};
}

Trace play(Dice& dice, const ProcessTree& tree) {
  if (tree.kind == Kind::Leaf) return {tree.activity.value_or(0)};
  if (tree.kind == Kind::Choice)
    return play(dice, tree.children[static_cast<size_t>(dice.below(2))]);
  Trace trace = play(dice, tree.children[0]);
  const auto append = [&](size_t child) {
    for (const Activity activity : play(dice, tree.children[child]))
      trace.push_back(activity);
  };
  if (tree.kind == Kind::Sequence) append(1);
  while (tree.kind == Kind::Loop && dice.below(3) == 0) {
    append(1);
    append(0);
  }
  int64_t at = 0;
  for (const Activity activity :
       tree.kind == Kind::Parallel ? play(dice, tree.children[1]) : Trace()) {
    at += dice.below(2) * dice.below(count_of(trace) - at + 1);
    trace.insert(trace.begin() + at++, activity);
  }
  return trace;
}

// The same for trees that differ only in nesting, or in the order of unordered children.
std::string canonical(const ProcessTree& tree, Kind parent = Kind::Silent) {
  if (tree.children.empty()) return tree.activity ? std::to_string(*tree.activity) : "silent";
  std::vector<std::string> parts;
  for (const auto& child : tree.children) {
    for (auto& part : split_list(canonical(child, tree.kind), '\n'))
      parts.push_back(std::move(part));
  }
  if (tree.kind == parent && parent != Kind::Loop) return join(parts, "\n");
  if (tree.kind == Kind::Choice || tree.kind == Kind::Parallel)
    std::sort(parts.begin(), parts.end());
  return fmt::format("{}({})", static_cast<int>(tree.kind), join(parts, " "));
}

LoggedJob job_at(int64_t submit, int64_t wait = 10, JobState ending = JobState::Completed) {
  LoggedJob job;
  job.key = job.id = std::to_string(submit);
  job.account = "physics";
  job.submit = from_unix(submit);
  job.events = {{.state = JobState::Pending, .time = from_unix(submit)},
                {.state = JobState::Running, .time = from_unix(submit + wait)},
                {.state = ending, .time = from_unix(submit + wait + 1)}};
  return job;
}

}  // namespace

TEST_CASE("With noise 0, every trace of a random log replays on the mined net") {
  for (int64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const int64_t activities = 1 + dice.below(6);
    Variants log;
    for (int64_t cases = 1 + dice.below(8); cases > 0; --cases) {
      Trace trace(static_cast<size_t>(1 + dice.below(7)));
      for (Activity& activity : trace)
        activity = static_cast<Activity>(dice.below(activities));
      ++log[trace];
    }
    const PetriNet net = net_of(mine_tree(log, 0));
    for (const auto& [trace, count] : log)
      REQUIRE(accepts(net, trace));
    REQUIRE(replay_log(net, log).fitness() == 1);
  }
}

TEST_CASE("Activities that are skipped only together stay in one optional block") {
  const auto allows = [](const Variants& log, const Trace& trace) {
    return accepts(net_of(mine_tree(log, 0)), trace);
  };
  const Variants in_the_middle{{{0, 1, 2, 3}, 5}, {{0, 3}, 5}};
  CHECK_FALSE(allows(in_the_middle, {0, 2, 3}));
  CHECK_FALSE(allows(in_the_middle, {0, 1, 3}));
  CHECK_FALSE(allows({{{0, 1, 2}, 5}, {{0}, 5}}, {0, 2}));
  CHECK_FALSE(allows({{{0, 1, 2}, 5}, {{2}, 5}}, {0, 2}));
  CHECK_FALSE(allows({{{0, 1, 2, 3}, 5}, {{0, 1, 3}, 5}, {{0, 3}, 5}}, {0, 2, 3}));
  // Each of these is skipped by itself.
  CHECK(allows({{{0, 1, 2, 3}, 5}, {{0, 2, 3}, 5}, {{0, 1, 3}, 5}}, {0, 3}));
}

TEST_CASE("A complete log of a random tree gives that tree back") {
  for (int64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Activity next = 0;
    const ProcessTree tree = random_tree(dice, next, 2 + dice.below(7));
    Variants log;
    for (int cases = 0; cases < 1000; ++cases)
      ++log[play(dice, tree)];
    REQUIRE(canonical(mine_tree(log, 0)) == canonical(tree));
  }
}

TEST_CASE("Noise leaves out rare behaviour, and fitness counts its tokens") {
  const Variants log{{{0, 1, 2}, 99}, {{0, 2}, 1}};
  const ProcessTree tree = mine_tree(log, 0.2);
  CHECK(canonical(tree) == "2(0 1 2)");
  CHECK_FALSE(accepts(net_of(tree), {0, 2}));
  // 99 traces move four tokens, and one moves three, of which one is missing and one remains.
  CHECK(std::abs(replay_log(net_of(tree), log).fitness() - (1 - 1.0 / 399)) < 1e-12);
}

TEST_CASE("A batch is 15 jobs of one account in 15 minutes, wherever the window falls") {
  const auto batches = [](int64_t count, int64_t gap) {
    std::vector<LoggedJob> jobs{job_at(0)};
    for (int64_t i = 0; i < count; ++i)
      jobs.push_back(job_at(1500 + i * gap));
    const auto found = find_batches(jobs, {});
    return found.empty() ? 0 : found.at(0).jobs;
  };
  CHECK(batches(14, 1) == 0);
  CHECK(batches(15, 64) == 15);
  CHECK(batches(15, 65) == 0);
  CHECK(batches(40, 60) == 40);
}

TEST_CASE(
    "Long waits, failures in a row and rare variants are found; an unfinished job is none of "
    "them") {
  std::vector<LoggedJob> jobs;
  jobs.reserve(30);
  for (int64_t i = 0; i < 30; ++i)
    jobs.push_back(job_at(i * 1000));
  jobs[2] = job_at(2000, 10, JobState::Cancelled);
  jobs[5] = job_at(5000, 7200);
  for (const int64_t i : {10, 11, 12})
    jobs.at(static_cast<size_t>(i)) = job_at(i * 1000, 10, JobState::Failed);
  jobs.back().events.pop_back();
  std::vector<std::string> found;
  for (const auto& anomaly : analyse(make_log(jobs, CaseNotion::Job), jobs, {}).anomalies)
    found.push_back(fmt::format("{} {}", anomaly_name(anomaly.kind), anomaly.example));
  CHECK(found ==
        std::vector<std::string>{"long_wait 5000", "repeated_failures 12000", "rare_variant 2000"});
}

}  // namespace cs::mining
