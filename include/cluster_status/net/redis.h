// A small Redis client over hiredis. Failures throw `std::runtime_error`, and never name the
// password.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs::net {

struct RedisAddress {
  std::string host = "localhost";
  int64_t port = 6379;
  std::string user;
  std::string password;
  int64_t database = 0;
  milliseconds timeout = 1s;
};

/// redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]. The scheme may be left out.
RedisAddress read_redis_url(std::string_view url);

class Redis {
 public:
  /// With a `socket`, it talks over that in place of connecting, and closes it.
  explicit Redis(const RedisAddress& address, std::optional<int> socket = std::nullopt);

  void set(std::string_view key, std::string_view value, seconds expiry);
  /// One value a key, which is empty where there is none.
  std::vector<std::string> get_all(const std::vector<std::string>& keys);
  /// Only some where there are very many, and none where the account may not list them.
  std::vector<std::string> list_keys();

 private:
  struct Connection;

  std::shared_ptr<Connection> connection_;
};

}  // namespace cs::net
