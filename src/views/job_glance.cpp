#include "job_glance.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include <fmt/format.h>

#include "cluster_status/model/error_line.h"
#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/wait_text.h"

namespace cs::views {
namespace {

// This many rows are shown unasked, or more so that three follow those that need attention.
constexpr size_t kUsualRows = 6;
constexpr size_t kFewestOtherRows = 3;
// No screen holds more.
constexpr size_t kMostAlarms = 60;
constexpr size_t kMostIdleMembers = 20;
// The details have all of it.
constexpr int64_t kWidestErrorInRow = 56;

std::string_view mark_of(const Job& job) {
  switch (concern_of(job)) {
    case JobConcern::Failed:
    case JobConcern::NeverStarts:
      return "✕";
    case JobConcern::IdleGpus:
    case JobConcern::NearLimit:
      return "!";
    case JobConcern::Running:
      return "●";
    case JobConcern::Waiting:
      return "○";
    case JobConcern::Done:
      break;
  }
  return job.state == JobState::Completed ? "✓" : "–";
}

int64_t sum_of(const std::map<JobState, int64_t>& counts) {
  int64_t sum = 0;
  for (const auto& [state, count] : counts) {
    sum += count;
  }
  return sum;
}

// Any other state says more than the scheduler's notice of it.
std::string short_error(const Job* job) {
  if (job == nullptr || job->state != JobState::Failed) return "";
  return excerpt(error_text(*job, /*with_id=*/false), kWidestErrorInRow);
}

bool has_written(const Job* job) { return !job->nodes.empty() && !job->output.is_terminal; }

class JobDescriber {
 public:
  JobDescriber(const Translator& tr, const Report& report, std::span<const JobGroup> groups,
               size_t most_members)
      : tr_(tr), report_(report), members_left_(most_members) {
    std::vector<const Job*> running;
    for (const JobGroup& group : groups) {
      std::ranges::copy_if(group.members, std::back_inserter(running),
                           [](const Job* job) { return job->state == JobState::Running; });
    }
    models_ = gpu_models_of(running, *report.snapshot);
  }

  /// Lets a job be named by those that depend on it.
  void know(const JobGroup& group) {
    by_id_.emplace(group.id, &group.first());
    if (group.first().is_array_task()) return;
    for (const Job* job : group.members) {
      by_id_.emplace(job->id, job);
    }
  }

  JobGlance describe(const JobGroup& group) {
    if (!group.is_many) return describe(group.first());
    const Job& first = group.first();
    JobGlance row = row_for(first);
    row.id = group.id;
    row.name = first.whole_name();
    row.counts = group.counts;
    row.is_one_submission = first.is_array_task();
    row.has_output = std::ranges::any_of(group.members, has_written);
    row.state = {.text = group_text(group), .tone = state_tone(first)};
    if (group.members.size() + group.folded_members == 1) {
      row.details = details_of(first);
    } else {
      add_members(row, group);
    }
    return row;
  }

 private:
  static JobGlance row_for(const Job& job) {
    return {.id = job.id,
            .name = job.name,
            .concern = concern_of(job),
            .mark = mark_of(job),
            .tone = job_tone(job),
            .counts = {{job.state, job.tasks}},
            .has_output = has_written(&job)};
  }

  // Only an alarm colours the words too.
  static Tone state_tone(const Job& job) {
    const JobConcern concern = concern_of(job);
    if (needs_attention(concern)) return job_tone(job);
    if (std::ranges::any_of(job.gpus, &Card::is_idle)) return Tone::Warn;
    return concern == JobConcern::Done ? Tone::Faint : Tone::Plain;
  }

  JobGlance describe(const Job& job) const {
    JobGlance row = row_for(job);
    row.state = {.text = job_text(job), .tone = state_tone(job)};
    row.details = details_of(job);
    if (job.state == JobState::Running) {
      row.running = &job;
      row.gpus = gpus_text(job);
    }
    return row;
  }

  // The running ones come first, since each has a clock and cards of its own.
  void add_members(JobGlance& row, const JobGroup& group) {
    std::vector<const Job*> members = group.members;
    const auto is_running = [](const Job* job) { return job->state == JobState::Running; };
    std::stable_partition(members.begin(), members.end(), is_running);
    const auto running = static_cast<size_t>(std::ranges::count_if(members, is_running));
    const size_t count = std::min({members.size(), running + kMostIdleMembers, members_left_});
    members_left_ -= count;
    for (size_t i = 0; i < count; ++i) {
      JobGlance& member = row.members.emplace_back(describe(*members[i]));
      if (member.concern == JobConcern::Done) {
        member.details.clear();
      }
    }
    if (const size_t more = members.size() + group.folded_members - count; more > 0) {
      row.details.push_back(
          {.text = tr_("{} more: see cluster-status jobs", more), .tone = Tone::Faint});
    }
  }

  std::string gpus_text(const Job& job) const {
    const int64_t count = job.amount(resource::kGpu).value_or(0);
    if (count == 0) return "";
    const auto* model = find_value(models_, &job);
    if (model == nullptr || (*model)->label == kUnnamedGpu) return gpu_count_text(tr_, count);
    return fmt::format("{} × {}", count, (*model)->label);
  }

  std::string job_text(const Job& job) const {
    if (job.state == JobState::Running) return running_text(job);
    if (!has_stopped(job.state)) return waiting_text(job);
    return join_with_dots({ending_text(tr_, job), end_text(job), short_error(&job)});
  }

  std::string end_text(const Job& job) const {
    return job.end ? moment_text(*job.end, *report_.snapshot) : "";
  }

  // Its cards are summed. Unknown ones would falsify that, so then nothing is said.
  std::string running_text(const Job& job) const {
    std::vector<std::string> parts;
    const int64_t cards = count_of(job.gpus);
    const int64_t idle =
        std::max<int64_t>(job.idle_gpus, std::ranges::count_if(job.gpus, &Card::is_idle));
    if (is_near_limit(job)) {
      parts.push_back(tr_("near its limit"));
    }
    if (idle > 0) {
      parts.push_back(idle == 1 && cards <= 1 ? tr_("its GPU sits idle")
                                              : tr_("{} of {} GPUs idle", idle, cards));
    } else if (cards > 0 && std::ranges::all_of(
                                job.gpus, [](const Card& card) { return card.util.has_value(); })) {
      int64_t util = 0;
      for (const Card& card : job.gpus) {
        util += card.util.value_or(0);
      }
      parts.push_back(tr_("{}% busy", (util + cards / 2) / cards));
    }
    return join_with_dots(parts);
  }

  const Job* job_with_id(std::string_view id) const {
    const auto* job = find_value(by_id_, whole_id_of(id));
    return job == nullptr ? nullptr : *job;
  }

  std::string names_of_dependencies(const Job& job, std::optional<JobConcern> only) const {
    std::vector<std::string> names;
    for (const std::string& id : job.depends_on) {
      const Job* other = job_with_id(id);
      if (!only || (other != nullptr && concern_of(*other) == *only)) {
        add_unique(names, other == nullptr ? id : cut_in_middle(printable(other->name), 24));
      }
    }
    return names.size() > 3 ? tr_("{} jobs", names.size()) : tr_.list(names);
  }

  // Empty where no job can be named.
  std::string dependency_text(const Job& job) const {
    if (job.cause == WaitCause::DeadDependency) {
      const std::string names = names_of_dependencies(job, JobConcern::Failed);
      return names.empty() ? "" : tr_("{} failed", names);
    }
    std::string names;
    if (job.cause == WaitCause::StuckDependency) {
      names = names_of_dependencies(job, JobConcern::NeverStarts);
    } else if (job.cause == WaitCause::Dependency) {
      names = names_of_dependencies(job, std::nullopt);
    }
    return names.empty() ? "" : tr_("waits for {}", names);
  }

  std::string waiting_text(const Job& job) const {
    if (job.place) {
      const std::string place = place_in_line_text(tr_, *job.place);
      const auto start = start_estimate(job);
      return start ? tr_("{}, about {}", place, moment_text(*start, *report_.snapshot)) : place;
    }
    std::string reason = dependency_text(job);
    if (reason.empty()) {
      reason = in_mid_sentence(wait_cause_text(tr_, job));
    }
    if (never_starts(job.cause)) return tr_("will never start: {}", reason);
    return join_with_dots({start_text(tr_, job, *report_.snapshot), reason});
  }

  std::string group_text(const JobGroup& group) const {
    const Job& first = group.first();
    if (group.concern() != JobConcern::Failed) {
      const bool says_more =
          group.concern() != JobConcern::Running && group.concern() != JobConcern::Done;
      return join_with_dots({counts_text(tr_, group.counts), says_more ? job_text(first) : ""});
    }

    int64_t failed = 0;
    std::map<JobState, int64_t> to_come;
    for (const auto& [state, count] : group.counts) {
      if (!has_stopped(state)) {
        to_come[state] = count;
      } else if (concern_of(state, WaitCause::Unknown) == JobConcern::Failed) {
        failed += count;
      }
    }
    std::vector<std::string> causes;
    for (const Job* job : group.members) {
      if (concern_of(*job) != JobConcern::Failed || causes.size() == 3) break;
      if (const std::string cause = failure_text(tr_, *job); !cause.empty()) {
        add_unique(causes, cause);
      }
    }
    const std::string share = tr_("{} of {} failed", failed, sum_of(group.counts));
    return join_with_dots({causes.empty() ? share : tr_("{}: {}", share, tr_.list(causes)),
                           to_come.empty() ? end_text(first) : counts_text(tr_, to_come),
                           short_error(job_with_commonest_error(group.members))});
  }

  std::string place_of(const Job& job) const {
    if (job.nodes.empty()) return "";
    return join_with_dots(
        {tr_("In {}, on {}", job.partition, excerpt(job.nodes, 60)), restarts_text(tr_, job)});
  }

  std::vector<Note> details_of(const Job& job) const {
    if (job.state == JobState::Running) {
      return {{.text = place_of(job)},
              {.text = usage_text(tr_, job.usage),
               .tone = job.usage ? usage_tone(*job.usage) : Tone::Plain}};
    }
    if (has_stopped(job.state)) {
      const std::string error = error_text(job, /*with_id=*/false);
      const JobRow row{.job = &job, .gpu_hours = job_row_of({&job}, *report_.snapshot).gpu_hours};
      return {{.text = error == short_error(&job) ? "" : error, .tone = Tone::Bad},
              {.text = place_of(job)},
              {.text = tr_.list(use_texts(tr_, row))}};
    }
    const int64_t gpus = job.amount(resource::kGpu).value_or(0);
    return {{.text = join_with_dots(
                 {tr_("In {}", job.partition), gpus > 0 ? gpu_count_text(tr_, gpus) : "",
                  tr_("time limit: {}", limit_text(tr_, job)), restarts_text(tr_, job)})},
            {.text = advice_text(tr_, job, report_.terms), .tone = Tone::Faint}};
  }

  const Translator& tr_;
  const Report& report_;
  size_t members_left_;
  std::map<const Job*, const GpuModel*> models_;
  /// By the id of a job or of a whole array.
  std::map<std::string_view, const Job*> by_id_;
};

size_t rows_shown_unasked(size_t rows, size_t alarms) {
  const size_t shown = std::max(kUsualRows, alarms + kFewestOtherRows);
  // A line that stands for one row spares nothing.
  return std::min(rows <= shown + 1 ? rows : shown, kMostAlarms);
}

Note note_on_more(const Translator& tr, const JobGroups& groups, size_t shown) {
  std::map<JobState, int64_t> rows_by_state = groups.folded;
  for (const JobGroup& group : std::span(groups.listed).subspan(shown)) {
    ++rows_by_state[group.first().state];
  }
  if (rows_by_state.empty()) return {};
  return {.text = tr("and {} more: {}", sum_of(rows_by_state), counts_text(tr, rows_by_state)),
          .tone = static_cast<size_t>(groups.alarms) > shown ? Tone::Bad : Tone::Faint};
}

}  // namespace

JobGlances glance_at_jobs(const Translator& tr, const Report& report, size_t most) {
  const JobGroups& all = report.summary.job_groups;
  const std::vector<JobGroup>& groups = all.listed;
  const auto alarms = static_cast<size_t>(all.alarms);
  const std::span<const JobGroup> listed(
      groups.data(), std::min(groups.size(), std::min(alarms, kMostAlarms) + most));

  JobDescriber describer(tr, report, listed, most);
  for (const JobGroup& group : groups) {
    describer.know(group);
  }
  JobGlances glances{.shown = rows_shown_unasked(groups.size(), alarms)};
  for (const JobGroup& group : listed) {
    glances.rows.push_back(describer.describe(group));
  }
  glances.more = note_on_more(tr, all, glances.shown);
  if (const int64_t beyond = count_of(groups) + sum_of(all.folded) - count_of(listed); beyond > 0) {
    glances.beyond = {.text = tr("{} more: see cluster-status jobs", beyond), .tone = Tone::Faint};
  }
  return glances;
}

std::string limit_text(const Translator& tr, const Job& job) {
  if (job.limit == kUnlimited) return tr("no limit");
  return job.limit ? format_duration(*job.limit) : "?";
}

}  // namespace cs::views
