#include "jobs.h"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/listed_jobs.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_states.h"
#include "records.h"
#include "values.h"

namespace cs::pbs {
namespace {

// A finished job's substate, where it was deleted.
constexpr std::string_view kDeleted = "91";
// The exit status of a job that a signal ended is this plus the signal's number.
constexpr int64_t kSignalBase = 256;

JobState ending_of(const Record& record, std::optional<int64_t> status) {
  if (record["substate"] == kDeleted) return JobState::Cancelled;
  if (!status) return JobState::Gone;
  switch (*status) {
    case 0:
      return JobState::Completed;
    case -26:
    case -27:
      return JobState::OutOfMemory;
    case -29:
      return JobState::TimedOut;
    default:
      return JobState::Failed;
  }
}

void read_ending(const Record& record, const JobContext& context, Job& job) {
  const auto status = parse_int(record["Exit_status"]);
  job.state = ending_of(record, status);
  if (status > kSignalBase) {
    job.signal = status.value_or(0) - kSignalBase;
  } else if (status >= 0) {
    job.exit_code = status;
  }
  job.end = parse_moment(
      first_non_empty({record["obittime"], record["history_timestamp"], record["mtime"]}),
      context.utc_offset);
  // It is 0 for a job that ended before it was first measured.
  if (const auto peak = parse_size(record["resources_used.mem"]); peak > 0) {
    job.peak_memory = peak;
  }
}

// "afterok:86.pbs:87.pbs,beforeok:90.pbs" depends on 86 and 87.
std::vector<std::string> dependencies_in(std::string_view text) {
  std::vector<std::string> ids;
  while (!text.empty()) {
    std::string_view condition = take_until(text, ',');
    if (!take_until(condition, ':').starts_with("after")) continue;
    while (!condition.empty()) {
      // A server's port follows a colon too.
      const std::string_view word = take_until(condition, ':');
      std::string_view id = without_server(word);
      if (id.size() < word.size()) {
        consume_suffix(id, "[]");
        ids.emplace_back(id);
      }
    }
  }
  return ids;
}

void read_wait(const Record& record, const JobContext& context, Job& job) {
  std::string_view comment = record["comment"];
  const char letter = job.state_text.front();
  job.cause = wait_cause_of({.state = letter,
                             .holds = record["Hold_Types"],
                             .comment = comment,
                             .depends = !job.depends_on.empty()});
  // A begun array's comment says only when it began.
  if (letter != 'B') {
    consume_prefix(comment, "Not Running: ");
    job.reason_text = comment;
  }

  const std::string_view start = record[letter == 'W' ? "Execution_Time" : "estimated.start_time"];
  job.start = letter == 'H' ? std::nullopt : parse_moment(start, context.utc_offset);
  if (job.start < context.now) {
    job.start.reset();
  }
  std::vector<std::string> planned;
  for (const VnodeShare& share : read_vnode_shares(record["estimated.exec_vnode"])) {
    planned.emplace_back(before(share.vnode, '['));
  }
  planned.erase(std::unique(planned.begin(), planned.end()), planned.end());
  job.planned_nodes = job.start && letter != 'W' ? join(planned, ",") : "";
}

// `exec_host` has a host for each chunk of `exec_vnode`, as in "a1/0*2+a2/0*2".
void read_place(const Record& record, Job& job) {
  std::vector<std::string_view> chunk_hosts;
  std::map<std::string_view, int64_t> gpus;
  for (std::string_view hosts = record["exec_host"]; !hosts.empty();) {
    const std::string_view host = before(take_until(hosts, '+'), '/');
    chunk_hosts.push_back(host);
    if (gpus.emplace(host, 0).second) {
      job.nodes.append(job.nodes.empty() ? "" : ",").append(host);
    }
  }
  if (!is_one_of(job.state, {JobState::Running, JobState::Completing})) return;

  for (const VnodeShare& share : read_vnode_shares(record["exec_vnode"])) {
    if (share.chunk < chunk_hosts.size()) {
      gpus[chunk_hosts[share.chunk]] += share.amounts.gpus;
    }
  }
  for (const auto& [host, count] : gpus) {
    if (count > 0) {
      job.cards_by_node.emplace_back(host, count);
    }
  }
}

// Its value in the first chunk of "2:ncpus=2:ngpus=4+1:ncpus=1" that has it.
std::string_view value_in_chunks(std::string_view chunks, std::string_view name) {
  while (!chunks.empty()) {
    for (std::string_view chunk = take_until(chunks, '+'); !chunk.empty();) {
      std::string_view value = take_until(chunk, ':');
      if (take_until(value, '=') == name) return value;
    }
  }
  return {};
}

void read_request(const Record& record, const JobContext& context, Job& job) {
  const auto add = [&](const char* name, std::optional<int64_t> amount) {
    if (amount) {
      job.resources.emplace(name, *amount);
    }
  };
  const int64_t gpus = parse_count(record["Resource_List.ngpus"]).value_or(0);
  add(resource::kGpu, gpus);
  add(resource::kCpu, parse_count(record["Resource_List.ncpus"]));
  add(resource::kMemory, parse_size(record["Resource_List.mem"]));
  add(resource::kNode, parse_count(record["Resource_List.nodect"]));

  if (gpus > 0 && !context.gpu_type_resource.empty()) {
    job.gpu_type = value_in_chunks(record["Resource_List.select"], context.gpu_type_resource);
  }
  if (gpus > 0) {
    job.gres_text = fmt::format("gpu:{}{}{}", job.gpu_type, job.gpu_type.empty() ? "" : ":", gpus);
  }
  job.limit = parse_walltime(record["Resource_List.walltime"]).value_or(kUnlimited);
  job.limit_text = job.limit == kUnlimited ? "UNLIMITED" : format_clock(job.limit.value_or(0s));
}

// A node reports a job's time only every two minutes or so. The time since its start is exact,
// unless it was suspended meanwhile.
void read_clock(const Record& record, const JobContext& context, Job& job) {
  constexpr seconds kLongestReportingGap = 5min;
  job.start = parse_moment(record["stime"], context.utc_offset);
  job.elapsed = parse_walltime(record["resources_used.walltime"]);
  if (job.state == JobState::Running && job.start) {
    const seconds since_start = context.now - *job.start;
    const seconds reported = job.elapsed.value_or(since_start);
    job.elapsed = since_start - reported > kLongestReportingGap
                      ? reported
                      : std::max({0s, since_start, reported});
  }
  if (job.state == JobState::Running && job.elapsed && job.limit > 0s) {
    job.end = context.now + job.limit.value_or(0s) - *job.elapsed;
  }
  job.elapsed_text = job.elapsed ? format_clock(*job.elapsed) : "";
}

// `stream` is "o" or "e".
std::string path_of_stream(const Record& record, std::string_view stream, const Job& job) {
  const std::string_view keep = record["Keep_Files"];
  if (contains(keep, stream) && !contains(keep, 'd') && !record["jobdir"].empty()) {
    const std::string task = job.is_array_task() ? fmt::format(".{}", task_list_of(job.id)) : "";
    return fmt::format("{}/{}.{}{}{}", record["jobdir"], job.name, stream, job.whole_id(), task);
  }

  std::string_view path = record[stream == "o" ? "Output_Path" : "Error_Path"];
  if (!path.starts_with('/')) {
    take_until(path, ':');
  }
  if (!path.ends_with('/')) return std::string(path);
  return fmt::format("{}{}.{}", path, record.name, stream == "o" ? "OU" : "ER");
}

void read_output(const Record& record, Job& job) {
  if (record["Output_Path"].empty()) return;
  const std::string_view join = record["Join_Path"];
  job.output.is_certain = true;
  job.output.is_terminal = !record["interactive"].empty() && !record.is_false("interactive");
  job.output.out = path_of_stream(record, join == "eo" ? "e" : "o", job);
  if (!equals_any(join, {"oe", "eo"})) {
    job.output.errors = path_of_stream(record, "e", job);
  }
}

Job job_of(const Record& record, std::string id, JobState state, const JobContext& context) {
  Job job{.id = std::move(id),
          .name = std::string(record["Job_Name"]),
          .partition = std::string(record["queue"]),
          .user = std::string(before(record["Job_Owner"], '@')),
          .group = std::string(record["egroup"]),
          .account = std::string(record["Account_Name"]),
          .state = state,
          .submit = parse_moment(record["ctime"], context.utc_offset),
          .depends_on = dependencies_in(record["depend"]),
          .was_deferred = !record["Execution_Time"].empty(),
          .restarts = std::max<int64_t>(0, parse_count(record["run_count"]).value_or(0) -
                                               (state == JobState::Pending ? 0 : 1)),
          .state_text = std::string(record["job_state"])};
  job.number = job.is_array_task() ? "" : job.id;
  job.tasks = job.is_task_range() ? count_range(task_list_of(job.id)) : 1;
  read_request(record, context, job);
  read_output(record, job);

  if (state == JobState::Pending) {
    read_wait(record, context, job);
    count_competing_tasks(job);
  } else {
    if (is_over(state)) {
      read_ending(record, context, job);
    }
    job.cause = state == JobState::Suspended ? WaitCause::Suspended : WaitCause::Unknown;
    read_place(record, job);
    read_clock(record, context, job);
  }
  job.state_text = state_name(job.state);
  return job;
}

class JobListReader {
 public:
  JobListReader(const JobContext& context, size_t most_jobs) : context_(context) {
    jobs_.reserve(most_jobs);
    places_.reserve(most_jobs);
  }

  void add(const Record& record) {
    std::string_view id = without_server(record.name);
    const auto state = state_of_letter(record["job_state"]);
    if (!state) return;
    if (consume_suffix(id, "[]")) {
      add_array(record, id, *state);
      return;
    }

    const bool is_task = names_tasks(id);
    if (!is_job_number(whole_id_of(id)) || (is_task && !parse_count(task_list_of(id)))) return;
    if (is_task && *state == JobState::Pending && arrays_.contains(whole_id_of(id))) return;
    if (is_task) {
      with_tasks_.insert(whole_id_of(id));
    }
    keep(id, job_of(record, std::string(id), *state, context_));
  }

  // An ended array's own record counts only where its tasks have none.
  std::vector<Job> finish() {
    for (const auto& [number, place] : arrays_) {
      if (is_over(jobs_[place].state) && with_tasks_.contains(number)) {
        jobs_[place].tasks = 0;
      }
    }
    std::erase_if(jobs_, [](const Job& job) { return job.tasks == 0; });
    return std::move(jobs_);
  }

 private:
  static bool is_job_number(std::string_view text) { return parse_int(text) >= 0; }

  void add_array(const Record& record, std::string_view number, JobState state) {
    const std::string_view tasks =
        record[is_over(state) ? "array_indices_submitted" : "array_indices_remaining"];
    if (!is_job_number(number) ||
        tasks.find_first_not_of("0123456789-,:%") != std::string_view::npos) {
      return;
    }
    const auto throttle = parse_count(record["max_run_subjobs"]);
    const std::string list =
        fmt::format("{}{}", before(tasks, '%'),
                    throttle && !is_over(state) ? fmt::format("%{}", *throttle) : "");
    Job job = job_of(record, fmt::format("{}[{}]", number, list),
                     is_over(state) ? state : JobState::Pending, context_);
    if (equals_any(tasks, {"", "-"})) {
      job.tasks = 0;
    }
    // Its exit status says only that some of its tasks have failed.
    if (went_wrong(job.state)) {
      job.state = JobState::Gone;
      job.exit_code.reset();
    }
    arrays_[number] = keep(number, std::move(job));
  }

  // Returns its place.
  size_t keep(std::string_view id, Job job) {
    const auto [place, is_new] = places_.try_emplace(id, jobs_.size());
    if (is_new) {
      jobs_.push_back(std::move(job));
    } else {
      jobs_[place->second] = std::move(job);
    }
    return place->second;
  }

  const JobContext& context_;
  std::vector<Job> jobs_;
  // Places in that list.
  std::unordered_map<std::string_view, size_t> places_;
  std::unordered_map<std::string_view, size_t> arrays_;
  /// The arrays of which a task has a record.
  std::unordered_set<std::string_view> with_tasks_;
};

}  // namespace

std::vector<Job> read_jobs(std::string_view text, const JobContext& context) {
  JobListReader list(context, count_parts(text, kJobHeading));
  RecordReader reader(text, kJobHeading);
  for (Record record; reader.read(record);) {
    list.add(record);
  }
  return list.finish();
}

std::map<std::string_view, int64_t> largest_chunks(std::string_view text) {
  std::map<std::string_view, int64_t> largest;
  RecordReader reader(text, kJobHeading);
  for (Record record; reader.read(record);) {
    if (!equals_any(record["job_state"], {"Q", "B"})) continue;
    int64_t& gpus = largest[whole_id_of(without_server(record.name))];
    for (const std::string_view chunk : split(record["Resource_List.select"], '+')) {
      gpus = std::max(gpus, parse_count(value_in_chunks(chunk, "ngpus")).value_or(0));
    }
  }
  return largest;
}

}  // namespace cs::pbs
