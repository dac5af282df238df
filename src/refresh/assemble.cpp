#include "assemble.h"

#include "cluster_status/os/process.h"
#include "cluster_status/telemetry/agent_values.h"
#include "cluster_status/telemetry/nvidia.h"
#include "cluster_status/telemetry/redis.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {

using slurm::Section;

Snapshot measured_snapshot(const slurm::Capture& capture, View user) {
  Snapshot snapshot = slurm::read_snapshot(capture, user);
  const auto read_at = [&](Section section) {
    return capture.has(section) ? capture.parts.at(section).read_at / 1000 : 0;
  };
  telemetry::add_node_cards(capture.text(Section::NodeGpus), read_at(Section::NodeGpus), snapshot);
  telemetry::add_job_cards(capture.text(Section::JobGpus), read_at(Section::JobGpus), snapshot);
  telemetry::add_agent_use(capture.text(Section::Agents), snapshot);
  return snapshot;
}

void fill_report(Reading& reading, const Settings& settings, Snapshot snapshot) {
  Report& report = reading.report;
  report.id = settings.id();
  report.title = settings.cluster_name;
  report.now = os::now();
  if (reading.capture.has(Section::Nodes)) report.epoch = reading.capture.parts.at(Section::Nodes).read_at / 1000;
  report.interval = settings.refresh_interval;
  report.show_nodes = settings.show_nodes;
  report.gpu_only = settings.gpu_only;
  report.show_jobs = settings.show_my_jobs;
  report.demo = settings.demo;
  report.vpn_configured = vpn_configured(settings);
  report.vpn_connectable = vpn_connectable(settings);
  report.snapshot = std::make_shared<const Snapshot>(std::move(snapshot));
  report.summary = summarize(*report.snapshot, {settings.partitions, settings.gpu_only, settings.gpu_models});
  for (const auto* warnings :
       std::initializer_list<const Strings*>{&report.snapshot->warnings, &report.summary.warnings})
    report.warnings.insert(report.warnings.end(), warnings->begin(), warnings->end());
}

Failure vpn_failure(const Vpn& vpn, const Settings& settings) {
  const std::string message = vpn.state == "NOT_RUNNING" ? "The VPN is not connected: Tunnelblick is not running"
                              : vpn.idle()               ? "The VPN is not connected"
                                                         : fill("The VPN is not connected yet ({})", vpn.state);
  if (!vpn.doubt.empty()) return {"vpn", message, vpn.doubt};
  return {"vpn", message,
          vpn.state.ends_with("_WAIT") ? "Tunnelblick is waiting for your password."
          : vpn_connectable(settings)  ? "Choose Connect VPN, or run: cluster-status --connect"
                                       : "Connect the VPN."};
}

std::string fetch_agents(const Settings& settings, const Snapshot& snapshot, int socket) {
  Strings names;
  for (const auto& node : snapshot.nodes) names.push_back(node.name);
  telemetry::RedisAddress address = telemetry::read_redis_url(settings.redis_url);
  address.timeout_ms = 1500;
  const Strings values = telemetry::Redis(address, socket).get_all(names);
  std::string lines;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].empty())
      lines += telemetry::condense_agent_value(names[i], values[i], settings.simulated() ? os::now() : snapshot.now);
  }
  return lines;
}

std::string language(const Settings& settings) {
  if (settings.ui_lang != "auto") return settings.ui_lang;
  std::string name;
  if (!os::find_program("defaults").empty()) {
    const std::string path = settings.cache_dir + "/language";
    const Int age = os::now() - os::modified_ms(path).value_or(0) / 1000;
    const auto cached = age >= 0 && age < kDay ? os::read_file(path, 4096) : std::nullopt;
    name = cached ? *cached : os::run({{"defaults", "read", "-g", "AppleLanguages"}, 1000}).out;
    if (!cached && !settings.demo && os::make_dirs(settings.cache_dir).empty()) os::replace_file(path, {name});
    name.erase(0, name.find_first_not_of("(\" \n\t"));
  }
  for (const char* variable : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (name.empty()) name = os::env(variable).value_or("");
  }
  return name.starts_with("zh") ? "zh" : "en";
}

}  // namespace cs::refresh
