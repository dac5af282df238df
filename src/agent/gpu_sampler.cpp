#include "gpu_sampler.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/collections.h"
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

// A process on the card is proof. A job that holds a card and leaves it idle has none, and only its
// environment tells. A card that jobs share is nobody's.
std::string job_on_card(const CardSample& card, const std::vector<JobSample>& jobs,
                        std::string_view process_rows) {
  std::vector<std::string> users;
  for (std::string_view row : split_lines(process_rows)) {
    const int64_t pid = parse_count(trim(take_until(row, ','))).value_or(0);
    if (trim(row) != card.uuid) continue;
    for (const JobSample& job : jobs) {
      if (contains(job.processes.pids, pid)) {
        add_unique(users, job.id);
      }
    }
  }
  std::vector<std::string> holders;
  for (const JobSample& job : jobs) {
    if (contains(job.granted_gpus, card.card.index)) {
      holders.push_back(job.id);
    }
  }

  const std::vector<std::string>& candidates = users.empty() ? holders : users;
  return candidates.size() == 1 && holders.size() < 2 ? candidates.front() : "";
}

}  // namespace

void GpuSampler::add_cards(NodeSample& sample) {
  if (os::find_program("nvidia-smi").empty()) return;
  if (passes_to_skip_ > 0) {
    --passes_to_skip_;
    sample.gpu_error = "nvidia-smi: no answer in time";
    return;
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
  if (sample.gpus.empty() || sample.jobs.empty() || has_hung) return;
  const std::string process_rows =
      run_nvidia_smi({"--query-compute-apps=pid,gpu_uuid", kAsCsv}).out;
  for (CardSample& card : sample.gpus) {
    card.job = job_on_card(card, sample.jobs, process_rows);
  }
}

}  // namespace cs::agent
