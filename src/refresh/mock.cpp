#include <cerrno>

#include "assemble.h"
#include "cluster_status/os/files.h"
#include "cluster_status/telemetry/agent_values.h"
#include "cluster_status/text/format.h"

namespace cs::refresh {
namespace {

using slurm::Section;

std::optional<os::Bytes> mock_file(const Settings& settings, View name) {
  if (!settings.demo) return os::map_file(fill("{}/{}", settings.mock_dir, name));
  for (const auto& [file, text] : demo_files()) {
    if (file == name) return os::Bytes(std::string(text));
  }
  errno = ENOENT;
  return std::nullopt;
}

Failure load(const Settings& settings, const Ask& ask, slurm::Capture& capture) {
  const Int now = os::wall_ms();
  capture.simultaneous = true;
  for (const Section section : slurm::all_sections()) {
    const bool unasked = (section == Section::JobDetail || section == Section::Log) && !has(ask.extra, section);
    if (unasked || (section == Section::NodeGpus && !settings.gpu_detail) ||
        (section == Section::JobGpus && !settings.job_gpu_usage))
      continue;
    if (const auto bytes = mock_file(settings, name_of(section))) {
      capture.parts[section] = {bytes->view, bytes->owner, now};
    } else if (errno == EFBIG) {
      return {"too_large", fill("{}/{} is larger than 256 MB", settings.mock_dir, name_of(section)),
              "Use a smaller file."};
    } else if (section == Section::Nodes || (errno != ENOENT && errno != ENOTDIR)) {
      return {"mock", fill("Cannot read {}/{}: {}", settings.mock_dir, name_of(section), os::last_error()),
              "Point MOCK_DIR at a folder with a file named scontrol, or unset it."};
    }
  }
  return {};
}

}  // namespace

Reading read_mock(const Settings& settings, const Ask& ask) {
  Reading reading;
  Report& report = reading.report;
  report.failure = load(settings, ask, reading.capture);
  if (report.failure) reading.capture = {};
  Snapshot snapshot = measured_snapshot(reading.capture, settings.demo ? "testuser" : os::env("USER").value_or(""));
  if (!report.failure && snapshot.nodes.empty()) {
    report.failure = {"mock", fill("{}/scontrol holds no node", settings.mock_dir),
                      "Fill it with the output of: scontrol -d -o show node"};
    reading.capture = {};
    snapshot = {};
  }
  try {
    if (!settings.redis_url.empty() && !report.failure)
      telemetry::add_agent_use(fetch_agents(settings, snapshot, -1), snapshot);
  } catch (const std::runtime_error& error) {
    report.warnings.emplace_back(error.what());
  }
  fill_report(reading, settings, std::move(snapshot));
  for (const auto& [section, part] : reading.capture.parts) reading.fresh.push_back(section);

  const auto state = mock_file(settings, "vpn_state");
  const Vpn vpn{state && !trim(state->view).empty() ? std::string(before(trim(state->view), '\n').substr(0, 40))
                                                    : "CONNECTED"};
  report.vpn = vpn.state;
  report.vpn_connectable = report.vpn_configured = report.vpn_configured || state;
  if (vpn.blocks() && !report.failure) report.failure = vpn_failure(vpn, settings);
  report.stale = report.failure && report.epoch;
  reading.next_at = os::wall_ms() + std::max<Int>(1, settings.refresh_interval) * 1000;
  return reading;
}

}  // namespace cs::refresh
