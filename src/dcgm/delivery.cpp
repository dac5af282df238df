#include "delivery.h"

#include <unistd.h>

#include <fmt/format.h>

#include "cluster_status/dcgm/hooks.h"
#include "cluster_status/gpu/job_report.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/gpu_report.h"

namespace cs::dcgm {
namespace {

// Either folder may be on a file system that hangs.
constexpr milliseconds kWriteTimeout = 2s;

// As the user, so that their links and permissions can lead nowhere that they could not go
// themselves.
bool write_for_user(const scheduler::HookJob& job, const std::string& name,
                    const std::string& text) {
  if (job.uid < 0 || job.gid < 0 || !job.work_dir.starts_with('/')) return false;
  const std::string path = fmt::format("{}/{}.out", job.work_dir, name);
  return os::run_as_user(job.uid, job.gid, kWriteTimeout,
                         [&] { return !os::replace_file(path, {text}, 0644); });
}

bool write_for_site(const std::string& folder, const std::string& name, const ordered_json& json) {
  const std::string path = fmt::format("{}/{}.json", folder, name);
  const std::string text = to_json_line(json);
  return os::run_as_user(geteuid(), getegid(), kWriteTimeout, [&] {
    return !os::make_dirs(folder, 0755) && !os::replace_file(path, {text}, 0644);
  });
}

}  // namespace

void deliver_report(const scheduler::HookJob& job, const std::string& text,
                    const std::string& json_dir) {
  const std::string name = fmt::format("{}{}-{}", gpu::kReportFilePrefix, job.node, job.id);
  if (!write_for_user(job, name, text)) {
    log_hook_message(fmt::format("cannot write job {}'s report into \"{}\" as user {}", job.id,
                                 job.work_dir, job.user));
  }
  if (json_dir.empty()) return;

  auto report = gpu::read_gpu_report(text, name);
  if (!report) return;
  report->user = job.user;
  ordered_json json = views::gpu_report_json(*report);
  json["report"] = text;
  if (!write_for_site(json_dir, name, json)) {
    log_hook_message(fmt::format("cannot write job {}'s report into {}", job.id, json_dir));
  }
}

}  // namespace cs::dcgm
