// In place of http.cpp and redis.cpp, for a build without their libraries.

#include <unistd.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/net/http.h"
#include "cluster_status/net/redis.h"
#include "cluster_status/text/time.h"

namespace cs::net {
namespace {

[[noreturn]] void refuse_without(std::string_view feature) {
  throw std::runtime_error(
      fmt::format("This build has no {} support (CLUSTER_STATUS_EXTRAS is off)", feature));
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real constructor keeps both.
HttpServer::HttpServer(ListenOptions /*options*/, Handler /*handler*/) { refuse_without("HTTP"); }

HttpResponse http_get(const HttpService& /*service*/, const std::string& /*path*/,
                      const Parameters& /*parameters*/) {
  refuse_without("HTTP");
}

Redis::Redis(const RedisAddress& /*address*/, std::optional<int> socket) {
  if (socket) {
    close(*socket);
  }
  refuse_without("Redis");
}

void Redis::set(std::string_view /*key*/, std::string_view /*value*/, seconds /*expiry*/) {
  refuse_without("Redis");
}

std::vector<std::string> Redis::get_all(const std::vector<std::string>& /*keys*/) {
  refuse_without("Redis");
}

std::vector<std::string> Redis::list_keys() { refuse_without("Redis"); }

}  // namespace cs::net
