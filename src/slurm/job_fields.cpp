#include "job_fields.h"

#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"
#include "fields.h"

namespace cs::slurm {
namespace {

WaitCause limit_cause(View reason) {
  const auto holds = [&](std::initializer_list<View> parts) {
    return any(parts, [&](View part) { return contains(reason, part); });
  };
  if (holds({"MaxWall"})) return WaitCause::TooLong;
  if (holds({"PerJob", "PerNode", "QOSMin"})) return WaitCause::TooLarge;
  if (holds({"Minutes", "GrpWall", "UsageThreshold"}) && !holds({"RunMinutes"})) return WaitCause::Budget;
  return holds({"Grp", "PerAccount"}) ? WaitCause::GroupLimit : WaitCause::UserLimit;
}

WaitCause cause_of(View reason) {
  using C = WaitCause;
  if (contains(reason, "maintenance")) return C::Maintenance;
  // The first prefix that matches wins.
  const std::initializer_list<std::pair<View, C>> causes{{"Resources", C::Resources},
                                                         {"Priority", C::Priority},
                                                         {"DependencyNeverSatisfied", C::DeadDependency},
                                                         {"Dependency", C::Dependency},
                                                         {"JobHeldUser", C::HeldByUser},
                                                         {"JobHeldAdmin", C::HeldByAdmin},
                                                         {"JobHoldMaxRequeue", C::LaunchFailed},
                                                         {"launch", C::LaunchFailed},
                                                         {"user env retrieval", C::LaunchFailed},
                                                         {"job requeued in held", C::HeldByUser},
                                                         {"BeginTime", C::BeginTime},
                                                         {"JobArrayTaskLimit", C::ArrayThrottle},
                                                         {"ReqNodeNotAvail", C::NodesUnavailable},
                                                         {"Nodes required", C::NodesUnavailable},
                                                         {"NodeDown", C::NodesUnavailable},
                                                         {"ReservationDeleted", C::Invalid},
                                                         {"Reservation", C::Reservation},
                                                         {"Licenses", C::Licences},
                                                         {"PartitionDown", C::PartitionClosed},
                                                         {"PartitionInactive", C::PartitionClosed},
                                                         {"PartitionTimeLimit", C::TooLong},
                                                         {"PartitionNodeLimit", C::TooLarge},
                                                         {"PartitionConfig", C::TooLarge},
                                                         {"MaxMemPerLimit", C::TooLarge},
                                                         {"BadConstraints", C::Invalid},
                                                         {"Invalid", C::Invalid},
                                                         {"AccountNotAllowed", C::Invalid},
                                                         {"QOSNotAllowed", C::Invalid},
                                                         {"Job's ", C::Invalid},
                                                         {"Prolog", C::Starting},
                                                         {"Cleaning", C::Starting}};
  for (const auto& [prefix, cause] : causes) {
    if (reason.starts_with(prefix)) return cause;
  }
  return reason.starts_with("QOS") || reason.starts_with("Assoc") || reason.starts_with("Max") ? limit_cause(reason)
                                                                                               : C::Unknown;
}

}  // namespace

bool is_job_id(View text) {
  return !text.empty() && is_digit(text[0]) && text.find_first_not_of("0123456789_[]-,%:+.") == npos;
}

Int task_count(View id) {
  const size_t open = id.find('[');
  return open == npos ? 1 : std::max<Int>(1, count_range(before(id.substr(open + 1), ']')));
}

std::optional<JobState> read_job_state(View text) {
  using S = JobState;
  const View word = before(before(text, ' '), '+');
  if (const auto state = state_named(word)) return state;
  if (word.starts_with("REQUEUE") || one_of(word, {"RESV_DEL_HOLD", "SPECIAL_EXIT", "EXPEDITING"})) return S::Pending;
  const std::initializer_list<std::pair<View, S>> others{
      {"STOPPED", S::Suspended},    {"RESIZING", S::Running},          {"SIGNALING", S::Running},
      {"STAGE_OUT", S::Completing}, {"POWER_UP_NODE", S::Configuring}, {"BOOT_FAIL", S::NodeFailed},
      {"DEADLINE", S::TimedOut},    {"LAUNCH_FAILED", S::Failed},      {"RECONFIG_FAIL", S::Failed},
      {"REVOKED", S::Cancelled}};
  for (const auto& [name, state] : others) {
    if (name == word) return state;
  }
  return std::nullopt;
}

bool identify(Job& job, View id, View state) {
  const auto known = read_job_state(state);
  if (!known || !is_job_id(id)) return false;
  job.id = id;
  job.tasks = task_count(id);
  job.state = *known;
  job.state_text = before(state, ' ');
  return true;
}

void set_times(Job& job, View elapsed, View limit) {
  job.elapsed = elapsed;
  job.limit = limit;
  job.elapsed_s = parse_clock(elapsed);
  job.limit_s = one_of(limit, {"UNLIMITED", "infinite"}) ? kUnlimited : parse_clock(limit);
  // Slurm prints INVALID for more than a year.
  if (!job.limit_s && job.state == JobState::Running && job.start && job.end > job.start)
    job.limit_s = *job.end - *job.start;
}

void set_reason(Job& job, View reason) {
  job.reason = unless_null(reason);
  job.cause = job.state == JobState::Suspended     ? WaitCause::Suspended
              : job.state == JobState::Configuring ? WaitCause::Starting
              : job.state == JobState::Pending     ? cause_of(reason)
                                                   : WaitCause::Unknown;
}

void set_dependency(Job& job, View dependency) {
  job.dependency = unless_null(dependency);
  job.after = dependency_ids(job.dependency);
}

void set_exit(Job& job, View text) {
  if (!is_over(job.state) || (job.state == JobState::Cancelled && job.nodes.empty())) return;
  const bool pair = contains(text, ":");
  const auto first = to_count(take(text, ':'));
  if (!first) return;
  job.exit_code = pair ? *first : *first >> 8 & 255;
  const Int signal = pair ? to_count(text).value_or(0) : *first & 127;
  if (signal > 0) job.signal = signal;
}

Strings dependency_ids(View dependency) {
  Strings ids;
  for (size_t at = dependency.find(':'); at != npos && ids.size() < 10'000; at = dependency.find(':', at + 1)) {
    View id = dependency.substr(at + 1);
    id = id.substr(0, id.find_first_not_of("0123456789_"));
    if (id.ends_with('_')) id.remove_suffix(1);
    if (is_job_id(id)) add_unique(ids, id);
  }
  return ids;
}

std::string output_path(const Job& job) {
  const bool array = !job.array_id().empty();
  if (job.output.empty() && job.work_dir.empty()) return "";
  View pattern = !job.output.empty() ? View(job.output) : array ? "slurm-%A_%a.out" : "slurm-%j.out";
  const Strings nodes = expand_hosts(job.nodes);
  const std::map<char, std::string> values{{'j', job.number},
                                           {'J', job.number},
                                           {'A', array ? std::string(job.array_id()) : job.number},
                                           {'a', array ? job.id.substr(job.id.find('_') + 1) : "4294967294"},
                                           {'x', job.name},
                                           {'u', job.user},
                                           {'N', nodes.empty() ? "" : nodes[0]},
                                           {'n', "0"},
                                           {'t', "0"},
                                           {'s', "batch"},
                                           {'%', "%"}};
  std::string path;
  while (contains(pattern, "%")) {
    path += take(pattern, '%');
    const size_t digits = pattern.find_first_not_of("0123456789");
    const auto found = digits == npos ? values.end() : values.find(pattern[digits]);
    path += found == values.end() ? "%"
                                  : repeat("0", std::min<Int>(to_count(pattern.substr(0, digits)).value_or(0), 10) -
                                                    count_of(found->second)) +
                                        found->second;
    if (found != values.end()) pattern.remove_prefix(digits + 1);
  }
  path += pattern;
  return path.starts_with('/') ? path : job.work_dir + "/" + path;
}

}  // namespace cs::slurm
