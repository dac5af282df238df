#include "jobs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_records.h"
#include "job_states.h"
#include "times.h"

namespace cs::lsf {
namespace {

/// The cluster's, when a list was made.
struct ListClock {
  sys_seconds now;
  seconds utc_offset = 0s;

  std::optional<sys_seconds> past_moment(std::string_view text) const {
    return parse_moment(text, utc_offset, now + days(1));
  }
  std::optional<sys_seconds> coming_moment(std::string_view text) const {
    const auto moment = parse_moment(text, utc_offset, now + days(300));
    return moment < now - 1min ? std::nullopt : moment;
  }
};

// "done(86) && ended(87)" depends on 86 and 87. One that goes by names lists none.
std::vector<std::string> ids_in_condition(std::string_view condition) {
  std::vector<std::string> ids;
  while (!condition.empty()) {
    take_until(condition, '(');
    if (const std::string_view id = take_while(condition, is_digit); !id.empty()) {
      ids.emplace_back(id);
    }
  }
  return ids;
}

// "4*a:4*b" or "a:a:b".
void read_hosts_of(const JobRecords& record, Job& job) {
  std::vector<std::string> hosts;
  std::unordered_set<std::string_view> seen;
  int64_t slots = 0;
  for (std::string_view list = record["EXEC_HOST"]; !list.empty();) {
    const std::string_view item = take_until(list, ':');
    slots += contains(item, '*') ? parse_count(before(item, '*')).value_or(1) : 1;
    if (const std::string_view host = after_last(item, '*'); seen.insert(host).second) {
      hosts.emplace_back(host);
    }
  }
  if (hosts.empty()) return;
  job.nodes = join(hosts, ",");
  job.resources[resource::kCpu] = std::min(slots, kLargestCount);
  job.resources[resource::kNode] = count_of(hosts);

  // Nothing tells how the cards of a job on several hosts lie.
  const int64_t gpus = job.amount(resource::kGpu).value_or(0);
  if (hosts.size() == 1 && gpus > 0 && holds_resources(job.state)) {
    job.cards_by_node.emplace_back(hosts.front(), gpus);
  }
}

// A waiting job with an empty count may yet get some.
void read_gpus_of(const JobRecords& record, Job& job) {
  const auto gpus = parse_count(record["GPU_NUM"]);
  const bool has_none =
      record.has("GPU_NUM") && record["GPU_NUM"].empty() && job.state != JobState::Pending;
  if (gpus || has_none) {
    job.resources[resource::kGpu] = gpus.value_or(0);
  }
  if (gpus > 0) {
    job.gres_text = fmt::format("gpu:{}", gpus.value_or(0));
  }
}

void read_times_of(const JobRecords& record, const ListClock& clock, Job& job) {
  job.submit = clock.past_moment(record["SUBMIT_TIME"]);
  if (record.has("RUNTIMELIMIT")) {
    job.limit =
        record["RUNTIMELIMIT"].empty() ? kUnlimited : parse_run_limit(record["RUNTIMELIMIT"]);
  }
  if (job.limit) {
    job.limit_text = job.limit == kUnlimited ? "UNLIMITED" : format_clock(*job.limit);
  }
  if (job.state == JobState::Pending) {
    job.start = clock.coming_moment(record["ESTIMATED_START_TIME"]);
    return;
  }

  job.elapsed = parse_run_time(record["RUN_TIME"]);
  job.elapsed_text = job.elapsed ? format_clock(*job.elapsed) : "";
  job.start = clock.past_moment(record["START_TIME"]);
  if (is_over(job.state)) {
    job.end = clock.past_moment(record["FINISH_TIME"]);
  } else if (job.state == JobState::Running && job.elapsed && job.limit > 0s) {
    job.end = clock.now + job.limit.value_or(0s) - *job.elapsed;
  }
}

Job job_in(const JobRecords& record, std::string id, JobState state, const ListClock& clock) {
  Job job{.id = std::move(id),
          .name = std::string(record["JOB_NAME"]),
          .partition = std::string(record["QUEUE"]),
          .user = std::string(record["USER"]),
          .state = state,
          .depends_on = ids_in_condition(record["DEPENDENCY"]),
          .dependency_rule =
              contains(record["DEPENDENCY"], "||") ? DependencyRule::Any : DependencyRule::All,
          .work_dir = std::string(first_non_empty({record["EXEC_CWD"], record["SUB_CWD"]})),
          .output = {.out = std::string(record["OUTPUT_FILE"]),
                     .errors = std::string(record["ERROR_FILE"]),
                     .is_certain = true},
          .state_text = std::string(state_name(state))};
  job.number = job.is_array_task() ? "" : job.id;
  if (job.output.out.empty() && job.output.errors.empty()) {
    job.work_dir.clear();
  }
  read_gpus_of(record, job);
  read_hosts_of(record, job);
  read_times_of(record, clock, job);

  job.cause = wait_cause_of(record["STAT"], record["PEND_REASON"]);
  if (job.state == JobState::Pending) {
    std::string_view reason = trim(record["PEND_REASON"]);
    consume_suffix(reason, ";");
    job.reason_text = reason;
  }
  if (is_over(job.state)) {
    job.exit_code = job.state == JobState::Completed ? 0 : parse_count(record["EXIT_CODE"]);
  }
  if (job.state != JobState::Running) {
    job.name = std::string(job.whole_name());
  }
  return job;
}

/// Keeps jobs in order, and folds an array's tasks that wait alike into the row of the first.
class JobList {
 public:
  // Moving large jobs as the list grows would take longer than counting them first.
  JobList(const ListClock& clock, std::string_view text) : clock_(clock) {
    jobs_.reserve(count_parts(text, R"("JOBID")"));
  }

  void add(const JobRecords& record) {
    const std::string_view number = before(record["JOBID"], '[');
    const std::string_view index =
        first_non_empty({task_list_of(record["JOBID"]), record["JOBINDEX"]});
    const auto state = state_of(record["STAT"], record["EXIT_REASON"]);
    // To bkill, the id 0 means all of the user's jobs.
    if (!(parse_int(number) > 0) || !state) return;

    if (const int64_t task = parse_count(index).value_or(0);
        state == JobState::Pending && task > 0) {
      Waiting& alike = waiting_[{std::string(number), std::string(record["QUEUE"]),
                                 wait_cause_of(record["STAT"], record["PEND_REASON"])}];
      alike.tasks.push_back(task);
      if (alike.tasks.size() > 1) return;
      alike.place = jobs_.size();
    }
    jobs_.push_back(job_in(record, id_of(number, index), *state, clock_));
  }

  std::vector<Job> finish() {
    for (const auto& [likeness, alike] : waiting_) {
      set_task_indices(jobs_[alike.place], alike.tasks);
    }
    std::ranges::for_each(jobs_, count_competing_tasks);
    return std::move(jobs_);
  }

 private:
  struct Waiting {
    size_t place = 0;
    std::vector<int64_t> tasks;
  };

  ListClock clock_;
  std::vector<Job> jobs_;
  /// By array, queue and cause.
  std::map<std::tuple<std::string, std::string, WaitCause>, Waiting> waiting_;
};

}  // namespace

std::string job_fields(bool with_paths) {
  return fmt::format(
      "jobid jobindex job_name stat queue exec_host run_time runtimelimit gpu_num pend_reason "
      "estimated_start_time finish_time exit_code exit_reason user submit_time start_time "
      "dependency{}",
      with_paths ? " output_file error_file sub_cwd exec_cwd" : "");
}

std::vector<Job> read_jobs(std::string_view text, sys_seconds now, seconds utc_offset) {
  JobList list({.now = now, .utc_offset = utc_offset}, text);
  for (JobRecords records(text); records.next();) {
    list.add(records);
  }
  return list.finish();
}

}  // namespace cs::lsf
