// The pages of `serve`. docs/serve.md lists them.

#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "cluster_status/net/http.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/clusters.h"

namespace cs::server {

/// A page's handler gets the clusters that the address chooses, and the other parameters. It throws
/// `UsageError` for a bad one.
using PageHandler = std::function<net::HttpResponse(const refresh::ChosenClusters& clusters,
                                                    const net::Parameters& parameters)>;

/// It has the summary and the availability by itself. Other companions' pages are added to it.
class Site {
 public:
  explicit Site(refresh::ClusterChoice choice);

  /// Call it before the first answer.
  void add_page(const std::string& path, PageHandler handler);

  /// It may be called from several threads.
  net::HttpResponse answer(const std::string& path, const net::Parameters& parameters);

 private:
  struct Page {
    PageHandler handler;
    /// It reads the history or Prometheus. So only one is drawn at a time, and its answer serves
    /// all who ask within a second.
    bool is_costly = true;
  };

  struct RecentAnswer {
    os::steady_time at;
    net::HttpResponse response;
  };

  net::HttpResponse draw(const Page& page, net::Parameters parameters) const;

  refresh::ClusterChoice choice_;
  std::map<std::string, Page> pages_;
  std::mutex mutex_;
  /// By path and parameters. Guarded by `mutex_`.
  std::map<std::pair<std::string, net::Parameters>, RecentAnswer> recent_;
};

}  // namespace cs::server
