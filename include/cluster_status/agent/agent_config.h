#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/net/redis.h"
#include "cluster_status/text/time.h"

namespace cs::agent {

/// Noded's INI file, with its keys and its defaults.
struct AgentConfig {
  net::RedisAddress redis;
  /// Between passes.
  milliseconds sleep_time = 30s;
  /// How long Redis keeps a value.
  seconds expire_time = 300s;
  /// For how many passes in a row some job must be overloaded before the node counts so.
  int64_t overloaded_passes = 4;
  std::vector<std::string> warnings;
};

/// Throws `UsageError`, naming `path` and the line, for what would otherwise have to be guessed.
AgentConfig read_agent_config(std::string_view bytes, std::string_view path);

/// Without a path, it reads Noded's usual file if that is there.
AgentConfig load_agent_config(const std::string& path);

}  // namespace cs::agent
