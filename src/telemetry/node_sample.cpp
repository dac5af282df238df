#include "cluster_status/telemetry/node_sample.h"

#include <unistd.h>
#include <utility>

#include "cluster_status/os/process.h"
#include "cluster_status/telemetry/nvidia.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"

namespace cs::telemetry {
namespace {

constexpr os::Millis kSmiTimeout = 4000;

double ticks_per_second() { return static_cast<double>(sysconf(_SC_CLK_TCK)); }
std::string text_of(const std::string& path) { return os::read_file(path, 1 << 20).value_or(""); }

struct Totals {
  Int ticks = 0, pages = 0;
};

// "PID (NAME) STATE ...", in which the name may hold anything. The fields are numbered as in proc(5).
bool read_thread(View stat, ThreadSample& thread, Totals& totals) {
  const size_t open = stat.find('(');
  const size_t close = stat.rfind(')');
  if (open == npos || close == npos || close < open || close + 2 >= stat.size()) return false;
  thread.name = stat.substr(open + 1, close - open - 1);
  thread.state = stat[close + 2];
  stat.remove_prefix(close + 2);
  for (int field = 3; field <= 39 && !stat.empty(); ++field) {
    const View value = take(stat, ' ');
    if (field == 14 || field == 15) totals.ticks += to_int(value).value_or(0);
    if (field == 24) totals.pages = to_count(value).value_or(0);
    if (field == 39) thread.cpu = to_count(trim(value)).value_or(0);
  }
  return true;
}

// Where the site has no memory or CPU controller, the processes' own figures stand in.
void read_threads(const Host& host, JobSample& job) {
  Totals sum;
  for (const Int pid : job.group.pids) {
    const std::string folder = fill("{}/{}/task/", host.proc, pid);
    Totals process;
    for (const auto& id : os::list_dir(folder)) {
      ThreadSample thread{pid, 0, '?', ""};
      if (!read_thread(os::read_record(folder + id + "/stat"), thread, process)) continue;
      if (thread.name == "slurmstepd") {
        process = {};
        break;
      }
      job.active_threads += thread.state == 'R' || thread.state == 'D' ? 1 : 0;
      job.threads.push_back(std::move(thread));
    }
    sum.ticks += process.ticks;
    sum.pages += process.pages;
  }
  if (job.threads.empty()) return;
  if (!job.group.memory_used) job.group.memory_used = sum.pages * sysconf(_SC_PAGESIZE);
  if (!job.group.cpu_seconds) job.group.cpu_seconds = static_cast<double>(sum.ticks) / ticks_per_second();
}

std::optional<double> rate(std::optional<double> now, std::optional<double> earlier, double seconds) {
  return now && earlier && *now >= *earlier && seconds > 0 ? std::optional((*now - *earlier) / seconds) : std::nullopt;
}

os::Result nvidia_smi(const std::string& query) {
  return os::run({{"nvidia-smi", query, "--format=csv,noheader,nounits"}, kSmiTimeout, {}, "", 1 << 20});
}

std::optional<GpuSample> read_gpu(View row) {
  GpuSample gpu;
  if (const auto cells = split(row, ','); cells.size() >= 7) {
    gpu.uuid = trim(cells.back());
    gpu.watts = to_double(trim(cells[cells.size() - 2]));
    row.remove_suffix(cells.back().size() + cells[cells.size() - 2].size() + 2);
  }
  const auto card = read_card(row);
  if (card) gpu.card = *card;
  return card ? std::optional(gpu) : std::nullopt;
}

}  // namespace

void Sampler::learn(Known& known, const JobSample& job) const {
  known.first_pid = job.threads.back().pid;
  std::optional<Int> uid = job.group.uid;
  Int last = 0;
  for (const auto& thread : job.threads) {
    if (std::exchange(last, thread.pid) == thread.pid) continue;
    const std::string status = text_of(fill("{}/{}/status", host_.proc, thread.pid));
    if (const auto own = to_int(table_value(status, "Uid:")); own && !job.group.uid && uid.value_or(0) == 0) uid = own;
    if (known.allowed_cpus.empty()) known.allowed_cpus = expand_range(table_value(status, "Cpus_allowed_list:"));
    known.cpu_count = to_count(process_variable(host_, thread.pid, "SLURM_CPUS_ON_NODE"));
    for (const View name : {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS"}) {
      if (known.gpus.empty()) known.gpus = expand_range(process_variable(host_, thread.pid, name));
    }
    if (known.cpu_count && uid > 0) break;
  }
  if (uid) known.user = os::user_name(*uid);
}

void Sampler::read_node(NodeSample& sample, double elapsed) {
  sample.load = to_double(before(text_of(host_.proc + "/loadavg"), ' '));
  const std::string memory = text_of(host_.proc + "/meminfo");
  const auto bytes = [&](View key) { return to_int(table_value(memory, key).substr(0, 13)).value_or(0) * 1024; };
  if (bytes("MemTotal:") > 0) {
    sample.memory_total = bytes("MemTotal:");
    sample.memory_used =
        std::max<Int>(0, bytes("MemTotal:") - bytes("MemFree:") - bytes("Buffers:") - bytes("Cached:"));
    sample.swap_total = bytes("SwapTotal:");
    sample.swap_used = bytes("SwapTotal:") - bytes("SwapFree:");
  }
  const std::string table = text_of(host_.proc + "/stat");
  std::optional<double> busy;
  for (View rest = table; rest.starts_with("cpu");) {
    const Strings words = split_words(take_line(rest));
    sample.cpus += words[0] == "cpu" ? 0 : 1;
    // user, nice, system, irq and softirq.
    for (const size_t column : {1, 2, 3, 6, 7}) {
      if (words[0] == "cpu" && column < words.size())
        busy = busy.value_or(0) + to_double(words[column]).value_or(0) / ticks_per_second();
    }
  }
  if (sample.cpus == 0) sample.cpus = sysconf(_SC_NPROCESSORS_ONLN);
  sample.cpu_used = rate(busy, std::exchange(busy_seconds_, busy), elapsed);
}

void Sampler::read_gpus(NodeSample& sample) {
  if (os::find_program("nvidia-smi").empty()) return;
  // One that is stuck in the driver cannot be killed, so they must not pile up.
  sample.gpu_error = "nvidia-smi: no answer in time";
  if (passes_to_skip_-- > 0) return;
  const os::Result result =
      nvidia_smi("--query-gpu=index,name,memory.used,memory.total,utilization.gpu,power.draw,uuid");
  hangs_ = result.end == os::Result::End::TimedOut ? hangs_ + 1 : 0;
  passes_to_skip_ = std::min<Int>((hangs_ - 1) * hangs_, 60);
  for (View rest = result.out; !rest.empty();) {
    if (auto gpu = read_gpu(take_line(rest))) sample.gpus.push_back(std::move(*gpu));
  }
  sample.gpu_error = result.ok() || contains(result.out, "No devices") ? "" : "nvidia-smi: " + result.cause();
  if (sample.gpus.empty() || sample.jobs.empty() || hangs_ > 0) return;

  // A process on the card is proof. A job that holds a card and leaves it idle has none, and only its environment
  // tells.
  const std::string apps = nvidia_smi("--query-compute-apps=pid,gpu_uuid").out;
  for (auto& gpu : sample.gpus) {
    Strings users;
    Strings holders;
    for (View rest = apps; !rest.empty();) {
      View row = take_line(rest);
      const Int pid = to_count(trim(take(row, ','))).value_or(0);
      for (size_t i = 0; trim(row) == gpu.uuid && i < sample.jobs.size(); ++i) {
        if (has(sample.jobs[i].group.pids, pid)) add_unique(users, sample.jobs[i].id);
      }
    }
    for (const auto& job : sample.jobs) {
      if (has(known_[job.id].gpus, gpu.card.index)) holders.push_back(job.id);
    }
    // A card that jobs share is nobody's.
    if (const Strings& found = users.empty() ? holders : users; found.size() == 1 && holders.size() < 2)
      gpu.job = found[0];
  }
}

NodeSample Sampler::sample(bool warm_up) {
  NodeSample sample;
  sample.name = name_;
  sample.time = static_cast<double>(os::wall_ms()) / 1000;
  const Int now = os::steady_ms();
  const double elapsed = static_cast<double>(now - std::exchange(last_at_, now)) / 1000;
  read_node(sample, elapsed);
  std::map<std::string, Known> still_known;
  for (auto& [id, group] : find_jobs(host_)) {
    JobSample job;
    job.id = id;
    job.group = std::move(group);
    read_threads(host_, job);
    if (job.threads.empty()) continue;
    Known& known = still_known[id] = known_[id];
    if (known.first_pid == 0 || (!known.cpu_count && known.first_pid != job.threads.back().pid)) learn(known, job);
    if (job.group.cpus.empty()) job.group.cpus = known.allowed_cpus;
    job.user = known.user;
    job.cpu_count = job.group.cpus.empty() ? known.cpu_count
                                           : std::min(count_of(job.group.cpus), known.cpu_count.value_or(1'000'000));
    job.cpu_used = rate(job.group.cpu_seconds, std::exchange(known.cpu_seconds, job.group.cpu_seconds), elapsed);
    sample.jobs.push_back(std::move(job));
  }
  known_ = std::move(still_known);
  if (warm_up) return sample;
  overloaded_run_ = any(sample.jobs, [](const JobSample& job) { return job.overloaded(); }) ? overloaded_run_ + 1 : 0;
  sample.overloaded = overloaded_run_ >= ring_length_;
  read_gpus(sample);
  return sample;
}

}  // namespace cs::telemetry
