// Made-up history for --demo. It goes through the real store, so every view is drawn as from real data.
#include <cmath>
#include <random>

#include "cluster_status/history/store.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs::history {
namespace {

constexpr Int kSpan = 14 * kDay;

struct Dice {
  std::minstd_rand engine{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the demo is the same every time.
  Int below(Int count) { return static_cast<Int>(engine()) % count; }
};

// Busiest on weekday afternoons.
double busyness(Int time) {
  const Int local = time + local_offset(time);
  const bool weekend = (local / kDay + 3) % 7 >= 5;
  return (weekend ? 0.4 : 0.68) + 0.3 * std::cos((static_cast<double>(local % kDay) / kHour - 15) / 24 * 6.2832);
}

void add_availability(Store& store, const ClusterName& cluster, const Snapshot& snapshot, Int now, Dice& dice) {
  const Observation real = observe(snapshot, now, 10 * kMinute);
  for (Int time = now - kSpan; time < now; time += 30 * kMinute) {
    // The laptop was shut for a day.
    if (now - time > 4 * kDay && now - time < 5 * kDay) continue;
    Observation made{time, real.gap, real.capacities, {}, {}};
    Capacity& whole = made.capacities[0].second;
    whole.gpu_used = whole.idle.available = whole.gpu_max_free_node = 0;
    for (size_t i = 1; i < made.capacities.size(); ++i) {
      Capacity& part = made.capacities[i].second;
      part.gpu_used = std::clamp<Int>(
          std::llround(busyness(time) * static_cast<double>(part.gpu_total)) + dice.below(3) - 1, 0, part.gpu_total);
      part.idle.available = part.gpu_total - part.gpu_used;
      part.gpu_max_free_node = std::min<Int>(part.idle.available, 8);
      whole.gpu_used += part.gpu_used;
      whole.idle.available += part.idle.available;
      whole.gpu_max_free_node = std::max(whole.gpu_max_free_node, part.gpu_max_free_node);
    }
    store.record(cluster, made);
  }
  Observation recent = real;
  for (const auto& gpu : real.gpus) {
    for (Int ago = 5 * kMinute; ago < 3 * kHour; ago += 5 * kMinute) {
      const Int earlier = ago > 15 * kMinute && gpu.util > 0 && gpu.util < 70 ? 35 : 0;
      recent.gpus.push_back({gpu.node, gpu.gpu, now - ago,
                             gpu.util == 0 ? 0 : std::clamp<Int>(gpu.util + earlier + dice.below(7) - 3, 0, 100),
                             gpu.memory, gpu.job});
    }
  }
  store.record(cluster, recent);
}

struct Workload {
  Dice& dice;
  Int now;
  std::vector<Job> jobs = {};

  Job add(View user, View account, View script, Int submit, Int gpus, const std::vector<Job>& after = {},
          Int failure_percent = 6) {
    Job job;
    job.number = job.id = std::to_string(120'000 + jobs.size());
    job.user = user;
    job.group = "lab";
    job.account = account;
    job.name = job.command = script;
    job.partition = gpus == 0 ? "compute" : gpus > 1 ? "gpu" : "gpu-v100";
    job.nodes = "node";
    job.resources = {{"cpu", 4 + 4 * gpus}, {"mem", 16384 * (1 + gpus)}, {"gpu", gpus}};
    job.submit = job.start = submit;
    for (const auto& other : after) {
      job.after.push_back(other.id);
      job.start = std::max(job.start, other.end);
    }
    job.start = *job.start + 5 + dice.below(120 + 600 * gpus) + (dice.below(150) == 0 ? 9 * kHour : 0);
    job.end = *job.start + 5 * kMinute + dice.below((1 + gpus * gpus) * 30 * kMinute);
    const Int luck = dice.below(100);
    job.state = luck < failure_percent ? JobState::Failed
                : luck > 96            ? JobState::TimedOut
                : luck == 96           ? JobState::Cancelled
                                       : JobState::Completed;
    if (job.end > now) job.state = job.start > now ? JobState::Pending : JobState::Running;
    return jobs.emplace_back(job);
  }
};

void add_jobs(Store& store, const ClusterName& cluster, Int now, Dice& dice) {
  Workload work{dice, now};
  for (Int time = now - kSpan; time < now - kHour; time += 2 * kHour + dice.below(4 * kHour)) {
    const Job prepared = work.add("testuser", "vision", "prepare.sh", time, 0);
    const Job trained = work.add("testuser", "vision", "train.sh", time + 1, 4, {prepared});
    const Job scored = work.add("testuser", "vision", "evaluate.sh", time + 2, 1, {trained});
    work.add("testuser", "vision", "report.sh", time + 4, 0,
             {scored, work.add("testuser", "vision", "export.sh", time + 3, 1, {trained})});
    work.add("maria", "biology", "fold.sh", time + 600, 2, {work.add("maria", "biology", "align.sh", time + 599, 0)});
    for (Int task = dice.below(9) == 0 ? 20 + dice.below(30) : 1; task > 0; --task)
      work.add("chen", "physics", "simulate.sh", time + 1800, 1);
  }
  for (Int attempt = 0; attempt < 5; ++attempt)
    work.add("omar", "physics", "mesh.sh", now - 2 * kDay + attempt * kHour, 0, {}, 100);
  store.record(cluster, {now, 0, {}, {}, {{"", now * 1000, now, std::move(work.jobs)}}});
}

}  // namespace

Store demo_store(const ClusterName& cluster, const Snapshot& snapshot, Int now) {
  Store store(":memory:", 0);
  Dice dice;
  add_availability(store, cluster, snapshot, now, dice);
  add_jobs(store, cluster, now, dice);
  return store;
}

}  // namespace cs::history
