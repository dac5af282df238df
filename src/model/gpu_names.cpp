#include "cluster_status/model/gpu_names.h"

#include <cstdint>
#include <set>
#include <tuple>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/text/strings.h"

namespace cs {

GpuNames::GpuNames(const Snapshot& snapshot, const Summary& summary)
    : snapshot_(snapshot), given_(snapshot.partitions.size()) {
  for (const PartitionSummary& partition : summary.partitions) {
    if (!partition.given_model.empty()) {
      given_[snapshot.index_of(*partition.partition)] = &partition.given_model;
    }
  }
}

// Where nothing tells the model, the user's word for the partition does.
const std::string& GpuNames::of(const Node& node, const GpuGroup& group) const {
  const GpuModel& model = snapshot_.model_of(group);
  if (model.strength > 0 || group.mig || node.gpu_groups.size() > 1) return model.label;
  for (const size_t index : node.partitions) {
    if (given_[index] != nullptr) return *given_[index];
  }
  return model.label;
}

std::vector<GpuPlace> list_gpu_places(const Snapshot& snapshot, const GpuNames& names) {
  std::set<std::tuple<bool, int64_t, int64_t, std::string_view, std::string_view, size_t>> found;
  for (const Node& node : snapshot.nodes) {
    for (const GpuGroup& group : node.gpu_groups) {
      const GpuModel& model = snapshot.model_of(group);
      for (const size_t partition : node.partitions) {
        found.emplace(group.mig, -model.strength, -model.least_vram, names.of(node, group),
                      group.type, partition);
      }
    }
  }
  std::vector<GpuPlace> places;
  places.reserve(found.size());
  for (const auto& [mig, strength, size, name, type, partition] : found) {
    places.push_back({.partition = snapshot.partitions[partition].name,
                      .type = std::string(type),
                      .name = std::string(name),
                      .mig = mig});
  }
  return places;
}

std::vector<std::string> gpu_names_open_to(std::span<const GpuPlace> places,
                                           std::string_view partitions, std::string_view type) {
  const std::vector<std::string_view> wanted = split(partitions, ',');
  std::vector<std::string> names;
  for (const GpuPlace& place : places) {
    if (contains(wanted, place.partition) && (type.empty() || place.type == type)) {
      add_unique(names, place.name);
    }
  }
  return names;
}

std::vector<std::string> gpu_names_meant_by(std::span<const GpuPlace> places,
                                            std::string_view word) {
  std::vector<std::string> names;
  for (const bool mig : {false, true}) {
    for (const GpuPlace& place : places) {
      if (place.mig == mig &&
          (has_name_part(place.name, word) || has_name_part(place.type, word))) {
        add_unique(names, place.name);
      }
    }
    if (!names.empty()) break;
  }
  return names;
}

}  // namespace cs
