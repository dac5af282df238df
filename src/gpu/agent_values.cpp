#include "cluster_status/gpu/agent_values.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::gpu {
namespace {

constexpr double kBytesPerMebibyte = 1 << 20;
// Noded does not say when its value expires.
constexpr int64_t kUsualLifeSeconds = 300;
constexpr double kClockToleranceSeconds = 5;

std::optional<double> number_in(const ordered_json& json, const char* key, double most = 1e300) {
  const auto value = as_number(member_of(json, key));
  if (!value || *value < 0 || *value > most) return std::nullopt;
  return value;
}

// Each of these cells is empty for what is unknown or absurd.
std::string whole_cell(std::optional<double> value, double unit = 1) {
  if (!value || *value / unit > kLargestCount) return "";
  return std::to_string(std::llround(*value / unit));
}

// Noded tells only the load, or the active threads.
std::string cpus_cell(const ordered_json& json, const char* fallback_key) {
  const bool has_own = as_number(member_of(json, "cpu_used")).has_value();
  const auto cpus = number_in(json, has_own ? "cpu_used" : fallback_key, 1e6);
  return cpus ? fmt::format("{:.2f}", *cpus) : "";
}

int overloaded_cell(const ordered_json& json) {
  return member_of(json, "overloaded") == true ? 1 : 0;
}

std::optional<double> node_memory_used(const ordered_json& value) {
  if (const auto bytes = number_in(value, "memory_used")) return bytes;
  const auto total = number_in(value, "total_memory");
  const auto percent = number_in(value, "total_memory_used_percent", 100);
  if (!total || !percent) return std::nullopt;
  return *total * *percent / 100;
}

std::string job_lines(const ordered_json& jobs) {
  std::string lines;
  if (!jobs.is_object()) return lines;
  for (const auto& [id, job] : jobs.items()) {
    if (!parse_int(id)) continue;
    lines += fmt::format("job\t{}\t{}\t{}\t{}\n", id, cpus_cell(job, "active_threads"),
                         whole_cell(number_in(job, "mem_usage"), kBytesPerMebibyte),
                         overloaded_cell(job));
  }
  return lines;
}

std::string number_cell(const ordered_json& card) {
  if (!card.contains("scheduler_index")) return "";
  return std::string(first_non_empty({whole_cell(number_in(card, "scheduler_index")), "?"}));
}

std::string gpu_lines(const ordered_json& cards) {
  std::string lines;
  if (!cards.is_array()) return lines;
  for (const ordered_json& card : cards) {
    lines += "gpu";
    for (const char* key : {"job", "index", "mem_used", "mem_total"}) {
      lines += '\t' + whole_cell(number_in(card, key));
    }
    lines += fmt::format("\t{}\t{}\t{}\n", whole_cell(number_in(card, "util", 100)),
                         printable(as_text(member_of(card, "name"))), number_cell(card));
  }
  return lines;
}

template <class Number>
std::optional<Number> sum_if_both_known(std::optional<Number> a, std::optional<Number> b) {
  if (!a || !b) return std::nullopt;
  return *a + *b;
}

/// A job's use, summed over the nodes that told it.
struct JobUse {
  Usage usage{.cpus = 0.0, .memory = 0};
  int64_t nodes = 0;
  std::vector<Card> cards;

  void add(const Usage& part) {
    ++nodes;
    usage.cpus = sum_if_both_known(usage.cpus, part.cpus);
    usage.memory = sum_if_both_known(usage.memory, part.memory);
    usage.overloaded = usage.overloaded || part.overloaded;
  }
};

class AgentLineReader {
 public:
  AgentLineReader(Snapshot& snapshot, CardOrder order) : snapshot_(snapshot), order_(order) {
    for (Node& node : snapshot.nodes) {
      nodes_.emplace(node.name, &node);
    }
  }

  void read(std::string_view line) {
    const std::string_view kind = take_until(line, '\t');
    const std::string_view key = take_until(line, '\t');
    if (kind == "node") {
      finish_node();
      read_node(key, line);
    } else if (kind == "job" && node_ != nullptr) {
      jobs_[key].add(take_usage(line));
    } else if (kind == "gpu" && node_ != nullptr) {
      read_gpu(key, line);
    }
  }

  /// A card's number may depend on the node's other cards.
  void finish_node() {
    if (cards_.empty()) return;
    if (!agent_tells_numbers_) {
      number_by_index(cards_, order_, node_);
    }
    for (size_t i = 0; i < cards_.size(); ++i) {
      if (card_jobs_[i].empty()) continue;
      jobs_[card_jobs_[i]].cards.push_back(cards_[i]);
      if (const auto id = cards_[i].id()) {
        snapshot_.card_jobs[*id] = card_jobs_[i];
      }
    }
    if (node_->gpus.empty()) {
      node_->gpus = cards_;
    }
    cards_.clear();
    card_jobs_.clear();
  }

  void give_use_to(std::vector<Job>& jobs) const {
    for (Job& job : jobs) {
      const JobUse* use = find_value(jobs_, job.number_or_id());
      if (use == nullptr || !holds_resources(job.state)) continue;
      // A job on several nodes has a figure only when every node gave one.
      if (use->nodes > 0 && use->nodes >= count_of(expand_hosts(job.nodes))) {
        job.usage = use->usage;
      }
      if (job.gpus.empty()) {
        job.gpus = use->cards;
      }
    }
  }

 private:
  static Usage take_usage(std::string_view& cells) {
    return {.cpus = parse_double(take_until(cells, '\t')),
            .memory = parse_count(take_until(cells, '\t')),
            .overloaded = take_until(cells, '\t') == "1"};
  }

  void read_node(std::string_view name, std::string_view cells) {
    const auto found = nodes_.find(name);
    node_ = found == nodes_.end() ? nullptr : found->second;
    if (node_ == nullptr) return;
    node_->usage = take_usage(cells);
    measured_at_ = snapshot_.to_local_clock(from_unix(parse_int(before(cells, '\t')).value_or(0)));
  }

  void read_gpu(std::string_view job, std::string_view cells) {
    const auto index = parse_count(take_until(cells, '\t'));
    if (!index) return;
    Card card{.node = node_->name, .index = *index, .measured_at = measured_at_};
    card.mem_used = parse_count(take_until(cells, '\t'));
    card.mem_total = parse_count(take_until(cells, '\t'));
    card.util = parse_count(take_until(cells, '\t'));
    card.name = take_until(cells, '\t');
    card.number = parse_count(before(cells, '\t'));
    agent_tells_numbers_ = !cells.empty();
    cards_.push_back(std::move(card));
    card_jobs_.push_back(job);
  }

  Snapshot& snapshot_;
  CardOrder order_;
  std::unordered_map<std::string_view, Node*> nodes_;
  std::unordered_map<std::string_view, JobUse> jobs_;

  // From the latest "node" line.
  Node* node_ = nullptr;
  sys_seconds measured_at_;
  bool agent_tells_numbers_ = false;
  std::vector<Card> cards_;
  /// The job on each of those.
  std::vector<std::string_view> card_jobs_;
};

}  // namespace

std::string condense_agent_value(std::string_view node, std::string_view json, sys_seconds now) {
  constexpr double kLatestTime = 1e11;
  const ordered_json value = parse_outside_json(json, {"cpu_and_procs", "processes"});
  auto updated = number_in(value, "last_updated", kLatestTime);
  if (!updated) {
    updated = number_in(value, "last_update", kLatestTime);
  }
  const auto life = static_cast<double>(
      as_integer(member_of(value, "expires_after")).value_or(kUsualLifeSeconds));
  if (!updated ||
      std::fabs(static_cast<double>(to_unix(now)) - *updated) > life + kClockToleranceSeconds) {
    return "";
  }

  const std::string node_line =
      fmt::format("node\t{}\t{}\t{}\t{}\t{}\n", node, cpus_cell(value, "load"),
                  whole_cell(node_memory_used(value), kBytesPerMebibyte), overloaded_cell(value),
                  static_cast<int64_t>(*updated));
  return node_line + job_lines(member_of(value, "jobs")) + gpu_lines(member_of(value, "gpus"));
}

void add_agent_use(std::string_view lines, CardOrder order, Snapshot& snapshot) {
  if (lines.empty()) return;
  AgentLineReader reader(snapshot, order);
  while (!lines.empty()) {
    reader.read(take_line(lines));
  }
  reader.finish_node();
  reader.give_use_to(snapshot.jobs);
  reader.give_use_to(snapshot.all_jobs);
}

}  // namespace cs::gpu
