// A small Redis client over hiredis. Failures throw `std::runtime_error`, and never name the password.
#pragma once

#include <memory>

#include "cluster_status/text/strings.h"

namespace cs::telemetry {

struct RedisAddress {
  std::string host = "localhost", user, password;
  Int port = 6379, database = 0, timeout_ms = 1000;
};

/// redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]; the scheme may be left out.
RedisAddress read_redis_url(View url);

class Redis {
 public:
  /// With a `socket`, talks over that (and closes it) instead of connecting.
  explicit Redis(const RedisAddress& address, int socket = -1);
  void set(View key, View value, Int expire_seconds);
  /// One value a key, empty where there is none; a thousand keys to a command.
  Strings get_all(const Strings& keys);

 private:
  std::shared_ptr<void> context_;
};

}  // namespace cs::telemetry
