#include "freshness.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/vpn.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "published_answers.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

// A clock that was set back by less than this is not worth a word.
constexpr seconds kToleratedFuture = 5s;
// Beside fresh nodes, an older list of jobs misleads more than it tells.
constexpr seconds kOldestJobs = 15min;
constexpr seconds kSlowShell = 5s;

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

bool has_failed(const Section& section, const State& state, const Site& site) {
  const Attempt* attempt = state.attempt_at(section);
  const bool depends_on_accounting =
      section.needs_accounting || section.may_fail_without_accounting;
  return attempt != nullptr && !attempt->error.empty() &&
         (site.keeps_accounting || !depends_on_accounting);
}

/// Tells what is wrong with single sections, while the nodes may be fresh.
class SectionJudge {
 public:
  SectionJudge(Report& report, const Settings& settings, const CachedData& data,
               const Schedule& schedule)
      : report_(report), settings_(settings), data_(data), schedule_(schedule) {}

  void run() {
    std::vector<std::string> awaited;
    for (const Section& section : schedule_.wanted()) {
      const Currency currency = currency_of(section);
      if (section.topic == Topic::OwnJobs) {
        report_.own_jobs = currency;
      } else if (section.topic == Topic::Queue) {
        report_.queue = currency;
      }

      if (section.subject.empty() || (section.topic == Topic::OwnJobs && !settings_.show_my_jobs)) {
        continue;
      }
      if (!currency.read_at && is_awaited(section, currency)) {
        awaited.push_back(in_mid_sentence(section.subject));
      } else {
        warn_if_behind(section, currency);
      }
    }
    if (!awaited.empty() && !report_.failure) {
      report_.warn("Slow to answer, and still being read: " + join(awaited, ", "));
    }
    warn_of_slow_pace();
  }

 private:
  Currency currency_of(const Section& section) const {
    Currency currency{.failed = has_failed(section, data_.state, report_.snapshot->site)};
    const auto* part = find_value(data_.capture.parts, section);
    if (part == nullptr || !report_.read_at) return currency;

    currency.read_at = whole_seconds(part->read_at);
    // These are read only when there is a reason to.
    const bool has_a_pace = !is_one_of(section.topic, {Topic::EndedJobs, Topic::JobLog});
    const seconds lag = std::chrono::abs(*report_.read_at - *currency.read_at);
    currency.is_old = currency.failed ||
                      (has_a_pace && lag > stale_after(schedule_.usual_interval(section.topic)));
    return currency;
  }

  bool is_awaited(const Section& section, const Currency& currency) const {
    if (!report_.read_at || !schedule_.is_slow(section)) return false;
    const Attempt& attempt = *data_.state.attempt_at(section);
    return attempt.error.empty() || (attempt.is_owed && currency.failed);
  }

  void warn_if_behind(const Section& section, const Currency& currency) {
    const std::string time = currency.read_at ? format_local(*currency.read_at, "%b %d %H:%M") : "";
    if (currency.failed) {
      const std::string& cause = data_.state.attempt_at(section)->error;
      const std::string shown = time.empty() ? "" : "; showing what was read at " + time;
      report_.warn(fmt::format("{} could not be read ({}){}", section.subject, cause, shown));
    } else if (currency.is_old) {
      report_.warn(fmt::format("Slow to answer, so shown as read at {}: {}", time,
                               in_mid_sentence(section.subject)));
    }
  }

  void warn_of_slow_pace() {
    const auto check = [&](Topic topic, std::string_view subject) {
      if (data_.capture.find(topic) == nullptr) return;
      const seconds interval = whole_seconds(schedule_.interval(topic));
      if (interval > std::max(schedule_.usual_interval(topic) + 2s, 10s)) {
        report_.warn(fmt::format("The cluster is slow to answer, so {} read only every {} s",
                                 subject, interval.count()));
      }
    };
    const Startup& startup = data_.state.startup;
    if (startup.is_shell_alone && startup.took >= kSlowShell && settings_.uses_ssh()) {
      report_.warn(
          fmt::format("Your shell on {} takes {} s to start, which delays each refresh; see your "
                      "~/.bashrc there",
                      settings_.ssh_host, whole_seconds(startup.took).count()));
    }
    const bool jobs_go_with_nodes = schedule_.interval(Topic::OwnJobs) == schedule_.core_interval();
    check(Topic::Nodes, jobs_go_with_nodes ? "nodes and your jobs are" : "nodes are");
    if (!jobs_go_with_nodes && settings_.show_my_jobs && !report_.own_jobs.is_old) {
      check(Topic::OwnJobs, "your jobs are");
    }
    if (!report_.queue.is_old) {
      check(Topic::Queue, "the queue is");
    }
    check(Topic::NodeGpus, "the nodes' cards are");
    check(Topic::JobGpus, "your jobs' cards are");
  }

  Report& report_;
  const Settings& settings_;
  const CachedData& data_;
  const Schedule& schedule_;
};

}  // namespace

void drop_outdated_parts(scheduler::Capture& capture, const Schedule& schedule) {
  const auto nodes_read_at = capture.read_at(Topic::Nodes);
  if (!nodes_read_at) {
    capture.parts.clear();
    return;
  }
  std::erase_if(capture.parts, [&](const auto& entry) {
    const Section& section = entry.first;
    const milliseconds lag = std::chrono::abs(*nodes_read_at - entry.second.read_at);
    const auto is_overdue = [&] { return lag > 2 * schedule.interval(section) + 1min; };
    if (is_one_of(section.topic, {Topic::OwnJobs, Topic::Queue})) {
      return lag > kOldestJobs && is_overdue();
    }
    const bool is_of_the_moment = is_one_of(
        section.topic,
        {Topic::NodeGpus, Topic::JobGpus, Topic::Agents, Topic::AllJobs, Topic::HiddenNodes});
    return is_of_the_moment && is_overdue();
  });
}

std::vector<Section> failed_sections(const CachedData& data, const Schedule& schedule,
                                     const Site& site) {
  std::vector<Section> sections = schedule.wanted();
  std::erase_if(sections,
                [&](const Section& section) { return !has_failed(section, data.state, site); });
  return sections;
}

void judge_freshness(Report& report, const Cluster& cluster, const CachedData& data,
                     const Schedule& schedule, const Failure& own_failure, sys_milliseconds now) {
  std::optional<seconds> age;
  if (const auto read_at = data.capture.read_at(Topic::Nodes)) {
    age = whole_seconds(now - *read_at);
  }
  report.interval = whole_seconds(schedule.data_interval());
  report.failure = failure_to_show(report, data.state.failure, own_failure, age);
  report.vpn = vpn_to_show(report, data.state.vpn);

  if (!report.vpn.doubt().empty()) {
    report.warn(report.vpn.doubt(), Warning::Source::Vpn);
  }
  if (!data.state.snapshot_trouble.empty() && schedule.may_use_snapshot()) {
    report.warn(data.state.snapshot_trouble);
  }
  if (names_snapshot(cluster.settings) && cluster.settings.gpu_detail) {
    report.warn("SNAPSHOT_DIR is not used while GPU_DETAIL is on");
  } else if (names_snapshot(cluster.settings) && cluster.scheduler->site_sharing() == nullptr) {
    report.warn("SNAPSHOT_DIR works only on Slurm");
  }
  SectionJudge(report, cluster.settings, data, schedule).run();
}

sys_milliseconds time_of_next_look(const Settings& settings, const State& state,
                                   const Schedule& schedule, bool has_own_failure,
                                   sys_milliseconds now) {
  const seconds pause = std::max(1s, settings.refresh_interval);
  sys_milliseconds next = schedule.next_call_at();
  if (state.backoff.is_waiting(now)) {
    next = std::min(state.backoff.retry_at, now + pause);
  } else if (state.failure.kind == Failure::Kind::Link && state.backoff.failures == 1) {
    next = now;
  } else if (state.failure || has_own_failure || (schedule.nodes_are_slow() && next <= now)) {
    next = now + pause;
  }
  const seconds longest = std::max(pause, whole_seconds(schedule.core_interval()));
  return std::clamp(next, now + 1s, now + longest);
}

}  // namespace cs::refresh
