#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/slurm/saved_log.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "fields.h"
#include "job_fields.h"
#include "sacct.h"
#include "saved_row.h"
#include "submit_line.h"

namespace cs::slurm {
namespace {

/// Asks the C library once for each hour, as it is slow.
class LocalZone {
 public:
  sys_seconds operator()(sys_seconds wall_time) {
    const auto [entry, is_new] = offsets_.try_emplace(std::chrono::floor<hours>(wall_time));
    if (is_new) {
      entry->second = local_offset(wall_time - local_offset(wall_time));
    }
    return wall_time - entry->second;
  }

 private:
  std::map<sys_seconds, seconds> offsets_;
};

bool tells_when_jobs_ran(const SavedRow& columns) {
  return columns.start || (columns.end && (columns.elapsed || columns.elapsed_seconds));
}

Resources saved_resources(const SavedRow& row) {
  const std::string_view tres =
      first_non_empty({text_of_cell(row.allocated), text_of_cell(row.requested)});
  Resources resources = tres.ends_with('+') ? Resources() : read_tres(tres);
  if (const int64_t cpus = parse_count(text_of_cell(row.cpus)).value_or(0); cpus > 0) {
    resources.emplace(resource::kCpu, cpus);
  }
  return resources;
}

Job identify_row(const SavedRow& row, const SavedTimes& times, const SavedPlace& place) {
  const std::string_view id = text_of_cell(row.id);
  if (!is_job_id(id)) {
    place.refuse(fmt::format("\"{}\" is no job id", excerpt(id)));
  }
  if (!row.state) {
    const JobState unended = times.start ? JobState::Running : JobState::Pending;
    return {.id = std::string(id), .state = times.end ? JobState::Gone : unended};
  }
  auto job = identify_saved_job(id, *row.state);
  if (!job) {
    place.refuse(fmt::format("\"{}\" is no state of a job", excerpt(*row.state)));
  }
  if (job->phase == JobPhase::Requeued && times.may_have_run) {
    job->state = JobState::Requeued;
  }
  return std::move(*job);
}

class SavedJobReader {
 public:
  SavedJobReader(const scheduler::SavedLog& log, const scheduler::SavedJobReceiver& receive)
      : log_(log), receive_(receive) {}

  scheduler::SavedLogGaps read() {
    read_saved_rows(log_, {.on_columns = std::bind_front(&SavedJobReader::note_gaps, this),
                           .on_row = std::bind_front(&SavedJobReader::add_row, this)});
    return std::move(gaps_);
  }

 private:
  void note_gaps(const SavedRow& columns, const SavedPlace& place) {
    const bool lacks_times = !tells_when_jobs_ran(columns);
    if (lacks_times && !columns.state) {
      place.refuse(fmt::format("there is no column State, and none named Start. {}", kHowToSave));
    }
    if (has_had_columns_ && lacks_times != gaps_.lacks_times) {
      place.refuse("one of the tables that are joined here has times, and the other none");
    }
    has_had_columns_ = true;
    gaps_.lacks_times = lacks_times;
    gaps_.lacks_dependencies = gaps_.lacks_dependencies || !columns.submit_line;

    if (lacks_times) {
      add_unique(gaps_.notes, fmt::format("The file does not tell when jobs ran, so only the order "
                                          "of their states is mined. {}",
                                          kHowToSave));
      return;
    }
    if (!columns.submit) {
      add_unique(gaps_.notes, "The file has no column Submit, so waits and batches are not known");
    }
    if (!columns.end && !(columns.state && (columns.elapsed || columns.elapsed_seconds))) {
      add_unique(gaps_.notes, "The file has no column End, so the jobs' endings are left out");
    } else if (!columns.state) {
      add_unique(gaps_.notes, "The file has no column State, so each ending counts as GONE");
    }
  }

  // The default columns tell only by its steps whether a cancelled job had started.
  bool has_run_by_its_steps(const SavedRow& row) {
    if (!jobs_with_steps_) {
      std::set<std::string, std::less<>>& ids = jobs_with_steps_.emplace();
      const auto add_step = [&](const SavedRow& step, const SavedPlace& /*place*/) {
        if (step.is_step) {
          ids.emplace(before(text_of_cell(step.id), '.'));
        }
      };
      read_saved_rows(
          log_, {.on_columns = [](const SavedRow&, const SavedPlace&) {}, .on_row = add_step});
    }
    if (jobs_with_steps_->empty() || is_cut_short(row.id)) {
      add_unique(
          gaps_.notes,
          "Nothing tells whether some cancelled jobs had started; they count as if they had");
      return true;
    }
    return jobs_with_steps_->contains(text_of_cell(row.id));
  }

  void set_order_only(Job& job, const SavedRow& row, const SavedTimes& times) {
    const bool is_in_doubt = job.state == JobState::Cancelled && !row.allocated && !row.nodes &&
                             !row.elapsed && !row.elapsed_seconds;
    job.submit = sys_seconds();
    job.end = sys_seconds();
    if (times.may_have_run && (!is_in_doubt || has_run_by_its_steps(row))) {
      job.start = sys_seconds();
    }
  }

  void add_row(const SavedRow& row, const SavedPlace& place) {
    if (row.is_step) return;
    const SavedTimes times = read_saved_times(row, place, std::ref(zone_));
    Job job = identify_row(row, times, place);
    if (gaps_.lacks_times) {
      set_order_only(job, row, times);
    } else {
      job.submit = times.submit;
      job.start = times.start;
      job.end = times.end;
    }

    job.name = with_double_quotes(text_of_cell(row.name));
    job.user = text_of_cell(row.user);
    job.group = text_of_cell(row.group);
    job.account = text_of_cell(row.account);
    job.partition = text_of_cell(row.partition);
    job.resources = saved_resources(row);
    const SubmitLine line = read_submit_line(text_of_cell(row.submit_line), job);
    job.command = line.script;
    set_dependencies(job, line.value_of("dependency"));

    for (const SavedCell& cell : {row.id, row.name, row.user, row.account, row.partition}) {
      if (is_cut_short(cell)) {
        add_unique(gaps_.notes,
                   "Some ids or names are cut short, so several may count as one; "
                   "sacct -P keeps them whole");
      }
    }
    for (const std::string& id : saved_task_ids(row)) {
      job.id = id;
      receive_(job, text_of_cell(row.cluster));
    }
  }

  const scheduler::SavedLog& log_;
  const scheduler::SavedJobReceiver& receive_;
  scheduler::SavedLogGaps gaps_;
  bool has_had_columns_ = false;
  LocalZone zone_;
  /// It is read when it is first needed.
  std::optional<std::set<std::string, std::less<>>> jobs_with_steps_;
};

}  // namespace

scheduler::SavedLogGaps read_sacct_jobs(const scheduler::SavedLog& log,
                                        const scheduler::SavedJobReceiver& receive) {
  return SavedJobReader(log, receive).read();
}

}  // namespace cs::slurm
