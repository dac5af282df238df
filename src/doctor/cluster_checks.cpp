#include "cluster_checks.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/node.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"

namespace cs::doctor {
namespace {

enum class Step { Config, Cache, Vpn, Ssh, Scheduler };

std::optional<Step> failed_step(const Failure& failure) {
  switch (failure.kind) {
    case Failure::Kind::None:
      return std::nullopt;
    case Failure::Kind::Config:
    case Failure::Kind::Mock:
    case Failure::Kind::Busy:
      return Step::Config;
    case Failure::Kind::Cache:
      return Step::Cache;
    case Failure::Kind::Vpn:
      return Step::Vpn;
    case Failure::Kind::Network:
    case Failure::Kind::Link:
    case Failure::Kind::Auth:
    case Failure::Kind::HostKey:
    case Failure::Kind::LoginRequired:
    case Failure::Kind::Ssh:
    case Failure::Kind::SlowShell:
    case Failure::Kind::TooLarge:
      return Step::Ssh;
    default:
      return Step::Scheduler;
  }
}

Check not_reached(std::string name) {
  return {.status = Check::Status::Skip, .name = std::move(name), .detail = "not reached"};
}

Check failed(std::string name, const Failure& failure) {
  return {.status = Check::Status::Fail,
          .name = std::move(name),
          .detail = failure.message,
          .fix = failure.remedy};
}

Check gpu_note(std::string detail, std::string fix = "") {
  return {.status = Check::Status::Note,
          .name = "GPUs",
          .detail = std::move(detail),
          .fix = std::move(fix)};
}

Check describe_vpn(const Report& report) {
  if (!report.vpn_configured) {
    return {.status = Check::Status::Skip, .name = "VPN", .detail = "none is configured"};
  }
  return {.status = report.vpn.is_connected() ? Check::Status::Ok : Check::Status::Note,
          .name = "VPN",
          .detail = report.vpn.word()};
}

Check describe_ssh(const Settings& settings, const Report& report) {
  if (!settings.uses_ssh()) {
    return {.status = Check::Status::Skip, .name = "ssh", .detail = "not used"};
  }
  return {.name = "ssh",
          .detail = fmt::format("{}, as {}", settings.ssh_host, report.snapshot->user)};
}

Check describe_scheduler(const Report& report) {
  const Snapshot& snapshot = *report.snapshot;
  const bool is_other = report.failure.kind == Failure::Kind::Unsupported;
  return {.name = std::string(is_other ? "scheduler" : report.terms.name),
          .detail = fmt::format(
              "{} in {}", format_count(count_of(snapshot.nodes), "node"),
              format_count(std::ranges::count(snapshot.partitions, false, &Partition::hidden),
                           "partition"))};
}

Check check_gpu_counts(const Report& report) {
  const std::vector<Node>& nodes = report.snapshot->nodes;
  const SchedulerTerms& terms = report.terms;
  if (std::ranges::none_of(nodes, &Node::has_gpus)) {
    return gpu_note(std::string(terms.no_gpu_nodes), "GPU_ONLY=0 shows the other partitions.");
  }
  if (std::ranges::any_of(nodes, &Node::gpu_use_unknown)) {
    return gpu_note(
        fmt::format(
            "{} does not say how many cards are in use on some busy nodes, so they count as used",
            terms.name),
        std::string(terms.how_to_count_gpus));
  }
  const Summary& summary = report.summary;
  return {.name = "GPUs",
          .detail = fmt::format("{} used, {} available, {} in all", summary.gpu_used,
                                summary.idle.available, summary.gpu_total)};
}

std::optional<Check> check_job_probe(const Settings& settings, const Report& report) {
  if (report.terms.job_probe_cost.empty()) return std::nullopt;
  if (!settings.job_gpu_usage) {
    const std::string cost =
        fmt::format(fmt::runtime(report.terms.job_probe_cost), settings.job_gpu_interval.count());
    return gpu_note(
        "JOB_GPU_USAGE=1 would add each card's memory and utilisation to your jobs, and warn of "
        "idle cards. " +
        cost);
  }
  const auto& running = report.summary.jobs.running;
  const bool some_have_gpus =
      std::ranges::any_of(running, [](const Job* job) { return job->amount(resource::kGpu) > 0; });
  const bool some_were_measured =
      std::ranges::any_of(running, [](const Job* job) { return !job->gpus.empty(); });
  if (!some_have_gpus || some_were_measured) return std::nullopt;
  return gpu_note("JOB_GPU_USAGE is on, but no job has given figures yet",
                  fmt::format("Try on the login node: {}", report.terms.try_job_probe));
}

}  // namespace

std::vector<Check> check_cluster(const Settings& settings, const Report& report) {
  const std::optional<Step> failure_at = failed_step(report.failure);
  std::vector<Check> checks;
  // That a cluster has no source is told with the config.
  if (failure_at == Step::Config && settings.has_source()) {
    checks.push_back(failed("config", report.failure));
  }
  if (failure_at == Step::Cache) {
    checks.push_back(failed("cache", report.failure));
  }

  const auto add_step = [&](Step step, Check if_well) {
    if (!failure_at || step < *failure_at) {
      checks.push_back(std::move(if_well));
    } else if (step == *failure_at) {
      checks.push_back(failed(if_well.name, report.failure));
    } else {
      checks.push_back(not_reached(if_well.name));
    }
  };
  add_step(Step::Vpn, describe_vpn(report));
  add_step(Step::Ssh, describe_ssh(settings, report));
  add_step(Step::Scheduler, describe_scheduler(report));

  if (!report.terms.caveat.empty()) {
    checks.push_back({.status = Check::Status::Note,
                      .name = std::string(report.terms.name),
                      .detail = std::string(report.terms.caveat),
                      .fix = "Run cluster-status capture DIR, and send us that folder."});
  }

  for (const Warning& warning : report.warnings) {
    if (warning.source == Warning::Source::Config) continue;
    const std::string_view name =
        warning.source == Warning::Source::Vpn ? "VPN" : report.terms.name;
    checks.push_back(
        {.status = Check::Status::Note, .name = std::string(name), .detail = warning.text});
  }
  if (failure_at) {
    checks.push_back(not_reached("GPUs"));
    return checks;
  }

  checks.push_back(check_gpu_counts(report));
  if (!report.snapshot->site.keeps_accounting) {
    checks.push_back(
        gpu_note("This site has no job accounting that we can read: jobs that end while you are "
                 "away have no recorded outcome"));
  }
  if (auto check = check_job_probe(settings, report)) {
    checks.push_back(std::move(*check));
  }
  return checks;
}

}  // namespace cs::doctor
