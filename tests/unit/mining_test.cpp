#include <set>

#include "cluster_status/mining/analysis.h"
#include "support.h"

namespace cs::mining {
namespace {

using Kind = Tree::Kind;
using Marking = std::multiset<size_t>;

// Tries every firing sequence, so shares nothing with the replay under test.
bool accepts(const Net& net, const Trace& trace) {
  std::set<std::pair<size_t, Marking>> seen{{0, {0}}};
  for (std::vector open{*seen.begin()}; !open.empty();) {
    const auto [done, marking] = open.back();
    open.pop_back();
    if (done == trace.size() && marking == Marking{1}) return true;
    for (const auto& transition : net.transitions) {
      Marking next = marking;
      const bool silent = transition.activity < 0;
      if ((!silent && (done == trace.size() || trace[done] != transition.activity)) ||
          any(transition.in, [&](size_t place) { return next.extract(place).empty(); }))
        continue;
      next.insert(transition.out.begin(), transition.out.end());
      if (seen.emplace(done + (silent ? 0 : 1), next).second) open.emplace_back(done + (silent ? 0 : 1), next);
    }
  }
  return false;
}

// The class that the miner guarantees: distinct activities, no silent steps, and loop bodies whose start and end
// activities differ, which a sequence ensures.
Tree random_tree(Dice& dice, int& next, Int size, std::optional<Kind> forced = std::nullopt) {
  if (size == 1) return {Kind::Activity, next++};
  const Kind kind = forced.value_or(static_cast<Kind>(2 + dice.below(size > 2 ? 4 : 3)));
  const Int left = kind == Kind::Loop ? 2 + dice.below(size - 2) : 1 + dice.below(size - 1);
  Tree first = random_tree(dice, next, left, kind == Kind::Loop ? std::optional(Kind::Sequence) : std::nullopt);
  return {kind, -1, {std::move(first), random_tree(dice, next, size - left)}};
}

Trace play(Dice& dice, const Tree& tree) {
  if (tree.kind == Kind::Activity) return {tree.activity};
  if (tree.kind == Kind::Choice) return play(dice, tree.children[static_cast<size_t>(dice.below(2))]);
  Trace trace = play(dice, tree.children[0]);
  const auto append = [&](size_t child) {
    for (const int activity : play(dice, tree.children[child])) trace.push_back(activity);
  };
  if (tree.kind == Kind::Sequence) append(1);
  while (tree.kind == Kind::Loop && dice.below(3) == 0) {
    append(1);
    append(0);
  }
  Int at = 0;
  for (const int activity : tree.kind == Kind::Parallel ? play(dice, tree.children[1]) : Trace()) {
    at += dice.below(2) * dice.below(count_of(trace) - at + 1);
    trace.insert(trace.begin() + at++, activity);
  }
  return trace;
}

// The same for trees that differ only in nesting, or in the order of unordered children.
std::string canonical(const Tree& tree, Kind parent = Kind::Silent) {
  if (tree.children.empty()) return std::to_string(tree.activity);
  Strings parts;
  for (const auto& child : tree.children) {
    for (auto& part : split_list(canonical(child, tree.kind), '\n')) parts.push_back(std::move(part));
  }
  if (tree.kind == parent && parent != Kind::Loop) return join(parts, "\n");
  if (tree.kind == Kind::Choice || tree.kind == Kind::Parallel) std::sort(parts.begin(), parts.end());
  return fill("{}({})", static_cast<int>(tree.kind), join(parts, " "));
}

LoggedJob job_at(Int submit, Int wait = 10, const char* ending = "COMPLETED") {
  LoggedJob job;
  job.key = job.id = std::to_string(submit);
  job.account = "physics";
  job.submit = submit;
  job.events = {{"PENDING", submit}, {"RUNNING", submit + wait}, {ending, submit + wait + 1}};
  return job;
}

}  // namespace

TEST_CASE("With noise 0, every trace of a random log replays on the mined net") {
  for (Int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Int activities = 1 + dice.below(6);
    Variants log;
    for (Int cases = 1 + dice.below(8); cases > 0; --cases) {
      Trace trace(static_cast<size_t>(1 + dice.below(7)));
      for (int& activity : trace) activity = static_cast<int>(dice.below(activities));
      ++log[trace];
    }
    const Net net = net_of(mine(log, 0));
    for (const auto& [trace, count] : log) REQUIRE(accepts(net, trace));
    REQUIRE(replay(net, log).fitness() == 1);
  }
}

TEST_CASE("A complete log of a random tree gives that tree back") {
  for (Int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    int next = 0;
    const Tree tree = random_tree(dice, next, 2 + dice.below(7));
    Variants log;
    for (int cases = 0; cases < 1000; ++cases) ++log[play(dice, tree)];
    REQUIRE(canonical(mine(log, 0)) == canonical(tree));
  }
}

TEST_CASE("Noise leaves out rare behaviour, and fitness counts its tokens") {
  const Variants log{{{0, 1, 2}, 99}, {{0, 2}, 1}};
  const Tree tree = mine(log, 0.2);
  CHECK(canonical(tree) == "2(0 1 2)");
  CHECK_FALSE(accepts(net_of(tree), {0, 2}));
  // 99 traces move four tokens, and one moves three, of which one is missing and one remains.
  CHECK(std::abs(replay(net_of(tree), log).fitness() - (1 - 1.0 / 399)) < 1e-12);
}

TEST_CASE("A batch is 15 jobs of one account in 15 minutes, wherever the window falls") {
  const auto batches = [](Int count, Int gap) {
    std::vector<LoggedJob> jobs{job_at(0)};
    for (Int i = 0; i < count; ++i) jobs.push_back(job_at(1500 + i * gap));
    const auto found = find_batches(jobs, {});
    return found.empty() ? 0 : found.at(0).jobs;
  };
  CHECK(batches(14, 1) == 0);
  CHECK(batches(15, 64) == 15);
  CHECK(batches(15, 65) == 0);
  CHECK(batches(40, 60) == 40);
}

TEST_CASE("Long waits, failures in a row and rare variants are found; an unfinished job is none of them") {
  std::vector<LoggedJob> jobs;
  for (Int i = 0; i < 30; ++i)
    jobs.push_back(job_at(i * 1000, i == 5 ? 7200 : 10,
                          i == 2              ? "CANCELLED"
                          : i >= 10 && i < 13 ? "FAILED"
                                              : "COMPLETED"));
  jobs.back().events.pop_back();
  Strings found;
  for (const auto& anomaly : analyse(make_log(jobs, Notion::Job), jobs, {}).anomalies)
    found.push_back(anomaly.kind + " " + anomaly.example);
  CHECK(found == Strings{"long_wait 5000", "repeated_failures 12000", "rare_variant 2000"});
}

}  // namespace cs::mining
