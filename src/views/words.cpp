#include "cluster_status/views/words.h"

#include "cluster_status/text/time.h"

namespace cs::views {
namespace {

// By `Block`.
constexpr std::array<View, kBlockNames.size()> kBlocked{
    "{} in a closed partition", "{} not open to you", "{} reserved",       "{} on nodes held exclusively",
    "{} on nodes cleaning up",  "{} without CPUs",    "{} without memory", "{} planned for waiting jobs"};

// By `JobState`.
constexpr std::array<View, 13> kStates{"pending",   "starting",    "running",   "suspended", "finishing",
                                       "completed", "failed",      "cancelled", "timed out", "out of memory",
                                       "preempted", "node failed", "ended"};

// By `WaitCause`: the reason, and what to do.
constexpr std::array<std::pair<View, View>, 23> kWaits{{
    {"Waiting", ""},
    {"Next in line, waiting for resources", "A smaller or shorter job may start sooner: see cluster-status fit"},
    {"Jobs with higher priority are ahead", "A shorter time limit lets it fill a gap"},
    {"Waiting for another job", ""},
    {"A job that it depends on has failed", "Cancel it, or run: scontrol update job={} Dependency="},
    {"Held by you", "Release it: scontrol release {}"},
    {"Held by an administrator", "Ask the administrators"},
    {"Held after it failed to launch", "Release it: scontrol release {}"},
    {"Waiting for its begin time", ""},
    {"The array has as many tasks running as you allowed", ""},
    {"Nodes that it needs are down or reserved", "Try another partition: see cluster-status fit"},
    {"It would run into maintenance", "Shorten it: scontrol update job={} TimeLimit=..."},
    {"Waiting for its reservation", ""},
    {"Waiting for a licence", ""},
    {"The partition is closed", "Try another partition: see cluster-status fit"},
    {"You are at your limit", "It starts when your other jobs end"},
    {"Your account or QOS is at its limit", "It starts when other jobs under that limit end"},
    {"Too little of the allocation is left", "Shorten it, or ask for more hours"},
    {"Its time limit is longer than allowed", "Shorten it: scontrol update job={} TimeLimit=..."},
    {"Its size is outside the limits", "Cancel it, and find a size with cluster-status fit"},
    {"Its account, QOS or constraints are not valid here", "Cancel it, and submit it again corrected"},
    {"Suspended", "It resumes when the scheduler or an administrator lets it"},
    {"Its nodes are being prepared", ""},
}};

struct FailureWords {
  View name, headline, chinese_remedy;
};

const std::vector<FailureWords>& failure_words() {
  static const std::vector<FailureWords> words{
      {"config", "not set up", "请在配置文件中设置 SSH_HOST，或运行 cluster-status doctor"},
      {"vpn", "VPN is down", "请连接 VPN，或运行 cluster-status --connect"},
      {"network", "unreachable", "请检查网络、VPN 和 SSH_HOST"},
      {"link", "connection lost", "请检查网络；程序会自动重连"},
      {"auth", "key refused", "请加载密钥（ssh-add），然后运行 cluster-status login"},
      {"host_key", "host key unknown", "请向管理员核对主机密钥，然后运行 cluster-status login"},
      {"login_required", "sign-in needed", "请运行 cluster-status login"},
      {"slurm_missing", "Slurm not found", "请确认 SSH_HOST 是 Slurm 登录节点"},
      {"controller", "Slurm is not answering", "程序会自动重试；若持续如此请联系管理员"},
      {"denied", "access denied", "集群对用户隐藏了这些数据，请联系管理员"},
      {"cache", "cache not writable", "请清理磁盘、修正目录权限或设置 CACHE_DIR"},
      {"busy", "refreshing", "请稍候"}};
  return words;
}

}  // namespace

View Words::pattern(View english) const {
  if (!chinese_) return english;
  const auto found = chinese().find(english);
  return found == chinese().end() ? english : found->second;
}

std::string Words::blocked(const Availability& idle) const {
  Strings causes;
  for (size_t i = 0; i < kBlocked.size(); ++i) {
    if (idle.blocked[i] > 0) causes.push_back((*this)(kBlocked[i], idle.blocked[i]));
  }
  return causes.empty() ? ""
                        : (*this)("{} available, {} more idle: {}", idle.available, idle.blocked_total(),
                                  join(causes, pattern(", ")));
}

std::string Words::limit(const GpuLimit& limit) const {
  return (*this)("You may take {} more: the limit is {} GPUs ({})", limit.left, limit.cap, limit.holder);
}

std::string Words::maintenance(const Reservation& reservation, const Snapshot& snapshot) const {
  const std::string nodes = (*this)(reservation.nodes.size() == 1 ? "{} node" : "{} nodes", reservation.nodes.size());
  if (reservation.start <= snapshot.now)
    return (*this)("Maintenance on {} until {}", nodes, moment_text(reservation.end, snapshot));
  return (*this)("Maintenance in {} on {}: {}, for {}", span_text(reservation.start - snapshot.now), nodes,
                 moment_text(reservation.start, snapshot), span_text(reservation.end - reservation.start));
}

std::string Words::headline(const Failure& failure) const {
  const auto* words = named(failure_words(), failure.kind);
  return (*this)(words == nullptr ? "error" : words->headline);
}

// The message quotes ssh or Slurm, so it stays, after a headline.
Failure Words::translated(const Failure& failure) const {
  if (!chinese_ || !failure) return failure;
  const auto* words = named(failure_words(), failure.kind);
  return {
      failure.kind, headline(failure) + "：" + failure.message,
      std::string(words == nullptr || contains(failure.remedy, "Automation") ? failure.remedy : words->chinese_remedy)};
}

std::string Words::state(JobState state) const { return (*this)(kStates.at(static_cast<size_t>(state))); }

std::string Words::counts(const std::map<JobState, Int>& counts) const {
  Strings parts;
  for (const auto& [job_state, count] : counts) parts.push_back(fill("{} {}", count, state(job_state)));
  return join(parts, pattern(", "));
}

std::string Words::waiting_reason(const Job& job) const {
  std::string text = (*this)(kWaits.at(static_cast<size_t>(job.cause)).first);
  if (job.cause == WaitCause::Unknown && !job.reason.empty()) text += fill(" ({})", job.reason);
  if (job.cause == WaitCause::Dependency && !job.after.empty()) text += fill(" ({})", join(job.after, ", "));
  return never_starts(job.cause) ? (*this)("Will never start. {}", text) : text;
}

std::string Words::advice(const Job& job) const {
  return (*this)(kWaits.at(static_cast<size_t>(job.cause)).second,
                 job.array_id().empty() ? View(job.id) : job.array_id());
}

std::string Words::outcome(const JobRow& row) const {
  const Job& job = *row.job;
  Strings parts;
  if (!row.counts.empty()) parts.push_back(counts(row.counts));
  if (job.state == JobState::Gone) parts.push_back((*this)("how is not recorded"));
  if (job.exit_code > 0) parts.push_back((*this)("exit {}", *job.exit_code));
  if (job.signal && job.state == JobState::Failed) parts.push_back((*this)("signal {}", *job.signal));
  if (job.elapsed_s && row.counts.empty() && !job.nodes.empty())
    parts.push_back((*this)("ran {}", span_text(*job.elapsed_s)));
  if (row.gpu_hours >= 0.05) parts.push_back((*this)("{:.1f} GPU-hours", *row.gpu_hours));
  const auto memory = job.amount("mem");
  if (job.peak_memory)
    parts.push_back(memory ? (*this)("peak {} of {}", memory_text(*job.peak_memory), memory_text(*memory))
                           : (*this)("peak {}", memory_text(*job.peak_memory)));
  return join(parts, pattern(", "));
}

std::string Words::usage(const std::optional<Usage>& usage) const {
  Strings parts;
  if (usage && usage->cpus) parts.push_back((*this)("{:.1f} CPUs busy", *usage->cpus));
  if (usage && usage->memory) parts.push_back((*this)("{} of memory in use", memory_text(*usage->memory)));
  if (usage && usage->overloaded) parts.push_back((*this)("more threads than CPUs"));
  return join(parts, pattern(", "));
}

std::string Words::idle_warning(const Job& job) const {
  return job.idle_gpus == 0 ? "" : (*this)("{} of its GPUs sit idle", job.idle_gpus);
}

std::pair<std::string, std::string> Words::notice(const Event& event) const {
  const Job& job = event.job;
  const Words& say = *this;
  if (event.kind == "fits") return {say("{} fits now", job.name), say("Partition {} has room", job.partition)};
  if (event.kind == "summary") {
    Strings titles;
    for (size_t i = 0; i < std::min<size_t>(event.parts.size(), 6); ++i) titles.push_back(notice(event.parts[i]).first);
    return {say("{} changes to your jobs", event.parts.size()),
            join(titles, "; ") + (event.parts.size() > titles.size() ? "; …" : "")};
  }
  const std::string name = fill("{} ({})", job.id, job.name.substr(0, 120));
  if (event.kind == "started")
    return {say("Job {} started", name), say("On {} in {}", job.nodes.substr(0, 120), job.partition)};
  if (event.kind == "near_limit")
    return {say("Job {} is near its time limit", name), say("{} left", span_text(time_left(job).value_or(0)))};
  if (event.kind == "idle_gpus") return {say("Job {} leaves GPUs idle", name), idle_warning(job)};
  if (!is_over(job.state)) return {say("Job {}: {}", name, say(event.kind)), waiting_reason(job)};
  if (!event.counts.empty()) return {say("Array {} has ended", name), counts(event.counts)};
  const std::string body = outcome({&job, job.id, {}, std::nullopt});
  return {say("Job {}: {}", name, state(job.state)), body.empty() ? state(job.state) : body};
}

std::string moment_text(Int time, const Snapshot& snapshot) {
  const bool today = local_text(time + snapshot.skew, "%F") == local_text(snapshot.now + snapshot.skew, "%F");
  return local_text(time + snapshot.skew, today ? "%H:%M" : "%m-%d %H:%M");
}

std::optional<Int> start_estimate(const Job& job) {
  return job.state == JobState::Pending && !never_starts(job.cause) ? job.start : std::nullopt;
}

std::optional<Int> time_left(const Job& job) {
  return job.elapsed_s && job.limit_s > 0 ? std::optional(std::max<Int>(0, *job.limit_s - *job.elapsed_s))
                                          : std::nullopt;
}

}  // namespace cs::views
