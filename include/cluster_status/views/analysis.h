// What mining found: as text, JSON, a Petri net, and a page of charts.
#pragma once

#include "cluster_status/mining/analysis.h"
#include "cluster_status/text/json.h"

namespace cs::views {

/// "seq(a, xor(b, τ))".
std::string tree_text(const mining::Tree& tree, const Strings& activities);
std::string net_pnml(const mining::Analysis& analysis);
std::string net_dot(const mining::Analysis& analysis);
/// The directly-follows graph's strongest edges.
std::string graph_dot(const mining::Analysis& analysis);

/// Names and values, for people. `jobs` may be empty, here and below.
std::vector<Strings> summary_rows(const mining::Analysis& analysis, const std::vector<LoggedJob>& jobs);
/// With a header.
std::vector<Strings> edge_rows(const mining::Analysis& analysis, size_t most);
std::vector<Strings> batch_rows(const mining::Analysis& analysis, size_t most);
std::string analysis_text(const mining::Analysis& analysis, const std::vector<LoggedJob>& jobs);
Json analysis_json(const mining::Analysis& analysis, const std::vector<LoggedJob>& jobs);

struct AnalysisPage {
  /// Graphviz's drawings; empty without it.
  std::string net_svg, graph_svg;
  /// Name and address.
  std::vector<std::pair<std::string, std::string>> downloads;
  /// The served page's parameters and their values; empty for a file.
  std::vector<std::pair<std::string, std::string>> form;
};
std::string analysis_page(const mining::Analysis& analysis, const std::vector<LoggedJob>& jobs,
                          const AnalysisPage& extras);
/// The latest events, reloading by itself.
std::string events_page(const std::vector<LoggedJob>& jobs, const Strings& notes);

}  // namespace cs::views
