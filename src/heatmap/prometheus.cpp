#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/model/job.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "exporters.h"
#include "prometheus_client.h"
#include "use_sources.h"

namespace cs::heatmap {
namespace {

constexpr size_t kMostExactQueries = 32;

/// One query answers for every card.
struct QuerySpan {
  sys_seconds end;
  /// 0 asks for the last sample.
  seconds length = 0s;

  bool operator<(const QuerySpan& other) const {
    return std::tie(end, length) < std::tie(other.end, other.length);
  }
};

QuerySpan span_of(const history::UseWindow& window) {
  return {.end = window.to, .length = window.latest ? 0s : std::max(1s, window.to - window.from)};
}

// The next lower step of a ladder that rises by a quarter. A window that is shortened never reaches
// into the job before.
seconds rounded_down_length(seconds length) {
  seconds rung = 1s;
  while (rung + 1s + rung / 4 <= length) {
    rung += 1s + rung / 4;
  }
  return rung;
}

/// What one exporter has of one node, in one answer.
struct NodeSeries {
  std::vector<Device> devices;
  /// For each of those. Several are as a rule one card that is scraped twice.
  std::vector<std::vector<const Series*>> series;

  void add(const Device& device, const Series& one) {
    const auto key_of = [](const Device& of) {
      return std::tie(of.bus_place, of.file_place, of.slice);
    };
    const auto same = std::ranges::find(devices, key_of(device), key_of);
    if (same == devices.end()) {
      devices.push_back(device);
      series.push_back({&one});
    } else {
      series[static_cast<size_t>(same - devices.begin())].push_back(&one);
    }
  }

  // An exporter may list a card beside its slices.
  void mark_sliced_cards() {
    for (Device& card : devices) {
      card.is_sliced = !card.slice && std::ranges::any_of(devices, [&](const Device& other) {
        return other.slice && other.bus_place == card.bus_place &&
               other.file_place == card.file_place;
      });
    }
  }
};

using SeriesByNode = std::map<std::pair<Exporter, std::string>, NodeSeries>;

// Unknown where the card was replaced within the span, or another cluster has had such a node.
std::optional<double> value_of_card(const std::vector<const Series*>& all) {
  double sum = 0;
  for (const Series* series : all) {
    if (uuid_of(*series) != uuid_of(*all.front()) ||
        series->label("cluster") != all.front()->label("cluster") ||
        !is_plausible_percent(percent_of(*series))) {
      return std::nullopt;
    }
    sum += percent_of(*series);
  }
  return sum / static_cast<double>(all.size());
}

class PrometheusSource final : public SiteSource {
 public:
  PrometheusSource(const refresh::Cluster& cluster, CardMatcher& matcher)
      : client_(cluster), settings_(cluster.settings), matcher_(matcher) {
    const sys_seconds now = os::now();
    const std::vector<Series> latest = client_.query(survey_query(client_), now);
    learn_what_is_in_use(latest);
    if (in_use_.exporters.contains(Exporter::Agent) ||
        in_use_.exporters.contains(Exporter::NvidiaSmi)) {
      learn_identities(client_.query(identity_query(client_), now));
    }

    SeriesByNode by_node = sort_by_node(latest);
    for (const auto& [key, node] : by_node) {
      check_for_namesakes(key.second, node);
    }
    for (const auto& [card, value] : values_by_card(by_node)) {
      count_measured_card(measured_, card);
    }
  }

  MeasuredNodes measured_nodes() const override { return measured_; }

  history::UseAnswers ask(const std::vector<history::UseWindow>& windows) override {
    std::map<QuerySpan, size_t> uses;
    for (const history::UseWindow& window : windows) {
      ++uses[span_of(window)];
    }

    std::map<QuerySpan, std::map<CardId, double>> results;
    history::UseAnswers answers;
    for (const history::UseWindow& window : windows) {
      QuerySpan span = span_of(window);
      // Each job has its own start. With many, only the spans that many cards share stay exact.
      const bool is_rare =
          uses.size() > kMostExactQueries && uses.at(span) * kMostExactQueries < windows.size();
      if (is_rare && span.length > 0s) {
        span.length = rounded_down_length(span.length);
      }

      if (!results.contains(span)) {
        results[span] = values_over(span);
      }
      const CardId card{.node = matcher_.name_of(window.node), .index = window.gpu};
      const double* value = find_value(results[span], card);
      answers.push_back(value == nullptr ? std::nullopt : std::optional(*value));
    }
    return answers;
  }

  std::vector<std::string> notes() const override {
    if (!namesakes_.empty()) return {namesake_note_};
    if (has_met_a_node_) return {};
    if (!example_host_.empty()) {
      return {
          fmt::format("Prometheus has GPUs, but none of its hosts, such as \"{}\", is a node of "
                      "this cluster",
                      excerpt(example_host_))};
    }
    const std::string& selector = settings_.prometheus_selector;
    return {fmt::format("Prometheus has no recent series of a GPU exporter that we know{}",
                        selector.empty() ? "" : " with " + excerpt(selector))};
  }

 private:
  void learn_identities(const std::vector<Series>& identities) {
    for (const Series& identity : identities) {
      const auto host = host_of(identity, matcher_);
      const auto place = told_bus_place(identity);
      if (!host || !place) continue;
      if (uuid_of(identity).empty()) {
        matcher_.learn_number(host->name, *place, told_scheduler_number(identity));
      } else {
        places_by_uuid_[{host->name, std::string(uuid_of(identity))}] = *place;
      }
    }
  }

  void learn_what_is_in_use(const std::vector<Series>& latest) {
    for (const Series& series : latest) {
      in_use_.exporters.insert(exporter_of(series));
      const auto host = host_of(series, matcher_);
      if (host) {
        add_unique(in_use_.host_labels, host->label);
      }
      if (example_host_.empty()) {
        example_host_ = first_non_empty({host ? host->name : "", series.label("instance"), "?"});
      }
    }
  }

  SeriesByNode sort_by_node(const std::vector<Series>& all) {
    SeriesByNode by_node;
    for (const Series& series : all) {
      const auto host = host_of(series, matcher_);
      if (!host) continue;
      has_met_a_node_ = has_met_a_node_ || matcher_.node_of(host->name) != nullptr;
      Device device = device_of(series);
      if (exporter_of(series) == Exporter::NvidiaSmi) {
        const std::pair card(host->name, std::string(uuid_of(series)));
        if (const int64_t* place = find_value(places_by_uuid_, card)) {
          device.bus_place = *place;
        }
      }
      by_node[{exporter_of(series), host->name}].add(device, series);
    }
    return by_node;
  }

  void check_for_namesakes(const std::string& name, const NodeSeries& node) {
    const Series& first_of_node = *node.series.front().front();
    for (size_t i = 0; i < node.devices.size(); ++i) {
      if (!node.devices[i].bus_place && !node.devices[i].file_place) continue;
      for (const Series* series : node.series[i]) {
        const bool is_same_cluster = series->label("cluster") == first_of_node.label("cluster");
        const Series& other = is_same_cluster ? *node.series[i].front() : first_of_node;
        if (const std::string_view label = label_that_tells_apart(other, *series); !label.empty()) {
          add_namesake(name, label, other, *series);
        }
      }
    }
  }

  void add_namesake(const std::string& name, std::string_view label, const Series& one,
                    const Series& other) {
    if (namesakes_.empty()) {
      namesake_note_ = fmt::format(
          "Prometheus has more than one {}, with {} \"{}\" and \"{}\", so such nodes have no "
          "figures. Choose with PROMETHEUS_SELECTOR",
          excerpt(name), excerpt(label), excerpt(one.label(label)), excerpt(other.label(label)));
    }
    namesakes_.insert(name);
  }

  std::map<CardId, double> values_by_card(SeriesByNode& by_node) {
    std::map<CardId, double> values;
    for (auto& [key, node] : by_node) {
      const std::string& name = key.second;
      if (namesakes_.contains(name)) continue;
      node.mark_sliced_cards();
      const CardNumbers squares = matcher_.squares_of(name, node.devices);
      for (size_t i = 0; i < squares.size(); ++i) {
        const auto square = squares[i];
        if (const auto value = value_of_card(node.series[i]); value && square) {
          values.try_emplace({.node = name, .index = *square}, *value);
        }
      }
    }
    return values;
  }

  std::map<CardId, double> values_over(QuerySpan span) {
    const std::vector<Series> answer =
        client_.query(utilisation_query(client_, span.length, in_use_), span.end);
    SeriesByNode by_node = sort_by_node(answer);
    return values_by_card(by_node);
  }

  PrometheusClient client_;
  const Settings& settings_;
  CardMatcher& matcher_;

  SeriesInUse in_use_;
  /// By node and UUID, the place on the bus.
  std::map<std::pair<std::string, std::string>, int64_t> places_by_uuid_;
  MeasuredNodes measured_;

  /// The names that several machines have.
  std::set<std::string> namesakes_;
  std::string namesake_note_;
  bool has_met_a_node_ = false;
  std::string example_host_;
};

}  // namespace

std::unique_ptr<SiteSource> open_prometheus(const refresh::Cluster& cluster, CardMatcher& matcher) {
  return std::make_unique<PrometheusSource>(cluster, matcher);
}

}  // namespace cs::heatmap
