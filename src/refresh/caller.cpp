#include "caller.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "assemble.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/faults.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "error_reader.h"
#include "freshness.h"
#include "job_watch.h"
#include "published_answers.h"
#include "scheduler_choice.h"

namespace cs::refresh {
namespace {

using scheduler::has_topic;
using scheduler::Section;
using scheduler::Topic;

constexpr seconds kLeastTimeForRedis = 2s;
// From the start of a try that reached no server to the next, and at least from its end.
constexpr seconds kOfflineInterval = 10s;
constexpr seconds kLeastOfflinePause = 5s;

}  // namespace

Caller::Caller(const Cluster& cluster, const Schedule& schedule, CachedData& data, os::Clock& clock,
               Transport& transport, Cache& cache, std::function<uint64_t()> random)
    : cluster_(cluster),
      settings_(cluster.settings),
      schedule_(schedule),
      data_(data),
      clock_(clock),
      transport_(transport),
      cache_(cache),
      random_(std::move(random)) {}

void Caller::load_cache() {
  stamp_ = cache_.stamp();
  data_ = {.state = cache_.load_state(), .memory = cache_.load_memory()};
  for (const Section& section : schedule_.wanted()) {
    if (auto part = cache_.load_part(section)) {
      data_.capture.parts[section] = std::move(*part);
    }
  }
  if (state_.backoff.is_outdated(Moment::on(clock_))) {
    state_.backoff = {};
  }
  findings.snapshot.reset();
}

bool Caller::reload_cache() {
  if (cache_.stamp() == stamp_) return false;
  load_cache();
  return true;
}

void Caller::store_state() {
  if (const std::error_code error = cache_.store_state(state_)) {
    findings.own_failure = cache_failure(settings_, error);
  }
  stamp_ = cache_.stamp();
}

std::vector<std::string> Caller::credentials() const {
  const bool host_key_matters = state_.sign_in.refusal.kind == Failure::Kind::HostKey;
  return transport_.credentials(host_key_matters ? ssh::KnownHosts::Include
                                                 : ssh::KnownHosts::Ignore);
}

bool Caller::may_sign_in(bool forced) {
  const SignInRecord& record = state_.sign_in;
  const Moment now = Moment::on(clock_);
  if (record.may_try(now, {.forced = forced})) return true;
  // Listing the credentials starts a process, so it is done only where new ones would help.
  return record.refusals > 0 &&
         record.may_try(now, {.forced = forced, .has_new_credentials = true}) &&
         record.any_is_new(credentials());
}

bool Caller::has_way_in() {
  return settings_.local || (!state_.sign_in.refuses_sessions && transport_.is_open(state_.route));
}

bool Caller::has_wrong_scheduler() const {
  const scheduler::Scheduler* remembered = remembered_scheduler(settings_, cache_);
  return remembered != nullptr && remembered != &*cluster_.scheduler;
}

// A site may change its scheduler, and leave the old one's programs where they were.
bool Caller::should_detect_scheduler(bool forced) const {
  if (!settings_.detects_scheduler()) return false;
  const bool seems_gone =
      is_one_of(state_.failure.kind, {Failure::Kind::SchedulerMissing, Failure::Kind::Unsupported});
  return seems_gone || (forced && state_.failure) ||
         remembered_scheduler(settings_, cache_) == nullptr;
}

bool Caller::call(Lane lane, scheduler::Query query, os::steady_time deadline, bool forced) {
  const Moment began = Moment::on(clock_);
  const bool may_dial = may_sign_in(forced);
  if (query.asks_for(Topic::Nodes) && should_detect_scheduler(forced)) {
    query.detection = scheduler::detection_code();
  }
  query.snapshot = snapshot_request_for(cluster_, schedule_, data_, query, random_);
  std::optional<Moment> counted_ahead;
  if (may_dial && !has_way_in()) {
    if (forced && state_.sign_in.is_paused(began)) {
      state_.sign_in.insisted_at = began.date;
    }
    counted_ahead = began;
    state_.sign_in.count_failure(began);
    store_state();
  }

  if (lane == Lane::Slow) {
    cache_.unlock(Cache::Lock::Main);
  }
  ++findings.calls;
  data_.capture.page_out();
  Call call{.lane = lane, .query = std::move(query), .asked_at = began.date};
  ssh::Route route = state_.route;
  call.exchange = transport_.exchange(call.query,
                                      {.timeout = deadline - clock_.steady(),
                                       .may_dial = may_dial,
                                       .heartbeat = [this] { cache_.touch_locks(); },
                                       .is_unhurried = schedule_.options().looping && !forced},
                                      route);
  if (lane == Lane::Slow &&
      !wait_for_lock(cache_, Cache::Lock::Main, clock_, clock_.steady() + 2 * kLongestWait)) {
    return false;
  }
  // After a sleep, another run may have taken even the main lock from us.
  reload_cache();
  state_.route = std::move(route);

  settle_sign_in(call, counted_ahead, may_dial);
  complete_published_answers(call, data_);
  keep_reply(call, deadline);
  return true;
}

void Caller::settle_sign_in(Call& call, const std::optional<Moment>& counted_ahead, bool may_dial) {
  SignInRecord& record = state_.sign_in;
  ssh::Fault& fault = call.exchange.fault;
  // That counts at the site, but says nothing of how the next try would go.
  if (fault.sign_in == ssh::Fault::SignIn::Stalled && clock_.is_stopping()) return;

  if (counted_ahead) {
    record.withdraw_failure(*counted_ahead);
  }
  record.note(call.exchange, Moment::on(clock_));
  if (fault.sign_in != ssh::Fault::SignIn::Unharmed) {
    record.remember_refused(credentials());
    record.refuses_sessions = transport_.is_open(state_.route);
  } else if (!may_dial && fault.failure.needs_sign_in()) {
    // This says more than that no connection is open.
    fault.failure = record.reason_for_pause(settings_.ssh_host);
  }
}

// Returns whether the reply goes on, since no other scheduler was found than the one that we asked.
bool Caller::keep_detection(const Call& call) {
  const scheduler::Answer* answer = call.exchange.reply.find(scheduler::kDetected.name);
  if (answer == nullptr) return true;
  if (Failure failure = scheduler::failure_if_unsupported(answer->output.view)) {
    record_failure(call, std::move(failure));
    return false;
  }
  const scheduler::Scheduler* found = scheduler::scheduler_with_key(answer->output.view);
  if (found == nullptr) return true;

  if (const std::error_code error = cache_.store_part(
          scheduler::kDetected, {.text = answer->output, .read_at = call.asked_at})) {
    record_failure(call, cache_failure(settings_, error));
    return false;
  }
  if (found == &*cluster_.scheduler) return true;

  for (const Section& section : cluster_.scheduler->sections()) {
    cache_.remove_part(section);
  }
  data_.capture = {};
  data_.memory = {};
  cache_.store_memory(data_.memory);
  state_.attempts.clear();
  state_.record_success();
  return false;
}

void Caller::keep_reply(const Call& call, os::steady_time deadline) {
  const ssh::Fault& fault = call.exchange.fault;
  if (fault.failure && fault.sign_in != ssh::Fault::SignIn::Refused && clock_.is_stopping()) {
    // That we were told to stop is not the cluster's fault, so there is no back-off.
    findings.own_failure = busy_failure("The refresh was interrupted", "Try again.");
    return;
  }
  if (!keep_detection(call)) return;
  if (Failure failure = failure_of(call, *cluster_.scheduler)) {
    record_failure(call, std::move(failure));
    return;
  }

  const bool may_have_missed_endings = schedule_.may_have_missed_endings(call.asked_at);
  learn_startup(call, state_);
  learn_of_snapshot(call, schedule_, state_, random_);
  std::vector<Section> fresh = keep_answers(call, *cluster_.scheduler, schedule_.wanted(), data_);
  if (call.query.asks_for(Topic::Agents) && read_agents(call.asked_at, deadline)) {
    fresh.push_back(scheduler::kAgents);
  }
  append(findings.fresh, fresh);
  if (has_topic(fresh, Topic::JobLog)) {
    findings.log_reach = call.query.log.reach;
  }

  if (const std::error_code error = store_results(fresh, may_have_missed_endings)) {
    record_failure(call, cache_failure(settings_, error));
  } else if (call.lane == Lane::Main) {
    state_.record_success();
  }
}

void Caller::record_failure(const Call& call, Failure failure) {
  const bool is_lost_link = failure.kind == Failure::Kind::Link;
  if (is_lost_link && call.lane == Lane::Main && is_held_by_another(cache_, Cache::Lock::Slow)) {
    // A slow topic fills the link, or has the site's only session. Should the link be dead, that
    // call will fail too.
    state_.backoff = {.retry_at = clock_.now() + settings_.refresh_interval};
    return;
  }

  const bool knew_its_speed = schedule_.knows_time_of_nodes();
  learn_startup(call, state_);
  if (failure.kind == Failure::Kind::Network && !state_.vpn.doubt().empty()) {
    failure.message += ". " + state_.vpn.doubt();
  }
  state_.failure = std::move(failure);
  state_.remember_failed_config(transport_.config_digest());

  const Moment now = Moment::on(clock_);
  Backoff& backoff = state_.backoff;
  if (call.exchange.fault.never_arrived) {
    backoff = {.retry_at =
                   std::max(call.asked_at + kOfflineInterval, now.date + kLeastOfflinePause)};
    return;
  }
  const bool is_first = backoff.failures == 0;
  backoff.add_failure(now, settings_.refresh_interval, random_());
  // The next try differs from this one: it has a new connection, or more time.
  if ((is_first && is_lost_link) || (knew_its_speed && !schedule_.knows_time_of_nodes())) {
    backoff.retry_at = now.date;
  }
}

bool Caller::read_agents(sys_milliseconds asked_at, os::steady_time deadline) {
  const os::steady_time began = clock_.steady();
  Attempt& attempt = state_.attempts[std::string(scheduler::kAgents.name)];
  attempt = {.at = asked_at};
  try {
    if (deadline - began < kLeastTimeForRedis) {
      throw std::runtime_error("no time was left for Redis");
    }
    scheduler::Capture nodes = data_.capture;
    std::erase_if(nodes.parts, [](const auto& entry) {
      return !is_one_of(entry.first.topic, {Topic::Clock, Topic::Nodes});
    });
    const Snapshot snapshot = cluster_.scheduler->read_snapshot(nodes, {});
    data_.capture.set(scheduler::kAgents, transport_.fetch_agents(snapshot, state_.route),
                      asked_at);
    return true;
  } catch (const std::runtime_error& error) {
    attempt.error = error.what();
    data_.capture.parts.erase(scheduler::kAgents);
    cache_.remove_part(scheduler::kAgents);
    // Redis costs the controller nothing, so only a failure that kept us waiting slows it down.
    const milliseconds took = clock_.steady() - began;
    if (took >= 1s) {
      attempt.took = took;
    }
    return false;
  }
}

std::error_code Caller::store_results(const std::vector<Section>& fresh,
                                      bool may_have_missed_endings) {
  findings.snapshot.reset();
  for (const Section& section : fresh) {
    if (const std::error_code error = cache_.store_part(section, data_.capture.parts.at(section))) {
      return error;
    }
  }

  const bool jobs_read = has_topic(fresh, Topic::OwnJobs);
  const bool accounting_read = has_topic(fresh, Topic::EndedJobs);
  if (!jobs_read && !accounting_read && !has_topic(fresh, Topic::Nodes)) return {};
  drop_outdated_parts(data_.capture, schedule_);
  const Snapshot& snapshot = findings.snapshot.emplace(
      read_measured_snapshot(cluster_, data_.capture, schedule_.options()));

  const seconds interval = whole_seconds(schedule_.interval(Topic::OwnJobs));
  std::vector<Event> events;
  if ((jobs_read || accounting_read) && data_.capture.find(Topic::OwnJobs) != nullptr) {
    events = watch_jobs(cluster_, data_.memory, snapshot, interval, accounting_read,
                        may_read_error_lines(settings_, state_, clock_.now()));
  }
  if (jobs_read && may_have_missed_endings && !accounting_read) {
    data_.memory.wants_accounting = true;
  }
  if (auto event = watch_fit(cluster_, data_.memory.fit, snapshot,
                             whole_seconds(schedule_.core_interval()))) {
    events.push_back(std::move(*event));
  }

  // What was not remembered would be told again.
  const std::error_code error = cache_.store_memory(data_.memory);
  if (!error) {
    append(findings.events, events);
  }
  return error;
}

}  // namespace cs::refresh
