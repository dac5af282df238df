#pragma once

#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "cluster_status/net/http_message.h"
#include "cluster_status/os/clock.h"

namespace cs::server {

/// Lets many viewers of one address cost as much as one. Other addresses never wait for it.
class SharedAnswers {
 public:
  /// What `draw` gives or throws. It is not called if it runs for that key already, or did so
  /// within the last second.
  net::HttpResponse get(const std::string& key, const std::function<net::HttpResponse()>& draw);

 private:
  struct Entry {
    std::shared_future<net::HttpResponse> response;
    /// Empty while it is being drawn.
    std::optional<os::steady_time> done_at;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cs::server
