#include "assemble.h"

#include <memory>
#include <string>
#include <utility>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/gpu/probe_output.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/refresh/vpn_control.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/views/cluster_text.h"

namespace cs::refresh {

Snapshot read_measured_snapshot(const Cluster& cluster, const scheduler::Capture& capture,
                                const ReadOptions& options, std::string_view user) {
  const Settings& settings = cluster.settings;
  Snapshot snapshot =
      cluster.scheduler->read_snapshot(capture, {.user = user,
                                                 .gpu_type_resource = settings.gpu_type_resource,
                                                 .queue_nodes = settings.queue_nodes,
                                                 .may_fold_jobs = options.may_fold_jobs,
                                                 .memo = options.memo});
  const CardOrder order = card_order_named(settings.gpu_order);
  if (const auto* part = find_value(capture.parts, scheduler::kNodeGpus)) {
    gpu::add_node_cards(part->text.view, whole_seconds(part->read_at), order, snapshot);
  }
  if (const auto* part = capture.find(scheduler::Topic::JobGpus)) {
    gpu::add_job_cards(part->text.view, whole_seconds(part->read_at), order, snapshot);
  }
  gpu::add_agent_use(capture.text(scheduler::kAgents), order, snapshot);
  capture.page_out();
  for (Job& job : snapshot.jobs) {
    for (Card& card : job.gpus) {
      card.is_idle = card.util && *card.util < settings.idle_gpu_percent;
    }
  }
  identify_gpus(snapshot, settings.gpu_vram);
  find_places_in_line(snapshot);
  return snapshot;
}

Summary summarize_for(const Settings& settings, const Snapshot& snapshot) {
  return summarize(snapshot, {.partitions = settings.partitions,
                              .gpu_only = settings.gpu_only,
                              .models = settings.gpu_models});
}

Report make_report(const Cluster& cluster, const scheduler::Capture& capture, Snapshot snapshot,
                   sys_seconds now) {
  const Settings& settings = cluster.settings;
  Report report{.id = settings.id(),
                .title = settings.cluster_name,
                .place = cluster.place,
                .terms = cluster.scheduler->terms(),
                .snapshot = std::make_shared<const Snapshot>(std::move(snapshot)),
                .now = now,
                .interval = settings.refresh_interval,
                .vpn_configured = is_vpn_configured(settings),
                .vpn_connectable = is_vpn_connectable(settings),
                .show_nodes = settings.show_nodes,
                .gpu_only = settings.gpu_only,
                .show_jobs = settings.show_my_jobs,
                .demo = settings.demo};
  if (const auto read_at = capture.read_at(scheduler::Topic::Nodes)) {
    report.read_at = whole_seconds(*read_at);
    // Only a live cluster's parts can differ in age, and `judge_freshness` goes on to tell those.
    report.own_jobs.read_at = report.read_at;
    if (report.snapshot->queue_known) {
      report.queue.read_at = report.read_at;
    }
  }
  report.summary = summarize_for(settings, *report.snapshot);
  for (const std::string& warning : report.snapshot->warnings) {
    report.warn(warning);
  }
  for (const std::string& warning : views::summary_warnings(report.summary, report.terms)) {
    report.warn(warning);
  }
  if (settings.job_gpu_usage && report.read_at && report.terms.job_probe_cost.empty()) {
    report.warn("JOB_GPU_USAGE works only on Slurm; GPU_DETAIL shows the use of each node's cards");
  }
  return report;
}

}  // namespace cs::refresh
