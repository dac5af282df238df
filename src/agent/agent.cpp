#include "cluster_status/agent/agent.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/net/http.h"
#include "cluster_status/net/redis.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "metrics.h"
#include "sample.h"
#include "sample_json.h"
#include "sampler.h"

namespace cs::agent {
namespace {

constexpr int64_t kMetricsPort = 9839;
constexpr std::string_view kFindingJobs = "Finding jobs";

NodeSample first_sample(Sampler& sampler) {
  sampler.warm_up();
  os::sleep_for(250ms);
  return sampler.sample();
}

/// Tells of a trouble when it begins and when it ends, and not at every pass.
class TroubleLog {
 public:
  explicit TroubleLog(std::string_view subject) : subject_(subject) {}

  /// It is empty when all is well.
  void update(const std::string& trouble) {
    if (trouble == last_) return;
    last_ = trouble;
    os::print_error(trouble.empty() ? fmt::format("{} works again\n", subject_)
                                    : printable(trouble) + "\n");
  }

 private:
  std::string_view subject_;
  std::string last_;
};

// Returns the trouble, if any. Each write has a connection of its own, so that nothing goes stale
// when Redis restarts, and thousands of nodes hold none open.
std::string publish_to_redis(const AgentConfig& config, const NodeSample& sample) {
  try {
    const std::string line = to_json_line(node_sample_json(sample, config.expire_time));
    net::Redis(config.redis).set(sample.name, trim(line), config.expire_time);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

std::string sample_node_once(const scheduler::ComputeNode& node, const AgentOptions& options) {
  Sampler sampler(node, options.location, options.config.overloaded_passes);
  const NodeSample sample = first_sample(sampler);
  TroubleLog(kFindingJobs).update(sample.job_error);
  return to_json_line(node_sample_json(sample, options.config.expire_time));
}

void run_agent(const scheduler::ComputeNode& node, const AgentOptions& options) {
  Sampler sampler(node, options.location, options.config.overloaded_passes);
  // Only this thread writes the sample. The mutex keeps the server's threads off it meanwhile.
  std::mutex mutex;
  NodeSample sample = first_sample(sampler);

  const auto serve_metrics = [&](const net::HttpRequest& request) -> net::HttpResponse {
    if (request.path != "/metrics") return {.status = 404, .body = "See /metrics\n"};
    const std::lock_guard guard(mutex);
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = node_sample_metrics(sample)};
  };
  std::optional<net::HttpServer> server;
  if (!options.listen.empty()) {
    server.emplace(net::ListenOptions{.address = options.listen, .default_port = kMetricsPort},
                   serve_metrics);
    os::print_error(fmt::format("Metrics are at {}metrics\n", server->url()));
  }

  TroubleLog redis_log("Redis");
  TroubleLog gpu_log("nvidia-smi");
  TroubleLog job_log(kFindingJobs);
  os::steady_time next_pass = os::steady_now();
  // A sample that a stop has cut short is never published.
  while (!os::stop_requested()) {
    if (!options.no_redis) {
      redis_log.update(publish_to_redis(options.config, sample));
    }
    gpu_log.update(sample.gpu_error);
    job_log.update(sample.job_error);

    next_pass = std::max(next_pass + options.config.sleep_time, os::steady_now());
    if (!os::sleep_for(next_pass - os::steady_now())) return;
    NodeSample fresh = sampler.sample();
    const std::lock_guard guard(mutex);
    sample = std::move(fresh);
  }
}

}  // namespace cs::agent
