#include "schedule.h"

#include <algorithm>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

constexpr seconds kRulesInterval = 5min;
// It takes a login shell, whose profile may start programs that stay.
constexpr seconds kEnvironmentInterval = 24h;
// A command is not repeated within this many times its own duration.
constexpr int kPacingFactor = 30;
// Schedulers forget an ended job after some minutes. Slurm's default is five.
constexpr milliseconds kLongestSafeGap = 4min;
// Each read of the log reaches back to the one before, and this much further.
constexpr seconds kLogOverlap = 5min;
constexpr seconds kLongestLog = 24h;

bool is_core(Topic topic) {
  return is_one_of(topic, {Topic::Clock, Topic::Nodes, Topic::OwnJobs, Topic::HiddenNodes});
}

// The other topics ride along with the nodes.
bool is_worth_a_call(Topic topic) {
  return is_core(topic) || is_one_of(topic, {Topic::Queue, Topic::AllJobs, Topic::JobLog});
}

milliseconds paced(seconds usual, milliseconds took) {
  const milliseconds by_cost = std::min(kPacingFactor * took, kLongestWait);
  // Below a second, the cost is no more than the grain of the login node's clock.
  if (by_cost <= 1s) return usual;
  return std::max<milliseconds>(usual, by_cost);
}

bool is_topic_wanted(Topic topic, const Settings& settings, const ReadOptions& options) {
  switch (topic) {
    case Topic::JobGpus:
      return settings.job_gpu_usage;
    case Topic::NodeGpus:
      return settings.gpu_detail;
    case Topic::AllJobs:
      return options.with_all_jobs;
    case Topic::JobLog:
      return options.with_job_log;
    case Topic::HiddenNodes:
      return options.with_hidden_nodes;
    case Topic::Environment:
      return options.with_environment;
    case Topic::MockOnly:
      return settings.is_simulated();
    case Topic::Agents:
      return settings.is_simulated() || !settings.redis_url.empty();
    default:
      return true;
  }
}

}  // namespace

std::vector<Section> wanted_sections(const Cluster& cluster, const ReadOptions& options) {
  const auto of_scheduler = cluster.scheduler->sections();
  std::vector<Section> sections(of_scheduler.begin(), of_scheduler.end());
  sections.push_back(scheduler::kAgents);
  std::erase_if(sections, [&](const Section& section) {
    return !is_topic_wanted(section.topic, cluster.settings, options);
  });
  return sections;
}

Schedule::Schedule(const Cluster& cluster, const ReadOptions& options, const CachedData& data)
    : settings_(cluster.settings),
      scheduler_(*cluster.scheduler),
      options_(options),
      data_(data),
      wanted_(wanted_sections(cluster, options)) {}

const Attempt& Schedule::last_attempt(const Section& section) const {
  static const Attempt kNever;
  const Attempt* attempt = data_.state.attempt_at(section);
  return attempt == nullptr ? kNever : *attempt;
}

sys_milliseconds Schedule::last_core_attempt() const {
  return last_attempt(*std::ranges::find(wanted_, Topic::Nodes, &Section::topic)).at;
}

milliseconds Schedule::core_interval() const {
  milliseconds slowest = 0ms;
  for (const Section& section : wanted_) {
    if (is_core(section.topic)) {
      slowest = std::max(slowest, last_attempt(section).took);
    }
  }
  return paced(settings_.refresh_interval, slowest);
}

milliseconds Schedule::interval(const Section& section) const {
  if (is_core(section.topic)) return core_interval();
  const Attempt& attempt = last_attempt(section);
  const bool failed = !attempt.error.empty();
  switch (section.topic) {
    case Topic::NodeGpus:
    case Topic::Agents:
      return paced(settings_.refresh_interval, attempt.took);
    case Topic::JobGpus:
      return paced(settings_.job_gpu_interval, attempt.took);
    case Topic::EndedJobs:
      return paced(failed ? settings_.queue_interval : settings_.refresh_interval, attempt.took);
    case Topic::Queue:
    case Topic::AllJobs:
    case Topic::JobLog:
      return paced(settings_.queue_interval, attempt.took);
    case Topic::Environment:
      return kEnvironmentInterval;
    default: {
      const bool still_missing = failed && !data_.capture.has(section);
      return paced(still_missing ? kRulesInterval / 2 : kRulesInterval, attempt.took);
    }
  }
}

// It was never tried, its file is lost, or the last probe left out partitions that we show.
bool Schedule::is_lacking(const Section& section) const {
  const Attempt* attempt = data_.state.attempt_at(section);
  if (attempt == nullptr || (attempt->error.empty() && !data_.capture.has(section))) return true;
  if (section.topic != Topic::NodeGpus || attempt->note.empty()) return false;

  const std::vector<std::string> covered = split_list(attempt->note);
  const auto is_covered = [&](const std::string& name) { return contains(covered, name); };
  return settings_.partitions.empty() || !std::ranges::all_of(settings_.partitions, is_covered);
}

bool Schedule::has_expired(const Section& section, sys_milliseconds now) const {
  const milliseconds age = now - last_attempt(section).at;
  const milliseconds full = interval(section);
  // A front end that polls every 15 s comes a little early now and then. Without slack it would get
  // 30 s.
  const bool is_exact = section.topic == Topic::JobGpus || full >= kRulesInterval ||
                        (options_.looping && is_worth_a_call(section.topic));
  const milliseconds slack = is_exact ? 0ms : std::min<milliseconds>(1s, full / 10);
  const bool clock_went_back = age < 0ms;
  return clock_went_back || age >= full - slack;
}

bool Schedule::is_due(const Section& section, sys_milliseconds now, bool force) const {
  // Each round of this probe adds a step to the user's jobs, so its interval holds even against
  // --refresh.
  if (section.topic == Topic::JobGpus) return has_expired(section, now);
  if (force || is_lacking(section)) return true;
  if (section.topic == Topic::EndedJobs) {
    const bool slept = now - last_core_attempt() > std::max(kLongestSafeGap, 2 * core_interval());
    if (!slept && !data_.memory.wants_accounting) return false;
  }
  return has_expired(section, now);
}

std::vector<Section> Schedule::due(sys_milliseconds now, bool force) const {
  const bool with_nodes = std::ranges::any_of(wanted_, [&](const Section& section) {
    const bool needs_a_ride = !is_worth_a_call(section.topic) && is_lacking(section);
    return (is_core(section.topic) || needs_a_ride) && is_due(section, now, force);
  });
  const auto is_pointless = [&](const Section& section) {
    return section.needs_accounting && !force && !is_lacking(section) &&
           !scheduler_.keeps_accounting(data_.capture);
  };

  std::vector<Section> sections;
  for (const Section& section : wanted_) {
    if (is_core(section.topic)) {
      if (with_nodes) {
        sections.push_back(section);
      }
      continue;
    }
    const bool has_a_call = with_nodes || is_worth_a_call(section.topic);
    if (has_a_call && is_due(section, now, force) && !(with_nodes && is_pointless(section))) {
      sections.push_back(section);
    }
  }
  return sections;
}

scheduler::Query Schedule::next_query(sys_milliseconds now, bool force) const {
  scheduler::Query query{.sections = due(now, force),
                         .budget = settings_.query_timeout,
                         .probe_partitions = probe_partitions(),
                         .probe_timeout = settings_.gpu_detail_timeout};
  if (data_.state.failure && !query.asks_for(Topic::Nodes)) {
    for (const Section& section : wanted_) {
      if (is_core(section.topic)) {
        query.sections.push_back(section);
      }
    }
  }

  if (const auto* identity = data_.capture.find(Topic::Identity)) {
    query.identity = identity->text.view;
  }
  for (const auto& [section, attempt] : data_.state.attempts) {
    if (!attempt.note.empty()) {
      query.notes.emplace(section, attempt.note);
    }
  }
  const seconds log_age = whole_seconds(now - data_.capture.read_at(Topic::JobLog).value_or(now));
  query.log.reach = std::clamp(log_age, 0s, kLongestLog) + kLogOverlap;
  return query;
}

sys_milliseconds Schedule::next_call_at() const {
  sys_milliseconds next = last_core_attempt() + core_interval();
  for (const Section& section : wanted_) {
    const Attempt& attempt = last_attempt(section);
    if (is_worth_a_call(section.topic) && attempt.error.empty()) {
      next = std::min(next, attempt.at + interval(section));
    }
  }
  return next;
}

// A probe that has to cover more also covers what the last one did. Two front ends that show
// different partitions would otherwise take turns at probing.
std::vector<std::string> Schedule::probe_partitions() const {
  std::vector<std::string> partitions = settings_.partitions;
  if (partitions.empty() || !is_lacking(scheduler::kNodeGpus)) return partitions;
  for (const std::string& name : split_list(last_attempt(scheduler::kNodeGpus).note)) {
    add_unique(partitions, name);
  }
  return partitions;
}

}  // namespace cs::refresh
