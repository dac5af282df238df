// The long records of a job: sacct's and scontrol's.
#include <array>

#include "cluster_status/slurm/parse.h"
#include "cluster_status/slurm/sbatch.h"
#include "cluster_status/text/lists.h"
#include "fields.h"
#include "job_fields.h"

namespace cs::slurm {
namespace {

enum Column : size_t {
  kId,
  kNumber,
  kState,
  kPartition,
  kUser,
  kGroup,
  kAccount,
  kQos,
  kSubmit,
  kStart,
  kEnd,
  kElapsed,
  kLimit,
  kNodes,
  kExit,
  kAllocated,
  kRequested,
  kPeak,
  kWorkDir,
  kName,
  kSubmitLine,
  kColumns
};

// sacct has no record separator of our choosing, and names may hold line breaks.
View take_accounting_record(View& text) {
  size_t end = text.find('\n');
  for (; end != npos; end = text.find('\n', end + 1)) {
    const View next = before(text.substr(end + 1), '\n');
    if (end + 1 == text.size() || (!next.empty() && is_digit(next[0]) &&
                                   static_cast<size_t>(std::count(next.begin(), next.end(), kField)) >= kWorkDir))
      break;
  }
  const View record = text.substr(0, end);
  text.remove_prefix(end == npos ? text.size() : end + 1);
  return record;
}

std::optional<Int> peak_memory(View text) {
  const auto bytes = to_int(text);
  return bytes ? *bytes >> 20 : to_mebibytes(text);
}

// "Nodes=a[1-2] CPU_IDs=0 Mem=100 GRES=gpu:a100:2(IDX:0-1)"; GRES_IDX up to 18.08.
void read_held(View text, Job& job) {
  Strings nodes;
  for (const auto& word : split_words(text)) {
    View value = word;
    if (skip(value, "Nodes=")) nodes = expand_hosts(value);
    if (!skip(value, "GRES=") && !skip(value, "GRES_IDX=")) continue;
    while (!value.empty()) {
      Gres gres = read_gres(take_item(value));
      if (!one_of(gres.name, {"gpu", "shard", "mps"})) continue;
      std::vector<Int> indices = skip(gres.note, "IDX:") ? expand_range(gres.note, 256) : std::vector<Int>();
      for (Int index = 0; contains(gres.note, "/") && indices.size() < 256 && gres.name != "gpu"; ++index) {
        if (to_count(before(take(gres.note, ','), '/')).value_or(0) > 0) indices.push_back(index);
      }
      for (const auto& node : nodes) {
        for (const Int index : indices) {
          if (job.held.size() < 200'000) job.held.push_back({node, index});
        }
      }
    }
  }
}

std::string detail_id(const Record& record) {
  const View tasks = record["ArrayTaskId"];
  if (!tasks.empty())
    return std::string(record["ArrayJobId"]) +
           (to_count(tasks) ? "_" + std::string(tasks) : "_[" + std::string(tasks) + "]");
  return record["HetJobId"].empty() ? std::string(record["JobId"])
                                    : std::string(record["HetJobId"]) + "+" + std::string(record["HetJobOffset"]);
}

}  // namespace

std::string accounting_format(bool with_submit_line) {
  return std::string(
             "JobID,JobIDRaw,State,Partition,User,Group,Account,QOS,Submit,Start,End,Elapsed,Timelimit,NodeList,"
             "ExitCode,AllocTRES,ReqTRES,MaxRSS,WorkDir,JobName") +
         (with_submit_line ? ",SubmitLine" : "");
}

std::vector<Job> read_accounting(View text, Int zone) {
  std::vector<Job> jobs;
  while (!text.empty()) {
    auto row = split(take_accounting_record(text), kField);
    if (row.size() <= kName) continue;
    row.resize(kColumns);
    if (contains(row[kId], ".")) {
      if (!jobs.empty() && jobs.back().id == before(row[kId], '.'))
        jobs.back().peak_memory = std::max(jobs.back().peak_memory, peak_memory(row[kPeak]));
      continue;
    }
    Job job;
    if (!identify(job, row[kId], row[kState])) continue;
    job.number = row[kNumber];
    job.name = row[kName];
    job.partition = row[kPartition];
    job.user = row[kUser];
    job.group = row[kGroup];
    job.account = row[kAccount];
    job.qos = row[kQos];
    job.nodes = unless_null(row[kNodes]);
    job.work_dir = row[kWorkDir];
    job.submit = read_time(row[kSubmit], zone);
    if (!job.nodes.empty()) job.start = read_time(row[kStart], zone);
    job.end = read_time(row[kEnd], zone);
    job.resources = read_tres(row[kAllocated].empty() ? row[kRequested] : row[kAllocated]);
    set_times(job, row[kElapsed], row[kLimit]);
    set_exit(job, row[kExit]);
    const Submission submission = read_submit_line(row[kSubmitLine]);
    job.command = submission.script;
    job.output = submission.output;
    set_dependency(job, submission.dependency);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

std::vector<Job> read_job_detail(View text, Int zone) {
  std::vector<Job> jobs;
  for (const View entry : records(text, "JobId=")) {
    // Anyone can put keys into a job's name, so it is cut out first. It ends at the last UserId before the job's state.
    const size_t name_at = entry.find(" JobName=");
    const size_t user_at = entry.rfind(" UserId=", entry.rfind(" JobState=", entry.rfind(" NumNodes=")));
    if (name_at == npos || user_at == npos || user_at < name_at + 9) continue;
    const View body = entry.substr(user_at);
    const Record head(entry.substr(0, name_at));
    const Record record(body);
    Job job;
    if (!identify(job, detail_id(head), record["JobState"])) continue;
    job.number = head["JobId"];
    job.name = trim(entry.substr(name_at + 9, user_at - name_at - 9));
    job.user = before(record["UserId"], '(');
    job.group = before(record["GroupId"], '(');
    job.account = record["Account"];
    job.qos = record["QOS"];
    job.partition = record["Partition"];
    job.nodes = record["NodeList"];
    job.submit = read_time(record["SubmitTime"], zone);
    if (!job.nodes.empty()) job.start = read_time(record["StartTime"], zone);
    job.end = read_time(record["EndTime"], zone);
    job.command = record.phrase("Command");
    for (const View key : {"AllocTRES", "TRES", "ReqTRES"}) {
      if (job.resources.empty()) job.resources = read_tres(record[key]);
    }
    set_times(job, record["RunTime"], record["TimeLimit"]);
    set_dependency(job, record["Dependency"]);
    set_exit(job, record["ExitCode"]);
    const size_t sizes_at = std::min(body.find(" NumNodes="), body.size());
    if (!is_over(job.state)) read_held(body.substr(sizes_at, body.find(" MinCPUsNode=", sizes_at) - sizes_at), job);
    const Int asked =
        std::max({count_gpus(record["TresPerJob"]).value_or(0),
                  count_gpus(record["TresPerNode"]).value_or(0) * job.amount("node").value_or(1),
                  count_gpus(record["TresPerTask"]).value_or(0) * to_count(record["NumTasks"]).value_or(1)});
    job.resources["gpu"] = std::min<Int>(std::max(job.amount("gpu").value_or(0), asked), 1'000'000);
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace cs::slurm
