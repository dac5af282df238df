#include "cluster_status/model/identify_gpus.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

struct GivenSize {
  std::string name;
  int64_t vram = 0;
};

std::vector<GivenSize> read_given_sizes(std::string_view setting,
                                        std::vector<std::string>& warnings) {
  std::vector<GivenSize> sizes;
  for (const std::string& entry : split_list(replace_all(setting, ",", ";"), ';')) {
    std::string_view size = entry;
    const std::string_view name = trim(take_until(size, '='));
    const auto vram = parse_vram(trim(size));
    if (vram && !name.empty()) {
      sizes.push_back({.name = std::string(name), .vram = *vram});
    } else {
      warnings.push_back(
          fmt::format("GPU_VRAM: \"{}\" is not NAME=SIZE, as in a100=80G", excerpt(entry)));
    }
  }
  return sizes;
}

bool is_about(const GivenSize& given, const Snapshot& snapshot, const Node& node,
              const GpuGroup& group) {
  if (group.mig) return given.name == group.type;
  const auto is_named_partition = [&](size_t index) {
    return snapshot.partitions[index].name == given.name;
  };
  return given.name == group.type || has_name_part(group.readable_type(), given.name) ||
         contains(split(node.features, ','), given.name) ||
         std::ranges::any_of(node.partitions, is_named_partition);
}

GpuClues clues_about(const Snapshot& snapshot, const Node& node, const GpuGroup& group,
                     const std::vector<GivenSize>& given_sizes) {
  GpuClues clues{.type = group.readable_type(), .mig = group.mig};
  for (const GivenSize& given : given_sizes) {
    if (!clues.given_vram && is_about(given, snapshot, node, group)) {
      clues.given_vram = given.vram;
    }
  }
  // Neither a feature nor a measurement says which of several types it is about.
  if (group.mig || node.gpu_groups.size() > 1) return clues;

  clues.features = node.features;
  for (const Card& card : node.gpus) {
    const bool is_smallest =
        card.mem_total > 0 && (!clues.measured_vram || card.mem_total < clues.measured_vram);
    if (is_smallest) {
      clues.measured_vram = card.mem_total;
      clues.measured_name = card.name;
    }
  }
  return clues;
}

size_t index_of_model(std::vector<GpuModel>& models, const GpuModel& model) {
  const auto found = std::ranges::find(models, model);
  if (found != models.end()) return static_cast<size_t>(found - models.begin());
  models.push_back(model);
  return models.size() - 1;
}

}  // namespace

void identify_gpus(Snapshot& snapshot, std::string_view given_sizes) {
  const std::vector<GivenSize> sizes = read_given_sizes(given_sizes, snapshot.warnings);
  // Neighbours are mostly alike, so the last answer is kept.
  std::optional<GpuClues> last_clues;
  size_t last_model = 0;
  for (Node& node : snapshot.nodes) {
    for (GpuGroup& group : node.gpu_groups) {
      const GpuClues clues = clues_about(snapshot, node, group, sizes);
      if (clues != last_clues) {
        last_clues = clues;
        last_model = index_of_model(snapshot.gpu_models, recognise_gpu(clues));
      }
      group.model = last_model;
    }
  }
}

}  // namespace cs
