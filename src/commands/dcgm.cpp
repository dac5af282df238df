#include <pwd.h>
#include <syslog.h>
#include <unistd.h>
#include <set>

#include "cluster_status/os/process.h"
#include "cluster_status/telemetry/dcgm_hooks.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/gpu_report.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

using telemetry::GpuReport;
using telemetry::HookJob;

// slurmd discards what a hook prints.
void log(const std::string& message) {
  const std::string line = "cluster-status dcgm: " + printable(message);
  os::print_error(line + "\n");
  syslog(LOG_DAEMON | LOG_WARNING, "%s", line.c_str());
}

HookJob job_from_environment() {
  const auto variable = [](std::initializer_list<View> names) {
    std::string value;
    for (const View name : names) value = value.empty() ? os::env(name).value_or("") : value;
    return value;
  };
  HookJob job{variable({"SLURM_JOB_ID", "SLURM_JOBID"}),
              variable({"SLURMD_NODENAME"}),
              variable({"SLURM_JOB_USER"}),
              variable({"SLURM_JOB_WORK_DIR"}),
              to_int(variable({"SLURM_JOB_UID", "SLURM_UID"})).value_or(-1),
              to_int(variable({"SLURM_JOB_GID"})).value_or(-1),
              expand_range(variable({"SLURM_JOB_GPUS"}), 1024)};
  if (!to_count(job.id)) fail("SLURM_JOB_ID is not a job id; this command is for Slurm's Prolog and Epilog");
  if (job.node.empty()) job.node = before(os::host_name(), '.');
  std::replace_if(
      job.node.begin(), job.node.end(), [](char c) { return !is_word(c) && c != '-' && c != '.'; }, '_');
  if (const passwd* account = job.uid < 0 ? getpwnam(job.user.c_str()) : getpwuid(static_cast<uid_t>(job.uid))) {
    job.uid = account->pw_uid;
    if (job.gid < 0) job.gid = account->pw_gid;
    if (job.user.empty()) job.user = account->pw_name;
  }
  return job;
}

void deliver_report(const HookJob& job, const std::string& text, const std::string& json_dir) {
  const std::string name = fill("/dcgm-gpu-stats-{}-{}", job.node, job.id);
  // As the user, so that their links and permissions can lead nowhere that they could not go themselves.
  const auto write = [&] { return os::replace_file(job.work_dir + name + ".out", {text}, 0644).empty(); };
  if (job.uid < 0 || job.gid < 0 || !job.work_dir.starts_with('/') || !os::as_user(job.uid, job.gid, 2000, write))
    log(fill("cannot write job {}'s report into \"{}\" as user {}", job.id, job.work_dir, job.user));
  auto report = json_dir.empty() ? std::nullopt : telemetry::read_gpu_report(text, name);
  if (!report) return;
  report->user = job.user;
  const std::string json = views::gpu_report_json(*report).set("report", text).dump() + "\n";
  // The site's folder may be on a file system that hangs, too.
  if (!os::as_user(geteuid(), getegid(), 2000, [&] {
        return os::make_dirs(json_dir, 0755).empty() &&
               os::replace_file(json_dir + name + ".json", {json}, 0644).empty();
      }))
    log(fill("cannot write job {}'s report into {}", job.id, json_dir));
}

void run_hook(const std::string& verb, const Strings& arguments) {
  telemetry::HookSettings settings;
  std::string json_dir;
  Int days = 30;
  Options options("dcgm " + verb,
                  "For Slurm's Prolog and Epilog: GPU statistics for each job. Always exits 0, and logs to syslog.");
  options.text("--dcgmi", settings.dcgmi, "The dcgmi program")
      .text("--json-dir", json_dir, "Also write each report here, as JSON");
  options.text("--state-dir", settings.state_dir, "In place of /run/cluster-status-dcgm");
  options.number("--timeout", settings.timeout, 1, 300, "Seconds for all the calls to dcgmi")
      .number("--keep-days", days, 1, 1000, "Days of samples to keep, where Slurm does not tell the job's end");
  options.parse(arguments);
  if (settings.state_dir.empty())
    settings.state_dir = geteuid() == 0 ? "/run/cluster-status-dcgm" : fill("/tmp/cluster-status-dcgm-{}", geteuid());
  // Its files say as whom, and where, to write.
  if (!os::make_dirs(settings.state_dir).empty() || os::owner_of(settings.state_dir) != geteuid())
    fail("{} is not a folder of ours", settings.state_dir);
  const auto end = to_int(os::env("SLURM_JOB_END_TIME").value_or(""));
  // Twice the limit, since limits get extended.
  settings.retention = end > os::now() ? std::min(2 * (*end - os::now()) + kHour, 366 * kDay) : days * kDay;
  settings.log = log;
  settings.deliver = [&](const HookJob& job, const std::string& text) { deliver_report(job, text, json_dir); };
  (verb == "prolog" ? telemetry::dcgm_prolog : telemetry::dcgm_epilog)(settings, job_from_environment());
}

struct Reports {
  std::vector<GpuReport> list;
  std::set<std::string> seen;
  bool faulty = false;

  void add_file(const std::string& path) {
    const auto text = path == "-" ? os::read_input() : os::read_file(path, 16 << 20);
    const std::string cause = text ? "it holds no table of dcgmi stats" : os::last_error();
    const Json stored = Json::parse(text.value_or(""));
    auto report = telemetry::read_gpu_report(
        stored.view().is_object() ? stored.view()["report"].text() : text.value_or(""), path);
    if (!report) {
      os::print_error(printable(fill("cluster-status: cannot read {}: {}", path, cause)) + "\n");
      faulty = true;
      return;
    }
    const auto owner = os::owner_of(path);
    report->user = stored.view().is_object()       ? stored.view()["user"].text()
                   : !owner                        ? ""
                   : os::user_name(*owner).empty() ? std::to_string(*owner)
                                                   : os::user_name(*owner);
    if (report->host.empty() || seen.insert(fill("{} {} {}", report->host, report->job, report->total.start)).second)
      list.push_back(std::move(*report));
  }

  // By name, so that a job's .json, which knows the user, comes before its .out.
  void add_folder(const std::string& folder, int depth) {
    for (const auto& name : os::list_dir(folder)) {
      if (name.starts_with("dcgm-gpu-stats-") && (name.ends_with(".out") || name.ends_with(".json")) &&
          !os::file_stamp(fill("{}/{}", folder, name)).empty())
        add_file(fill("{}/{}", folder, name));
    }
    for (const auto& name : depth < 6 ? os::list_subdirs(folder) : Strings())
      add_folder(fill("{}/{}", folder, name), depth + 1);
  }
};

int report(const Strings& arguments) {
  bool json = false;
  Options options("dcgm report FILE|DIR...", "Reads DCGM job reports into a verdict; for a folder, totals by user.");
  const Strings paths = options.flag("--json", json, "Print JSON").parse(arguments, Options::Rest::Words);
  if (paths.empty()) wrong_call("dcgm report needs a file or a folder");
  Reports reports;
  for (const auto& path : paths) os::is_dir(path) ? reports.add_folder(path, 0) : reports.add_file(path);
  if (reports.list.empty())
    return reports.faulty ? kNo : (fail("No dcgm-gpu-stats-* file is in {}", join(paths, ", ")), kNo);
  Strings verdicts;
  for (const auto& each : reports.list) verdicts.push_back(views::gpu_report_text(each));
  os::print(json ? Json::object({{"reports", Json::array(reports.list, views::gpu_report_json)},
                                 {"users", views::gpu_totals_json(reports.list)}})
                           .dump() +
                       "\n"
            : any(paths, os::is_dir) ? views::gpu_totals_text(reports.list)
                                     : join(verdicts, "\n"));
  return reports.faulty ? kNo : 0;
}

}  // namespace

int dcgm(const Strings& arguments) {
  const std::string verb = arguments.empty() ? "" : arguments[0];
  if (!one_of(verb, {"prolog", "epilog", "report"})) {
    Options("dcgm prolog | epilog | report FILE...",
            "GPU statistics for each job, from NVIDIA's DCGM. Each of the three has --help.")
        .parse(arguments, Options::Rest::Words);
    wrong_call("dcgm needs prolog, epilog or report");
  }
  const Strings rest(arguments.begin() + 1, arguments.end());
  if (verb == "report") return report(rest);
  try {
    run_hook(verb, rest);
  } catch (const std::exception& error) {
    // Any other status would drain the node.
    log(error.what());
  }
  return 0;
}

}  // namespace cs::commands
