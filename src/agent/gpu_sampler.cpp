#include "gpu_sampler.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "card_holders.h"
#include "cluster_status/gpu/driver_files.h"
#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::agent {
namespace {

constexpr int64_t kMostSkippedPasses = 60;

constexpr const char* kAsCsv = "--format=csv,noheader,nounits";

os::ProcessResult run_nvidia_smi(std::vector<std::string> words) {
  words.insert(words.begin(), "nvidia-smi");
  return os::run({.argv = std::move(words), .timeout = 4s, .output_limit = os::kMebibyte});
}

// The cells of `gpu::read_card`, and after them the power and the UUID.
std::optional<CardSample> read_card_sample(std::string_view row) {
  CardSample sample;
  if (const auto cells = split(row, ','); cells.size() >= 7) {
    sample.uuid = trim(cells.back());
    sample.watts = parse_double(trim(cells[cells.size() - 2]));
    row = text_from_to(cells.front(), cells[cells.size() - 3]);
  }
  const auto card = gpu::read_card(row);
  if (!card) return std::nullopt;
  sample.card = *card;
  return sample;
}

// False if nvidia-smi gave no answer in time.
bool use_means(std::vector<CardSample>& samples) {
  if (samples.empty()) return true;
  std::vector<Card*> cards;
  cards.reserve(samples.size());
  for (CardSample& sample : samples) {
    cards.push_back(&sample.card);
  }
  const os::ProcessResult report = run_nvidia_smi({"-q", "-d", "UTILIZATION"});
  gpu::use_mean_utilisation(report.out, cards);
  return !report.timed_out();
}

std::vector<CardProcess> list_card_processes() {
  const std::string rows = run_nvidia_smi({"--query-compute-apps=pid,gpu_uuid", kAsCsv}).out;
  std::vector<CardProcess> processes;
  for (std::string_view row : split_lines(rows)) {
    if (const auto pid = parse_count(trim(take_until(row, ',')))) {
      processes.push_back({.pid = *pid, .card_uuid = std::string(trim(row))});
    }
  }
  return processes;
}

// Returns the driver's list of them.
std::vector<InstalledCard> add_amd_cards(const std::string& sys_root, NodeSample& sample) {
  std::vector<InstalledCard> installed;
  for (const gpu::AmdCard& card : gpu::read_amd_cards(sys_root)) {
    sample.gpus.push_back(
        {.card = card.measured, .uuid = card.installed.uuid, .watts = card.watts});
    installed.push_back(card.installed);
  }
  return installed;
}

// In a container, the driver may also list the host's other cards, which the scheduler does not
// see.
void forget_unseen_cards(std::vector<InstalledCard>& installed, const NodeSample& sample) {
  if (installed.size() <= sample.gpus.size() || !sample.gpu_error.empty()) return;
  std::erase_if(installed, [&](const InstalledCard& card) {
    return std::ranges::find(sample.gpus, card.uuid, &CardSample::uuid) == sample.gpus.end();
  });
}

void number_card_samples(std::vector<CardSample>& samples,
                         const std::vector<InstalledCard>& installed, const CardRules& rules) {
  const CardNumbers numbers = number_installed_cards(installed, rules, nullptr);
  for (size_t i = 0; i < samples.size(); ++i) {
    Card& card = samples[i].card;
    const auto found = std::ranges::find(installed, samples[i].uuid, &InstalledCard::uuid);
    if (installed.empty()) {
      card.number = card.index;
    } else if (installed.size() == samples.size()) {
      card.number = numbers[i];
    } else if (found != installed.end()) {
      card.number = numbers[static_cast<size_t>(found - installed.begin())];
    }
  }
}

}  // namespace

bool GpuSampler::add_nvidia_cards(NodeSample& sample) {
  if (os::find_program("nvidia-smi").empty()) return false;
  if (passes_to_skip_ > 0) {
    --passes_to_skip_;
    sample.gpu_error = "nvidia-smi: no answer in time";
    return false;
  }

  const os::ProcessResult result = run_nvidia_smi(
      {"--query-gpu=index,name,memory.used,memory.total,utilization.gpu,power.draw,uuid", kAsCsv});

  for (const std::string_view row : split_lines(result.out)) {
    if (auto card = read_card_sample(row)) {
      sample.gpus.push_back(std::move(*card));
    }
  }
  if (!result.ok() && !contains(result.out, "No devices")) {
    sample.gpu_error = "nvidia-smi: " + result.cause();
  }
  const bool has_hung = result.timed_out() || !use_means(sample.gpus);
  hangs_in_a_row_ = has_hung ? hangs_in_a_row_ + 1 : 0;
  passes_to_skip_ = std::min((hangs_in_a_row_ - 1) * hangs_in_a_row_, kMostSkippedPasses);
  return !sample.gpus.empty() && !has_hung;
}

void GpuSampler::add_cards(NodeSample& sample, const scheduler::ComputeNode& node,
                           const scheduler::NodeLocation& location) {
  std::vector<CardProcess> processes;
  if (add_nvidia_cards(sample) && !sample.jobs.empty()) {
    processes = list_card_processes();
  }
  std::vector<InstalledCard> installed = gpu::installed_nvidia_cards(location.proc_root);
  // Beside NVIDIA's cards, one of AMD's is the processor's own graphics.
  if (sample.gpus.empty() && installed.empty()) {
    installed = add_amd_cards(location.sys_root, sample);
    if (!installed.empty()) {
      // All the nodes may have one image, with nvidia-smi in it.
      sample.gpu_error.clear();
    }
  }
  if (sample.gpus.empty()) return;

  forget_unseen_cards(installed, sample);
  number_card_samples(sample.gpus, installed, node.card_rules(location));
  const bool knows_of_slices = std::ranges::any_of(installed, &InstalledCard::is_sliced);
  give_cards_to_jobs(sample, processes, knows_of_slices);
}

}  // namespace cs::agent
