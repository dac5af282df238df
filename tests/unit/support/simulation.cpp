#include "support/simulation.h"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/strings.h"
#include "refresh/refresher.h"

namespace cs {

Simulation::Simulation(std::string_view config_text)
    : config(read_config(fmt::format("SSH_HOST=hpc\n{}", config_text), "config",
                         {{"HOME", "/home/me"}})),
      cluster{.settings = config.clusters.at(0),
              .scheduler = refresh::SchedulerInUse(slurm::slurm_scheduler())} {}

refresh::Reading Simulation::poll(const refresh::ReadOptions& options) {
  MemoryCache cache(disk);
  const auto random = [this] { return static_cast<uint64_t>(dice_.below(1000)); };
  const auto start_reader = [&](bool force) {
    const refresh::ReadOptions background{.force = force,
                                          .in_background = true,
                                          .with_all_jobs = options.with_all_jobs,
                                          .with_job_log = options.with_job_log};
    clock.start_process([this, background] { read_in_background(background); });
  };
  refresh::Reading reading = refresh::Refresher(cluster, options,
                                                {.clock = clock,
                                                 .transport = login,
                                                 .cache = cache,
                                                 .random = random,
                                                 .start_background_reader = start_reader})
                                 .run();
  append(events, reading.events);
  return reading;
}

void Simulation::read_in_background(refresh::ReadOptions options) {
  try {
    refresh::repeat_background_reads(options, [this](const refresh::ReadOptions& next) {
      return !clock.is_stopping() && poll(next).has_asked;
    });
  } catch (const Killed&) {
    return;
  }
}

refresh::Reading Simulation::poll_for(seconds duration, seconds pause) {
  refresh::Reading last;
  const os::steady_time end = clock.steady() + duration;
  while (clock.steady() < end) {
    const os::steady_time began = clock.steady();
    last = poll();
    longest_poll = std::max(longest_poll, clock.steady() - began);
    clock.sleep(began + pause - clock.steady());
  }
  return last;
}

seconds Simulation::time_to_recover() {
  const os::steady_time began = clock.steady();
  while (poll().report.failure && clock.steady() - began < 24h) {
    clock.sleep(15s);
  }
  return whole_seconds(clock.steady() - began);
}

std::string running_job_record(std::string_view name, seconds elapsed) {
  return replace_all(
      fmt::format("1|1|RUNNING|1|1|gres/"
                  "gpu=1||||gpu|alice|lab|lab|normal|{}|UNLIMITED|n1|1||||None||0||||{}\x1e",
                  format_clock(elapsed), name),
      "|", "\x1f");
}

std::string all_warnings(const Report& report) { return join(report.warning_texts(), "\n"); }

}  // namespace cs
