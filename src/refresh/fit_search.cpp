#include "cluster_status/refresh/fit_search.h"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "file_cache.h"
#include "scheduler_choice.h"
#include "state.h"

namespace cs::refresh {
namespace {

using scheduler::ClusterFit;
using scheduler::Submission;

// The variables that the submit command will see are those of the login node. On the login node
// itself they are our own.
bool has_remote_environment(const Settings& settings) { return !settings.local; }

// A mock's queue may be too short to tell what runs where, and its other files cost nothing.
ReadOptions options_for(const Settings& settings) {
  return {.wait = true,
          .wait_for_all = true,
          .with_all_jobs = settings.is_simulated(),
          .with_requests = true,
          .with_environment = has_remote_environment(settings)};
}

Submission with_environment(Submission submission, const Cluster& cluster,
                            const scheduler::Capture& capture) {
  std::string variables;
  if (const auto* part = capture.find(scheduler::Topic::Environment)) {
    variables = fmt::format("{}\n", part->text.view);
  }
  for (const auto& [name, value] : os::current_environment()) {
    variables += fmt::format("{}={}\n", name, before(value, '\n'));
  }
  cluster.scheduler->read_environment(variables, submission);
  cluster.scheduler->settle_request(submission);
  return submission;
}

bool names_hidden_partition(const Snapshot& snapshot, const std::vector<std::string>& names) {
  return std::ranges::any_of(snapshot.partitions, [&](const Partition& partition) {
    return partition.hidden && contains(names, partition.name);
  });
}

scheduler::Trial run_trial(const Cluster& cluster, const ClusterFit& answer) {
  constexpr const char* kName = "trial";
  const scheduler::Scheduler& scheduler = *answer.scheduler;
  const std::vector<std::string> command =
      scheduler.trial_command(answer.flags_for(*answer.fit.soonest()), answer.submission);
  if (command.empty()) return {.message = "--verify works only on Slurm"};
  const ssh::Exchange exchange =
      query_cluster(cluster, {.extras = {{.name = kName, .argv = command}}});
  const scheduler::Answer* said = exchange.reply.find(kName);
  if (said == nullptr) return {.message = exchange.fault.failure.message};
  return scheduler.read_trial(*said);
}

// The method was never tried on a job that a limit or anything but the queue holds.
std::optional<WaitShape> shape_to_forecast(const FitRejection& rejection) {
  const bool waits_for_room =
      is_one_of(rejection.refusal.kind, {Refusal::Kind::NoRoom, Refusal::Kind::PassedOver});
  if (!waits_for_room || !rejection.queued) return std::nullopt;
  const FitOption& option = *rejection.queued;
  const Request& request = option.request;
  if (option.gpus == 0 || request.is_deferred || !request.reservation.empty()) return std::nullopt;
  return WaitShape{.partition = rejection.partition,
                   .gpu_type = request.gpu_type,
                   .gpus = option.gpus,
                   .limit = std::max(0s, request.time.value_or(option.default_time.value_or(0s)))};
}

}  // namespace

FitSearch::FitSearch(const ChosenClusters& clusters, scheduler::TypedRequest& request, bool force)
    : clusters_(clusters), request_(request) {
  refuse_plain_mistakes();
  ask(force);
}

// Before any cluster is asked, and so before its scheduler is certain.
void FitSearch::refuse_plain_mistakes() {
  std::vector<const scheduler::Scheduler*> candidates;
  for (const Cluster& cluster : clusters_.list) {
    adopt_remembered_scheduler(cluster, FileCache(cluster));
    candidates.push_back(&*cluster.scheduler);
  }
  if (!std::ranges::all_of(clusters_.list, is_scheduler_known)) {
    const auto known = scheduler::known_schedulers();
    candidates.insert(candidates.end(), known.begin(), known.end());
  }

  std::vector<std::string> mistakes;
  for (const scheduler::Scheduler* candidate : candidates) {
    try {
      request_.read_as(*candidate);
      return;
    } catch (const UsageError& error) {
      mistakes.emplace_back(error.what());
    }
  }
  throw UsageError(mistakes.front());
}

ClusterFit FitSearch::answer_of(size_t index, Reading reading) {
  const Cluster& cluster = clusters_.list[index];
  Submission submission = request_.read_as(*cluster.scheduler, cluster.settings.gpu_type_resource);
  ReadOptions options = options_for(cluster.settings);
  // Several clusters are read by workers, which ask only for what the front ends need.
  if (clusters_.has_several() && !reading.report.failure) {
    reading = read_one(clusters_, index, options);
  }

  ClusterFit answer{
      .scheduler = &*cluster.scheduler,
      .submission = with_environment(std::move(submission), cluster, reading.capture)};
  const Request& request = answer.submission.request;
  const std::vector<std::string>& shown = cluster.settings.partitions;
  options.with_hidden_nodes = names_hidden_partition(
      *reading.report.snapshot, request.partitions.empty() ? shown : request.partitions);
  if (options.with_hidden_nodes && !reading.report.failure) {
    reading = read_one(clusters_, index, options);
  }

  answer.report = std::move(reading.report);
  if (!answer.report.failure) {
    answer.fit = find_fit(*answer.report.snapshot, request, shown);
  }
  return answer;
}

void FitSearch::ask_with_grace(bool force, seconds grace) {
  ReadOptions options =
      clusters_.has_several() ? ReadOptions{.wait = true} : options_for(clusters_.first().settings);
  options.force = force;
  answers_.clear();
  next_at_ = os::now_precise() + kLongestWait;
  answered_.clear();
  std::vector<Reading> readings = read_all(clusters_, options, grace);
  std::vector<std::string> mistakes;
  std::vector<std::string> warnings;
  for (size_t i = 0; i < readings.size(); ++i) {
    const Cluster& cluster = clusters_.list[i];
    next_at_ = std::min(next_at_, readings[i].next_at);
    try {
      answers_.push_back(answer_of(i, std::move(readings[i])));
      answered_.push_back(&cluster);
    } catch (const UsageError& error) {
      mistakes.emplace_back(error.what());
      warnings.push_back(fmt::format("{} is left out: {}", cluster.settings.id(), error.what()));
    }
  }
  if (answers_.empty()) throw UsageError(mistakes.front());
  append(answers_.front().submission.warnings, warnings);
}

// A slow cluster is waited for only when none of the others has room.
void FitSearch::ask(bool force) {
  ask_with_grace(force, 2s);
  const bool some_are_unheard = std::ranges::any_of(answers_, [](const ClusterFit& answer) {
    return answer.report.failure.kind == Failure::Kind::Busy;
  });
  if (clusters_.has_several() && some_are_unheard && !scheduler::fits_anywhere(answers_)) {
    ask_with_grace(/*force=*/false, 1min);
  }
}

bool FitSearch::is_worth_waiting() const {
  const auto is_hopeless = [](const ClusterFit& answer) {
    const Failure& failure = answer.report.failure;
    return failure ? failure.needs_the_user() : answer.fit.is_hopeless();
  };
  return !scheduler::fits_anywhere(answers_) && !std::ranges::all_of(answers_, is_hopeless);
}

bool FitSearch::wait_until(sys_milliseconds deadline) {
  while (is_worth_waiting() && os::now_precise() < deadline) {
    if (!os::sleep_for(std::min(next_at_, deadline) - os::now_precise())) return false;
    ask(/*force=*/false);
  }
  return true;
}

void FitSearch::add_usual_waits() {
  if (scheduler::fits_anywhere(answers_)) return;
  for (size_t i = 0; i < answers_.size(); ++i) {
    ClusterFit& answer = answers_[i];
    std::vector<FitRejection*> waits;
    std::vector<WaitQuestion> questions;
    for (FitRejection& rejection : answer.fit.rejected) {
      if (const auto shape = shape_to_forecast(rejection)) {
        waits.push_back(&rejection);
        questions.push_back({.shape = *shape, .time = answer.report.snapshot->now + 1s});
      }
    }
    const std::vector<WaitForecast> forecasts =
        forecast_from_history(*answered_[i], answer.report, questions);
    for (size_t j = 0; j < forecasts.size(); ++j) {
      waits[j]->usual_wait = forecasts[j];
    }
  }
}

void FitSearch::verify() {
  const auto index = scheduler::soonest_cluster(answers_);
  if (!index) return;
  ClusterFit& answer = answers_[*index];
  const scheduler::Trial trial = run_trial(*answered_[*index], answer);
  if (trial.verdict == scheduler::Trial::Verdict::Refused) {
    withdraw_soonest(answer.fit, trial.message);
  }
  answer.trial = trial;
}

}  // namespace cs::refresh
