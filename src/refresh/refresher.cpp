#include "refresher.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "assemble.h"
#include "cluster_status/model/report.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "freshness.h"
#include "job_watch.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

constexpr milliseconds kLockPollInterval = 25ms;
constexpr seconds kLeastTimeForRedis = 2s;

}  // namespace

Refresher::Refresher(const Cluster& cluster, const ReadOptions& options, Surroundings surroundings)
    : cluster_(cluster),
      settings_(cluster.settings),
      options_(options),
      clock_(surroundings.clock),
      transport_(surroundings.transport),
      cache_(surroundings.cache),
      random_(std::move(surroundings.random)),
      started_at_(clock_.now()),
      schedule_(cluster, options, data_) {
  restart_deadline();
  load_cache();
}

Reading Refresher::run() {
  if (!options_.cached_only && has_work() && take_lock()) {
    refresh();
  }
  cache_.unlock();
  return make_reading();
}

// The time past QUERY_TIMEOUT is for checking the VPN and for signing in.
void Refresher::restart_deadline() {
  const seconds extra_for_slow_host = std::max(0s, settings_.ssh_timeout - 8s);
  deadline_ = clock_.steady() + settings_.query_timeout + 3s + extra_for_slow_host;
}

os::Heartbeat Refresher::heartbeat() {
  return [this] { cache_.touch_lock(); };
}

void Refresher::load_cache() {
  data_ = {.state = cache_.load_state(), .memory = cache_.load_memory()};
  for (const Section& section : schedule_.wanted()) {
    if (auto part = cache_.load_part(section)) {
      data_.capture.parts[section] = std::move(*part);
    }
  }
}

// One forced refresh serves all the runs that wanted one at the same time.
bool Refresher::is_forced() const {
  const bool was_served = state_.forced_at >= started_at_ && state_.forced_at <= clock_.now();
  return options_.force && !was_served;
}

std::string Refresher::current_credentials() const {
  const bool host_key_matters = state_.sign_in.refusal.kind == Failure::Kind::HostKey;
  return transport_.credentials(host_key_matters ? ssh::KnownHosts::Include
                                                 : ssh::KnownHosts::Ignore);
}

bool Refresher::may_ask() {
  const sys_milliseconds now = clock_.now();
  if (!state_.failure) return !schedule_.due(now, is_forced()).empty();

  if (!contains(state_.failed_credentials, current_credentials())) {
    state_.allow_another_try();
    return true;
  }
  if (state_.failure.needs_sign_in()) {
    if (transport_.is_open(state_.route)) return true;
    if (state_.sign_in.refusals > 0) return state_.sign_in.may_dial(now, is_forced());
  }
  return is_forced() || !state_.is_backing_off(now);
}

bool Refresher::has_work() {
  if (may_ask()) return true;
  // While the way there is broken, each run looks whether the VPN has come up.
  const bool vpn_may_help =
      is_vpn_configured(settings_) &&
      (state_.failure.kind == Failure::Kind::Vpn || state_.failure.is_unreachable());
  const bool another_run_just_looked =
      state_.finished_at > started_at_ && state_.finished_at <= clock_.now();
  return vpn_may_help && !another_run_just_looked;
}

bool Refresher::take_lock() {
  std::string stamp = cache_.stamp();
  while (true) {
    const Cache::LockAttempt attempt = cache_.try_lock();
    if (attempt.error) {
      // Without a cache nothing would pace the front ends, so the cluster is not asked at all.
      own_failure_ = cache_failure(settings_, attempt.error);
      return false;
    }

    // Another run may have done our work meanwhile.
    const std::string latest_stamp = cache_.stamp();
    if (latest_stamp != stamp ||
        (attempt.taken && cache_.load_state().finished_at != state_.finished_at)) {
      stamp = latest_stamp;
      load_cache();
      if (!has_work()) return false;
    }
    if (attempt.taken) return true;

    const bool has_last_result = data_.capture.find(Topic::Nodes) != nullptr || state_.failure;
    if (has_last_result && !options_.wait && !is_forced()) return false;
    if (clock_.steady() >= deadline_ || !clock_.sleep(kLockPollInterval)) {
      own_failure_ =
          busy_failure("Another run is still asking the cluster", "Try again in a moment.");
      return false;
    }
  }
}

bool Refresher::vpn_allows_asking() {
  const bool was_connected = state_.vpn.is_connected();
  state_.vpn = transport_.check_vpn();

  const bool should_connect =
      state_.vpn.is_idle() && settings_.auto_connect && is_vpn_connectable(settings_);
  if (should_connect && (is_forced() || state_.vpn_tries.may_try(clock_.now()))) {
    // The try is stored first, so that it counts even if we are killed during it.
    state_.vpn_tries = {.count = state_.vpn_tries.count + 1, .last_at = clock_.now()};
    cache_.store_state(state_);
    state_.vpn = transport_.connect_vpn(state_.vpn, heartbeat());
    restart_deadline();
  }

  if (state_.vpn.is_connected()) {
    state_.vpn_tries.count = 0;
  }
  const bool just_came_up = state_.vpn.is_connected() && !was_connected;
  if (state_.failure.kind == Failure::Kind::Vpn ||
      (just_came_up && state_.failure.is_unreachable())) {
    state_.backoff = {};
  }

  if (!state_.vpn.blocks()) return true;
  state_.failure = vpn_failure(state_.vpn, settings_);
  return false;
}

void Refresher::refresh() {
  const bool forced = is_forced();
  if (state_.failure || state_.attempts.empty() || forced) {
    cache_.sweep();
  }
  // A cache that cannot take a small file could not record the call either.
  if (const std::error_code error = cache_.check_space()) {
    own_failure_ = cache_failure(settings_, error);
    return;
  }

  if (vpn_allows_asking() && may_ask()) {
    ask_cluster();
  }

  if (state_.failure) {
    state_.remember_failed_credentials(current_credentials());
  }
  state_.finished_at = clock_.now();
  if (forced) {
    state_.forced_at = state_.finished_at;
  }
  if (const std::error_code error = cache_.store_state(state_)) {
    own_failure_ = cache_failure(settings_, error);
  }
}

void Refresher::ask_cluster() {
  const sys_milliseconds asked_at = clock_.now();
  const scheduler::Query query = schedule_.next_query(asked_at, is_forced());
  const ssh::Exchange exchange = send_query(query, asked_at);

  const Failure failure =
      exchange.failure ? exchange.failure : cluster_.scheduler->check_reply(query, exchange.reply);
  if (failure && !failure.needs_sign_in() && clock_.is_stopping()) {
    // That we were told to stop is not the cluster's fault, so there is no back-off.
    own_failure_ = busy_failure("The refresh was interrupted", "Try again.");
    return;
  }
  if (failure) {
    record_failure(failure);
    return;
  }

  keep_answers(query, exchange.reply, asked_at);
  if (query.asks_for(Topic::Agents)) {
    read_agents(asked_at);
  }
  if (const std::error_code error = store_results()) {
    // What was not remembered would be told again.
    events_.clear();
    record_failure(cache_failure(settings_, error));
    return;
  }
  state_.record_success();
}

// It also keeps the count of refused sign-ins.
ssh::Exchange Refresher::send_query(const scheduler::Query& query, sys_milliseconds now) {
  SignInRecord& sign_in = state_.sign_in;
  const bool may_dial = sign_in.may_dial(now, is_forced());
  if (may_dial && sign_in.refusals > 0 && is_forced() && !transport_.is_open(state_.route)) {
    sign_in.insisted_at = now;
  }

  ssh::Exchange exchange = transport_.exchange(
      query,
      {.timeout = deadline_ - clock_.steady(), .may_dial = may_dial, .heartbeat = heartbeat()},
      state_.route);

  const bool was_refused = exchange.failure.needs_sign_in();
  if (was_refused && exchange.dialled) {
    ++sign_in.refusals;
    sign_in.refused_at = clock_.now();
    sign_in.refusal = exchange.failure;
  } else if (was_refused && !may_dial) {
    // The last refusal says more than that no connection is open.
    exchange.failure = sign_in.refusal;
  } else if (exchange.dialled && exchange.reply.begun) {
    sign_in.refusals = 0;
  }
  return exchange;
}

// A section that failed keeps its last good text.
void Refresher::keep_answers(const scheduler::Query& query, const scheduler::Reply& reply,
                             sys_milliseconds asked_at) {
  for (const Section& section : schedule_.wanted()) {
    const scheduler::Answer* answer = reply.find(section.name);
    if (answer == nullptr) {
      if (contains(query.sections, section)) {
        state_.attempts[std::string(section.name)] = {.at = asked_at, .error = "not asked"};
      }
      continue;
    }

    Attempt attempt{.at = asked_at, .took = answer->took};
    if (section.topic == Topic::NodeGpus) {
      attempt.note = join(query.probe_partitions, ",");
    } else if (const std::string* note = find_value(reply.notes, section.name)) {
      attempt.note = *note;
    }
    if (cluster_.scheduler->keep_answer(section, *answer, asked_at, data_.capture)) {
      fresh_.push_back(section);
    } else {
      attempt.error = answer->cause();
    }
    state_.attempts[std::string(section.name)] = std::move(attempt);
  }
}

void Refresher::read_agents(sys_milliseconds asked_at) {
  const os::steady_time began = clock_.steady();
  Attempt attempt{.at = asked_at};
  try {
    if (deadline_ - began < kLeastTimeForRedis) {
      throw std::runtime_error("no time was left for Redis");
    }
    scheduler::Capture nodes = data_.capture;
    std::erase_if(nodes.parts, [](const auto& entry) {
      return !is_one_of(entry.first.topic, {Topic::Clock, Topic::Nodes});
    });
    const Snapshot snapshot = cluster_.scheduler->read_snapshot(nodes, "");
    data_.capture.set(scheduler::kAgents, transport_.fetch_agents(snapshot, state_.route),
                      asked_at);
    fresh_.push_back(scheduler::kAgents);
  } catch (const std::runtime_error& error) {
    attempt.error = error.what();
    data_.capture.parts.erase(scheduler::kAgents);
    cache_.remove_part(scheduler::kAgents);
    // Redis costs the controller nothing, so only a failure that kept us waiting slows it down.
    const milliseconds took = clock_.steady() - began;
    if (took >= 1s) {
      attempt.took = took;
    }
  }
  state_.attempts[std::string(scheduler::kAgents.name)] = std::move(attempt);
}

std::error_code Refresher::store_results() {
  for (const Section& section : fresh_) {
    if (const std::error_code error = cache_.store_part(section, data_.capture.parts.at(section))) {
      return error;
    }
  }

  const auto was_read = [&](Topic topic) {
    return std::ranges::find(fresh_, topic, &Section::topic) != fresh_.end();
  };
  if (!was_read(Topic::OwnJobs)) return {};
  drop_outdated_parts(data_.capture, schedule_);
  snapshot_ = read_measured_snapshot(cluster_, data_.capture);
  events_ = watch_jobs(cluster_, data_.memory, *snapshot_, whole_seconds(schedule_.core_interval()),
                       was_read(Topic::EndedJobs));
  return cache_.store_memory(data_.memory);
}

void Refresher::record_failure(Failure failure) {
  if (failure.kind == Failure::Kind::Network && !state_.vpn.doubt().empty()) {
    failure.message += ". " + state_.vpn.doubt();
  }
  state_.failure = std::move(failure);
  state_.backoff.add_failure(clock_.now(), settings_.refresh_interval, random_());
}

Reading Refresher::make_reading() {
  drop_outdated_parts(data_.capture, schedule_);
  Snapshot snapshot =
      snapshot_ ? std::move(*snapshot_) : read_measured_snapshot(cluster_, data_.capture);
  const sys_milliseconds now = clock_.now();
  if (const auto read_at = data_.capture.read_at(Topic::Nodes)) {
    add_remembered_jobs(data_.memory, snapshot);
    // Reservations begin and end while the capture waits in the cache.
    snapshot.now += whole_seconds(std::clamp(now - *read_at, 0ms, schedule_.core_interval()));
  }

  Report report = make_report(cluster_, data_.capture, std::move(snapshot), whole_seconds(now));
  judge_freshness(report, cluster_, data_, schedule_, own_failure_, now);
  if (const auto trouble = trouble_with_watched_fit(cluster_)) {
    report.warn(*trouble);
  }
  const sys_milliseconds next_at =
      time_of_next_look(settings_, state_, schedule_, static_cast<bool>(own_failure_), now);
  return {.report = std::move(report),
          .capture = std::move(data_.capture),
          .fresh = std::move(fresh_),
          .events = std::move(events_),
          .next_at = next_at};
}

}  // namespace cs::refresh
