#include "cluster_status/dcgm/hooks.h"

#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/gpu/driver_files.h"
#include "cluster_status/os/accounts.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "job_statistics.h"

namespace cs::dcgm {
namespace {

// Fills in what the scheduler did not tell, and makes the node's name safe in a file's.
scheduler::HookJob completed(scheduler::HookJob job) {
  if (job.node.empty()) {
    job.node = os::short_host_name();
  }
  std::ranges::replace_if(
      job.node, [](char c) { return !is_word(c) && c != '-' && c != '.'; }, '_');

  const auto account = job.uid < 0 ? os::find_account(job.user) : os::find_account(job.uid);
  if (!account) return job;
  job.uid = account->uid;
  if (job.gid < 0) {
    job.gid = account->gid;
  }
  if (job.user.empty()) {
    job.user = account->name;
  }
  return job;
}

// DCGM's ids for the job's cards, which are their places on the bus. Empty unless each is certain.
std::vector<std::string> dcgm_ids_of(const scheduler::GrantedCards& granted,
                                     const scheduler::ComputeNode& node,
                                     const scheduler::NodeLocation& location) {
  // DCGM keeps job statistics only for whole cards.
  if (granted.empty() || granted.has_slices) return {};
  const std::vector<InstalledCard> cards = gpu::installed_nvidia_cards(location.proc_root);
  std::vector<std::string> ids;
  if (!granted.uuids.empty()) {
    for (const std::string& uuid : granted.uuids) {
      // Only newer versions of DCGM take a UUID.
      const auto found = std::ranges::find(cards, uuid, &InstalledCard::uuid);
      ids.push_back(found == cards.end() ? uuid : std::to_string(found - cards.begin()));
    }
    return ids;
  }

  const CardNumbers numbers = number_installed_cards(cards, node.card_rules(location), nullptr);
  for (const int64_t number : granted.numbers) {
    const auto found = std::ranges::find(numbers, std::optional(number));
    if (!cards.empty() && found == numbers.end()) return {};
    ids.push_back(std::to_string(cards.empty() ? number : found - numbers.begin()));
  }
  return ids;
}

std::string usual_state_dir() {
  if (geteuid() == 0) return "/run/cluster-status-dcgm";
  return fmt::format("/tmp/cluster-status-dcgm-{}", geteuid());
}

}  // namespace

void log_hook_message(std::string_view message) {
  const std::string line = "cluster-status dcgm: " + printable(message);
  os::print_error(line + "\n");
  syslog(LOG_DAEMON | LOG_WARNING, "%s", line.c_str());
}

void run_hook(Hook hook, const scheduler::ComputeNode& node, HookOptions options) {
  if (options.state_dir.empty()) {
    options.state_dir = usual_state_dir();
  }
  // Its files say where to write, and as whom.
  if (os::make_dirs(options.state_dir) || os::owner_of(options.state_dir) != geteuid()) {
    throw std::runtime_error(fmt::format("{} is not a folder of ours", options.state_dir));
  }

  const sys_seconds now = os::now();
  if (const auto end = node.hook_job_end(); end > now) {
    // Twice the job's limit, since limits get extended.
    options.retention = std::min<seconds>(2 * (*end - now) + 1h, days(366));
  }

  HookEntry entry{.job = completed(node.hook_job()), .retention = options.retention};
  const scheduler::HookJob& job = entry.job;
  options.location.node = job.node;
  entry.cards = dcgm_ids_of(job.gpus, node, options.location);
  const JobStatistics statistics(node, options);
  if (hook == Hook::Epilog) {
    statistics.end_job(entry);
    return;
  }
  if (entry.cards.empty() && !job.gpus.empty()) {
    log_hook_message(fmt::format("job {} runs without GPU statistics: {}", job.id,
                                 job.gpus.has_slices
                                     ? "DCGM keeps none for MIG slices"
                                     : "which of DCGM's cards it has cannot be told"));
  }
  statistics.begin_job(entry);
}

}  // namespace cs::dcgm
