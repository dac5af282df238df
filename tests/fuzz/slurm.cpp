#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/gpu/nvidia_smi.h"
#include "cluster_status/model/availability.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/holders.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/log_text.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/jobs.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/status_line.h"
#include "cluster_status/views/swiftbar.h"
#include "cluster_status/views/terminal.h"
#include "slurm/queue.h"
#include "slurm/sections.h"

namespace cs {
namespace {

constexpr sys_seconds kRunAt = from_unix(1'800'000'000);

bool cards_add_up(const PartitionSummary& partition) {
  const Availability& idle = partition.idle;
  return idle.available >= 0 &&
         partition.gpu_used + idle.available + idle.blocked_total() == partition.gpu_total;
}

}  // namespace

// An input is the text of Slurm's sections and then the agents', separated by NUL bytes. It goes
// through every reader, the model and the views.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const scheduler::Scheduler& slurm = slurm::slurm_scheduler();
  std::string_view text(data, size);
  scheduler::read_reply({.view = text}, text, "M");

  scheduler::Capture capture;
  for (const scheduler::Section& section : slurm.sections()) {
    capture.set(section, std::string(take_until(text, '\0')), kRunAt);
  }
  capture.set(scheduler::kAgents, std::string(text), kRunAt);

  auto snapshot = std::make_shared<Snapshot>(slurm.read_snapshot(capture, "alice"));
  gpu::add_job_cards(capture.text(scheduler::kJobGpus), kRunAt, *snapshot);
  gpu::add_node_cards(capture.text(scheduler::kNodeGpus), kRunAt, *snapshot);
  gpu::add_agent_use(capture.text(scheduler::kAgents), *snapshot);
  identify_gpus(*snapshot, "");
  find_places_in_line(*snapshot);
  const Report report{.terms = slurm.terms(),
                      .snapshot = snapshot,
                      .summary = summarize(*snapshot, {.gpu_only = false}),
                      .read_at = kRunAt,
                      .own_jobs = {.read_at = kRunAt},
                      .now = kRunAt,
                      .show_nodes = true};
  if (!std::ranges::all_of(report.summary.partitions, cards_add_up)) {
    std::abort();
  }

  const Overview overview{.clusters = {report}};
  to_json_line(views::overview_json(overview));
  const std::string menu = views::swiftbar_text(views::build_menu(overview, {}), "/x");
  if (contains(menu, "~~~") || contains(menu, "@@EL:")) {
    std::abort();
  }

  views::status_line(overview);
  for (const views::Lens lens : {views::Lens::Types, views::Lens::Partitions, views::Lens::Nodes}) {
    const views::MenuStyle style{
        .surface = views::MenuStyle::Surface::Text, .lens = lens, .width = 60};
    if (contains(
            views::terminal_text(views::build_menu(overview, style), 60, /*with_colour=*/false),
            '\x1b')) {
      std::abort();
    }
  }

  find_fit(*snapshot, {.gpus_per_node = 2});
  find_fit(*snapshot, {.vram = 1, .gpus = 3, .time = 9h, .array_tasks = 5});
  count_holdings({.snapshot = *snapshot,
                  .names = GpuNames(*snapshot, report.summary),
                  .jobs = slurm::read_queue(capture.text(slurm::kQueue), 0s)});
  const scheduler::JobTools& tools = slurm.job_tools();
  for (const Job& job : snapshot->jobs) {
    tools.log_files(job);
    tools.rerun(job, {1, 3}, {.memory = 2048}, text);
    account_for_wait(*snapshot, job,
                     tools.read_request(capture.text(slurm::kAllJobs), job, *snapshot), {});
  }
  const ErrorLine error = pick_error_line(
      {text}, JobState::Failed, [&](std::string_view line) { return tools.read_notice(line); });
  if (contains(error.text + shown_text(text) + views::jobs_table(overview, 60), '\x1b')) {
    std::abort();
  }
  slurm.anonymise(capture, *snapshot);
  return 0;
}

}  // namespace cs
