#include "job_writer.h"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::history {
namespace {

// A queue that was read just before a submission says nothing about that job.
constexpr seconds kJustSubmitted = 2s;

/// A row of the table `jobs`.
struct StoredJob {
  /// 0 for a job that is not stored yet.
  int64_t row = 0;
  std::optional<JobState> state;
  std::string number;
  std::string name;
  std::string user;
  std::string group;
  std::string account;
  std::string partition;
  std::string command;
  /// Separated by commas.
  std::string depends_on;
  std::optional<int64_t> cpus;
  std::optional<int64_t> memory;
  std::optional<int64_t> gpus;
  std::optional<int64_t> time_limit;
  std::string gpu_type;
  bool is_deferred = false;

  bool operator==(const StoredJob&) const = default;
};

// Only the accounting's record of a run that has ended counts as a requeue.
JobState logged_state_of(const Job& job) {
  const bool run_was_requeued = job.phase == JobPhase::Requeued && job.end && !job.nodes.empty();
  return run_was_requeued ? JobState::Requeued : job.state;
}

// Sources lag behind each other. So a job moves back only out of a suspension, or from our guess
// that it was gone.
bool is_progress(std::optional<JobState> from, JobState to) {
  if (from == to) return false;
  if (!from || from == JobState::Gone) return true;
  if (from == JobState::Suspended && to == JobState::Running) return true;
  if (is_over(*from)) return from == JobState::Failed && to == JobState::OutOfMemory;
  return to > *from;
}

// What a source that lags behind tells only fills gaps.
void merge_details(StoredJob& stored, const Job& job, bool is_current) {
  const auto merge_text = [&](std::string& kept, std::string_view told) {
    if (!told.empty() && (kept.empty() || is_current)) {
      kept = told;
    }
  };
  const auto merge_amount = [&](std::optional<int64_t>& kept, std::string_view name) {
    const auto told = job.amount(name);
    if (told && (!kept || is_current)) {
      kept = told;
    }
  };

  // The number on a range of tasks is not that of any one of them.
  if (job.tasks <= 1) {
    merge_text(stored.number, job.number);
  }
  merge_text(stored.name, job.name);
  merge_text(stored.user, job.user);
  merge_text(stored.group, job.group);
  merge_text(stored.account, job.account);
  merge_text(stored.partition, job.partition);
  // The accounting has the command as it was typed, and the controller its full path. The first
  // stays.
  if (stored.command.empty()) {
    stored.command = job.command;
  }

  // The scheduler drops a dependency once it is met.
  std::vector<std::string> depends_on = split_list(stored.depends_on);
  for (const std::string& id : job.depends_on) {
    add_unique(depends_on, id);
  }
  merge_text(stored.depends_on, join(depends_on, ","));

  merge_amount(stored.cpus, resource::kCpu);
  merge_amount(stored.memory, resource::kMemory);
  merge_amount(stored.gpus, resource::kGpu);
  merge_text(stored.gpu_type, job.gpu_type);
  // A limit that was changed after the start says nothing of the wait.
  if (job.limit > 0s && (!stored.time_limit || job.state == JobState::Pending)) {
    stored.time_limit = job.limit.value_or(0s).count();
  }
  stored.is_deferred = stored.is_deferred || is_deferred(job);
}

std::optional<sys_seconds> time_of_reaching(JobState state, const Job& job) {
  if (state == JobState::Pending) return job.submit;
  return has_stopped(state) ? job.end : job.start;
}

class JobWriter {
 public:
  JobWriter(Database& database, int64_t cluster, const Sighting& sighting, bool is_first)
      : database_(database),
        cluster_(cluster),
        sighting_(sighting),
        recorded_(whole_seconds(sighting.read_at)),
        is_first_(is_first) {}

  int64_t run() {
    for (const Job& job : sighting_.jobs) {
      for (const std::string& id : task_ids(job)) {
        write_job(id, job);
      }
    }
    if (sighting_.whole_queue) {
      close_unseen_jobs();
    }
    return new_events_;
  }

 private:
  // A requeue sets a new submit time, as does an id that is used again. So the two together name
  // one run.
  StoredJob load(const std::string& id, const Job& job) {
    constexpr const char* kSelect = R"(
        SELECT id, state, number, name, user, unix_group, account, partition, command, after,
          cpus, memory, gpus, time_limit, gpu_type, deferred
        FROM jobs WHERE cluster = ?1 AND job_id = ?2 AND (submit = ?3 OR (?3 IS NULL AND open)))";
    StoredJob stored;
    database_.run(kSelect, {cluster_, id, job.submit}, [&](Row& row) {
      stored.row = row.take_number();
      stored.state = state_named(row.take_text());
      stored.number = row.take_text();
      stored.name = row.take_text();
      stored.user = row.take_text();
      stored.group = row.take_text();
      stored.account = row.take_text();
      stored.partition = row.take_text();
      stored.command = row.take_text();
      stored.depends_on = row.take_text();
      stored.cpus = row.take_optional();
      stored.memory = row.take_optional();
      stored.gpus = row.take_optional();
      stored.time_limit = row.take_optional();
      stored.gpu_type = row.take_text();
      stored.is_deferred = row.take_flag();
    });
    return stored;
  }

  // Returns the row.
  int64_t insert_empty(const std::string& id, const Job& job) {
    constexpr const char* kInsert = R"(
        INSERT OR IGNORE INTO jobs
        VALUES (NULL, ?, ?, ?, '', 1, 0, '', '', '', '', '', '', '', '', NULL, NULL, NULL,
          NULL, NULL, NULL, '', 0))";
    // Without the scheduler's submit time, the time at which we noticed stands in. It is negative
    // where the job may be far older than that.
    const int64_t noticed = to_unix(sighting_.now);
    const sys_seconds submit = job.submit.value_or(from_unix(is_first_ ? -noticed : noticed));
    database_.run(kInsert, {cluster_, id, submit});
    return database_
        .query_number("SELECT id FROM jobs WHERE cluster = ? AND job_id = ? AND submit = ?",
                      {cluster_, id, submit})
        .value_or(0);
  }

  void update(const StoredJob& job) {
    constexpr const char* kUpdate = R"(
        UPDATE jobs SET state = ?, open = ?, recorded = ?, number = ?, name = ?, user = ?,
          unix_group = ?, account = ?, partition = ?, command = ?, after = ?,
          cpus = ?, memory = ?, gpus = ?, time_limit = ?, gpu_type = ?, deferred = ?
        WHERE id = ?)";
    const JobState state = job.state.value_or(JobState::Gone);
    database_.run(kUpdate,
                  {state_name(state), !is_over(state), recorded_, job.number, job.name, job.user,
                   job.group, job.account, job.partition, job.command, job.depends_on, job.cpus,
                   job.memory, job.gpus, job.time_limit, job.gpu_type, job.is_deferred, job.row});
  }

  void write_job(const std::string& id, const Job& job) {
    const StoredJob old = load(id, job);
    const JobState state = logged_state_of(job);

    StoredJob merged = old;
    if (is_progress(old.state, state)) {
      merged.state = state;
    }
    const bool is_current = merged.state == state;
    merge_details(merged, job, is_current);
    if (old.row == 0) {
      merged.row = insert_empty(id, job);
    }
    if (merged != old) {
      update(merged);
    }

    if (is_current) {
      add_events(merged.row, job, old.state, state);
    }
    if (std::exchange(has_changed_events_, false) || merged.state != old.state) {
      copy_times_from_events(merged.row);
    }
    seen_rows_.insert(merged.row);
  }

  void add_events(int64_t row, const Job& job, std::optional<JobState> previous, JobState state) {
    if (!previous && job.submit) {
      add_event(row, JobState::Pending, job.submit);
    }
    const bool has_run = state != JobState::Pending && state != JobState::Configuring &&
                         (holds_resources(job.state) || !job.nodes.empty());
    if (has_run && job.start) {
      add_event(row, JobState::Running, job.start);
    }

    if (previous == state) {
      if (is_over(state) && job.end) {
        add_event(row, state, job.end);
      }
      return;
    }
    // Either of these was a first guess at how it ended.
    if (previous == JobState::Gone || previous == JobState::Failed) {
      database_.run("DELETE FROM events WHERE job = ? AND state = ?", {row, state_name(*previous)});
    }

    const bool can_recur = state == JobState::Suspended ||
                           (previous == JobState::Suspended && state == JobState::Running);
    if (can_recur) {
      const auto turn = database_.query_number(
          "SELECT count(*) FROM events WHERE job = ? AND state = ?", {row, state_name(state)});
      add_event(row, state, std::nullopt, turn.value_or(0));
    } else {
      add_event(row, state, time_of_reaching(state, job));
    }
  }

  // Without the scheduler's own time, the event gets that of the sighting, until a later one tells.
  void add_event(int64_t row, JobState state, std::optional<sys_seconds> exact_time,
                 int64_t turn = 0) {
    const std::string_view name = state_name(state);
    const int64_t added = database_.run(
        "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)",
        {row, name, turn, exact_time.value_or(sighting_.now), exact_time.has_value()});
    new_events_ += added;
    int64_t corrected = 0;
    if (added == 0 && exact_time) {
      corrected = database_.run(
          "UPDATE events SET at = ?, exact = 1 "
          "WHERE job = ? AND state = ? AND turn = ? AND NOT exact",
          {*exact_time, row, name, turn});
    }
    has_changed_events_ = has_changed_events_ || added + corrected > 0;
  }

  // As schema/version_2.sql does.
  void copy_times_from_events(int64_t row) {
    constexpr const char* kUpdate = R"(
        UPDATE jobs SET
          started = (SELECT at FROM events WHERE job = ?1 AND state = 'RUNNING' AND turn = 0),
          ended = CASE WHEN NOT open THEN (SELECT max(at) FROM events WHERE job = ?1) END
        WHERE id = ?1)";
    database_.run(kUpdate, {row});
  }

  void close_unseen_jobs() {
    std::vector<int64_t> gone;
    database_.run("SELECT id FROM jobs WHERE cluster = ? AND open AND (submit < ? OR recorded < ?)",
                  {cluster_, sighting_.now - kJustSubmitted, recorded_}, [&](Row& row) {
                    const int64_t id = row.take_number();
                    if (!seen_rows_.contains(id)) {
                      gone.push_back(id);
                    }
                  });
    for (const int64_t row : gone) {
      add_event(row, JobState::Gone, std::nullopt);
      database_.run("UPDATE jobs SET state = ?, open = 0, recorded = ? WHERE id = ?",
                    {state_name(JobState::Gone), recorded_, row});
      copy_times_from_events(row);
    }
  }

  Database& database_;
  int64_t cluster_;
  const Sighting& sighting_;
  sys_seconds recorded_;
  bool is_first_;
  int64_t new_events_ = 0;
  bool has_changed_events_ = false;
  std::unordered_set<int64_t> seen_rows_;
};

}  // namespace

int64_t record_sighting(Database& database, int64_t cluster, const Sighting& sighting,
                        bool is_first) {
  return JobWriter(database, cluster, sighting, is_first).run();
}

}  // namespace cs::history
