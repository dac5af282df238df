// Noded's INI file.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs {

struct AgentConfig {
  std::string redis_host = "localhost", redis_auth;
  double redis_port = 6379, redis_db = 0, redis_timeout = 1, sleep_time = 30, expire_time = 300, rb_maxlen = 4;
  Strings warnings;
};

/// Throws `UsageError`, naming `path` and the line, for what would otherwise be guessed.
AgentConfig read_agent_config(View bytes, View path);

}  // namespace cs
