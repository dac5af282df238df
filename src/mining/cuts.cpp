#include "cuts.h"

#include <unordered_map>

namespace cs::mining {
namespace {

using Kind = Tree::Kind;
using Parts = std::vector<Set>;

// The connected components among `left`, where `neighbours` gives a symmetric relation.
template <class Neighbours>
Parts components(const Graph& graph, Set left, Neighbours neighbours) {
  Parts parts;
  for (const size_t seed : graph.activities) {
    if (!left[seed]) continue;
    Set& part = parts.emplace_back();
    left.reset(seed);
    for (std::vector<size_t> open{seed}; !open.empty();) {
      const Set found = neighbours(open.back()) & left;
      part.set(open.back());
      open.pop_back();
      left &= ~found;
      if (found.any())
        std::copy_if(graph.activities.begin(), graph.activities.end(), std::back_inserter(open),
                     [&](size_t activity) { return found[activity]; });
    }
  }
  return parts;
}

// Activities stay together when each reaches the other, or neither does.
Parts sequence_parts(const Graph& graph, const Set& all) {
  Parts forward = graph.next;
  Parts backward = graph.previous;
  for (const size_t via : graph.activities) {
    for (const size_t from : graph.activities) {
      if (forward[from][via]) forward[from] |= forward[via];
      if (backward[from][via]) backward[from] |= backward[via];
    }
  }
  Parts parts = components(graph, all, [&](size_t activity) { return ~(forward[activity] ^ backward[activity]); });
  std::vector<std::pair<size_t, Set>> ranked;
  for (const auto& part : parts) {
    const size_t member = *std::find_if(graph.activities.begin(), graph.activities.end(),
                                        [&](size_t activity) { return part[activity]; });
    ranked.emplace_back((backward[member] & ~part).count(), part);
  }
  std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = ranked[i].second;
  return parts;
}

// Every part must be able to start a trace and to end one.
Parts parallel_parts(const Graph& graph, const Set& all) {
  Parts whole;
  Set lacking;
  for (const auto& part :
       components(graph, all, [&](size_t activity) { return ~(graph.next[activity] & graph.previous[activity]); })) {
    (part & graph.starts).any() && (part & graph.ends).any() ? whole.push_back(part) : void(lacking |= part);
  }
  if ((lacking & graph.starts).any() && (lacking & graph.ends).any()) {
    whole.push_back(lacking);
  } else if (!whole.empty()) {
    whole[0] |= lacking;
  }
  return whole;
}

// A way back is entered only from all of the ends, and leads only to all of the starts.
Parts loop_parts(const Graph& graph, const Set& all) {
  const Set rim = graph.starts | graph.ends;
  Set back;
  for (const auto& part : components(
           graph, all & ~rim, [&](size_t activity) { return graph.next[activity] | graph.previous[activity]; })) {
    const bool broken = any(graph.activities, [&](size_t activity) {
      const Set in = graph.previous[activity] & rim;
      const Set out = graph.next[activity] & rim;
      return part[activity] && ((in.any() && in != graph.ends) || (out.any() && out != graph.starts));
    });
    if (!broken) back |= part;
  }
  return back.none() ? Parts() : Parts{all & ~back, back};
}

// The cut points that keep the most events, by dynamic programming. Returns the part that each position falls in.
std::vector<size_t> best_stages(const Trace& trace, const Cut& cut) {
  std::vector<size_t> stages;
  stages.reserve(trace.size());
  for (const int activity : trace) stages.push_back(cut.part_of[static_cast<size_t>(activity)]);
  if (std::is_sorted(stages.begin(), stages.end())) return stages;
  // The longest subsequence that never goes back.
  std::vector<size_t> tails;
  std::vector<size_t> earlier(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    const auto place =
        std::upper_bound(tails.begin(), tails.end(), i, [&](size_t a, size_t b) { return stages[a] < stages[b]; });
    earlier[i] = place == tails.begin() ? npos : *(place - 1);
    place == tails.end() ? tails.push_back(i) : void(*place = i);
  }
  std::vector<size_t> kept(stages.size(), npos);
  for (size_t i = tails.back(); i != npos; i = earlier[i]) kept[i] = stages[i];
  return kept;
}

void split_loop(const Trace& trace, Int count, const Cut& cut, std::vector<Variants>& logs) {
  Trace run;
  size_t part = 0;
  for (const int activity : trace) {
    if (cut.part_of[static_cast<size_t>(activity)] != part) {
      logs[part][run] += count;
      run.clear();
      part = 1 - part;
    }
    run.push_back(activity);
  }
  logs[part][run] += count;
  if (part == 1) logs[0][{}] += count;
}

}  // namespace

Graph::Graph(const Variants& log, double noise) {
  size_t size = 0;
  for (const auto& [trace, count] : log)
    size = std::max(size, trace.empty() ? 0 : static_cast<size_t>(*std::max_element(trace.begin(), trace.end())) + 1);
  if (size == 0) return;
  std::unordered_map<size_t, Int> edges;
  std::vector<Int> first(size), last(size);
  Set present;
  for (const auto& [trace, count] : log) {
    for (size_t i = 0; i < trace.size(); ++i) {
      const auto activity = static_cast<size_t>(trace[i]);
      present.set(activity);
      (i == 0 ? first[activity] : edges[static_cast<size_t>(trace[i - 1]) * size + activity]) += count;
      if (i + 1 == trace.size()) last[activity] += count;
    }
  }
  std::vector<Int> strongest = last;
  for (const auto& [edge, count] : edges) strongest[edge / size] = std::max(strongest[edge / size], count);
  const auto stays = [&](Int count, Int best) {
    return count > 0 && static_cast<double>(count) >= noise * static_cast<double>(best);
  };
  next.resize(size);
  previous.resize(size);
  for (const auto& [edge, count] : edges)
    previous[edge % size][edge / size] = next[edge / size][edge % size] = stays(count, strongest[edge / size]);
  const Int best_start = *std::max_element(first.begin(), first.end());
  for (size_t activity = 0; activity < size; ++activity) {
    if (present[activity]) activities.push_back(activity);
    starts[activity] = stays(first[activity], best_start);
    ends[activity] = stays(last[activity], strongest[activity]);
  }
}

std::optional<Cut> find_cut(const Graph& graph) {
  Set all;
  for (const size_t activity : graph.activities) all.set(activity);
  for (const Kind kind : {Kind::Choice, Kind::Sequence, Kind::Parallel, Kind::Loop}) {
    const Parts parts =
        kind == Kind::Choice
            ? components(graph, all, [&](size_t activity) { return graph.next[activity] | graph.previous[activity]; })
        : kind == Kind::Sequence ? sequence_parts(graph, all)
        : kind == Kind::Parallel ? parallel_parts(graph, all)
                                 : loop_parts(graph, all);
    if (parts.size() < 2) continue;
    Cut cut{kind, std::vector<size_t>(graph.next.size()), parts.size()};
    for (const size_t activity : graph.activities)
      cut.part_of[activity] = static_cast<size_t>(
          std::find_if(parts.begin(), parts.end(), [&](const Set& part) { return part[activity]; }) - parts.begin());
    return cut;
  }
  return std::nullopt;
}

std::vector<Variants> split_log(const Variants& log, const Cut& cut) {
  std::vector<Variants> logs(cut.parts);
  std::vector<Trace> pieces(cut.parts);
  for (const auto& [trace, count] : log) {
    if (cut.kind == Kind::Loop) {
      split_loop(trace, count, cut, logs);
      continue;
    }
    const auto stages = cut.kind == Kind::Sequence ? best_stages(trace, cut) : std::vector<size_t>();
    for (size_t i = 0; i < trace.size(); ++i) {
      if (stages.empty() || stages[i] != npos) pieces[cut.part_of[static_cast<size_t>(trace[i])]].push_back(trace[i]);
    }
    const auto longest = std::max_element(pieces.begin(), pieces.end(),
                                          [](const Trace& a, const Trace& b) { return a.size() < b.size(); });
    for (size_t part = 0; part < cut.parts; ++part) {
      if (cut.kind != Kind::Choice || &pieces[part] == &*longest) logs[part][pieces[part]] += count;
      pieces[part].clear();
    }
  }
  return logs;
}

}  // namespace cs::mining
