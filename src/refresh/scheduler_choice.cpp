#include "scheduler_choice.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/scheduler/section.h"
#include "file_cache.h"

namespace cs::refresh {
namespace {

using scheduler::Scheduler;

bool has_nodes_in(const std::string& folder, const Scheduler& scheduler) {
  return std::ranges::any_of(scheduler::sections_about(scheduler, scheduler::Topic::Nodes),
                             [&](const scheduler::Section& section) {
                               return os::exists(fmt::format("{}/{}", folder, section.name));
                             });
}

}  // namespace

const Scheduler& scheduler_by_settings(const Settings& settings) {
  const Scheduler* named = scheduler::scheduler_with_key(settings.scheduler);
  if (named == nullptr || settings.demo) {
    named = &scheduler::default_scheduler();
  }
  if (settings.mock_dir.empty() || has_nodes_in(settings.mock_dir, *named)) return *named;

  for (const Scheduler* other : scheduler::known_schedulers()) {
    if (has_nodes_in(settings.mock_dir, *other)) return *other;
  }
  return *named;
}

const Scheduler* remembered_scheduler(const Settings& settings, const Cache& cache) {
  if (!settings.detects_scheduler()) return nullptr;
  const auto part = cache.load_part(scheduler::kDetected);
  return part ? scheduler::scheduler_with_key(part->text.view) : nullptr;
}

bool adopt_remembered_scheduler(const Cluster& cluster, const Cache& cache) {
  const Scheduler* remembered = remembered_scheduler(cluster.settings, cache);
  if (remembered == nullptr || remembered == &*cluster.scheduler) return false;
  cluster.scheduler.change_to(*remembered);
  return true;
}

bool is_scheduler_known(const Cluster& cluster) {
  return !cluster.settings.detects_scheduler() ||
         remembered_scheduler(cluster.settings, FileCache(cluster)) == &*cluster.scheduler;
}

}  // namespace cs::refresh
