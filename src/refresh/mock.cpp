#include "mock.h"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "assemble.h"
#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/failed_tasks.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/log_text.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "embedded.h"
#include "job_logs.h"
#include "schedule.h"
#include "ssh_transport.h"

namespace cs::refresh {
namespace {

// As `os::map_file`, with the cause of a failure in `errno`.
std::optional<os::SharedText> read_mock_file(const Settings& settings, std::string_view name) {
  if (!settings.demo) return os::map_file(fmt::format("{}/{}", settings.mock_dir, name));
  if (const auto* file = find_by_name(embedded::kDemoFiles, name)) {
    return os::SharedText{.view = file->text};
  }
  errno = ENOENT;
  return std::nullopt;
}

std::string_view nodes_file_name(const Cluster& cluster) {
  return scheduler::sections_about(*cluster.scheduler, scheduler::Topic::Nodes).front().name;
}

// Only the nodes are required.
Failure load_mock_files(const Cluster& cluster, const ReadOptions& options,
                        scheduler::Capture& capture) {
  const Settings& settings = cluster.settings;
  const sys_milliseconds now = os::now_precise();
  for (const scheduler::Section& section : wanted_sections(cluster, options)) {
    if (const auto text = read_mock_file(settings, section.name)) {
      if (const auto command = cluster.scheduler->command_if_unreadable(section, text->view)) {
        return {.kind = Failure::Kind::Mock,
                .message = fmt::format("{}/{} cannot be read as the output of {}",
                                       settings.mock_dir, section.name, *command),
                .remedy = fmt::format("Fill it with the output of: {}", *command)};
      }
      capture.parts[section] = {.text = *text, .read_at = now};
      continue;
    }

    const std::error_code error = os::last_error();
    const std::string path = fmt::format("{}/{}", settings.mock_dir, section.name);
    if (error == std::errc::file_too_large) {
      return {.kind = Failure::Kind::TooLarge,
              .message = path + " is larger than 256 MB",
              .remedy = "Use a smaller file."};
    }
    const bool is_absent =
        error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
    if (!is_absent || section.name == nodes_file_name(cluster)) {
      return {.kind = Failure::Kind::Mock,
              .message = fmt::format("Cannot read {}: {}", path, error.message()),
              .remedy = fmt::format("Point MOCK_DIR at a folder with a file named {}, or unset it.",
                                    nodes_file_name(cluster))};
    }
  }
  return {};
}

Failure no_nodes_failure(const Cluster& cluster) {
  return {.kind = Failure::Kind::Mock,
          .message = fmt::format("{}/{} holds no node", cluster.settings.mock_dir,
                                 nodes_file_name(cluster)),
          .remedy =
              fmt::format("Fill it with the output of: {}", cluster.scheduler->terms().list_nodes)};
}

// Returns why Redis could not be read, if it could not.
std::optional<std::string> add_live_agents(const Settings& settings, Snapshot& snapshot) {
  try {
    gpu::add_agent_use(read_agents_from_redis(settings, snapshot.nodes, os::now()),
                       card_order_named(settings.gpu_order), snapshot);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void add_mock_error_lines(const Cluster& cluster, Snapshot& snapshot) {
  constexpr size_t kMostJobs = 100;
  const auto lines = read_error_lines(cluster.scheduler->job_tools(),
                                      [&](const std::vector<scheduler::FilePart>& parts) {
                                        return read_mock_logs(cluster.settings, parts);
                                      },
                                      sample_failed_jobs(snapshot.jobs, kMostJobs), /*others=*/{});
  for (Job& job : snapshot.jobs) {
    if (const ErrorLine* line = find_value(lines, job.id)) {
      job.error_line = line->text;
    }
  }
}

void set_mock_vpn(const Settings& settings, Report& report) {
  constexpr size_t kLongestWord = 40;
  const auto file = read_mock_file(settings, "vpn_state");
  const std::string_view word = file ? before(trim(file->view), '\n').substr(0, kLongestWord) : "";
  report.vpn = word.empty() ? VpnState(VpnState::Status::Connected) : VpnState::from_word(word);
  report.vpn_configured = report.vpn_configured || file.has_value();
  report.vpn_connectable = report.vpn_configured;
  if (report.vpn.blocks() && !report.failure) {
    report.failure = vpn_failure(report.vpn, settings);
  }
}

}  // namespace

std::vector<scheduler::FileText> read_mock_logs(const Settings& settings,
                                                const std::vector<scheduler::FilePart>& parts) {
  using Outcome = scheduler::FileText::Outcome;
  std::vector<scheduler::FileText> texts;
  for (const scheduler::FilePart& part : parts) {
    const auto file = read_mock_file(settings, base_name(part.path));
    if (!file) {
      texts.push_back({.outcome = Outcome::Missing, .trouble = "is not among the made-up files"});
      continue;
    }
    const size_t size = std::min(file->view.size(), static_cast<size_t>(part.most_bytes));
    std::string_view text = file->view.substr(
        part.end == scheduler::FilePart::End::Head ? 0 : file->view.size() - size, size);
    if (part.most_lines) {
      text = last_lines(text, *part.most_lines);
    }
    texts.push_back({.outcome = Outcome::Read,
                     .text = std::string(text),
                     .is_cut = count_of(text) == part.most_bytes});
  }
  return texts;
}

Reading read_mock(const Cluster& cluster, const ReadOptions& options) {
  const Settings& settings = cluster.settings;
  Reading reading{.capture = {.simultaneous = true}};
  Failure failure = load_mock_files(cluster, options, reading.capture);

  Snapshot snapshot;
  if (!failure) {
    snapshot =
        read_measured_snapshot(cluster, reading.capture, options, os::get_env("USER").value_or(""));
    if (snapshot.nodes.empty()) {
      failure = no_nodes_failure(cluster);
    }
  }
  std::optional<std::string> redis_trouble;
  if (failure) {
    reading.capture = {};
    snapshot = {};
  } else if (!settings.redis_url.empty()) {
    redis_trouble = add_live_agents(settings, snapshot);
  }

  if (options.with_error_lines && settings.error_lines) {
    add_mock_error_lines(cluster, snapshot);
  }
  reading.report = make_report(cluster, reading.capture, std::move(snapshot), os::now());
  reading.report.failure = std::move(failure);
  if (redis_trouble) {
    reading.report.warn(*redis_trouble);
  }
  set_mock_vpn(settings, reading.report);
  for (const auto& [section, part] : reading.capture.parts) {
    reading.fresh.push_back(section);
  }
  reading.next_at = os::now_precise() + std::max(1s, settings.refresh_interval);
  return reading;
}

}  // namespace cs::refresh
