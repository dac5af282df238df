#include <stdexcept>
#include <string_view>

#include "cluster_status/net/redis.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"

namespace cs::net {

RedisAddress read_redis_url(std::string_view url) {
  if (!consume_prefix(url, "redis://") && contains(url, "://")) {
    throw std::runtime_error("REDIS_URL must start with redis://");
  }

  RedisAddress address;
  if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
    std::string_view secret = url.substr(0, at);
    if (contains(secret, ':')) {
      address.user = url_decode(take_until(secret, ':'));
    }
    address.password = url_decode(secret);
    url.remove_prefix(at + 1);
  }

  std::string_view port = take_until(url, '/');
  address.host = take_host(port);
  if (!port.empty()) {
    address.port = parse_count(port).value_or(0);
  }
  if (!url.empty()) {
    address.database = parse_count(url).value_or(-1);
  }

  const bool host_is_plain = !address.host.empty() && has_only_word_characters(address.host, ".-:");
  if (!host_is_plain || address.port < 1 || address.port > 65535 || address.database < 0) {
    throw std::runtime_error("REDIS_URL must look like redis://:PASSWORD@HOST:PORT/DB");
  }
  return address;
}

}  // namespace cs::net
