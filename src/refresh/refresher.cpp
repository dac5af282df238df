#include "refresher.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "answers.h"
#include "assemble.h"
#include "cluster_status/model/changes.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "freshness.h"
#include "job_watch.h"
#include "scheduler_choice.h"
#include "sign_ins.h"
#include "transport.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;
using Lock = Cache::Lock;

}  // namespace

Refresher::Refresher(const Cluster& cluster, const ReadOptions& options, Surroundings surroundings)
    : cluster_(cluster),
      settings_(cluster.settings),
      options_(options),
      surroundings_(std::move(surroundings)),
      started_at_(clock_.now()),
      schedule_(cluster, options, data_),
      caller_(cluster, schedule_, data_, clock_, surroundings_.transport, cache_,
              surroundings_.random),
      error_reader_(cluster, data_, caller_, surroundings_) {
  caller_.load_cache();
}

Refresher::~Refresher() {
  cache_.unlock(Lock::Main);
  cache_.unlock(Lock::Slow);
}

Reading Refresher::run() {
  if (options_.cached_only) return make_reading();

  if (options_.in_background) {
    if (schedule_.nodes_are_slow()) {
      refresh_if_due();
    }
    if (caller_.findings.calls == 0 && error_reader_.is_due()) {
      error_reader_.read(/*patience=*/0s);
    }
    if (caller_.findings.calls == 0) {
      read_one_slow_topic();
    }
  } else {
    refresh_if_due();
    read_awaited_topics();
    if (options_.wait && options_.with_error_lines && error_reader_.is_due()) {
      error_reader_.read(/*patience=*/5s);
    }
    leave_the_rest_to_background();
  }
  return make_reading();
}

// One forced refresh serves all the runs that wanted one at the same time.
bool Refresher::is_forced() const {
  const bool was_served = state_.forced_at >= started_at_ && state_.forced_at <= clock_.now();
  return options_.force && !was_served;
}

bool Refresher::may_ask() {
  const sys_milliseconds now = clock_.now();
  const bool holds_back = !is_forced() && state_.backoff.is_waiting(now);
  if (!state_.failure) return !holds_back && !schedule_.due(now, is_forced()).empty();

  if (state_.failure.needs_sign_in() && state_.sign_in.is_paused(Moment::on(clock_))) {
    return caller_.has_way_in() || caller_.may_sign_in(is_forced());
  }
  if (state_.failure.needs_sign_in() && caller_.has_way_in()) return true;
  return !holds_back || !contains(state_.failed_configs, surroundings_.transport.config_digest());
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
  Failure& own_failure = caller_.findings.own_failure;
  while (true) {
    const Cache::LockAttempt attempt = cache_.try_lock(Lock::Main);
    if (attempt.error) {
      // Without a cache nothing would pace the front ends, so the cluster is not asked at all.
      own_failure = cache_failure(settings_, attempt.error);
      return false;
    }
    // Another run may have done our work meanwhile.
    if (caller_.reload_cache() && !has_work()) return false;
    if (attempt.taken) return true;

    const bool has_last_result = data_.capture.find(Topic::Nodes) != nullptr || state_.failure;
    if (has_last_result && !options_.wait && !is_forced()) return false;
    if (clock_.steady() >= deadline_ || !clock_.sleep(kLockPollInterval)) {
      own_failure =
          busy_failure("Another run is still asking the cluster", "Try again in a moment.");
      return false;
    }
  }
}

bool Refresher::vpn_allows_asking() {
  Transport& transport = surroundings_.transport;
  const bool was_connected = state_.vpn.is_connected();
  state_.vpn = transport.check_vpn();

  const bool should_connect =
      state_.vpn.is_idle() && settings_.auto_connect && is_vpn_connectable(settings_);
  if (should_connect && (is_forced() || state_.vpn_tries.may_try(clock_.now()))) {
    // The try is stored first, so that it counts even if we are killed during it.
    state_.vpn_tries = {.count = state_.vpn_tries.count + 1, .last_at = clock_.now()};
    caller_.store_state();
    const os::steady_time began = clock_.steady();
    state_.vpn = transport.connect_vpn(state_.vpn, [this] { cache_.touch_locks(); });
    deadline_ += clock_.steady() - began;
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

void Refresher::refresh_if_due() {
  deadline_ = clock_.steady() + schedule_.patience();
  if (!has_work() || !take_lock() || caller_.has_wrong_scheduler()) {
    cache_.unlock(Lock::Main);
    return;
  }
  if (state_.failure || state_.attempts.empty() || is_forced()) {
    cache_.sweep();
  }

  // A cache that cannot take a small file could not record the call either.
  if (const std::error_code error = cache_.check_space()) {
    caller_.findings.own_failure = cache_failure(settings_, error);
  } else if (has_patience_for_nodes()) {
    refresh();
  } else {
    leave_nodes_to_background();
  }
  cache_.unlock(Lock::Main);

  const bool needs_more_time_now = caller_.findings.calls > 0 && !schedule_.knows_time_of_nodes() &&
                                   !state_.backoff.is_waiting(clock_.now());
  if (needs_more_time_now && !options_.in_background) {
    surroundings_.start_background_reader(/*force=*/false);
  }
}

bool Refresher::has_patience_for_nodes() const {
  return !schedule_.nodes_are_slow() || options_.in_background ||
         (options_.wait && schedule_.knows_time_of_nodes());
}

// It waits for the result, for as long as a refresh may take, unless the last is still good.
void Refresher::leave_nodes_to_background() {
  const sys_milliseconds finished_at = state_.finished_at;
  const bool forced = is_forced();
  cache_.unlock(Lock::Main);
  surroundings_.start_background_reader(forced);

  const auto read_at = data_.capture.read_at(Topic::Nodes);
  const bool last_is_good = !state_.failure && read_at &&
                            std::chrono::abs(clock_.now() - *read_at) <
                                stale_after(whole_seconds(schedule_.core_interval()));
  if (last_is_good && !forced && !options_.wait) return;
  while (state_.finished_at == finished_at && clock_.steady() < deadline_ &&
         clock_.sleep(kLockPollInterval)) {
    caller_.reload_cache();
  }
}

void Refresher::refresh() {
  const bool forced = is_forced();
  if (vpn_allows_asking() && may_ask()) {
    // What is slow is left out of the call, and asked for after it.
    const std::vector<Section> slow = forced ? schedule_.slow_sections() : std::vector<Section>();
    caller_.call(Lane::Main, schedule_.next_query(clock_.now(), forced), deadline_, forced);
    for (const Section& section : slow) {
      state_.attempts[std::string(section.name)].is_owed = true;
    }
  }
  state_.finished_at = clock_.now();
  if (forced) {
    state_.forced_at = state_.finished_at;
  }
  caller_.store_state();
}

void Refresher::read_awaited_topics() {
  bool has_waited = false;
  for (const Topic topic : schedule_.slow_topics_due(clock_.now())) {
    const auto patience = schedule_.patience_for(topic);
    if (!patience || state_.failure || caller_.findings.own_failure) continue;
    has_waited = true;
    if (wait_for_lock(cache_, Lock::Slow, clock_, clock_.steady() + *patience)) {
      read_slow_topic(topic);
    }
  }
  if (has_waited) {
    caller_.reload_cache();
    refresh_if_due();
  }
}

void Refresher::read_one_slow_topic() {
  const std::vector<Topic> topics = schedule_.slow_topics_due(clock_.now());
  if (!topics.empty() && cache_.try_lock(Lock::Slow).taken) {
    read_slow_topic(topics.front());
  }
}

// It needs the slow lane's lock, and lets go of it.
void Refresher::read_slow_topic(Topic topic) {
  if (wait_for_lock(cache_, Lock::Main, clock_, clock_.steady() + kLongestWait)) {
    caller_.reload_cache();
    const sys_milliseconds now = clock_.now();
    if (!state_.failure && contains(schedule_.slow_topics_due(now), topic)) {
      const scheduler::Query query = schedule_.slow_query(topic, now);
      const os::steady_time deadline = clock_.steady() + query.budget + state_.startup.took + 1min;
      if (caller_.call(Lane::Slow, query, deadline, /*forced=*/false)) {
        caller_.store_state();
      }
    }
  }
  cache_.unlock(Lock::Main);
  cache_.unlock(Lock::Slow);
}

void Refresher::leave_the_rest_to_background() {
  if (state_.failure || caller_.findings.own_failure) return;
  if (schedule_.slow_topics_due(clock_.now()).empty() && !error_reader_.is_due()) return;
  if (!is_held_by_another(cache_, Lock::Slow)) {
    surroundings_.start_background_reader(/*force=*/false);
  }
}

Reading Refresher::make_reading() {
  Findings& findings = caller_.findings;
  drop_outdated_parts(data_.capture, schedule_);
  Snapshot snapshot = findings.snapshot ? std::move(*findings.snapshot)
                                        : read_measured_snapshot(cluster_, data_.capture, options_);
  const sys_milliseconds now = clock_.now();
  if (const auto read_at = data_.capture.read_at(Topic::Nodes)) {
    add_remembered_jobs(data_.memory, snapshot, options_.may_fold_jobs);
    if (!options_.with_error_lines || !settings_.error_lines) {
      for (Job& job : snapshot.jobs) {
        job.error_line.reset();
      }
    }
    // Reservations begin and end while the capture waits in the cache.
    snapshot.now += whole_seconds(std::clamp(now - *read_at, 0ms, schedule_.data_interval()));
  }

  Report report = make_report(cluster_, data_.capture, std::move(snapshot), whole_seconds(now));
  judge_freshness(report, cluster_, data_, schedule_, findings.own_failure, now);
  if (const auto trouble = trouble_with_watched_fit(cluster_)) {
    report.warn(*trouble);
  }
  const sys_milliseconds next_at =
      time_of_next_look(settings_, state_, schedule_, static_cast<bool>(findings.own_failure), now);
  std::vector<Section> failed = failed_sections(data_, schedule_, report.snapshot->site);
  return {.report = std::move(report),
          .capture = std::move(data_.capture),
          .has_asked = findings.calls > 0,
          .fresh = std::move(findings.fresh),
          .failed = std::move(failed),
          .log_reach = findings.log_reach,
          .events = std::move(findings.events),
          .next_at = next_at};
}

Reading refresh_with_right_scheduler(const Cluster& cluster, const ReadOptions& options,
                                     const Surroundings& surroundings) {
  Reading reading = Refresher(cluster, options, surroundings).run();
  const bool has_nodes = reading.report.read_at.has_value();
  if (has_nodes || !adopt_remembered_scheduler(cluster, surroundings.cache)) return reading;
  return Refresher(cluster, options, surroundings).run();
}

}  // namespace cs::refresh
