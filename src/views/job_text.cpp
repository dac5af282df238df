#include "cluster_status/views/job_text.h"

#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/wait_text.h"
#include "note.h"

namespace cs::views {
namespace {

constexpr size_t kLongestNameInNotice = 120;
constexpr size_t kMostTitlesInSummary = 6;
constexpr int64_t kWidestErrorInNotice = 180;

std::string cause_text(const Translator& tr, WaitCause cause) {
  switch (cause) {
    case WaitCause::Unknown:
      return tr("Waiting");
    case WaitCause::Resources:
      return tr("Waiting for resources");
    case WaitCause::Priority:
      return tr("Jobs with higher priority are ahead");
    case WaitCause::Dependency:
      return tr("Waiting for another job");
    case WaitCause::DeadDependency:
      return tr("A job that it depends on has failed");
    case WaitCause::StuckDependency:
      return tr("A job that it depends on will never start");
    case WaitCause::HeldByUser:
      return tr("Held by you");
    case WaitCause::HeldByAdmin:
      return tr("Held by an administrator");
    case WaitCause::LaunchFailed:
      return tr("Held after it failed to launch");
    case WaitCause::BeginTime:
      return tr("Waiting for its begin time");
    case WaitCause::ArrayThrottle:
      return tr("The array has as many tasks running as you allowed");
    case WaitCause::NextTask:
      return tr("Its next task has yet to be tried");
    case WaitCause::NodesUnavailable:
      return tr("Nodes that it needs are down or reserved");
    case WaitCause::Maintenance:
      return tr("It would run into maintenance");
    case WaitCause::Reservation:
      return tr("Waiting for its reservation");
    case WaitCause::Licences:
      return tr("Waiting for a licence");
    case WaitCause::PartitionClosed:
      return tr("The partition is closed");
    case WaitCause::UserLimit:
      return tr("You are at your limit");
    case WaitCause::GroupLimit:
      return tr("Your account or QOS is at its limit");
    case WaitCause::Budget:
      return tr("Too little of the allocation is left");
    case WaitCause::TooLong:
      return tr("Its time limit is longer than allowed");
    case WaitCause::TooLarge:
      return tr("Its size is outside the limits");
    case WaitCause::Invalid:
      return tr("Its account, QOS or constraints are not valid here");
    case WaitCause::Suspended:
      return tr("Suspended");
    case WaitCause::Starting:
      return tr("Its nodes are being prepared");
  }
  return "";
}

Notice summary_notice(const Translator& tr, const Event& summary) {
  std::vector<std::string> titles;
  for (const Event& event : summary.parts) {
    if (titles.size() == kMostTitlesInSummary) {
      titles.emplace_back("…");
      break;
    }
    titles.push_back(notice_of(tr, event).title);
  }
  return {.title = tr("{} changes to your jobs", summary.count_of_parts()),
          .body = join(titles, "; ")};
}

std::string place_text(const Translator& tr, const Job& job) {
  return tr("On {} in {}", job.nodes.substr(0, kLongestNameInNotice), job.partition);
}

// It has been sent back to wait, and may be running again already.
Notice requeue_notice(const Translator& tr, const Event& event, const std::string& name) {
  const Job& job = event.job;
  const JobState change =
      event.kind == Event::Kind::Preempted ? JobState::Preempted : JobState::Requeued;
  return {
      .title = tr("Job {}: {}", name, state_text(tr, change)),
      .body = job.state == JobState::Running ? place_text(tr, job) : waiting_reason_text(tr, job)};
}

// A banner shows two lines, so the error comes before the figures.
Notice ending_notice(const Translator& tr, const Event& event, const std::string& name) {
  const Job& job = event.job;
  const std::string error = excerpt(job.error_line.value_or(""), kWidestErrorInNotice);
  if (!event.counts.empty()) {
    return {.title = tr("Array {} has ended", name),
            .body = join_with_dots({counts_text(tr, event.counts), error})};
  }
  const std::string state = state_text(tr, job.state);
  const std::string body = join_with_dots({error, outcome_text(tr, {.job = &job, .id = job.id})});
  return {.title = tr("Job {}: {}", name, state), .body = body.empty() ? state : body};
}

}  // namespace

std::string state_text(const Translator& tr, JobState state) {
  switch (state) {
    case JobState::Pending:
      return tr("pending");
    case JobState::Configuring:
      return tr("starting");
    case JobState::Running:
      return tr("running");
    case JobState::Suspended:
      return tr("suspended");
    case JobState::Completing:
      return tr("finishing");
    case JobState::Completed:
      return tr("completed");
    case JobState::Failed:
      return tr("failed");
    case JobState::Cancelled:
      return tr("cancelled");
    case JobState::TimedOut:
      return tr("timed out");
    case JobState::OutOfMemory:
      return tr("out of memory");
    case JobState::Preempted:
      return tr("preempted");
    case JobState::NodeFailed:
      return tr("node failed");
    case JobState::Gone:
      return tr("ended");
    case JobState::Requeued:
      return tr("requeued");
  }
  return "";
}

std::string counts_text(const Translator& tr, const std::map<JobState, int64_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, state_text(tr, state)));
  }
  return tr.list(parts);
}

std::string row_state_text(const Translator& tr, const JobRow& row) {
  return row.counts.empty() ? state_text(tr, row.job->state) : counts_text(tr, row.counts);
}

std::string wait_cause_text(const Translator& tr, const Job& job) {
  const std::string text = cause_text(tr, job.cause);
  const bool adds_own_words = job.cause == WaitCause::Unknown && !job.reason_text.empty();
  return adds_own_words ? fmt::format("{} ({})", text, job.reason_text) : text;
}

std::string waiting_reason_text(const Translator& tr, const Job& job) {
  if (job.place) return place_in_line_text(tr, *job.place);
  std::string text = wait_cause_text(tr, job);
  if (is_one_of(job.cause, {WaitCause::Dependency, WaitCause::StuckDependency}) &&
      !job.depends_on.empty()) {
    text += fmt::format(" ({})", join(job.depends_on, ", "));
  }
  if (never_starts(job.cause)) return tr("Will never start. {}", text);
  return text;
}

std::string advice_text(const Translator& tr, const Job& job, const SchedulerTerms& terms) {
  const auto command = [&](std::string_view pattern) {
    const std::string_view id_pattern = job.is_array_task() ? terms.array_id : "{}";
    return fmt::format(fmt::runtime(pattern),
                       fmt::format(fmt::runtime(id_pattern), job.whole_id()));
  };
  switch (job.cause) {
    case WaitCause::Resources:
    case WaitCause::Priority:
    case WaitCause::NodesUnavailable:
    case WaitCause::PartitionClosed:
    case WaitCause::Maintenance:
      if (!terms.explains_waits) return "";
      return tr("What would help: {}", fmt::format("cluster-status jobs {}", job.whole_id()));
    case WaitCause::DeadDependency:
      return tr("Cancel it, or run: {}", command(terms.drop_dependency));
    case WaitCause::StuckDependency:
      return tr("Mend the job that it waits for, or cancel both");
    case WaitCause::HeldByUser:
    case WaitCause::LaunchFailed:
      return tr("Release it: {}", command(terms.release_job));
    case WaitCause::HeldByAdmin:
      return tr("Ask the administrators");
    case WaitCause::TooLong:
      return tr("Shorten it: {}", command(terms.shorten_job));
    case WaitCause::UserLimit:
      return tr("It starts when your other jobs end");
    case WaitCause::GroupLimit:
      return tr("It starts when other jobs under that limit end");
    case WaitCause::Budget:
      return tr("Shorten it, or ask for more hours");
    case WaitCause::TooLarge:
      return tr("Cancel it, and find a size with cluster-status fit");
    case WaitCause::Invalid:
      return tr("Cancel it, and submit it again corrected");
    case WaitCause::Suspended:
      return tr("It resumes when the scheduler or an administrator lets it");
    default:
      return "";
  }
}

std::string start_text(const Translator& tr, const Job& job, const Snapshot& snapshot) {
  const auto estimate = start_estimate(job);
  return estimate ? tr("starts about {}", moment_text(*estimate, snapshot)) : "";
}

std::string failure_text(const Translator& tr, const Job& job) {
  if (job.state != JobState::Failed) return state_text(tr, job.state);
  if (job.exit_code > 0) return tr("exit {}", *job.exit_code);
  return job.signal ? tr("signal {}", *job.signal) : "";
}

std::string ending_text(const Translator& tr, const Job& job) {
  const std::string cause = job.state == JobState::Failed ? failure_text(tr, job) : "";
  const std::string state = state_text(tr, job.state);
  return cause.empty() ? state : tr("{}: {}", state, cause);
}

std::string error_text(const Job& job, bool with_id) {
  const std::string line = job.error_line.value_or("");
  return with_id && !line.empty() ? fmt::format("{}: {}", job.id, line) : line;
}

std::string restarts_text(const Translator& tr, const Job& job) {
  if (job.restarts == 0) return "";
  return job.restarts == 1 ? tr("requeued once") : tr("requeued {} times", job.restarts);
}

std::vector<std::string> use_texts(const Translator& tr, const JobRow& row) {
  // Less would read "0.0".
  constexpr double kLeastGpuHours = 0.05;
  const Job& job = *row.job;
  std::vector<std::string> parts;
  if (job.elapsed && row.counts.empty() && !job.nodes.empty()) {
    parts.push_back(tr("ran {}", format_duration(*job.elapsed)));
  }
  if (row.gpu_hours >= kLeastGpuHours) {
    parts.push_back(tr("{:.1f} GPU-hours", *row.gpu_hours));
  }
  if (job.peak_memory) {
    const std::string peak = format_memory(*job.peak_memory);
    const auto requested = job.amount(resource::kMemory);
    parts.push_back(requested ? tr("peak {} of {}", peak, format_memory(*requested))
                              : tr("peak {}", peak));
  }
  return parts;
}

std::string outcome_text(const Translator& tr, const JobRow& row) {
  const Job& job = *row.job;
  const bool is_array = !row.counts.empty();

  std::vector<std::string> parts;
  if (is_array) {
    parts.push_back(counts_text(tr, row.counts));
  }
  if (job.state == JobState::Gone) {
    parts.push_back(tr("how is not recorded"));
  }
  if (job.exit_code > 0) {
    parts.push_back(tr("exit {}", *job.exit_code));
  }
  if (job.signal && job.state == JobState::Failed) {
    parts.push_back(tr("signal {}", *job.signal));
  }
  append(parts, use_texts(tr, row));
  if (!is_array && job.restarts > 0) {
    parts.push_back(restarts_text(tr, job));
  }
  return tr.list(parts);
}

std::string usage_text(const Translator& tr, const std::optional<Usage>& usage) {
  if (!usage) return "";
  std::vector<std::string> parts;
  if (usage->cpus) {
    parts.push_back(tr("{:.1f} CPUs busy", *usage->cpus));
  }
  if (usage->memory) {
    parts.push_back(tr("{} of memory in use", format_memory(*usage->memory)));
  }
  if (usage->overloaded) {
    parts.push_back(tr("more threads than CPUs"));
  }
  return tr.list(parts);
}

std::string idle_gpus_text(const Translator& tr, const Job& job) {
  if (job.idle_gpus == 0) return "";
  return job.idle_gpus == 1 ? tr("1 of its GPUs sits idle")
                            : tr("{} of its GPUs sit idle", job.idle_gpus);
}

Notice notice_of(const Translator& tr, const Event& event) {
  const Job& job = event.job;
  const std::string name =
      fmt::format("{} ({})", job.id, job.whole_name().substr(0, kLongestNameInNotice));
  switch (event.kind) {
    case Event::Kind::Summary:
      return summary_notice(tr, event);
    case Event::Kind::Fits:
      return {.title = tr("{} fits now", job.name),
              .body = tr("Partition {} has room", job.partition)};
    case Event::Kind::Started:
      return {.title = tr("Job {} started", name), .body = place_text(tr, job)};
    case Event::Kind::NeverStarts:
      return {.title = tr("Job {} will never start", name), .body = wait_cause_text(tr, job)};
    case Event::Kind::NearLimit:
      return {.title = tr("Job {} is near its time limit", name),
              .body = tr("{} left", format_duration(time_left(job).value_or(0s)))};
    case Event::Kind::IdleGpus:
      return {.title = tr("Job {} leaves GPUs idle", name), .body = idle_gpus_text(tr, job)};
    default:
      return is_over(job.state) ? ending_notice(tr, event, name) : requeue_notice(tr, event, name);
  }
}

}  // namespace cs::views
