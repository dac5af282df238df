#include "cluster_status/os/process.h"
#include "cluster_status/refresh/vpn.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/unicode.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

struct Check {
  /// ok, note, skip or fail.
  std::string status, name, detail, fix = {};
};
using Checks = std::vector<Check>;

void check_config(Checks& checks, const Config& config) {
  const bool usable = !any(config.clusters, [](const Settings& settings) { return !settings.has_source(); });
  if (!config.refusal.empty()) {
    checks.push_back({"fail", "config", config.refusal, "Replace it; config.example shows the form."});
  } else if (!usable) {
    checks.push_back({"fail", "config",
                      config.found ? "SSH_HOST is not set" : config.path + " does not exist, and SSH_HOST is not set",
                      "Put SSH_HOST=your-login-node in " + config.path});
  } else {
    checks.push_back({"ok", "config", config.found ? config.path : "no file; settings come from the environment"});
  }
  for (const auto& warning : config.warnings) checks.push_back({"note", "config", warning});
  for (const auto& [key, origin] : config.clusters[0].origins) {
    if (origin == "the environment" && config.found)
      checks.push_back(
          {"note", "config", key + " comes from the environment, which the card and the menu do not have"});
  }
}

void check_gpus(Checks& checks, const Settings& settings, const Report& report) {
  const auto& nodes = report.snapshot->nodes;
  if (!any(nodes, [](const Node& node) { return !node.gpu_groups.empty(); })) {
    checks.push_back({"note", "GPUs", "Slurm shows no node with Gres=gpu", "GPU_ONLY=0 shows the other partitions."});
  } else if (any(nodes, [](const Node& node) { return node.use_unknown; })) {
    checks.push_back({"note", "GPUs",
                      "Slurm does not say how many cards are in use on some busy nodes, so they count as used",
                      "Ask the administrators to add gres/gpu to AccountingStorageTRES."});
  } else {
    checks.push_back({"ok", "GPUs",
                      fill("{} used, {} available, {} in all", report.summary.gpu_used, report.summary.idle.available,
                           report.summary.gpu_total)});
  }
  if (!report.snapshot->site.accounting)
    checks.push_back(
        {"note", "GPUs", "This site has no job accounting: jobs that end while you are away have no recorded outcome"});
  if (!settings.job_gpu_usage) {
    checks.push_back({"note", "GPUs",
                      fill("JOB_GPU_USAGE=1 would add each card's memory and utilisation to your jobs, and warn of "
                           "idle cards. It costs one srun step in up to 8 jobs every {} s, each of which shows in "
                           "sacct and counts toward the job's MaxStepCount",
                           settings.job_gpu_interval)});
  } else if (any(report.summary.running, [](const Job* job) { return job->amount("gpu") > 0; }) &&
             !any(report.summary.running, [](const Job* job) { return !job->gpus.empty(); })) {
    checks.push_back({"note", "GPUs", "JOB_GPU_USAGE is on, but no job has given figures yet",
                      "Try on the login node: srun --jobid=ID --overlap nvidia-smi"});
  }
}

void check_cluster(Checks& checks, const Clusters& clusters, size_t index) {
  const Settings& settings = clusters.config.clusters[index];
  const Report report = read_one(clusters, index, {true, true}).report;
  const Failure& failure = report.failure;
  const size_t first = checks.size();
  bool blocked = false;
  const auto step = [&](const std::string& name, bool failed, const std::string& status, const std::string& detail) {
    checks.push_back(blocked  ? Check{"skip", name, "not reached"}
                     : failed ? Check{"fail", name, failure.message, failure.remedy}
                              : Check{status, name, detail});
    blocked = blocked || failed;
  };
  blocked = !settings.has_source();
  if (!blocked && one_of(failure.kind, {"config", "cache", "mock", "busy"}))
    step(failure.kind == "cache" ? "cache" : "config", true, "", "");
  step("VPN", failure.kind == "vpn",
       !report.vpn_configured      ? "skip"
       : report.vpn == "CONNECTED" ? "ok"
                                   : "note",
       report.vpn_configured ? report.vpn : "none is configured");
  const bool remote = !settings.local && !settings.simulated();
  step("ssh", failure.needs_sign_in() || one_of(failure.kind, {"network", "link", "ssh", "too_large"}),
       remote ? "ok" : "skip", remote ? fill("{}, as {}", settings.ssh_host, report.snapshot->user) : "not used");
  step("Slurm", bool(failure), "ok",
       fill("{} nodes in {} partitions", report.snapshot->nodes.size(), report.snapshot->partitions.size()));
  for (const auto& warning : report.warnings) {
    if (!has(clusters.config.warnings, warning))
      checks.push_back(
          {"note", contains(warning, "Tunnelblick") || contains(warning, "VPN") ? "VPN" : "Slurm", warning});
  }
  blocked ? step("GPUs", false, "", "") : check_gpus(checks, settings, report);
  for (size_t i = first; i < checks.size() && clusters.size() > 1; ++i) checks[i].name += " (" + settings.id() + ")";
}

void check_front_end(Checks& checks, const std::string& name, const std::string& folder) {
  Strings found;
  for (const char* pattern : {"/*", "/*/*"}) {
    for (const auto& path : os::is_dir(folder) ? os::glob(folder + pattern) : Strings()) {
      const std::string text = os::file_stamp(path).empty() ? "" : os::read_file(path, 1 << 20).value_or("");
      if (contains(text, "cluster-status") &&
          (path.ends_with(".jsx") || path.ends_with(".sh") || path.ends_with(".coffee")))
        found.push_back(path);
    }
  }
  checks.push_back(!os::is_dir(folder) ? Check{"skip", name, "not installed here"}
                   : found.empty() ? Check{"note", name, "nothing of ours is in " + folder, "Run ./install.sh again."}
                   : found.size() > 1 ? Check{"note", name, "more than one: " + join(found, ", "),
                                              "Run ./install.sh --replace-front-ends"}
                                      : Check{"ok", name, found[0]});
}

void check_front_ends(Checks& checks) {
  const std::string wrapper = os::home_dir() + "/.config/cluster-widget/cluster-status.sh";
  checks.push_back(
      os::is_program(wrapper)
          ? Check{"ok", "wrapper", wrapper}
          : Check{"note", "wrapper", wrapper + " is missing; the card and the menu run it", "Run ./install.sh"});
  check_front_end(checks, "Übersicht", os::home_dir() + "/Library/Application Support/Übersicht/widgets");
  const os::Result result = os::run({{"defaults", "read", "com.ameba.SwiftBar", "PluginDirectory"}});
  const std::string folder(result.ok() ? trim(result.out) : "");
  check_front_end(checks, "SwiftBar", folder.starts_with('~') ? os::home_dir() + folder.substr(1) : folder);
}

}  // namespace

int doctor(const Strings& arguments) {
  Choice choice;
  bool json = false;
  Options options(
      "doctor", "Checks the config, the VPN, ssh, Slurm, GPU accounting and the front ends. Exits 1 if a check fails.");
  options.flag("--json", json, "Print JSON");
  choice.add_to(options);
  options.parse(arguments);
  const Clusters clusters = choose(choice);
  Checks checks;
  check_config(checks, clusters.config);
  for (size_t i = 0; i < clusters.size(); ++i) check_cluster(checks, clusters, i);
  check_front_ends(checks);

  const bool well = !any(checks, [](const Check& check) { return check.status == "fail"; });
  std::vector<Strings> rows;
  for (const auto& check : checks) {
    rows.push_back({check.status == "fail" ? "FAIL" : check.status, check.name, check.detail});
    if (!check.fix.empty()) rows.push_back({"", "", "→ " + check.fix});
  }
  const auto check_json = [](const Check& check) {
    return Json::object({{"name", check.name}, {"status", check.status}, {"detail", check.detail}, {"fix", check.fix}});
  };
  os::print(json ? Json::object({{"ok", well}, {"checks", Json::array(checks, check_json)}}).dump() + "\n"
                 : table_text(rows));
  return well ? 0 : kNo;
}

}  // namespace cs::commands
