// squeue, in each of its formats.
#include <array>

#include "cluster_status/slurm/parse.h"
#include "cluster_status/text/lists.h"
#include "fields.h"
#include "job_fields.h"

namespace cs::slurm {
namespace {

enum Column : size_t {
  kId,
  kNumber,
  kState,
  kNodeCount,
  kTasks,
  kAllocated,
  kPerNode,
  kPerJob,
  kPerTask,
  kPartition,
  kUser,
  kGroup,
  kAccount,
  kQos,
  kElapsed,
  kLimit,
  kNodes,
  kCpus,
  kSubmit,
  kStart,
  kEnd,
  kReason,
  kDependency,
  kExit,
  kOutput,
  kWorkDir,
  kCommand,
  kName,
  kColumns
};

// For -O, and for -o. The job probe in script.cpp reads the first nine. The name comes last, since it may hold
// anything.
constexpr std::array<std::pair<View, View>, kColumns> kFormat{
    {{"JobArrayID", "%i"}, {"JobID", "%A"},         {"State", "%T"},      {"NumNodes", "%D"},    {"NumTasks", ""},
     {"tres-alloc", ""},   {"tres-per-node", "%b"}, {"tres-per-job", ""}, {"tres-per-task", ""}, {"Partition", "%P"},
     {"UserName", "%u"},   {"GroupName", "%g"},     {"Account", "%a"},    {"QOS", "%q"},         {"TimeUsed", "%M"},
     {"TimeLimit", "%l"},  {"NodeList", "%N"},      {"NumCPUs", "%C"},    {"SubmitTime", "%V"},  {"StartTime", "%S"},
     {"EndTime", "%e"},    {"Reason", "%r"},        {"Dependency", "%E"}, {"exit_code", ""},     {"StdOut", ""},
     {"WorkDir", "%Z"},    {"Command", "%o"},       {"Name", "%j"}}};

using Row = std::array<View, kColumns>;

// tres-alloc has GPUs only where the site accounts for them, and 26.05 can leave out an untyped node's.
void set_resources(Job& job, const Row& row) {
  job.resources = read_tres(row[kAllocated]);
  const Int nodes = to_count(before(row[kNodeCount], '-')).value_or(1);
  if (const auto cpus = to_count(row[kCpus])) job.resources.emplace("cpu", *cpus);
  job.resources.emplace("node", nodes);
  const Int asked = std::max({count_gpus(row[kPerJob]).value_or(0), count_gpus(row[kPerNode]).value_or(0) * nodes,
                              count_gpus(row[kPerTask]).value_or(0) * to_count(row[kTasks]).value_or(1)});
  job.resources["gpu"] = std::min<Int>(std::max(job.amount("gpu").value_or(0), asked), 1'000'000);
}

void count_row(Partition& partition, View state, bool own, Int tasks) {
  const bool running = state == "RUNNING";
  (running ? partition.running : partition.pending) += running || state == "PENDING" ? tasks : 0;
  partition.mine += own ? tasks : 0;
}

void count_in(Snapshot& snapshot, View partitions, View state, bool own, Int tasks) {
  while (!partitions.empty()) {
    if (Partition* partition = named(snapshot.partitions, take(partitions, ',')))
      count_row(*partition, state, own, tasks);
  }
}

}  // namespace

std::string job_format(bool old) {
  std::string format;
  for (size_t i = 0; i < kColumns; ++i) {
    format += old ? std::string(kFormat[i].second) : (i == 0 ? "" : ",") + std::string(kFormat[i].first) + ":";
    format += i + 1 == kColumns ? kRecord : kField;
  }
  return format;
}

std::vector<Job> read_jobs(View text, Int zone) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    View record = take(text, kRecord);
    Row row;
    for (size_t i = 0; i < kName; ++i) row[i] = unless_null(trim(take(record, kField)));
    Job job;
    if (!identify(job, row[kId], row[kState])) continue;
    job.name = record;
    job.number = row[kNumber];
    job.partition = row[kPartition];
    job.user = row[kUser];
    job.group = row[kGroup];
    job.account = row[kAccount];
    job.qos = row[kQos];
    job.nodes = row[kNodes];
    job.gres = row[kPerNode].empty() ? "N/A" : row[kPerNode];
    job.submit = read_time(row[kSubmit], zone);
    job.start = read_time(row[kStart], zone);
    job.end = read_time(row[kEnd], zone);
    job.output = row[kOutput];
    job.work_dir = row[kWorkDir];
    job.command = row[kCommand];
    set_times(job, row[kElapsed], row[kLimit]);
    set_reason(job, row[kReason]);
    set_dependency(job, row[kDependency]);
    set_exit(job, row[kExit]);
    set_resources(job, row);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

std::vector<Job> read_running_jobs(View text) {
  std::vector<Job> jobs;
  // A name may hold bars and line breaks, so a record runs on until it has its fields, and is read from both ends.
  std::string record;
  while (!text.empty()) {
    const View line = take_line(text);
    const bool starts = is_job_id(before(line, '|')) && contains(line, "|");
    if (record.empty() && !starts) continue;
    if ((starts && split(line, '|').size() >= 7) || record.size() > 4096) record.clear();
    record += (record.empty() ? "" : "\n") + std::string(line);
    const auto fields = split(record, '|');
    const size_t count = fields.size();
    if (count < 7) continue;
    Job job;
    if (identify(job, fields[0], "RUNNING")) {
      job.name = std::string(fields[1].data(), fields[count - 5].data() - 1);
      job.partition = fields[count - 5];
      set_times(job, fields[count - 4], fields[count - 3]);
      job.nodes = fields[count - 2];
      job.gres = fields[count - 1];
      if (const auto gpus = count_gpus(job.gres)) job.resources["gpu"] = *gpus * count_of(expand_hosts(job.nodes));
      jobs.push_back(std::move(job));
    }
    record.clear();
  }
  return jobs;
}

void count_queue(View text, bool own_from_jobs, Snapshot& snapshot) {
  // Rows come sorted, so each run with the same partitions and state is added at once.
  View head;
  Int others = 0;
  Int own = 0;
  const auto flush = [&] {
    View rest = head;
    const View partitions = take(rest, '|');
    count_in(snapshot, partitions, before(rest, '|'), false, others);
    if (!own_from_jobs && own > 0) count_in(snapshot, partitions, before(rest, '|'), true, own);
    others = own = 0;
  };
  const View user = snapshot.user;
  while (!text.empty()) {
    View line = take_line(text);
    if (head.empty() || !line.starts_with(head)) {
      const size_t second = line.find('|', line.find('|') + 1);
      if (second == npos) continue;
      flush();
      head = line.substr(0, second + 1);
    }
    line.remove_prefix(head.size());
    const bool mine = line.starts_with(user) && (line.size() == user.size() || line[user.size()] == '|');
    (mine ? own : others) += contains(line, "[") ? task_count(line) : 1;
  }
  flush();
  for (const auto& job : snapshot.jobs) {
    if (own_from_jobs && !is_over(job.state)) count_in(snapshot, job.partition, job.state_text, true, job.tasks);
  }
}

std::vector<Job> read_queue(View text, Int zone) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    auto fields = split(take_line(text), '|');
    fields.resize(8);
    Job job;
    if (!identify(job, fields[3], fields[1])) continue;
    job.partition = fields[0];
    job.user = fields[2];
    job.submit = read_time(fields[4], zone);
    job.start = read_time(fields[5], zone);
    job.account = unless_null(fields[6]);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace cs::slurm
