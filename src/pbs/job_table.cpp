#include "job_table.h"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>

#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "job_states.h"
#include "values.h"

namespace cs::pbs {
namespace {

std::string_view take_last_word(std::string_view& line) {
  line = trim(line);
  const std::string_view word = after_last(line, ' ');
  line.remove_suffix(word.size());
  return word;
}

// An array has a row of its own before those of its tasks. Only where none follows does it count.
template <class Visit>
void for_each_job_row(std::string_view table, const Visit& visit) {
  while (!table.empty()) {
    const auto row = read_table_row(take_line(table));
    if (!row) continue;
    const bool is_array = row->id.ends_with("[]");
    if (is_array &&
        (row->letter == "B" || table.starts_with(row->id.substr(0, row->id.size() - 1)))) {
      continue;
    }
    if (const auto state = state_of_letter(row->letter)) {
      visit(*row, *state);
    }
  }
}

class JobCounter {
 public:
  JobCounter(const std::vector<Record>& queues, Snapshot& snapshot)
      : queues_(queues), snapshot_(snapshot) {}

  void count_table(std::string_view table, bool skips_own) {
    for_each_job_row(table, [&](const TableRow& row, JobState state) {
      const bool is_own = may_stand_for(row.user, snapshot_.user);
      if (is_own && skips_own) return;
      if (Partition* partition = partition_for(row.queue)) {
        count_tasks_in(*partition, state, 1, is_own);
      }
    });
  }

  void count_own_jobs() {
    for (const Job& job : snapshot_.jobs) {
      if (Partition* partition = partition_for(job.partition)) {
        count_tasks_in(*partition, job.state, job.tasks, /*are_own=*/true);
      }
    }
  }

  // Those count an array as one job.
  void take_counts_of_queues() {
    for (Partition& partition : snapshot_.partitions) {
      const Record* queue = find_by_name(queues_, partition.name);
      if (queue == nullptr || !(snapshot_.site.hides_jobs || unclear_.contains(&partition)))
        continue;
      const std::string_view states = (*queue)["state_count"];
      partition.running = count_in_states(states, "Running") + count_in_states(states, "Begun");
      partition.pending = count_in_states(states, "Queued") + count_in_states(states, "Held") +
                          count_in_states(states, "Waiting");
    }
  }

 private:
  // Null also where the name is cut so that it could be any of several.
  Partition* partition_for(std::string_view cell) {
    const auto [known, is_new] = by_cell_.try_emplace(cell, nullptr);
    if (!is_new) return known->second;

    std::vector<Partition*> matches;
    for (Partition& partition : snapshot_.partitions) {
      if (may_stand_for(cell, partition.name) || partition.name == kAnyPartition) {
        matches.push_back(&partition);
      }
    }
    const auto is_meant = [&](const Record& queue) { return may_stand_for(cell, queue.name); };
    if (std::ranges::count_if(queues_, is_meant) > 1) {
      unclear_.insert(matches.begin(), matches.end());
    } else if (!matches.empty()) {
      known->second = matches.front();
    }
    return known->second;
  }

  const std::vector<Record>& queues_;
  Snapshot& snapshot_;
  std::unordered_map<std::string_view, Partition*> by_cell_;
  std::set<const Partition*> unclear_;
};

}  // namespace

bool may_stand_for(std::string_view cell, std::string_view name) {
  return consume_suffix(cell, "*") ? name.starts_with(cell) : name == cell;
}

// A job's name may hold spaces, so the columns after it are counted from the end.
std::optional<TableRow> read_table_row(std::string_view line) {
  if (line.empty() || !is_digit(line.front())) return std::nullopt;
  TableRow row{.id = without_server(take_until(line, ' '))};
  row.queue = take_last_word(line);
  row.letter = take_last_word(line);
  take_last_word(line);
  row.user = take_last_word(line);
  if (row.letter.size() != 1 || row.user.empty()) return std::nullopt;
  return row;
}

bool is_job_table(std::string_view text) {
  text = trim(text);
  const std::string_view first_line = before(text, '\n');
  const bool is_heading = first_line.starts_with("Job ") && trim(first_line).ends_with("S Queue");
  return text.empty() || is_heading || read_table_row(first_line);
}

void count_jobs(std::string_view table, const std::vector<Record>& queues, bool trusts_own_jobs,
                Snapshot& snapshot) {
  JobCounter counter(queues, snapshot);
  counter.count_table(table, trusts_own_jobs);
  if (trusts_own_jobs) {
    counter.count_own_jobs();
  }
  counter.take_counts_of_queues();
}

std::vector<Job> read_job_table(std::string_view table) {
  const auto unless_cut = [](std::string_view cell) {
    return cell.ends_with('*') ? "" : std::string(cell);
  };
  std::vector<Job> jobs;
  for_each_job_row(table, [&](const TableRow& row, JobState state) {
    if (is_over(state) || row.id.ends_with("[]")) return;
    jobs.push_back({.id = std::string(row.id),
                    .partition = unless_cut(row.queue),
                    .user = unless_cut(row.user),
                    .state = state});
  });
  return jobs;
}

}  // namespace cs::pbs
