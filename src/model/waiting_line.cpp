#include "cluster_status/model/waiting_line.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/job_trace.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "queue_position.h"

namespace cs {
namespace {

// Each takes a pass through the whole queue.
constexpr size_t kMostPlacesFound = 20;

std::string_view gpu_type_wanted_by(const Queue& queue, const WaitingJob& job) {
  return job.demand ? queue.demand[*job.demand].gpu_type : std::string_view();
}

/// What a job could get in one partition, and through which partitions others could take that.
class ContestedNodes {
 public:
  ContestedNodes(const Snapshot& snapshot, const WaitingJob& job, size_t partition)
      : types_(snapshot.partitions.size()) {
    const std::string_view wanted = gpu_type_wanted_by(snapshot.queue, job);
    for (const Node& node : snapshot.nodes) {
      if (!contains(node.partitions, partition)) continue;
      if (job.gpus == 0) {
        add(node, "");
      }
      for (const GpuGroup& group : node.gpu_groups) {
        if (!wanted.empty() && group.type != wanted) continue;
        add(node, "");
        add(node, group.type);
        models_.insert(snapshot.model_of(group).label);
      }
    }
  }

  /// An empty type stands for any card, and for none.
  bool is_open_to(size_t partition, std::string_view gpu_type) const {
    return contains(types_[partition], gpu_type);
  }

  /// Empty unless all its cards are of one known model.
  std::string only_model() const {
    return models_.size() == 1 && *models_.begin() != kUnnamedGpu ? std::string(*models_.begin())
                                                                  : "";
  }

 private:
  void add(const Node& node, std::string_view type) {
    for (const size_t partition : node.partitions) {
      if (!is_open_to(partition, type)) {
        types_[partition].push_back(type);
      }
    }
  }

  /// By partition.
  std::vector<std::vector<std::string_view>> types_;
  std::set<std::string_view> models_;
};

WaitingLine line_in(const Snapshot& snapshot, const WaitingJob& own, size_t partition) {
  const Queue& queue = snapshot.queue;
  const JobOrigin& origin = queue.origins[own.origin];
  const ContestedNodes contested(snapshot, own, partition);
  const QueuePosition position(
      snapshot, snapshot.partitions[partition], {.account = origin.account, .qos = origin.qos},
      {.priority = own.priority, .number = own.number}, !origin.reservation.empty());

  WaitingLine line{.place = {.partition = snapshot.partitions[partition].name,
                             .cards = own.gpus > 0 ? contested.only_model() : ""}};
  for (size_t i = 0; i < queue.waiting.size(); ++i) {
    const WaitingJob& job = queue.waiting[i];
    const JobOrigin& theirs = queue.origins[job.origin];
    const auto goes_first_in = [&](size_t index) {
      return position.is_ahead(job, snapshot.partitions[index]) &&
             contested.is_open_to(index, gpu_type_wanted_by(queue, job));
    };
    if (job.standing == Standing::Competing && theirs.reservation == origin.reservation &&
        std::ranges::any_of(theirs.partitions, goes_first_in)) {
      line.ahead.push_back(i);
      line.place.ahead += job.tasks;
    }
  }
  return line;
}

std::optional<WaitingLine> shortest_line(const Snapshot& snapshot, size_t waiting_job) {
  if (!snapshot.queue.plans_known) return std::nullopt;
  const WaitingJob& own = snapshot.queue.waiting[waiting_job];
  std::optional<WaitingLine> shortest;
  for (const size_t partition : snapshot.queue.origins[own.origin].partitions) {
    WaitingLine line = line_in(snapshot, own, partition);
    if (!shortest || line.place.ahead < shortest->place.ahead) {
      shortest = std::move(line);
    }
  }
  return shortest;
}

int64_t highest_tier_of(const Snapshot& snapshot, const WaitingJob& job) {
  int64_t tier = 0;
  for (const size_t index : snapshot.queue.origins[job.origin].partitions) {
    tier = std::max(tier, snapshot.partitions[index].tier);
  }
  return tier;
}

}  // namespace

std::optional<size_t> find_in_queue(const Snapshot& snapshot, const Job& job) {
  const std::vector<WaitingJob>& waiting = snapshot.queue.waiting;
  const auto found = std::ranges::find(waiting, leading_number_of(job.id), &WaitingJob::number);
  if (job.state != JobState::Pending || found == waiting.end() || found->number == 0)
    return std::nullopt;
  return static_cast<size_t>(found - waiting.begin());
}

std::optional<WaitingLine> line_before(const Snapshot& snapshot, size_t waiting_job) {
  std::optional<WaitingLine> line = shortest_line(snapshot, waiting_job);
  if (!line) return std::nullopt;
  std::ranges::sort(line->ahead, {}, [&](size_t index) {
    const WaitingJob& job = snapshot.queue.waiting[index];
    return std::tuple(-highest_tier_of(snapshot, job), -job.priority, job.number);
  });
  return line;
}

void find_places_in_line(Snapshot& snapshot) {
  size_t tried = 0;
  for (Job& job : snapshot.jobs) {
    if (!waits_only_for_room(job)) continue;
    if (++tried > kMostPlacesFound) return;
    const auto index = find_in_queue(snapshot, job);
    // The queue may be older than the job's last change.
    if (!index || snapshot.queue.waiting[*index].standing != Standing::Competing) continue;
    const auto line = shortest_line(snapshot, *index);
    if (line && contains(split(job.partition, ','), line->place.partition)) {
      job.place = line->place;
    }
  }
}

}  // namespace cs
