#include "cluster_status/history/demo.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/history/observation.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/summary.h"

namespace cs::history {
namespace {

constexpr seconds kDemoLength = days(14);

/// The same numbers at every run, and on every platform.
class DemoDice {
 public:
  int64_t below(int64_t count) { return static_cast<int64_t>(engine_()) % count; }
  seconds below(seconds most) { return seconds(below(most.count())); }

 private:
  std::minstd_rand engine_{7};
};

// The share of the cards that are in use. It peaks on weekday afternoons.
double busyness_at(sys_seconds time) {
  const seconds local = local_time_since_epoch(time);
  // 1 January 1970 was a Thursday.
  const bool is_weekend = (local / 24h + 3) % 7 >= 5;
  const double hour = static_cast<double>((local % 24h).count()) / 3600;
  return (is_weekend ? 0.4 : 0.68) + 0.3 * std::cos((hour - 15) / 24 * 6.2832);
}

void make_up(GpuCounts& counts, sys_seconds time, DemoDice& dice) {
  constexpr int64_t kCardsOnANode = 8;
  const int64_t usual = std::llround(busyness_at(time) * static_cast<double>(counts.gpu_total));
  counts.gpu_used = std::clamp<int64_t>(usual + dice.below(3) - 1, 0, counts.gpu_total);
  counts.idle.available = counts.gpu_total - counts.gpu_used;
  counts.gpu_max_free_node = std::min(counts.idle.available, kCardsOnANode);
}

Observation made_up_counts(const Observation& real, sys_seconds time, DemoDice& dice) {
  Observation made{.time = time,
                   .longest_gap = real.longest_gap,
                   .partitions = real.partitions,
                   .gpu_types = real.gpu_types};
  for (PartitionCounts& partition : made.partitions) {
    make_up(partition.counts, time, dice);
  }
  // The demo's jobs are thrown with the same dice, and do not depend on its types of GPU.
  DemoDice dice_for_types = dice;
  for (TypeCounts& type : made.gpu_types) {
    make_up(type.counts, time, dice_for_types);
  }
  return made;
}

// Cards that are half busy now worked harder before, so that the heat map has contrasts.
Observation with_earlier_samples(const Observation& real, DemoDice& dice) {
  Observation made = real;
  for (const GpuSample& latest : real.gpus) {
    for (seconds ago = 5min; ago < 3h; ago += 5min) {
      GpuSample sample = latest;
      sample.time = real.time - ago;
      if (latest.util > 0) {
        const int64_t boost = ago > 15min && latest.util < 70 ? 35 : 0;
        sample.util = std::clamp<int64_t>(latest.util + boost + dice.below(7) - 3, 0, 100);
      }
      made.gpus.push_back(sample);
    }
  }
  return made;
}

struct DemoJob {
  std::string_view user = "testuser";
  std::string_view account = "vision";
  std::string_view script;
  sys_seconds submit;
  int64_t gpus = 0;
  std::vector<Job> after;
  int64_t failure_percent = 6;
};

class DemoWorkload {
 public:
  DemoWorkload(DemoDice& dice, sys_seconds now) : dice_(dice), now_(now) {}

  std::vector<Job> make() {
    for (sys_seconds time = now_ - kDemoLength; time < now_ - 1h; time += 2h + dice_.below(4h)) {
      add_training_pipeline(time);
      const Job aligned =
          add({.user = "maria", .account = "biology", .script = "align.sh", .submit = time + 599s});
      add({.user = "maria",
           .account = "biology",
           .script = "fold.sh",
           .submit = time + 600s,
           .gpus = 2,
           .after = {aligned}});
      const int64_t simulations = dice_.below(9) == 0 ? 20 + dice_.below(30) : 1;
      for (int64_t i = 0; i < simulations; ++i) {
        add({.user = "chen",
             .account = "physics",
             .script = "simulate.sh",
             .submit = time + 30min,
             .gpus = 1});
      }
    }
    for (int64_t attempt = 0; attempt < 5; ++attempt) {
      add({.user = "omar",
           .account = "physics",
           .script = "mesh.sh",
           .submit = now_ - 48h + attempt * 1h,
           .failure_percent = 100});
    }
    return std::move(jobs_);
  }

 private:
  void add_training_pipeline(sys_seconds time) {
    const Job prepared = add({.script = "prepare.sh", .submit = time});
    const Job trained =
        add({.script = "train.sh", .submit = time + 1s, .gpus = 4, .after = {prepared}});
    const Job scored =
        add({.script = "evaluate.sh", .submit = time + 2s, .gpus = 1, .after = {trained}});
    const Job exported =
        add({.script = "export.sh", .submit = time + 3s, .gpus = 1, .after = {trained}});
    add({.script = "report.sh", .submit = time + 4s, .after = {scored, exported}});
  }

  static std::string_view partition_for(int64_t gpus) {
    if (gpus == 0) return "cpu";
    return gpus == 1 ? "gpu" : "h100";
  }

  JobState choose_ending(int64_t failure_percent) {
    const int64_t luck = dice_.below(100);
    if (luck < failure_percent) return JobState::Failed;
    if (luck > 96) return JobState::TimedOut;
    if (luck == 96) return JobState::Cancelled;
    return JobState::Completed;
  }

  Job add(const DemoJob& spec) {
    Job job;
    job.id = std::to_string(120'000 + jobs_.size());
    job.number = job.id;
    job.user = spec.user;
    job.group = "lab";
    job.account = spec.account;
    job.name = spec.script;
    job.command = spec.script;
    job.partition = partition_for(spec.gpus);
    job.nodes = "node";
    job.limit = 12h;
    job.resources = {{resource::kCpu, 4 + 4 * spec.gpus},
                     {resource::kMemory, 16384 * (1 + spec.gpus)},
                     {resource::kGpu, spec.gpus}};

    sys_seconds start = spec.submit;
    for (const Job& other : spec.after) {
      job.depends_on.push_back(other.id);
      start = std::max(start, other.end.value_or(start));
    }
    start += 5s + dice_.below(2min + spec.gpus * 10min);
    // A few wait so long that mining has an anomaly to show.
    if (dice_.below(150) == 0) {
      start += 9h;
    }
    job.submit = spec.submit;
    job.start = start;
    job.end = start + 5min + dice_.below((1 + spec.gpus * spec.gpus) * 30min);

    job.state = choose_ending(spec.failure_percent);
    if (job.end > now_) {
      job.state = start > now_ ? JobState::Pending : JobState::Running;
    }
    jobs_.push_back(job);
    return job;
  }

  DemoDice& dice_;
  sys_seconds now_;
  std::vector<Job> jobs_;
};

}  // namespace

Store demo_store(const ClusterName& cluster, const Snapshot& snapshot, sys_seconds now) {
  Store store(":memory:", 0ms);
  DemoDice dice;
  const Observation real = observe(snapshot, now, 10min);
  for (sys_seconds time = now - kDemoLength; time < now; time += 30min) {
    const bool laptop_was_shut = now - time > days(4) && now - time < days(5);
    if (!laptop_was_shut) {
      store.record(cluster, made_up_counts(real, time, dice));
    }
  }
  store.record(cluster, with_earlier_samples(real, dice));

  const Sighting jobs{.read_at = now, .now = now, .jobs = DemoWorkload(dice, now).make()};
  store.record(cluster, {.time = now, .sightings = {jobs}});
  return store;
}

}  // namespace cs::history
