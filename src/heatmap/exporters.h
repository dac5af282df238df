// The shapes in which exporters put a card's utilisation into Prometheus.

#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "card_matcher.h"
#include "cluster_status/model/card_identity.h"
#include "cluster_status/text/time.h"
#include "prometheus_client.h"

namespace cs::heatmap {

/// Where several measure one card, the first is believed.
enum class Exporter { Agent, Dcgm, Jobstats, NvidiaSmi };

// In these queries' answers, each series has a label that names its metric, for the functions
// below.

/// Every card's latest series, with all their labels.
std::string survey_query(const PrometheusClient& client);
/// What a server has, so that it is asked for no more.
struct SeriesInUse {
  /// Empty stands for all.
  std::set<Exporter> exporters;
  /// Those that name some host. Empty stands for all.
  std::vector<std::string> host_labels;
};

/// A card's mean over `length`, or with 0 its last sample. Its series are pooled, since labels such
/// as a job's come and go, and a container's id changes at each start.
std::string utilisation_query(const PrometheusClient& client, seconds length,
                              const SeriesInUse& in_use);
/// Series that tell a card's numbers, for `told_bus_place` and `told_scheduler_number`.
std::string identity_query(const PrometheusClient& client);

Exporter exporter_of(const Series& series);
double percent_of(const Series& series);
/// The series of `Exporter::NvidiaSmi` have no place, only a UUID.
Device device_of(const Series& series);
std::string_view uuid_of(const Series& series);
std::optional<int64_t> told_bus_place(const Series& identity);
std::optional<int64_t> told_scheduler_number(const Series& identity);

inline constexpr std::array<std::string_view, 4> kHostLabels{"node", "Hostname", "hostname",
                                                             "instance"};

struct SeriesHost {
  /// As `CardMatcher::name_of` gives it.
  std::string name;
  /// Of those above, the one that named it.
  std::string_view label;
};

/// By the first label that names one of the scheduler's nodes, or else any machine.
std::optional<SeriesHost> host_of(const Series& series, const CardMatcher& matcher);

/// The label that shows two series of one card to be of two machines. Empty where they may be of
/// one, as when it is scraped twice, or several pods share it.
std::string_view label_that_tells_apart(const Series& a, const Series& b);

}  // namespace cs::heatmap
