#include "freshness.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/vpn.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

// A clock that was set back by less than this is not worth a word.
constexpr seconds kToleratedFuture = 5s;

Failure failure_to_show(const Report& report, const Failure& shared, const Failure& own,
                        std::optional<seconds> age) {
  // That another run is busy says less than what the last one found.
  if (own && !(shared && own.kind == Failure::Kind::Busy)) return own;
  if (shared) return shared;
  if (!age) return busy_failure("The cluster has not answered yet", "Wait a moment.");
  if (*age < -kToleratedFuture) {
    return busy_failure("This data is dated in the future", "A refresh is under way.");
  }
  if (*age > report.stale_after()) {
    return busy_failure(fmt::format("This data is {} old", format_duration(*age)),
                        "A refresh is under way.");
  }
  return {};
}

VpnState vpn_to_show(const Report& report, const VpnState& stored) {
  if (!report.vpn_configured) return {};
  // The run that last looked had no VPN in its settings.
  const bool was_not_checked =
      stored.status() == VpnState::Status::NotConfigured && stored.doubt().empty();
  return was_not_checked ? VpnState(VpnState::Status::Unknown) : stored;
}

void warn_of_failed_section(Report& report, const Section& section, const CachedData& data) {
  const Attempt* attempt = data.state.attempt_at(section);
  if (section.subject.empty() || attempt == nullptr || attempt->error.empty()) return;
  const bool depends_on_accounting =
      section.needs_accounting || section.may_fail_without_accounting;
  if (depends_on_accounting && !report.snapshot->site.keeps_accounting) return;

  std::string text = fmt::format("{} could not be read ({})", section.subject, attempt->error);
  if (const auto* part = find_value(data.capture.parts, section)) {
    text +=
        "; showing what was read at " + format_local(whole_seconds(part->read_at), "%b %d %H:%M");
  }
  report.warn(text);
}

void warn_of_slow_pace(Report& report, const Settings& settings, const scheduler::Capture& capture,
                       const Schedule& schedule) {
  const auto check = [&](Topic topic, std::string_view subject, seconds usual) {
    const auto section = std::ranges::find(schedule.wanted(), topic, &Section::topic);
    if (section == schedule.wanted().end() || !capture.has(*section)) return;
    const seconds interval = whole_seconds(schedule.interval(*section));
    if (interval > std::max(usual + 2s, 10s)) {
      report.warn(fmt::format("The cluster is slow to answer, so {} read only every {} s", subject,
                              interval.count()));
    }
  };
  check(Topic::Nodes, "nodes and your jobs are", settings.refresh_interval);
  check(Topic::Queue, "the queue is", settings.queue_interval);
  check(Topic::NodeGpus, "the nodes' cards are", settings.refresh_interval);
  check(Topic::JobGpus, "your jobs' cards are", settings.job_gpu_interval);
}

}  // namespace

void drop_outdated_parts(scheduler::Capture& capture, const Schedule& schedule) {
  const auto is_lost = [&](const Section& section) {
    return is_one_of(section.topic, {Topic::Nodes, Topic::OwnJobs}) && !capture.has(section);
  };
  const auto nodes_read_at = capture.read_at(Topic::Nodes);
  if (!nodes_read_at || std::ranges::any_of(schedule.wanted(), is_lost)) {
    capture.parts.clear();
    return;
  }
  std::erase_if(capture.parts, [&](const auto& entry) {
    const Section& section = entry.first;
    const bool is_of_the_moment = is_one_of(
        section.topic,
        {Topic::NodeGpus, Topic::JobGpus, Topic::Agents, Topic::AllJobs, Topic::HiddenNodes});
    return is_of_the_moment &&
           *nodes_read_at - entry.second.read_at > 2 * schedule.interval(section) + 1min;
  });
}

void judge_freshness(Report& report, const Cluster& cluster, const CachedData& data,
                     const Schedule& schedule, const Failure& own_failure, sys_milliseconds now) {
  std::optional<seconds> age;
  if (const auto read_at = data.capture.read_at(Topic::Nodes)) {
    age = whole_seconds(now - *read_at);
  }
  report.interval = whole_seconds(schedule.core_interval());
  report.failure = failure_to_show(report, data.state.failure, own_failure, age);
  report.vpn = vpn_to_show(report, data.state.vpn);

  if (!report.vpn.doubt().empty()) {
    report.warn(report.vpn.doubt(), Warning::Source::Vpn);
  }
  for (const Section& section : schedule.wanted()) {
    warn_of_failed_section(report, section, data);
  }
  warn_of_slow_pace(report, cluster.settings, data.capture, schedule);
}

sys_milliseconds time_of_next_look(const Settings& settings, const State& state,
                                   const Schedule& schedule, bool has_own_failure,
                                   sys_milliseconds now) {
  const seconds pause = std::max(1s, settings.refresh_interval);
  sys_milliseconds next = schedule.next_call_at();
  if (state.is_backing_off(now)) {
    next = std::min(state.backoff.retry_at, now + pause);
  } else if (state.failure || has_own_failure) {
    next = now + pause;
  }
  const seconds longest = std::max(pause, whole_seconds(schedule.core_interval()));
  return std::clamp(next, now + 1s, now + longest);
}

}  // namespace cs::refresh
