#include "cluster_status/telemetry/agent_values.h"

#include <cmath>
#include <unordered_map>

#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/unicode.h"

namespace cs::telemetry {
namespace {

constexpr double kMebibyte = 1 << 20;
// Noded's own expiry.
constexpr Int kUsualLife = 300;

std::optional<double> within(std::optional<double> value, double most) {
  return value && *value >= 0 && *value <= most ? value : std::nullopt;
}
std::string whole(std::optional<double> value, double unit = 1) {
  return within(value, 2e9 * unit) ? fill("{}", std::llround(*value / unit)) : "";
}
std::string real(std::optional<double> value) { return within(value, 1e6) ? fill("{:.2f}", *value) : ""; }

// A job on several nodes has a figure only when every node gave one.
struct Sum {
  Usage usage{0.0, 0};
  Int nodes = 0;
  std::vector<Card> cards;

  void add(const Usage& part) {
    ++nodes;
    usage.cpus = usage.cpus && part.cpus ? std::optional(*usage.cpus + *part.cpus) : std::nullopt;
    usage.memory = usage.memory && part.memory ? std::optional(*usage.memory + *part.memory) : std::nullopt;
    usage.overloaded = usage.overloaded || part.overloaded;
  }
};

void give(std::vector<Job>& jobs, const std::unordered_map<View, Sum>& sums) {
  for (auto& job : jobs) {
    const auto found = sums.find(job.number.empty() ? job.id : job.number);
    if (found == sums.end() || !holds_resources(job.state)) continue;
    if (found->second.nodes > 0 && found->second.nodes >= count_of(expand_hosts(job.nodes)))
      job.usage = found->second.usage;
    if (job.gpus.empty()) job.gpus = found->second.cards;
  }
}

}  // namespace

std::string condense_agent_value(View node, View json, Int now) {
  const Json parsed = Json::parse(json, {"cpu_and_procs", "processes"});
  const JsonView value = parsed.view();
  auto updated = within(value["last_updated"].real(), 1e11);
  if (!updated) updated = within(value["last_update"].real(), 1e11);
  const auto life = static_cast<double>(value["expires_after"].integer().value_or(kUsualLife));
  if (!updated || std::abs(static_cast<double>(now) - *updated) > life + 5) return "";

  std::optional<double> memory = value["memory_used"].real();
  const auto total = value["total_memory"].real();
  const auto percent = within(value["total_memory_used_percent"].real(), 100);
  if (!memory && total && percent) memory = *total * *percent / 100;
  const auto cpus = value["cpu_used"].real();
  std::string lines = fill("node\t{}\t{}\t{}\t{}\t{}\n", node, real(cpus ? cpus : value["load"].real()),
                           whole(memory, kMebibyte), value["overloaded"].is_true() ? 1 : 0, static_cast<Int>(*updated));
  for (const auto& [id, job] : value["jobs"].members()) {
    const auto used = job["cpu_used"].real();
    if (to_int(id))
      lines += fill("job\t{}\t{}\t{}\t{}\n", id, real(used ? used : job["active_threads"].real()),
                    whole(job["mem_usage"].real(), kMebibyte), job["overloaded"].is_true() ? 1 : 0);
  }
  for (const JsonView card : value["gpus"].items()) {
    lines += fill("gpu\t{}\t{}\t{}\t{}\t{}\t{}\n", whole(card["job"].real()), whole(card["index"].real()),
                  whole(card["mem_used"].real()), whole(card["mem_total"].real()),
                  whole(within(card["util"].real(), 100)), printable(card["name"].text()));
  }
  return lines;
}

void add_agent_use(View lines, Snapshot& snapshot) {
  if (lines.empty()) return;
  std::unordered_map<View, Node*> nodes;
  for (auto& node : snapshot.nodes) nodes.emplace(node.name, &node);
  std::unordered_map<View, Sum> sums;
  Node* node = nullptr;
  bool probed = false;
  Int measured_at = 0;
  while (!lines.empty()) {
    auto cells = split(take_line(lines), '\t');
    cells.resize(7);
    const Usage usage{to_double(cells[2]), to_count(cells[3]), cells[4] == "1"};
    if (cells[0] == "node") {
      node = nodes.contains(cells[1]) ? nodes[cells[1]] : nullptr;
      if (node != nullptr) node->usage = usage;
      probed = node != nullptr && !node->gpus.empty();
      measured_at = to_int(cells[5]).value_or(0) + snapshot.skew;
    } else if (node != nullptr && cells[0] == "job") {
      sums[cells[1]].add(usage);
    } else if (const auto index = to_count(cells[2]); node != nullptr && cells[0] == "gpu" && index) {
      const Card card{node->name,         *index,     std::string(cells[6]), to_count(cells[3]), to_count(cells[4]),
                      to_count(cells[5]), measured_at};
      if (!probed) node->gpus.push_back(card);
      if (!cells[1].empty()) sums[cells[1]].cards.push_back(card);
      if (!cells[1].empty()) snapshot.card_jobs[{node->name, *index}] = cells[1];
    }
  }
  give(snapshot.jobs, sums);
  give(snapshot.all_jobs, sums);
}

}  // namespace cs::telemetry
