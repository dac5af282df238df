// What a companion hands to the server for each of its addresses.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cluster_status/html/page.h"
#include "cluster_status/model/report.h"
#include "cluster_status/net/http_message.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/time.h"
#include "cluster_status/web/query.h"

namespace cs::web {

/// A page without its frame, which the server adds.
struct View {
  int status = 200;
  std::string title;
  /// All of it is in live regions.
  std::string body_html;
  std::string_view css;
  /// The frame tells the age, the failure and the warnings of each.
  std::vector<Report> reports;
  // What it is to tell after those.
  std::vector<html::Age> ages;
  std::vector<html::Notice> notices;
  std::optional<seconds> reload;
};

/// A page, or a file that is sent as it is.
using Answer = std::variant<View, net::HttpResponse>;

/// A page notes a bad parameter in the query, and shows its form. A file throws `UsageError`.
using Handler = std::function<Answer(const refresh::ChosenClusters& clusters, Query& query)>;

struct Route {
  /// How the server spares the work of drawing it.
  enum class Cost {
    Low,
    /// One answer serves all who ask for the same address meanwhile, or within a second.
    High,
    /// The same, and since it holds every recorded job in memory, one is drawn at a time.
    AllJobs
  };

  std::string path;
  /// Its name in the navigation. Empty for a file.
  std::string label;
  /// All that it takes, besides the cluster.
  std::vector<std::string> parameters;
  /// Those that its links keep, where the other page has them here too.
  std::vector<std::string> shared_parameters;
  /// Without a cluster in its address it shows the first, and not all.
  bool defaults_to_first_cluster = false;
  Cost cost = Cost::High;
  Handler handler;
};

}  // namespace cs::web
