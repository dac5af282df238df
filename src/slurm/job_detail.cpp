#include "job_detail.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"
#include "job_fields.h"
#include "wait_reasons.h"

namespace cs::slurm {
namespace {

constexpr size_t kMostCardsOnANode = 256;
constexpr size_t kMostHeldCards = 200'000;

std::vector<int64_t> held_indices(const Gres& gres) {
  std::string_view note = gres.note;
  if (!gres.is_gpu() && !gres.is_gpu_share()) return {};
  if (consume_prefix(note, "IDX:")) return expand_range(note, kMostCardsOnANode);
  if (gres.is_gpu() || !contains(note, '/')) return {};
  std::vector<int64_t> indices = cards_with_shares(note);
  indices.resize(std::min(indices.size(), kMostCardsOnANode));
  return indices;
}

void add_held_cards(std::vector<CardId>& cards, const std::vector<std::string>& nodes,
                    const std::vector<int64_t>& indices) {
  for (const std::string& node : nodes) {
    for (const int64_t index : indices) {
      if (cards.size() >= kMostHeldCards) return;
      cards.push_back({.node = node, .index = index});
    }
  }
}

// Between NumNodes and MinCPUsNode come lines such as "Nodes=a[1-2] CPU_IDs=0 GRES=gpu:2(IDX:0-1)".
// Up to 18.08 the last key is GRES_IDX.
std::vector<CardId> read_held_cards(std::string_view body) {
  const size_t start = std::min(body.find(" NumNodes="), body.size());
  const size_t end = body.find(" MinCPUsNode=", start);
  std::vector<CardId> cards;
  std::vector<std::string> nodes;
  for (const std::string& word : split_words(body.substr(start, end - start))) {
    std::string_view value = word;
    if (consume_prefix(value, "Nodes=")) {
      nodes = expand_hosts(value);
    } else if (consume_prefix(value, "GRES=") || consume_prefix(value, "GRES_IDX=")) {
      for (const Gres& gres : read_gres_list(value)) {
        add_held_cards(cards, nodes, held_indices(gres));
      }
    }
  }
  return cards;
}

// The id as squeue writes it.
std::string detailed_job_id(const Record& head) {
  if (const std::string_view tasks = head["ArrayTaskId"]; !tasks.empty()) {
    if (parse_count(tasks)) return fmt::format("{}_{}", head["ArrayJobId"], tasks);
    return fmt::format("{}_[{}]", head["ArrayJobId"], tasks);
  }
  if (!head["HetJobId"].empty()) {
    return fmt::format("{}+{}", head["HetJobId"], head["HetJobOffset"]);
  }
  return std::string(head["JobId"]);
}

void set_detailed_resources(Job& job, const Record& record) {
  for (const std::string_view key : {"AllocTRES", "TRES", "ReqTRES"}) {
    if (job.resources.empty()) {
      job.resources = read_tres(record[key]);
    }
  }
  complete_gpu_count(job, {.per_job = record["TresPerJob"],
                           .per_node = record["TresPerNode"],
                           .per_task = record["TresPerTask"],
                           .nodes = job.amount(resource::kNode).value_or(1),
                           .tasks = parse_count(record["NumTasks"]).value_or(1)});
}

std::optional<Job> read_detailed_job(std::string_view text, seconds utc_offset) {
  // Anyone can put keys into a job's name, so it is cut out first. It ends at the last UserId
  // before the job's state.
  constexpr std::string_view kNameKey = " JobName=";
  const size_t name_key_at = text.find(kNameKey);
  const size_t state_at = text.rfind(" JobState=", text.rfind(" NumNodes="));
  const size_t user_at = text.rfind(" UserId=", state_at);
  const size_t name_at = name_key_at + kNameKey.size();
  if (name_key_at == std::string_view::npos || user_at == std::string_view::npos ||
      user_at < name_at) {
    return std::nullopt;
  }

  const Record head(text.substr(0, name_key_at));
  const std::string_view body = text.substr(user_at);
  const Record record(body);
  auto job = identify_job(detailed_job_id(head), record["JobState"]);
  if (!job) return std::nullopt;

  job->number = head["JobId"];
  job->name = trim(text.substr(name_at, user_at - name_at));
  job->user = before(record["UserId"], '(');
  job->group = before(record["GroupId"], '(');
  job->account = record["Account"];
  job->qos = record["QOS"];
  job->partition = record["Partition"];
  job->nodes = record["NodeList"];
  job->submit = read_time(record["SubmitTime"], utc_offset);
  if (!job->nodes.empty()) {
    job->start = read_time(record["StartTime"], utc_offset);
  }
  job->end = read_time(record["EndTime"], utc_offset);
  job->command = record.phrase("Command");
  if (job->state == JobState::Pending) {
    job->cause = wait_cause_of(job->state, record["Reason"]);
    job->competing_tasks =
        standing_of(job->cause, /*has_plan=*/false) == Standing::Competing ? job->tasks : 0;
  }
  set_dependencies(*job, record["Dependency"]);
  set_elapsed_and_limit(*job, record["RunTime"], record["TimeLimit"]);
  set_exit(*job, record["ExitCode"]);
  set_detailed_resources(*job, record);
  if (!is_over(job->state)) {
    job->held_cards = read_held_cards(body);
  }
  return job;
}

}  // namespace

std::vector<Job> read_job_detail(std::string_view text, seconds utc_offset) {
  std::vector<Job> jobs;
  for (const std::string_view record : split_records(text, "JobId=")) {
    if (auto job = read_detailed_job(record, utc_offset)) {
      jobs.push_back(std::move(*job));
    }
  }
  return jobs;
}

}  // namespace cs::slurm
