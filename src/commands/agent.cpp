#include <mutex>

#include "cluster_status/config/agent_config.h"
#include "cluster_status/os/files.h"
#include "cluster_status/telemetry/http.h"
#include "cluster_status/telemetry/redis.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/node_sample.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

constexpr Int kMetricsPort = 9839;

AgentConfig load(const std::string& given) {
  const std::string path = given.empty() ? "conf/noded.conf" : given;
  const auto text = os::read_file(path, 1 << 20);
  if (!text && (!given.empty() || os::exists(path))) wrong_call("cannot read {}: {}", path, os::last_error());
  return read_agent_config(text.value_or(""), path);
}

// Says each trouble when it begins and when it ends, not at every pass.
void log_change(std::string& last, const std::string& now, View subject) {
  if (now != last) os::print_error(now.empty() ? fill("{} works again\n", subject) : printable(now) + "\n");
  last = now;
}

// A connection for each write: nothing goes stale when Redis restarts, and thousands of nodes hold none open.
std::string publish(const AgentConfig& config, const telemetry::NodeSample& sample) {
  const auto expiry = static_cast<Int>(config.expire_time);
  try {
    telemetry::Redis({config.redis_host, "", config.redis_auth, static_cast<Int>(config.redis_port),
                      static_cast<Int>(config.redis_db), static_cast<Int>(config.redis_timeout * 1000)})
        .set(sample.name, views::node_sample_json(sample, expiry).dump(), expiry);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

int agent(const Strings& arguments) {
  std::string path, listen;
  bool once = false, no_redis = false, json = false;
  telemetry::Host host;
  Options options(
      "agent [-c FILE]",
      "On a compute node: publishes each job's processes, memory, CPU and GPU use to Redis, in Noded's schema.");
  options.text("-c,--config", path, "Noded's INI file")
      .text("--node", host.node, "The node's name; picks its cgroups where several slurmd share a host");
  options.flag("--once", once, "Print one document and exit; needs no Redis").flag("--json", json, "");
  options.text("--listen", listen, "Also serve Prometheus metrics on [HOST:]PORT; the host is 127.0.0.1 unless given")
      .flag("--no-redis", no_redis, "With --listen: only serve metrics");
  options.text("--proc-root", host.proc, "In place of /proc")
      .text("--cgroup-root", host.cgroups, "In place of /sys/fs/cgroup");
  options.parse(arguments);
  if (no_redis && listen.empty()) wrong_call("--no-redis goes with --listen");
  const AgentConfig config = load(path);
  for (const auto& warning : config.warnings) warn(warning);
  if (!os::exists(host.proc + "/meminfo"))
    fail("The agent needs Linux's /proc, and {}/meminfo is not there", host.proc);
  if (!os::is_dir(host.cgroups)) warn(host.cgroups + " is not there, so no job will be found");

  os::catch_signals();
  telemetry::Sampler sampler(host, host.node.empty() ? std::string(before(os::host_name(), '.')) : host.node,
                             static_cast<Int>(config.rb_maxlen));
  sampler.sample(true);
  os::sleep_ms(250);
  telemetry::NodeSample sample = sampler.sample();
  if (once)
    return os::print(views::node_sample_json(sample, static_cast<Int>(config.expire_time)).dump() + "\n") ? 0 : kNo;

  std::mutex mutex;
  std::optional<telemetry::HttpServer> server;
  if (!listen.empty()) {
    server.emplace(listen, kMetricsPort, std::nullopt, [&](const std::string& route, const telemetry::HttpParameters&) {
      const std::lock_guard guard(mutex);
      return route == "/metrics" ? telemetry::HttpResponse{200, "text/plain; version=0.0.4; charset=utf-8",
                                                           views::node_sample_metrics(sample)}
                                 : telemetry::HttpResponse{404, "text/plain", "See /metrics\n"};
    });
    os::print_error(fill("Metrics are at {}metrics\n", server->url()));
  }
  std::string redis_trouble, gpu_trouble;
  for (os::Millis next = os::steady_ms();;) {
    if (!no_redis) log_change(redis_trouble, publish(config, sample), "Redis");
    log_change(gpu_trouble, sample.gpu_error, "nvidia-smi");
    next = std::max(next + static_cast<Int>(config.sleep_time * 1000), os::steady_ms());
    if (!os::sleep_ms(next - os::steady_ms()) || os::stop_requested()) return 0;
    telemetry::NodeSample fresh = sampler.sample();
    if (os::stop_requested()) return 0;
    const std::lock_guard guard(mutex);
    sample = std::move(fresh);
  }
}

}  // namespace cs::commands
