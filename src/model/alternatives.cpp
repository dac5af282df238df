#include "alternatives.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/time.h"
#include "fit_hints.h"
#include "fit_option.h"

namespace cs {
namespace {

using Change = Alternative::Change;

// The site's names for the whole cards, the strongest first.
std::vector<std::string> types_by_strength(const Snapshot& snapshot) {
  std::map<std::string, std::pair<int64_t, int64_t>> merits;
  for (const Node& node : snapshot.nodes) {
    for (const GpuGroup& group : node.gpu_groups) {
      const GpuModel& model = snapshot.model_of(group);
      if (!group.mig) {
        merits.try_emplace(group.type, model.strength, model.least_vram);
      }
    }
  }
  std::vector<std::string> types;
  types.reserve(merits.size());
  for (const auto& [type, merit] : merits) {
    types.push_back(type);
  }
  std::ranges::stable_sort(types, std::greater<>(),
                           [&](const std::string& type) { return merits.at(type); });
  return types;
}

class AlternativeFinder {
 public:
  AlternativeFinder(ClusterSearch& search, const Request& request, const Fit& fit)
      : search_(search), request_(request), fit_(fit) {}

  std::vector<Alternative> find() {
    try_other_partitions();
    try_hinted(Change::Time, &Request::time, [](const FitHints& hints) {
      return hints.time ? std::optional<seconds>(hints.time->time) : std::nullopt;
    });
    try_fewer_gpus();
    try_other_types();
    try_hinted(Change::Nodes, &Request::min_nodes, std::mem_fn(&FitHints::nodes));
    try_hinted(Change::Cpus, &Request::cpus_per_task, std::mem_fn(&FitHints::cpus_per_task));
    try_hinted(Change::Memory, &Request::mem, std::mem_fn(&FitHints::mem));
    try_halves();

    std::ranges::stable_sort(found_, {}, [](const Alternative& alternative) {
      return std::pair(alternative.option.later.has_value(), is_last_resort(alternative.option));
    });
    found_.resize(std::min(found_.size(), kMostAlternatives));
    return found_;
  }

 private:
  bool has(Change change) const {
    return std::ranges::find(found_, change, &Alternative::change) != found_.end();
  }

  // A later start is worth a change only if it saves a tenth of the wait.
  bool is_sooner(const FitOption& option) const {
    const FitOption* waiting = fit_.soonest();
    if (!option.later || waiting == nullptr || !waiting->later) return true;
    const sys_seconds usual = waiting->later->time;
    return usual - option.later->time >=
           std::max<seconds>(kShortJob, (usual - search_.snapshot().now) / 10);
  }

  void offer(Change change, std::optional<FitOption> option) {
    if (option && is_sooner(*option)) {
      found_.push_back({.change = change, .option = std::move(*option)});
    }
  }

  // Of requests that come nearest first, the first that starts now without a grave drawback, or
  // else with one.
  void offer_first_of(Change change, const std::vector<Request>& requests) {
    std::optional<FitOption> fallback;
    for (const Request& request : requests) {
      std::vector<FitOption> options = search_.options_for(request);
      if (options.empty() || (options.front().mig && request_.gpu_type.empty())) continue;
      if (!is_last_resort(options.front())) {
        offer(change, std::move(options.front()));
        return;
      }
      if (!fallback) {
        fallback = std::move(options.front());
      }
    }
    offer(change, std::move(fallback));
  }

  // The values that the partitions' hints give, the largest first.
  template <class Value, class Hint>
  std::set<Value, std::greater<>> hinted_values(const Hint& hint_of) const {
    std::set<Value, std::greater<>> values;
    for (const FitRejection& rejection : fit_.rejected) {
      if (const std::optional<Value> value = hint_of(rejection.hints)) {
        values.insert(*value);
      }
    }
    return values;
  }

  template <class Value, class Hint>
  void try_hinted(Change change, std::optional<Value> Request::*field, const Hint& hint_of) {
    std::vector<Request> requests;
    for (const Value& value : hinted_values<Value>(hint_of)) {
      Request& request = requests.emplace_back(request_);
      request.*field = value;
      if (change == Change::Nodes) {
        request.max_nodes.reset();
      }
    }
    offer_first_of(change, requests);
  }

  void try_fewer_gpus() {
    std::vector<Request> requests;
    for (const int64_t count : hinted_values<int64_t>(std::mem_fn(&FitHints::gpus))) {
      if (auto request = with_gpus(request_, count)) {
        requests.push_back(std::move(*request));
      }
    }
    offer_first_of(Change::Gpus, requests);
  }

  void try_other_partitions() {
    if (request_.partitions.empty()) return;
    Request anywhere = request_;
    anywhere.partitions.clear();
    offer(Change::Partition, search_.soonest_option_for(anywhere));
  }

  void try_other_types() {
    if (request_.gpu_type.empty()) return;
    std::vector<Request> requests;
    for (const std::string& type : types_by_strength(search_.snapshot())) {
      if (has_name_part(type, request_.gpu_type)) continue;
      Request& request = requests.emplace_back(request_);
      request.gpu_type = type;
    }
    offer_first_of(Change::Type, requests);
  }

  // Where nothing smaller starts now, half of it may still start sooner.
  void try_halves() {
    if (found_.size() < kMostAlternatives && !has(Change::Gpus)) {
      if (const auto half = with_gpus(request_, gpus_asked(request_) / 2)) {
        offer(Change::Gpus, search_.soonest_option_for(*half));
      }
    }
    if (found_.size() < kMostAlternatives && !has(Change::Time) && request_.time >= 2h) {
      Request half = request_;
      half.time = std::chrono::floor<std::chrono::hours>(request_.time.value_or(0s) / 2);
      offer(Change::Time, search_.soonest_option_for(half));
    }
  }

  ClusterSearch& search_;
  const Request& request_;
  const Fit& fit_;
  std::vector<Alternative> found_;
};

}  // namespace

std::vector<Alternative> find_alternatives(ClusterSearch& search, const Request& request,
                                           const Fit& fit) {
  return AlternativeFinder(search, request, fit).find();
}

}  // namespace cs
