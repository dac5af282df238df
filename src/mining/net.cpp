#include <set>

#include "cluster_status/mining/discovery.h"

namespace cs::mining {
namespace {

using Kind = Tree::Kind;
using Places = std::vector<size_t>;

void build(Net& net, const Tree& tree, size_t in, size_t out, Places loop_ends) {
  Places starts;
  Places ends;
  switch (tree.kind) {
    case Kind::Silent:
    case Kind::Activity: net.transitions.push_back({tree.activity, {in}, {out}, std::move(loop_ends)}); break;
    case Kind::Choice:
      for (const auto& child : tree.children) build(net, child, in, out, loop_ends);
      break;
    case Kind::Sequence:
      for (const auto& child : tree.children) {
        const size_t next = &child == &tree.children.back() ? out : net.places++;
        build(net, child, in, next, loop_ends);
        in = next;
      }
      break;
    case Kind::Parallel:
      for (const auto& child : tree.children) {
        starts.push_back(net.places++);
        ends.push_back(net.places++);
        build(net, child, starts.back(), ends.back(), loop_ends);
      }
      net.transitions.push_back({-1, {in}, starts});
      net.transitions.push_back({-1, ends, {out}});
      break;
    case Kind::Loop:
      starts = {net.places++};
      ends = {net.places++};
      loop_ends.push_back(ends[0]);
      build(net, tree.children[0], starts[0], ends[0], loop_ends);
      loop_ends.back() = starts[0];
      build(net, tree.children[1], ends[0], starts[0], loop_ends);
      // After the way back, so that the replay tries the innermost loop first.
      net.transitions.push_back({-1, {in}, starts});
      net.transitions.push_back({-1, ends, {out}});
  }
}

// Plays traces on the net. Silent transitions fire only to bring a token to where one is needed.
class Player {
 public:
  explicit Player(const Net& net)
      : tokens_(net.places), silent_into_(net.places), tried_(net.places), by_activity_(kMostActivities) {
    for (const auto& transition : net.transitions) {
      if (transition.activity >= 0) by_activity_[static_cast<size_t>(transition.activity)] = &transition;
      for (const size_t place : transition.activity < 0 ? transition.out : Places())
        silent_into_[place].push_back(&transition);
    }
  }

  // Takes the shortest way each time, and adds the tokens that are missing.
  Replay play(const Trace& trace) {
    load({0});
    counts_ = {1};
    for (const int activity : trace) {
      const Net::Transition* transition = by_activity_[static_cast<size_t>(activity)];
      // An activity that the model lacks is a transition between two places of its own.
      transition == nullptr
          ? void(counts_ = {counts_.produced + 1, counts_.consumed + 1, counts_.missing + 1, counts_.remaining + 1})
          : force(*transition);
    }
    force({-1, {1}, {}});
    for (const Int left : tokens_) counts_.remaining += left;
    return counts_;
  }

  // The shortest way may stay in a round of a loop where the trace began a new one. This follows every choice.
  bool fits(const Trace& trace) {
    std::set<Places> markings{{0}};
    for (const int activity : trace) {
      const Net::Transition* transition = by_activity_[static_cast<size_t>(activity)];
      std::set<Places> next;
      for (const auto& marking : markings) {
        if (transition == nullptr || next.size() > kMostMarkings) break;
        for (size_t loop = 0; loop <= transition->loop_ends.size(); ++loop) {
          load(marking);
          if ((loop > 0 && !bring(transition->loop_ends[loop - 1])) || !bring(transition->in[0])) continue;
          fire(*transition);
          next.insert(save());
        }
      }
      if (next.empty()) return false;
      markings = std::move(next);
    }
    return any(markings, [&](const Places& marking) {
      load(marking);
      return bring(1);
    });
  }

 private:
  static constexpr size_t kMostMarkings = 2000;
  static constexpr Int kOnPath = -1;

  void load(const Places& marking) {
    std::fill(tokens_.begin(), tokens_.end(), 0);
    for (const size_t place : marking) tokens_[place] = 1;
  }

  Places save() const {
    Places marking;
    for (size_t place = 0; place < tokens_.size(); ++place) {
      if (tokens_[place] > 0) marking.push_back(place);
    }
    return marking;
  }

  void fire(const Net::Transition& transition, Int times = 1) {
    for (const size_t place : transition.in) tokens_[place] -= times;
    for (const size_t place : transition.out) tokens_[place] += times;
    counts_.consumed += times * count_of(transition.in);
    counts_.produced += times * count_of(transition.out);
  }

  void force(const Net::Transition& transition) {
    if (!bring(transition.in[0])) {
      ++counts_.missing;
      ++tokens_[transition.in[0]];
    }
    fire(transition);
  }

  bool bring(size_t place) {
    ++round_;
    effort_ = 20 * tokens_.size() + 1000;
    fired_.clear();
    return search(place);
  }

  // Backwards from the place. A place that gave nothing is not tried again until some token has moved.
  bool search(size_t place) {
    if (tokens_[place] > 0) return true;
    if (tried_[place] == kOnPath || tried_[place] == round_ || effort_ == 0) return false;
    --effort_;
    tried_[place] = kOnPath;
    for (const Net::Transition* transition : silent_into_[place]) {
      const size_t kept = fired_.size();
      const auto& in = transition->in;
      if (std::all_of(in.begin(), in.end(), [&](size_t source) { return search(source); }) &&
          !any(in, [&](size_t source) { return tokens_[source] == 0; })) {
        fire(*fired_.emplace_back(transition));
        tried_[place] = round_++;
        return true;
      }
      for (; fired_.size() > kept; fired_.pop_back()) fire(*fired_.back(), -1);
    }
    tried_[place] = round_;
    return false;
  }

  std::vector<Int> tokens_;
  std::vector<std::vector<const Net::Transition*>> silent_into_;
  std::vector<Int> tried_;
  std::vector<const Net::Transition*> by_activity_, fired_;
  Replay counts_;
  Int round_ = 0;
  size_t effort_ = 0;
};

}  // namespace

Net net_of(const Tree& tree) {
  Net net;
  build(net, tree, 0, 1, {});
  return net;
}

double Replay::fitness() const {
  const auto share = [](Int part, Int whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  return 1 - (share(missing, consumed) + share(remaining, produced)) / 2;
}

Replay replay(const Net& net, const Variants& log) {
  Player player(net);
  Replay total;
  for (const auto& [trace, count] : log) {
    const Replay one = player.play(trace);
    const bool fits = (one.missing == 0 && one.remaining == 0) || player.fits(trace);
    total.cases += count;
    total.fitting_cases += fits ? count : 0;
    total.produced += count * one.produced;
    total.consumed += count * one.consumed;
    total.missing += fits ? 0 : count * one.missing;
    total.remaining += fits ? 0 : count * one.remaining;
  }
  return total;
}

}  // namespace cs::mining
