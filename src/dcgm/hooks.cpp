#include "cluster_status/dcgm/hooks.h"

#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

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

  const scheduler::HookJob job = completed(node.hook_job());
  const JobStatistics statistics(node, options);
  if (hook == Hook::Prolog) {
    statistics.begin_job(job);
  } else {
    statistics.end_job(job);
  }
}

}  // namespace cs::dcgm
