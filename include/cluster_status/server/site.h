// The pages of `serve`. docs/serve.md lists them.

#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cluster_status/net/http_message.h"
#include "cluster_status/refresh/clusters.h"
#include "cluster_status/server/shared_answers.h"
#include "cluster_status/web/route.h"

namespace cs::server {

// The pages that are the server's own. The other companions bring theirs.
std::vector<web::Route> summary_routes();
std::vector<web::Route> availability_routes();

class Site {
 public:
  /// The navigation has the order of the routes.
  Site(refresh::ClusterChoice choice, std::vector<web::Route> routes);

  /// It may be called from several threads. A browser gets a page that tells of any trouble. Other
  /// clients get that in plain text, through an exception.
  net::HttpResponse answer(const net::HttpRequest& request);

 private:
  net::HttpResponse draw(const web::Route& route, const net::HttpRequest& request) const;

  refresh::ClusterChoice choice_;
  std::vector<web::Route> routes_;
  SharedAnswers shared_;
  /// By path, for the routes that draw one page at a time.
  std::map<std::string, std::mutex> turns_;
};

}  // namespace cs::server
