#include "schedule.h"

#include <algorithm>
#include <array>
#include <utility>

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
// Each read of the log reaches back to the one before, and this much further. The recorder fetches
// a longer gap in stretches.
constexpr seconds kLogOverlap = 5min;
constexpr seconds kLongestLog = 1h;
// For the commands of a call that no front end waits for.
constexpr seconds kSlowBudget = 4min;

// The most wanted first.
constexpr std::array kSlowTopics{Topic::OwnJobs, Topic::Rules,   Topic::EndedJobs,
                                 Topic::Queue,   Topic::AllJobs, Topic::JobLog};

// The other topics ride along with the nodes.
bool is_worth_a_call(Topic topic) {
  return is_one_of(topic, {Topic::Clock, Topic::Nodes, Topic::OwnJobs, Topic::HiddenNodes,
                           Topic::Queue, Topic::AllJobs, Topic::JobLog});
}

bool is_topic_wanted(Topic topic, const Cluster& cluster, const ReadOptions& options) {
  const Settings& settings = cluster.settings;
  switch (topic) {
    case Topic::JobGpus:
      return settings.job_gpu_usage;
    case Topic::NodeGpus:
      return settings.gpu_detail;
    case Topic::AllJobs:
      return options.wants_all_jobs_of(cluster);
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

milliseconds paced(seconds usual, milliseconds took, milliseconds lasted) {
  const milliseconds by_cost = std::max(std::min(kPacingFactor * took, kLongestWait), 2 * lasted);
  // Below a second, the cost is no more than the grain of the login node's clock.
  if (by_cost <= 1s) return usual;
  return std::max<milliseconds>(usual, by_cost);
}

bool may_be_read_alone(Topic topic) { return contains(kSlowTopics, topic); }

std::vector<Section> wanted_sections(const Cluster& cluster, const ReadOptions& options) {
  const auto of_scheduler = cluster.scheduler->sections();
  std::vector<Section> sections(of_scheduler.begin(), of_scheduler.end());
  sections.push_back(scheduler::kAgents);
  std::erase_if(sections, [&](const Section& section) {
    return !is_topic_wanted(section.topic, cluster, options);
  });
  return sections;
}

Schedule::Schedule(const Cluster& cluster, const ReadOptions& options, const CachedData& data)
    : settings_(cluster.settings),
      scheduler_(*cluster.scheduler),
      options_(options),
      data_(data),
      wanted_(wanted_sections(cluster, options)) {}

// The probe of the nodes starts a program on each that is listed.
bool Schedule::may_use_snapshot() const {
  return options_.may_use_snapshot && !options_.force && !settings_.gpu_detail;
}

const Attempt& Schedule::last_attempt(const Section& section) const {
  static const Attempt kNever;
  const Attempt* attempt = data_.state.attempt_at(section);
  return attempt == nullptr ? kNever : *attempt;
}

const Section& Schedule::first_about(Topic topic) const {
  return *std::ranges::find(wanted_, topic, &Section::topic);
}

bool Schedule::is_core(const Section& section) const {
  return is_one_of(section.topic,
                   {Topic::Clock, Topic::Nodes, Topic::OwnJobs, Topic::HiddenNodes}) &&
         !is_slow(section);
}

milliseconds Schedule::nodes_lasted() const {
  milliseconds total = 0ms;
  for (const Section& section : wanted_) {
    if (section.topic == Topic::Nodes) {
      total += last_attempt(section).lasted;
    }
  }
  return total;
}

milliseconds Schedule::time_of_nodes() const { return data_.state.startup.took + nodes_lasted(); }

bool Schedule::knows_time_of_nodes() const {
  return !data_.state.startup.ran_out && !nodes_attempt().is_owed;
}

bool Schedule::nodes_are_slow() const {
  return !knows_time_of_nodes() || time_of_nodes() > milliseconds(settings_.query_timeout) * 2 / 3;
}

// A slow shell shortens it, as long as a front end waits for the call.
seconds Schedule::main_budget() const {
  if (nodes_are_slow()) return settings_.query_timeout;
  return settings_.query_timeout - whole_seconds(data_.state.startup.took);
}

bool Schedule::is_slow(const Section& section) const {
  // The probe of the user's jobs needs their list.
  if (section.topic == Topic::JobGpus) return is_slow(first_about(Topic::OwnJobs));
  if (!may_be_read_alone(section.topic)) return false;
  const Attempt& attempt = last_attempt(section);
  return attempt.is_owed || attempt.lasted > milliseconds(main_budget()) / 3;
}

std::vector<Section> Schedule::slow_sections() const {
  std::vector<Section> sections = wanted_;
  std::erase_if(sections, [&](const Section& section) {
    return !may_be_read_alone(section.topic) || !is_slow(section);
  });
  return sections;
}

milliseconds Schedule::patience() const {
  // The time past QUERY_TIMEOUT is for checking the VPN and for signing in.
  const seconds usual = settings_.query_timeout + 3s + std::max(0s, settings_.ssh_timeout - 8s);
  if (options_.in_background) return usual + kSlowBudget;
  if (options_.wait && nodes_are_slow() && knows_time_of_nodes()) {
    return usual + 2 * time_of_nodes();
  }
  return usual;
}

// Nobody is kept waiting for what may never come.
std::optional<milliseconds> Schedule::patience_for(Topic topic) const {
  if (!options_.wait || (topic != Topic::OwnJobs && !options_.wait_for_all)) return std::nullopt;
  milliseconds total = 0ms;
  for (const Section& section : slow_sections()) {
    if (section.topic != topic) continue;
    const Attempt& attempt = last_attempt(section);
    if (!attempt.error.empty()) return std::nullopt;
    total += attempt.lasted;
  }
  return patience() + 2 * total;
}

milliseconds Schedule::core_interval() const {
  milliseconds slowest = 0ms;
  for (const Section& section : wanted_) {
    if (is_core(section)) {
      slowest = std::max(slowest, last_attempt(section).took);
    }
  }
  // Signing in happens only once, so it does not slow the pace.
  const Startup& startup = data_.state.startup;
  const milliseconds shell = startup.is_shell_alone || nodes_are_slow() ? startup.took : 0ms;
  return paced(settings_.refresh_interval, slowest, shell + nodes_lasted());
}

seconds Schedule::usual_interval(Topic topic) const {
  switch (topic) {
    case Topic::JobGpus:
      return settings_.job_gpu_interval;
    case Topic::Queue:
    case Topic::AllJobs:
    case Topic::JobLog:
      return settings_.queue_interval;
    case Topic::Environment:
      return kEnvironmentInterval;
    case Topic::Identity:
    case Topic::Rules:
      return kRulesInterval;
    default:
      return settings_.refresh_interval;
  }
}

milliseconds Schedule::interval(const Section& section) const {
  if (is_core(section)) return core_interval();
  const Attempt& attempt = last_attempt(section);
  const bool failed = !attempt.error.empty();
  seconds usual = usual_interval(section.topic);
  if (failed && section.topic == Topic::EndedJobs) {
    usual = settings_.queue_interval;
  } else if (failed && is_one_of(section.topic, {Topic::Identity, Topic::Rules}) &&
             !data_.capture.has(section)) {
    usual /= 2;
  }
  return paced(usual, attempt.took, attempt.lasted);
}

bool Schedule::may_have_missed_endings(sys_milliseconds now) const {
  const auto read_at = data_.capture.read_at(Topic::OwnJobs);
  return !read_at || now - *read_at > std::max(kLongestSafeGap, 2 * interval(Topic::OwnJobs));
}

// It was never tried, its file is lost, it is only from the site's snapshot, or the last probe left
// out partitions that we show.
bool Schedule::is_lacking(const Section& section) const {
  const Attempt* attempt = data_.state.attempt_at(section);
  if (attempt == nullptr || (attempt->error.empty() && !data_.capture.has(section))) return true;
  if (attempt->is_published && !may_use_snapshot()) return true;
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

  if (section.topic == Topic::OwnJobs && last_attempt(section).at < options_.jobs_not_before) {
    return true;
  }
  if (section.topic == Topic::EndedJobs) {
    if (!may_have_missed_endings(now) && !data_.memory.wants_accounting) return false;
  }
  return has_expired(section, now);
}

bool Schedule::is_pointless(const Section& section) const {
  return section.needs_accounting && !is_lacking(section) &&
         !scheduler_.keeps_accounting(data_.capture);
}

std::vector<Section> Schedule::due(sys_milliseconds now, bool force) const {
  const bool with_nodes = std::ranges::any_of(wanted_, [&](const Section& section) {
    const bool needs_a_ride =
        !is_worth_a_call(section.topic) && is_lacking(section) && !is_slow(section);
    return (is_core(section) || needs_a_ride) && is_due(section, now, force);
  });

  std::vector<Section> sections;
  for (const Section& section : wanted_) {
    if (is_core(section)) {
      if (with_nodes) {
        sections.push_back(section);
      }
      continue;
    }
    const bool has_a_call = !is_slow(section) && (with_nodes || is_worth_a_call(section.topic));
    if (has_a_call && is_due(section, now, force) && (force || !is_pointless(section))) {
      sections.push_back(section);
    }
  }
  return sections;
}

scheduler::Query Schedule::next_query(sys_milliseconds now, bool force) const {
  scheduler::Query query = query_for(due(now, force), main_budget(), now);
  if (data_.state.failure && !query.asks_for(Topic::Nodes)) {
    for (const Section& section : wanted_) {
      if (is_core(section)) {
        query.sections.push_back(section);
      }
    }
  }
  if (nodes_are_slow()) {
    query.extra_for_nodes = kSlowBudget - 1min;
  }
  return query;
}

std::vector<Section> Schedule::slow_sections_due(Topic topic, sys_milliseconds now) const {
  std::vector<Section> sections = slow_sections();
  std::erase_if(sections, [&](const Section& section) {
    const bool is_wanted_now =
        last_attempt(section).is_owed || is_due(section, now, /*force=*/false);
    return section.topic != topic || !is_wanted_now || is_pointless(section);
  });
  return sections;
}

std::vector<Topic> Schedule::slow_topics_due(sys_milliseconds now) const {
  std::vector<Topic> topics;
  for (const Topic topic : kSlowTopics) {
    if (!slow_sections_due(topic, now).empty()) {
      topics.push_back(topic);
    }
  }
  return topics;
}

scheduler::Query Schedule::slow_query(Topic topic, sys_milliseconds now) const {
  std::vector<Section> sections = slow_sections_due(topic, now);
  if (topic == Topic::OwnJobs && contains(wanted_, scheduler::kJobGpus) &&
      has_expired(scheduler::kJobGpus, now)) {
    sections.push_back(scheduler::kJobGpus);
  }
  return query_for(std::move(sections), std::max(kSlowBudget, settings_.query_timeout), now);
}

scheduler::Query Schedule::query_for(std::vector<Section> sections, seconds budget,
                                     sys_milliseconds now) const {
  scheduler::Query query{.sections = std::move(sections),
                         .budget = budget,
                         .probe_partitions = probe_partitions(),
                         .probe_timeout = settings_.gpu_detail_timeout};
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
  sys_milliseconds next = nodes_attempt().at + core_interval();
  for (const Section& section : wanted_) {
    const Attempt& attempt = last_attempt(section);
    if (is_worth_a_call(section.topic) && attempt.error.empty() && !is_slow(section)) {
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
