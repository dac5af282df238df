// What the views draw: the clusters' data, with how fresh and how trustworthy it is. Moments are on
// this machine's clock.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/time.h"

namespace cs {

/// A trouble that did not stop the refresh.
struct Warning {
  enum class Source { Config, Vpn, Cluster };

  Source source = Source::Cluster;
  std::string text;
};

/// The age past which data counts as old, in every front end, when it is read at that interval.
constexpr seconds stale_after(seconds interval) { return interval + 1min; }

/// How current a part is that may fail or lag by itself, while the nodes are fresh.
struct Currency {
  /// Empty while the part is unknown.
  std::optional<sys_seconds> read_at;
  /// The last try to read it failed.
  bool failed = false;
  /// It is known, but has failed or was read well before the nodes.
  bool is_old = false;
};

struct Report {
  /// What `--cluster` takes.
  std::string id;
  std::string title;
  /// Among the config's clusters, from 1. It is 0 where there is only one.
  int64_t place = 0;
  SchedulerTerms terms;

  std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
  Summary summary;

  /// When the nodes were read. Empty when they never were.
  std::optional<sys_seconds> read_at;
  Currency own_jobs;
  Currency queue;
  sys_seconds now;
  /// Between reads of the nodes, pacing included.
  seconds interval = 0s;
  Failure failure;
  std::vector<Warning> warnings;

  VpnState vpn;
  bool vpn_configured = false;
  bool vpn_connectable = false;

  bool show_nodes = false;
  bool gpu_only = true;
  bool show_jobs = true;
  bool demo = false;

  seconds stale_after() const { return cs::stale_after(interval); }
  /// There is data, but it is left from before a failure. Being overdue is a failure too.
  bool is_stale() const { return failure && read_at; }
  const std::string& title_or_id() const { return title.empty() ? id : title; }

  void warn(std::string text, Warning::Source source = Warning::Source::Cluster) {
    warnings.push_back({.source = source, .text = std::move(text)});
  }
  std::vector<std::string> warning_texts() const {
    std::vector<std::string> texts;
    texts.reserve(warnings.size());
    for (const Warning& warning : warnings) {
      texts.push_back(warning.text);
    }
    return texts;
  }
};

/// All the clusters, and what is common to their display.
struct Overview {
  /// At least one.
  std::vector<Report> clusters;
  Language language = Language::English;
  /// Set while `serve` runs.
  std::string dashboard_url;
};

}  // namespace cs
