#include "cluster_status/refresh/reading.h"

#include "assemble.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "refresher.h"

namespace cs::refresh {
namespace {

Failure check_host(const Settings& settings) {
  const std::string& host = settings.ssh_host;
  if (settings.local) return {};
  if (host.empty())
    return {"config", "SSH_HOST is not set", fill("Set SSH_HOST to your login node in {}", config_path())};
  if (host[0] == '-' || any(host, [](char c) { return !is_word(c) && !contains(".-@:/[]%+", View(&c, 1)); })) {
    return {"config", fill("SSH_HOST must be one host or ssh alias, not \"{}\"", cut(printable(host), 60)),
            "Put options such as a port in ~/.ssh/config."};
  }
  return {};
}

}  // namespace

Reading read_cluster(const Settings& settings, const Ask& ask) {
  if (settings.simulated()) return read_mock(settings, ask);
  Reading reading;
  reading.report.failure = check_host(settings);
  if (!reading.report.failure) return Refresher(settings, ask).run();
  fill_report(reading, settings, {});
  reading.report.vpn = reading.report.vpn_configured ? "UNKNOWN" : "NO_CONFIG";
  reading.next_at = os::wall_ms() + 15'000;
  return reading;
}

bool is_due(const Settings& settings, const Ask& ask) {
  return !settings.simulated() && !check_host(settings) && Refresher(settings, ask).has_work();
}

std::string cache_stamp(const Settings& settings) {
  return settings.simulated() ? "" : os::file_stamp(Cache(settings).path("state"));
}

Exchange ask_cluster(const Settings& settings, slurm::Query query) {
  if (settings.simulated()) return {{"mock", "A mock or the demo has no login node", "Use a real cluster."}, {}, {}};
  if (const Failure failure = check_host(settings)) return {failure, {}, {}};
  const Cache cache(settings);
  State state = cache.load_state();
  slurm::Capture capture;
  cache.load(slurm::Section::Identity, capture);
  query.identity = capture.text(slurm::Section::Identity);
  const os::Millis timeout = (query.budget + 5) * 1000;
  return Link(settings, cache.folder(), state.route).exchange(std::move(query), timeout, state.refusals == 0);
}

int sign_in(const Settings& settings) {
  if (const Failure failure = check_host(settings)) fail("{}. {}", failure.message, failure.remedy);
  const Cache cache(settings);
  if (const std::string cause = os::make_dirs(cache.folder()); !cause.empty())
    fail("Cannot write the cache in {}: {}", settings.cache_dir, cause);
  Route route;
  const int status = Link(settings, cache.folder(), route).sign_in();
  if (status != 0) return status;
  os::DirLock lock(cache.path("lock"));
  for (int tries = 0; tries < 200 && lock.try_take() == os::DirLock::Outcome::Held; ++tries) os::sleep_ms(100);
  State state = cache.load_state();
  state.route = route;
  state.refusals = state.failures = state.retry_at = 0;
  cache.store(state);
  return 0;
}

}  // namespace cs::refresh
