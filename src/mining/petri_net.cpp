#include <utility>

#include "cluster_status/mining/discovery.h"

namespace cs::mining {
namespace {

class NetBuilder {
 public:
  /// Makes the tree lead from the place `in` to the place `out`.
  void add(const ProcessTree& tree, size_t in, size_t out) {
    switch (tree.kind) {
      case ProcessTree::Kind::Silent:
      case ProcessTree::Kind::Leaf:
        net_.transitions.push_back(
            {.activity = tree.activity, .in = {in}, .out = {out}, .loop_ends = loop_ends_});
        break;
      case ProcessTree::Kind::Choice:
        for (const ProcessTree& child : tree.children) {
          add(child, in, out);
        }
        break;
      case ProcessTree::Kind::Sequence:
        add_sequence(tree, in, out);
        break;
      case ProcessTree::Kind::Parallel:
        add_parallel(tree, in, out);
        break;
      case ProcessTree::Kind::Loop:
        add_loop(tree, in, out);
        break;
    }
  }

  PetriNet finish() { return std::move(net_); }

 private:
  size_t new_place() { return net_.place_count++; }

  void add_silent(PetriNet::Places in, PetriNet::Places out) {
    net_.transitions.push_back({.in = std::move(in), .out = std::move(out)});
  }

  void add_sequence(const ProcessTree& tree, size_t in, size_t out) {
    for (const ProcessTree& child : tree.children) {
      const size_t next = &child == &tree.children.back() ? out : new_place();
      add(child, in, next);
      in = next;
    }
  }

  void add_parallel(const ProcessTree& tree, size_t in, size_t out) {
    PetriNet::Places starts;
    PetriNet::Places ends;
    for (const ProcessTree& child : tree.children) {
      starts.push_back(new_place());
      ends.push_back(new_place());
      add(child, starts.back(), ends.back());
    }
    add_silent({in}, starts);
    add_silent(ends, {out});
  }

  void add_loop(const ProcessTree& tree, size_t in, size_t out) {
    const size_t start = new_place();
    const size_t end = new_place();
    loop_ends_.push_back(end);
    add(tree.children[0], start, end);
    loop_ends_.back() = start;
    add(tree.children[1], end, start);
    loop_ends_.pop_back();
    // These come after the way back, so that the replay tries the innermost loop first.
    add_silent({in}, {start});
    add_silent({end}, {out});
  }

  PetriNet net_;
  PetriNet::Places loop_ends_;
};

}  // namespace

PetriNet net_of(const ProcessTree& tree) {
  NetBuilder builder;
  builder.add(tree, PetriNet::kStart, PetriNet::kEnd);
  return builder.finish();
}

}  // namespace cs::mining
