#include "sampler.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/os/accounts.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/proc.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::agent {
namespace {

double ticks_to_seconds(double ticks) { return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)); }

std::string read_proc_file(const std::string& path) {
  return os::read_file(path, os::kMebibyte).value_or("");
}

struct ThreadStat {
  ThreadSample thread;
  int64_t cpu_ticks = 0;
  /// Of its whole process.
  int64_t resident_pages = 0;
};

// "PID (NAME) STATE ...", in which the name may hold anything.
std::optional<ThreadStat> read_thread_stat(std::string_view text) {
  // The fields' numbers in proc(5).
  constexpr int kState = 3;
  constexpr int kUserTicks = 14;
  constexpr int kSystemTicks = 15;
  constexpr int kResidentPages = 24;
  constexpr int kProcessor = 39;

  const size_t open = text.find('(');
  const size_t close = text.rfind(')');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open ||
      close + 2 >= text.size()) {
    return std::nullopt;
  }
  ThreadStat stat;
  stat.thread.name = text.substr(open + 1, close - open - 1);
  text.remove_prefix(close + 2);
  stat.thread.state = text.front();

  for (int field = kState; field <= kProcessor && !text.empty(); ++field) {
    const std::string_view value = take_until(text, ' ');
    if (field == kUserTicks || field == kSystemTicks) {
      stat.cpu_ticks += parse_int(value).value_or(0);
    } else if (field == kResidentPages) {
      stat.resident_pages = parse_count(value).value_or(0);
    } else if (field == kProcessor) {
      stat.thread.cpu = parse_count(trim(value)).value_or(0);
    }
  }
  return stat;
}

// How many CPUs a counter of CPU seconds kept busy.
std::optional<double> cpus_busy(std::optional<double> earlier, std::optional<double> now,
                                milliseconds elapsed) {
  if (!now || !earlier || *now < *earlier || elapsed <= 0ms) return std::nullopt;
  return (*now - *earlier) / std::chrono::duration<double>(elapsed).count();
}

void read_node_memory(const std::string& proc_root, NodeSample& sample) {
  // More digits would overflow as bytes.
  constexpr size_t kMostDigits = 13;
  const std::string table = read_proc_file(proc_root + "/meminfo");
  const auto bytes = [&](std::string_view key) {
    return parse_int(os::table_value(table, key).substr(0, kMostDigits)).value_or(0) * 1024;
  };
  if (bytes("MemTotal:") <= 0) return;
  sample.memory_total = bytes("MemTotal:");
  sample.memory_used = std::max<int64_t>(
      0, bytes("MemTotal:") - bytes("MemFree:") - bytes("Buffers:") - bytes("Cached:"));
  sample.swap_total = bytes("SwapTotal:");
  sample.swap_used = bytes("SwapTotal:") - bytes("SwapFree:");
}

struct NodeCpus {
  int64_t count = 0;
  std::optional<double> busy_seconds;
};

// The first line has the sum, and each of the next ones a CPU.
NodeCpus read_node_cpus(const std::string& proc_root) {
  // The columns for user, nice, system, irq and softirq.
  constexpr std::array<size_t, 5> kBusyColumns{1, 2, 3, 6, 7};
  const std::string table = read_proc_file(proc_root + "/stat");
  NodeCpus cpus;
  for (const std::string_view line : split_lines(table)) {
    if (!line.starts_with("cpu")) break;
    if (!line.starts_with("cpu ")) {
      ++cpus.count;
      continue;
    }
    const std::vector<std::string> words = split_words(line);
    for (const size_t column : kBusyColumns) {
      if (column < words.size()) {
        cpus.busy_seconds = cpus.busy_seconds.value_or(0) +
                            ticks_to_seconds(parse_double(words[column]).value_or(0));
      }
    }
  }
  if (cpus.count == 0) {
    cpus.count = sysconf(_SC_NPROCESSORS_ONLN);
  }
  return cpus;
}

}  // namespace

void Sampler::read_threads(JobSample& job) const {
  int64_t cpu_ticks = 0;
  int64_t resident_pages = 0;
  for (const int64_t pid : job.processes.pids) {
    const std::string folder = fmt::format("{}/{}/task/", location_.proc_root, pid);
    int64_t pages_of_process = 0;
    for (const std::string& id : os::list_dir(folder)) {
      auto stat = read_thread_stat(os::read_small_file(folder + id + "/stat"));
      if (!stat) continue;
      if (node_.is_supervisor(stat->thread.name)) break;

      cpu_ticks += stat->cpu_ticks;
      pages_of_process = stat->resident_pages;
      if (stat->thread.is_active()) {
        ++job.active_threads;
      }
      stat->thread.pid = pid;
      job.threads.push_back(std::move(stat->thread));
    }
    resident_pages += pages_of_process;
  }

  // Where the site has no memory or CPU controller, the processes' own figures stand in.
  if (!job.processes.memory_used) {
    job.processes.memory_used = resident_pages * sysconf(_SC_PAGESIZE);
  }
  if (!job.processes.cpu_seconds) {
    job.processes.cpu_seconds = ticks_to_seconds(static_cast<double>(cpu_ticks));
  }
}

// A job's first processes may still be root's, and lack its environment. So it goes on to the later
// ones until it knows enough.
void Sampler::learn_about(const JobSample& job, KnownJob& known) const {
  known.learnt_from = job.threads.back().pid;
  std::optional<int64_t> uid = job.processes.uid;
  int64_t last_pid = 0;
  for (const ThreadSample& thread : job.threads) {
    if (thread.pid == last_pid) continue;
    last_pid = thread.pid;

    const std::string status =
        read_proc_file(fmt::format("{}/{}/status", location_.proc_root, thread.pid));
    const auto own_uid = parse_int(os::table_value(status, "Uid:"));
    if (own_uid && !job.processes.uid && uid.value_or(0) == 0) {
      uid = own_uid;
    }
    if (known.allowed_cpus.empty()) {
      known.allowed_cpus = expand_range(os::table_value(status, "Cpus_allowed_list:"));
    }

    const scheduler::JobGrant grant = node_.grant_of(location_, thread.pid);
    known.cpu_count = grant.cpu_count;
    if (known.gpus.empty()) {
      known.gpus = grant.gpus;
    }
    if (known.cpu_count && uid > 0) break;
  }
  if (uid) {
    known.user = os::user_name(*uid);
  }
}

void Sampler::complete_job(JobSample& job, KnownJob& known, milliseconds elapsed) const {
  const bool may_learn_more = !known.cpu_count && known.learnt_from != job.threads.back().pid;
  if (may_learn_more) {
    learn_about(job, known);
  }

  job.user = known.user;
  job.granted_gpus = known.gpus;
  if (job.processes.cpus.empty()) {
    job.processes.cpus = known.allowed_cpus;
  }
  job.cpu_count = known.cpu_count;
  if (const int64_t confined_to = count_of(job.processes.cpus); confined_to > 0) {
    job.cpu_count = std::min(confined_to, known.cpu_count.value_or(confined_to));
  }
  job.cpu_used = cpus_busy(known.cpu_seconds, job.processes.cpu_seconds, elapsed);
  known.cpu_seconds = job.processes.cpu_seconds;
}

NodeSample Sampler::sample_cpus_and_jobs() {
  const os::steady_time now = os::steady_now();
  const milliseconds elapsed = now - sampled_at_;
  sampled_at_ = now;

  const NodeCpus cpus = read_node_cpus(location_.proc_root);
  NodeSample sample{
      .name = location_.node.empty() ? os::short_host_name() : location_.node,
      .time = os::now_precise(),
      .cpus = cpus.count,
      .load = parse_double(before(read_proc_file(location_.proc_root + "/loadavg"), ' ')),
      .cpu_used = cpus_busy(busy_seconds_, cpus.busy_seconds, elapsed)};
  busy_seconds_ = cpus.busy_seconds;
  read_node_memory(location_.proc_root, sample);

  std::map<std::string, KnownJob> still_here;
  for (auto& [id, processes] : node_.find_jobs(location_)) {
    JobSample job{.id = id, .processes = std::move(processes)};
    read_threads(job);
    if (job.threads.empty()) continue;
    complete_job(job, known_jobs_[id], elapsed);
    still_here.insert(known_jobs_.extract(id));
    sample.jobs.push_back(std::move(job));
  }
  known_jobs_ = std::move(still_here);
  return sample;
}

NodeSample Sampler::sample() {
  NodeSample sample = sample_cpus_and_jobs();
  overloaded_in_a_row_ =
      std::ranges::any_of(sample.jobs, &JobSample::is_overloaded) ? overloaded_in_a_row_ + 1 : 0;
  sample.overloaded = overloaded_in_a_row_ >= overloaded_passes_;
  if (sample.jobs.empty()) {
    sample.job_error = node_.why_jobs_are_missed(location_);
  }
  gpus_.add_cards(sample, node_, location_);
  return sample;
}

}  // namespace cs::agent
