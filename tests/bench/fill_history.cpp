#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/observation.h"
#include "cluster_status/history/store.h"
#include "cluster_status/model/job.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

constexpr sys_seconds kStart = from_unix(1'767'225'600);
constexpr seconds kStep = 15s;
constexpr seconds kSampleInterval = 5min;

std::vector<history::PartitionCounts> partitions_at(seconds passed, int64_t gpus) {
  std::vector<history::PartitionCounts> partitions;
  for (int i = 0; i < 8 && gpus > 0; ++i) {
    partitions.push_back(
        {.name = fmt::format("partition{}", i),
         .counts = {
             .gpu_used = passed / kStep % 7, .gpu_total = gpus / 8, .gpu_max_free_node = 4}});
  }
  return partitions;
}

// Two partitions have each type.
std::vector<history::TypeCounts> types_in(const std::vector<history::PartitionCounts>& partitions) {
  std::vector<history::TypeCounts> types;
  for (size_t i = 0; i < partitions.size(); ++i) {
    const std::string name = fmt::format("type{}", i / 2);
    const GpuCounts& counts = partitions[i].counts;
    types.push_back({.name = name, .partition = partitions[i].name, .counts = counts});
    if (i % 2 == 0) {
      types.push_back({.name = name, .counts = counts});
    }
  }
  return types;
}

// Each card has a new job every hour.
history::GpuSample sample_at(seconds passed, int64_t card, int64_t gpus) {
  return {.node = fmt::format("gpu{:03}", card / 8),
          .gpu = card % 8,
          .time = kStart + passed,
          .util = (card + passed / kSampleInterval) % 101,
          .memory = 60000,
          .job = 1 + (passed + card * 97s) / 1h * gpus + card};
}

Job ended_job(int64_t number, sys_seconds now) {
  Job job;
  job.id = job.number = std::to_string(10'000'000 + number);
  job.name = fmt::format("experiment_{}", number % 50);
  job.user = fmt::format("user{:04}", number % 300);
  job.group = job.account = fmt::format("project{}", number % 40);
  job.command = fmt::format("/home/{}/projects/{}.sh", job.user, job.name);
  job.partition = job.nodes = "partition0";
  job.resources = {{"cpu", 8}, {"mem", 65536}, {"gpu", 1 << number % 4}};
  job.limit = hours(1 + number % 7);
  job.submit = now - 4000s;
  job.start = *job.submit + seconds(number % 600);
  job.end = *job.start + 3000s;
  job.state = number % 11 == 0 ? JobState::Failed : JobState::Completed;
  return job;
}

void fill_history(const std::string& path, days length, int64_t gpus, int64_t jobs_a_day) {
  history::Store store(path, 0ms);
  int64_t next_job = 0;
  for (seconds passed = 0s; passed < length; passed += kStep) {
    const sys_seconds now = kStart + passed;
    history::Observation seen{
        .time = now, .longest_gap = 2min, .partitions = partitions_at(passed, gpus)};
    seen.gpu_types = types_in(seen.partitions);
    std::vector<Job> jobs;
    if (passed % kSampleInterval == 0s) {
      for (int64_t card = 0; card < gpus; ++card) {
        seen.gpus.push_back(sample_at(passed, card, gpus));
      }
      for (; next_job < (passed + kSampleInterval) * jobs_a_day / 24h; ++next_job) {
        jobs.push_back(ended_job(next_job, now));
      }
    }
    if (jobs.empty() && gpus == 0) continue;

    seen.sightings.push_back({.read_at = now, .now = now, .jobs = std::move(jobs)});
    store.record({.host = "host", .title = "bench"}, seen);
    store.tidy(now, {.host = "host", .span = days(30)});
  }
}

}  // namespace

}  // namespace cs

// fill-history FILE DAYS GPUS JOBS_A_DAY: records that much through the real store, as a busy
// cluster would. Availability changes in each of eight partitions every 15 s, and every card is
// measured every 5 minutes.
int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  cs::fill_history(argv[1], cs::days(std::stoi(argv[2])), std::stol(argv[3]), std::stol(argv[4]));
  return 0;
} catch (const std::exception&) {
  return 1;
}
