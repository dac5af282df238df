#include "job_log.h"

#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "cluster_status/text/format.h"

namespace cs::history {
namespace {

constexpr View kRequeued = "REQUEUED";
// A queue that was read just before a submission says nothing about that job.
constexpr Int kJustSubmitted = 2;

JobState state_of(View name) { return state_named(name).value_or(JobState::Cancelled); }

// In the order of the table's columns.
struct Stored {
  Int row = 0;
  std::string state;
  std::array<std::string, 8> texts;
  std::array<std::optional<Int>, 3> numbers;
  bool operator==(const Stored&) const = default;
};

class Writer {
 public:
  Writer(Database& database, Int cluster, const Sighting& sighting, bool first)
      : database_(database), cluster_(cluster), sighting_(sighting), first_(first) {}

  Int run() {
    for (const auto& job : sighting_.jobs) {
      for (const auto& id : task_ids(job)) see(id, job);
    }
    if (!sighting_.whole_queue) return added_;
    std::vector<Int> gone;
    database_.run("SELECT id FROM jobs WHERE cluster = ? AND open AND (submit < ? OR recorded < ?)",
                  {cluster_, sighting_.now - kJustSubmitted, sighting_.read_at / 1000}, [&](const Row& row) {
                    if (!seen_.contains(row.number(0))) gone.push_back(row.number(0));
                  });
    for (const Int row : gone) {
      event(row, state_name(JobState::Gone), std::nullopt);
      database_.run("UPDATE jobs SET state = ?, open = 0, recorded = ? WHERE id = ?",
                    {state_name(JobState::Gone), sighting_.read_at / 1000, row});
    }
    return added_;
  }

 private:
  // A requeue sets a new submit time, as does a reused id, so the two together name one run.
  Stored find(const std::string& id, const Job& job) {
    Stored stored;
    const auto read = [&](const Row& row) {
      stored.row = row.number(0);
      stored.state = row.text(1);
      int column = 2;
      for (auto& text : stored.texts) text = row.text(column++);
      for (auto& number : stored.numbers) number = row.maybe(column++);
    };
    database_.run(
        "SELECT id, state, number, name, user, unix_group, account, partition, command, after, cpus, memory, gpus FROM "
        "jobs WHERE cluster = ?1 AND job_id = ?2 AND (submit = ?3 OR (?3 IS NULL AND open))",
        {cluster_, id, job.submit}, read);
    return stored;
  }

  // Slurm's own time replaces the time at which we noticed.
  void event(Int row, View state, std::optional<Int> time, Int turn = 0) {
    const Int added = database_.run("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)",
                                    {row, state, turn, time.value_or(sighting_.now), time ? 1 : 0});
    if (added == 0 && time)
      database_.run("UPDATE events SET at = ?, exact = 1 WHERE job = ? AND state = ? AND turn = ? AND NOT exact",
                    {*time, row, state, turn});
    added_ += added;
  }

  // Sources lag behind each other, so a job moves back only out of a suspension, or from a guess that it was gone.
  static bool advances(View from, View to) {
    if (from == to) return false;
    if (from.empty() || from == state_name(JobState::Gone) || (from == "SUSPENDED" && to == "RUNNING")) return true;
    return is_over(state_of(from)) ? from == "FAILED" && to == "OUT_OF_MEMORY" : state_of(to) > state_of(from);
  }

  static void merge(Stored& stored, const Job& job, bool current) {
    Strings after = split_list(stored.texts[7]);
    for (const auto& id : job.after) add_unique(after, id);
    const std::array<std::string, 8> texts{job.tasks > 1 ? "" : job.number,
                                           job.name,
                                           job.user,
                                           job.group,
                                           job.account,
                                           job.partition,
                                           job.command,
                                           join(after, ",")};
    const std::array<std::optional<Int>, 3> numbers{job.amount("cpu"), job.amount("mem"), job.amount("gpu")};
    for (size_t i = 0; i < texts.size(); ++i) {
      // The accounting has the command as it was typed, the controller its full path; the first stays.
      if (!texts[i].empty() && (stored.texts[i].empty() || (current && i != 6))) stored.texts[i] = texts[i];
    }
    for (size_t i = 0; i < numbers.size(); ++i)
      stored.numbers[i] = numbers[i] && (current || !stored.numbers[i]) ? numbers[i] : stored.numbers[i];
  }

  void add_events(Int row, const Job& job, View before, View state, bool moved) {
    const bool ran = job.state != JobState::Configuring && (holds_resources(job.state) || !job.nodes.empty()) &&
                     (state != "PENDING");
    if (before.empty() && job.submit) event(row, "PENDING", job.submit);
    if (ran && job.start && (moved || before == state)) event(row, "RUNNING", job.start);
    if (!moved) {
      if (before == state && is_over(state_of(state)) && job.end) event(row, state, job.end);
      return;
    }
    if (before == state_name(JobState::Gone) || before == "FAILED")
      database_.run("DELETE FROM events WHERE job = ? AND state = ?", {row, before});
    const bool again = state == "SUSPENDED" || (before == "SUSPENDED" && state == "RUNNING");
    const Int turn =
        again ? database_.number("SELECT count(*) FROM events WHERE job = ? AND state = ?", {row, state}).value_or(0)
              : 0;
    event(row, state,
          again                                     ? std::nullopt
          : state == "PENDING"                      ? job.submit
          : state_of(state) >= JobState::Completing ? job.end
                                                    : job.start,
          turn);
  }

  void see(const std::string& id, const Job& job) {
    const Stored old = find(id, job);
    const View state = job.state_text == kRequeued && job.end && !job.nodes.empty() ? kRequeued : state_name(job.state);
    const bool moved = advances(old.state, state);
    Stored now = old;
    if (moved) now.state = state;
    merge(now, job, now.state == state);
    const Int open = is_over(state_of(now.state)) ? 0 : 1;
    const auto& texts = now.texts;
    // Without Slurm's submit time, when we noticed stands in; negative where the job may be far older than that.
    if (old.row == 0) {
      database_.run(
          "INSERT OR IGNORE INTO jobs VALUES (NULL, ?, ?, ?, '', 1, 0, '', '', '', '', '', '', '', '', NULL, NULL, "
          "NULL)",
          {cluster_, id, job.submit.value_or(first_ ? -sighting_.now : sighting_.now)});
      now.row = database_
                    .number("SELECT id FROM jobs WHERE cluster = ? AND job_id = ? AND submit = ?",
                            {cluster_, id, job.submit.value_or(first_ ? -sighting_.now : sighting_.now)})
                    .value_or(0);
    }
    if (now != old)
      database_.run(
          "UPDATE jobs SET state = ?, open = ?, recorded = ?, number = ?, name = ?, user = ?, unix_group = ?, account "
          "= ?, partition = ?, command = ?, after = ?, cpus = ?, memory = ?, gpus = ? WHERE id = ?",
          {now.state, open, sighting_.read_at / 1000, texts[0], texts[1], texts[2], texts[3], texts[4], texts[5],
           texts[6], texts[7], now.numbers[0], now.numbers[1], now.numbers[2], now.row});
    add_events(now.row, job, old.state, state, moved);
    seen_.insert(now.row);
  }

  Database& database_;
  Int cluster_;
  const Sighting& sighting_;
  bool first_;
  Int added_ = 0;
  std::unordered_set<Int> seen_;
};

// A state that we noticed late, or that has only the time of the start, still belongs where the life cycle puts it.
void put_in_order(std::vector<JobEvent>& events) {
  const auto stage = [](const JobEvent& event) {
    return event.state == "SUSPENDED" ? JobState::Running : std::min(state_of(event.state), JobState::Completed);
  };
  std::sort(events.begin(), events.end(), [&](const JobEvent& a, const JobEvent& b) {
    return std::tuple(stage(a), a.time, !a.exact) < std::tuple(stage(b), b.time, !b.exact);
  });
  for (size_t i = events.size(); i-- > 1;) {
    if (!events[i - 1].exact) events[i - 1].time = std::min(events[i - 1].time, events[i].time);
  }
  for (size_t i = 1; i < events.size(); ++i) events[i].time = std::max(events[i].time, events[i - 1].time);
}

bool passes(const LoggedJob& job, const JobFilter& filter) {
  const auto listed = [](const Strings& list, const std::string& name) { return list.empty() || has(list, name); };
  const Int first = job.events[0].time;
  return first >= filter.since.value_or(first) && first < filter.until.value_or(first + 1) &&
         listed(filter.accounts, job.account) && listed(filter.users, job.user) &&
         (filter.partitions.empty() ||
          any(split_list(job.partition), [&](const std::string& name) { return has(filter.partitions, name); }));
}

}  // namespace

Int log_jobs(Database& database, Int cluster, const Sighting& sighting, bool first) {
  return Writer(database, cluster, sighting, first).run();
}

std::vector<LoggedJob> read_jobs(Database& database, View host, const JobFilter& filter) {
  const bool several = host.empty() && database.number("SELECT count(DISTINCT cluster) FROM jobs") > 1;
  std::vector<LoggedJob> jobs;
  jobs.reserve(static_cast<size_t>(database.number("SELECT count(*) FROM jobs").value_or(0)));
  Int last = 0;
  database.run(
      "SELECT jobs.id, events.state, at, exact, title, job_id, number, name, user, unix_group, account, partition, "
      "command, after, cpus, memory, gpus, submit FROM jobs CROSS JOIN clusters ON clusters.id = cluster CROSS JOIN "
      "events ON job = jobs.id WHERE ?1 IN ('', host) ORDER BY jobs.id",
      {host}, [&](const Row& row) {
        if (std::exchange(last, row.number(0)) != row.number(0)) {
          LoggedJob& job = jobs.emplace_back();
          int column = 4;
          for (auto* text : {&job.cluster, &job.id, &job.number, &job.name, &job.user, &job.group, &job.account,
                             &job.partition, &job.command})
            *text = row.text(column++);
          job.after = split_list(row.text(column++));
          for (auto* number : {&job.cpus, &job.memory, &job.gpus, &job.submit}) *number = row.maybe(column++);
          if (job.submit < 0) job.submit.reset();
        }
        jobs.back().events.push_back({std::string(row.text(1)), row.number(2), row.number(3) != 0});
      });
  for (auto& job : jobs) put_in_order(job.events);
  const auto earlier = [](const LoggedJob& a, const LoggedJob& b) { return a.events[0].time < b.events[0].time; };
  if (!std::is_sorted(jobs.begin(), jobs.end(), earlier)) std::stable_sort(jobs.begin(), jobs.end(), earlier);
  // By id: how many runs so far, and the last one's place among the jobs that pass.
  std::unordered_map<std::string, std::pair<Int, std::optional<size_t>>> uses;
  size_t kept = 0;
  uses.reserve(jobs.size());
  for (auto& job : jobs) {
    job.key = several ? job.cluster + "/" + job.id : job.id;
    auto& [count, place] = uses[job.key];
    if (++count > 1) job.key += fill("#{}", count);
    // A reused id comes long after its last job ended.
    if (place && job.events[0].time - jobs[*place].events.back().time < 600) job.earlier_run = kept - *place;
    place = passes(job, filter) ? std::optional(kept) : std::nullopt;
    if (place && &jobs[kept++] != &job) jobs[*place] = std::move(job);
  }
  jobs.resize(kept);
  return jobs;
}

}  // namespace cs::history
