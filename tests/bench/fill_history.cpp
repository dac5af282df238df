// fill-history FILE DAYS GPUS JOBS_A_DAY: records that much through the real store, as a busy cluster would.
// Availability changes in each of eight partitions every 15 s, and every card is measured every 5 minutes.
#include "cluster_status/history/store.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

using namespace cs;

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const Int days = std::stol(argv[2]), gpus = std::stol(argv[3]), jobs_a_day = std::stol(argv[4]);
  constexpr Int kStart = 1'767'225'600;
  history::Store store(argv[1], 0);
  Int next_job = 0;
  for (Int time = 0; time < days * kDay; time += 15) {
    history::Observation seen{kStart + time, 120, {}, {}, {}};
    for (int partition = 0; partition < 8 && gpus > 0; ++partition)
      seen.capacities.emplace_back(fill("partition{}", partition), Capacity{time / 15 % 7, gpus / 8, 4, {}, {}});
    for (Int card = 0; card < gpus && time % 300 == 0; ++card)
      seen.gpus.push_back({fill("gpu{:03}", card / 8), card % 8, seen.time, (card + time / 300) % 101, 60000,
                           1 + (time + card * 97) / kHour * gpus + card});
    std::vector<Job> jobs;
    for (; time % 300 == 0 && next_job < (time + 300) * jobs_a_day / kDay; ++next_job) {
      Job& job = jobs.emplace_back();
      job.id = job.number = std::to_string(10'000'000 + next_job);
      job.name = fill("experiment_{}", next_job % 50);
      job.user = fill("user{:04}", next_job % 300);
      job.group = job.account = fill("project{}", next_job % 40);
      job.command = fill("/home/{}/projects/{}.sh", job.user, job.name);
      job.partition = job.nodes = "partition0";
      job.resources = {{"cpu", 8}, {"mem", 65536}, {"gpu", 1}};
      job.submit = seen.time - 4000;
      job.start = *job.submit + next_job % 600;
      job.end = *job.start + 3000;
      job.state = next_job % 11 == 0 ? JobState::Failed : JobState::Completed;
    }
    if (jobs.empty() && gpus == 0) continue;
    seen.sightings.push_back({"", seen.time * 1000, seen.time, std::move(jobs)});
    store.record({"host", "bench"}, seen);
    store.tidy(seen.time, 30);
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
