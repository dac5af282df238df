// Which jobs to mine and how: what `export`, `analyze` and the server share.
#pragma once

#include "cluster_status/views/analysis.h"
#include "clusters.h"

namespace cs::commands {

/// Each parameter as it was typed, in a flag or an address.
struct Study {
  std::map<std::string, std::string> values{{"case", "job"},  {"since", ""},        {"until", ""},
                                            {"account", ""},  {"user", ""},         {"partition", ""},
                                            {"noise", "0.2"}, {"batch-size", "15"}, {"batch-window", "15m"}};
  bool pseudonyms = false;

  void add_filters_to(Options& options);
  bool filters() const;
  /// These throw `UsageError`, naming the parameter.
  mining::Notion notion() const;
  mining::Method method() const;
  /// Of the first chosen cluster, or with `all` of every cluster in its history file.
  std::vector<LoggedJob> jobs(const Clusters& clusters, bool all) const;
};

/// `format` is csv, xes or ocel.
std::string export_log(View format, const Study& study, const std::vector<LoggedJob>& jobs);
/// Through Graphviz. Throws when that fails.
std::string draw_graph(const std::string& dot);
/// With the drawings, where Graphviz is there and the model is small enough.
std::string mining_page(mining::Analysis analysis, const std::vector<LoggedJob>& jobs, views::AnalysisPage extras);

}  // namespace cs::commands
