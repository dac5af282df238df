#include "cluster_status/refresh/queue_insight.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "assemble.h"
#include "cluster_status/model/gpu_names.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {
namespace {

// Reading this many takes about a tenth of a second.
constexpr int64_t kMostJobsForAForecast = 40'000;
constexpr size_t kMostJobsForecast = 20;
constexpr int64_t kMostWaitingTasks = 1000;
// Twice what a forecast looks back, so that a replay has a month to judge.
constexpr days kHistoryRead(56);

/// A job that names no type has one all the same, where its partition has no other.
class TypeNamer {
 public:
  explicit TypeNamer(const Report& report)
      : places_(list_gpu_places(*report.snapshot, GpuNames(*report.snapshot, report.summary))) {}

  std::string operator()(const WaitShape& shape) const {
    const std::vector<std::string> names =
        gpu_names_open_to(places_, shape.partition, shape.gpu_type);
    return names.size() == 1 ? names.front() : shape.gpu_type;
  }

 private:
  std::vector<GpuPlace> places_;
};

std::optional<JobTrace> present_queue(const Cluster& cluster) {
  const auto jobs =
      everyones_jobs(cluster, read_cluster(cluster, {.cached_only = true, .with_requests = true}));
  if (!jobs) return std::nullopt;
  JobTrace trace;
  for (const Job& job : *jobs) {
    if (!has_stopped(job.state)) {
      trace.add(job, kMostWaitingTasks);
    }
  }
  return trace;
}

// The method was never tried on a job that a limit or anything but the queue holds.
bool has_usual_wait(const Job& job) {
  return waits_only_for_room(job) && job.submit && job.amount(resource::kGpu) > 0 &&
         !is_deferred(job);
}

// Its own first, then the job just before it, and the first in line.
std::vector<int64_t> numbers_to_compare(const Snapshot& snapshot, const Job& job) {
  std::vector<int64_t> numbers{leading_number_of(job.id)};
  const auto index = find_in_queue(snapshot, job);
  const auto line = index ? line_before(snapshot, *index) : std::nullopt;
  if (!line || line->ahead.empty()) return numbers;
  for (const size_t ahead : {line->ahead.back(), line->ahead.front()}) {
    if (const int64_t number = snapshot.queue.waiting[ahead].number; !contains(numbers, number)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

}  // namespace

std::shared_ptr<const std::vector<Job>> everyones_jobs(const Cluster& cluster,
                                                       const Reading& reading) {
  const Snapshot& snapshot = *reading.report.snapshot;
  const std::shared_ptr<const std::vector<Job>> all_jobs(reading.report.snapshot,
                                                         &snapshot.all_jobs);
  if (!cluster.scheduler->queue_tells_requests()) {
    return reading.capture.find(scheduler::Topic::AllJobs) == nullptr ? nullptr : all_jobs;
  }

  std::vector<Job> jobs;
  for (const scheduler::Section& section :
       scheduler::sections_about(*cluster.scheduler, scheduler::Topic::Queue)) {
    const std::string_view text = reading.capture.text(section);
    jobs = cluster.scheduler->read_jobs(section, text, snapshot);
    const bool tells_requests =
        jobs.empty() ? trim(text).empty() : jobs.front().amount(resource::kGpu).has_value();
    if (snapshot.queue_known && tells_requests) {
      return std::make_shared<const std::vector<Job>>(std::move(jobs));
    }
  }
  return all_jobs->empty() ? nullptr : all_jobs;
}

HolderJobs holder_jobs(const Cluster& cluster, const Reading& reading) {
  const Report& report = reading.report;
  HolderJobs found{.jobs = everyones_jobs(cluster, reading),
                   .lacks_others = report.snapshot->site.hides_jobs};
  // Where everyone's jobs are a list of their own, a large site may fail to give it in time.
  if (!found.jobs && !cluster.scheduler->queue_tells_requests() && report.own_jobs.read_at) {
    found = {.jobs = {report.snapshot, &report.snapshot->jobs}, .lacks_others = true};
  }
  return found;
}

std::optional<WaitEvidence> load_wait_evidence(const Cluster& cluster, const Report& report,
                                               TraceExtent extent) {
  const auto store = open_history(cluster);
  if (!store) return std::nullopt;
  const std::string host = history_name(cluster.settings).host;
  const sys_seconds now =
      report.read_at && !cluster.settings.demo ? report.snapshot->now : os::now();
  WaitEvidence evidence{.past = store->job_trace(host, now - kHistoryRead, extent),
                        .has_only_own_jobs = report.snapshot->site.hides_jobs};
  if (evidence.past.jobs().empty()) return std::nullopt;
  // A site may hide the others in its accounting alone.
  evidence.has_only_own_jobs = evidence.has_only_own_jobs || evidence.past.has_one_user();
  evidence.past.extend_to(store->end_of_log(host).value_or(sys_seconds()));
  evidence.past.rename_gpu_types(TypeNamer(report));
  return evidence;
}

std::vector<WaitForecast> forecast_from_history(const Cluster& cluster, Report& report,
                                                std::vector<WaitQuestion> questions) {
  // The demo's queue and its history are not of one time.
  if (questions.empty() || cluster.settings.demo) return {};
  std::optional<WaitEvidence> evidence;
  try {
    evidence = load_wait_evidence(cluster, report, {.most_jobs = kMostJobsForAForecast});
  } catch (const std::runtime_error& error) {
    report.warn(error.what());
  }
  if (!evidence) return {};

  const TypeNamer name_of_type(report);
  for (WaitQuestion& question : questions) {
    question.shape.gpu_type = name_of_type(question.shape);
  }
  evidence->present = present_queue(cluster);
  if (evidence->present) {
    evidence->present->rename_gpu_types(name_of_type);
  }
  return forecast_waits(std::move(*evidence), questions);
}

void add_usual_waits(const Cluster& cluster, Report& report, std::string_view id) {
  std::vector<size_t> places;
  std::vector<WaitQuestion> questions;
  const std::vector<Job>& jobs = report.snapshot->jobs;
  for (size_t i = 0; i < jobs.size() && places.size() < kMostJobsForecast; ++i) {
    if (has_usual_wait(jobs[i]) && (id.empty() || jobs[i].whole_id() == id)) {
      places.push_back(i);
      questions.push_back(
          {.shape = wait_shape_of(jobs[i]), .time = jobs[i].submit.value_or(sys_seconds())});
    }
  }
  const std::vector<WaitForecast> forecasts = forecast_from_history(cluster, report, questions);
  if (forecasts.empty()) return;

  Snapshot snapshot = *report.snapshot;
  for (size_t i = 0; i < places.size(); ++i) {
    snapshot.jobs[places[i]].usual_wait = forecasts[i];
  }
  report.snapshot = std::make_shared<const Snapshot>(std::move(snapshot));
  report.summary = summarize_for(cluster.settings, *report.snapshot);
}

views::WaitFacts fetch_wait_facts(const Cluster& cluster, const Snapshot& snapshot,
                                  const Job& job) {
  constexpr const char* kRequest = "request";
  constexpr const char* kPriorities = "priorities";
  if (!cluster.scheduler->terms().explains_waits) return {};
  const scheduler::JobTools& tools = cluster.scheduler->job_tools();
  const std::vector<int64_t> numbers = numbers_to_compare(snapshot, job);
  views::WaitFacts facts;
  std::optional<Request> request;
  if (may_be_helped(job) && !cluster.settings.is_simulated()) {
    const ssh::Exchange exchange = query_cluster(
        cluster, {.extras = {{.name = kRequest, .argv = tools.request_command(job)},
                             {.name = kPriorities, .argv = tools.priority_command(numbers)}}});
    const auto output_of = [&](const char* name) {
      const scheduler::Answer* answer = exchange.reply.find(name);
      return answer == nullptr || answer->status != 0 ? std::string_view() : answer->output.view;
    };
    request = tools.read_request(output_of(kRequest), job, snapshot);
    facts.priorities = tools.read_priorities(output_of(kPriorities));
    std::ranges::sort(facts.priorities, {}, [&](const scheduler::JobPriority& one) {
      return std::ranges::find(numbers, one.number);
    });
  }
  facts.account = account_for_wait(snapshot, job, request, cluster.settings.partitions);
  for (const JobChange& change : facts.account.changes) {
    facts.commands.push_back(tools.change_line(job, change));
  }
  return facts;
}

}  // namespace cs::refresh
