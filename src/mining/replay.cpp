#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "cluster_status/mining/discovery.h"
#include "cluster_status/mining/event_log.h"
#include "cluster_status/text/collections.h"

namespace cs::mining {
namespace {

using Transition = PetriNet::Transition;
/// The places that have a token.
using Marking = PetriNet::Places;

/// Plays traces on a net. Silent transitions fire only to bring a token to where one is needed.
class TokenGame {
 public:
  explicit TokenGame(const PetriNet& net)
      : tokens_(net.place_count),
        silent_into_(net.place_count),
        tried_in_round_(net.place_count),
        by_activity_(kMostActivities) {
    for (const Transition& transition : net.transitions) {
      if (transition.activity) {
        by_activity_[*transition.activity] = &transition;
        continue;
      }
      for (const size_t place : transition.out) {
        silent_into_[place].push_back(&transition);
      }
    }
  }

  /// It takes the shortest way each time, and adds the tokens that are missing.
  Replay play(const Trace& trace) {
    set_marking({PetriNet::kStart});
    counts_ = {.produced = 1};
    for (const Activity activity : trace) {
      if (const Transition* transition = by_activity_[activity]) {
        fire_by_force(*transition);
        continue;
      }
      // An activity that the model lacks is a transition between two places of its own.
      ++counts_.produced;
      ++counts_.consumed;
      ++counts_.missing;
      ++counts_.remaining;
    }
    fire_by_force({.in = {PetriNet::kEnd}});
    for (const int64_t left : tokens_) {
      counts_.remaining += left;
    }
    return counts_;
  }

  /// The shortest way may stay in a round of a loop where the trace began a new one. This follows
  /// every choice.
  bool can_fit(const Trace& trace) {
    std::set<Marking> markings{{PetriNet::kStart}};
    for (const Activity activity : trace) {
      if (by_activity_[activity] == nullptr) return false;
      markings = markings_after(markings, *by_activity_[activity]);
    }
    return std::ranges::any_of(markings, [&](const Marking& marking) {
      set_marking(marking);
      return bring_token(PetriNet::kEnd);
    });
  }

 private:
  static constexpr size_t kMostMarkings = 2000;
  /// In place of a round, for a place that the search is passing through.
  static constexpr int64_t kOnPath = -1;

  std::set<Marking> markings_after(const std::set<Marking>& markings,
                                   const Transition& transition) {
    std::set<Marking> after;
    const auto try_to_fire = [&] {
      if (!bring_token(transition.in.front())) return;
      fire(transition);
      after.insert(current_marking());
    };
    for (const Marking& marking : markings) {
      if (after.size() > kMostMarkings) break;
      set_marking(marking);
      try_to_fire();
      for (const size_t loop_end : transition.loop_ends) {
        set_marking(marking);
        if (bring_token(loop_end)) {
          try_to_fire();
        }
      }
    }
    return after;
  }

  void set_marking(const Marking& marking) {
    std::ranges::fill(tokens_, 0);
    for (const size_t place : marking) {
      tokens_[place] = 1;
    }
  }

  Marking current_marking() const {
    Marking marking;
    for (size_t place = 0; place < tokens_.size(); ++place) {
      if (tokens_[place] > 0) {
        marking.push_back(place);
      }
    }
    return marking;
  }

  // Firing -1 times takes a firing back.
  void fire(const Transition& transition, int64_t times = 1) {
    for (const size_t place : transition.in) {
      tokens_[place] -= times;
    }
    for (const size_t place : transition.out) {
      tokens_[place] += times;
    }
    counts_.consumed += times * count_of(transition.in);
    counts_.produced += times * count_of(transition.out);
  }

  void fire_by_force(const Transition& transition) {
    const size_t place = transition.in.front();
    if (!bring_token(place)) {
      ++counts_.missing;
      ++tokens_[place];
    }
    fire(transition);
  }

  bool bring_token(size_t place) {
    ++round_;
    effort_left_ = 20 * tokens_.size() + 1000;
    fired_.clear();
    return search_back(place);
  }

  // A place that gave nothing is not tried again until some token has moved, which begins a new
  // round.
  bool search_back(size_t place) {
    if (tokens_[place] > 0) return true;
    int64_t& tried = tried_in_round_[place];
    if (tried == kOnPath || tried == round_ || effort_left_ == 0) return false;
    --effort_left_;

    tried = kOnPath;
    const bool found = std::ranges::any_of(silent_into_[place], [&](const Transition* transition) {
      return enable_and_fire(*transition);
    });
    tried = round_;
    if (found) {
      ++round_;
    }
    return found;
  }

  // Where it fails, it takes back all that it fired on the way.
  bool enable_and_fire(const Transition& transition) {
    const size_t fired_before = fired_.size();
    const bool all_brought =
        std::ranges::all_of(transition.in, [&](size_t source) { return search_back(source); });
    // Bringing one token may have used up another.
    if (all_brought &&
        std::ranges::none_of(transition.in, [&](size_t source) { return tokens_[source] == 0; })) {
      fire(transition);
      fired_.push_back(&transition);
      return true;
    }
    while (fired_.size() > fired_before) {
      fire(*fired_.back(), -1);
      fired_.pop_back();
    }
    return false;
  }

  // By place.
  std::vector<int64_t> tokens_;
  std::vector<std::vector<const Transition*>> silent_into_;
  std::vector<int64_t> tried_in_round_;

  std::vector<const Transition*> by_activity_;
  std::vector<const Transition*> fired_;
  Replay counts_;
  int64_t round_ = 0;
  size_t effort_left_ = 0;
};

double share_of(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

double Replay::fitness() const {
  return 1 - (share_of(missing, consumed) + share_of(remaining, produced)) / 2;
}

Replay replay_log(const PetriNet& net, const Variants& log) {
  TokenGame game(net);
  Replay total;
  for (const auto& [trace, count] : log) {
    const Replay one = game.play(trace);
    total.produced += count * one.produced;
    total.consumed += count * one.consumed;
    if ((one.missing == 0 && one.remaining == 0) || game.can_fit(trace)) {
      total.fitting_cases += count;
    } else {
      total.missing += count * one.missing;
      total.remaining += count * one.remaining;
    }
  }
  return total;
}

}  // namespace cs::mining
