// What every command that reads a cluster shares: the choice of clusters, and reading them side by side.
#pragma once

#include "cluster_status/refresh/reading.h"
#include "options.h"

namespace cs::commands {

inline constexpr const char* kDemoNote = "Demo: all of this is made up";

struct Choice {
  bool demo = false, refresh = false;
  std::string cluster;
  void add_to(Options& options);
};

/// The config, narrowed to the chosen clusters.
struct Clusters {
  Config config;
  /// Each one's place in the file, from 1; 0 where the file has only one.
  std::vector<Int> places;
  /// Set when `--cluster` names none of them.
  std::string mistake;

  const Settings& first() const { return config.clusters.at(0); }
  size_t size() const { return config.clusters.size(); }
};

/// Never throws.
Clusters choose_quietly(const Choice& choice);
/// Throws `UsageError` for a cluster that is not there.
Clusters choose(const Choice& choice);

/// With notifications and history for whatever this call read itself.
refresh::Reading read_one(const Clusters& clusters, size_t index, const refresh::Ask& ask);
/// Once one cluster has good data, the others get `grace` milliseconds more, and then finish on their own.
std::vector<refresh::Reading> read_all(const Clusters& clusters, const refresh::Ask& ask, Int grace = 2000);
/// The first chosen cluster, fresh. Otherwise says why not, and ends the program with status 3.
refresh::Reading read_or_quit(const Clusters& clusters, refresh::Ask ask);

Overview overview_of(const Clusters& clusters, std::vector<Report> reports);
std::vector<Report> reports_of(const std::vector<refresh::Reading>& readings);
/// While `serve` runs it keeps this file fresh, with its address in it.
std::string dashboard_file(const Settings& settings);

/// On standard error.
void warn(View text);
void tell_failure(const Report& report, bool with_name);
/// To the file, by rename, or else to standard output.
void write_output(const std::string& path, View text);
void notify(const Settings& settings, const std::vector<Event>& events);

}  // namespace cs::commands
