#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "cluster_status/gpu/agent_values.h"
#include "cluster_status/gpu/probe_output.h"
#include "cluster_status/model/availability.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/folded_jobs.h"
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
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/site_snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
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

namespace cs {
namespace {

constexpr sys_seconds kRunAt = from_unix(1'800'000'000);

bool cards_add_up(const PartitionSummary& partition) {
  const Availability& idle = partition.idle;
  return idle.available >= 0 &&
         partition.gpu_used + idle.available + idle.blocked_total() == partition.gpu_total;
}

void try_as_job_script(const scheduler::Scheduler& scheduler, std::string_view text,
                       const Snapshot& snapshot) {
  try {
    scheduler::Submission submission;
    scheduler.read_flags(split_words(before(text, '\n')), submission);
    scheduler.read_script(text, "job", submission);
    scheduler.settle_request(submission);
    find_fit(snapshot, submission.request);
    scheduler.flags_for(submission.request, submission, snapshot);
  } catch (const UsageError&) {
    return;
  }
}

// No input is long enough to be folded, so a job's record with "##" in it becomes a sweep.
void try_as_sweep(const scheduler::Scheduler& scheduler, scheduler::Capture capture) {
  bool is_sweep = false;
  for (const scheduler::Section& section : scheduler.sections()) {
    const std::string_view record = capture.text(section);
    if (record.size() > 400 || !contains(record, "##")) continue;
    std::string sweep;
    for (size_t i = 0; i < kMostWholeJobs + 20; ++i) {
      sweep += replace_all(record, "##", std::to_string(i));
    }
    capture.set(section, std::move(sweep), kRunAt);
    is_sweep = true;
  }
  if (is_sweep) {
    summarize(scheduler.read_snapshot(capture, {.user = "alice", .may_fold_jobs = true}), {});
  }
}

void try_publishing(const scheduler::SiteSharing& sharing, const scheduler::Capture& capture) {
  scheduler::Reply reply;
  for (const auto& [section, part] : capture.parts) {
    reply.answers[std::string(section.name)] = {.output = part.text};
  }
  sharing.public_part_of({.site_token = "\x1e"}, reply, {"users"});
}

}  // namespace

// An input is the text of a scheduler's sections and then the agents', separated by NUL bytes. It
// goes through every reader, the model and the views. FUZZED_SCHEDULER is the key of that
// scheduler.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const scheduler::Scheduler& fuzzed = *scheduler::scheduler_with_key(FUZZED_SCHEDULER);
  std::string_view text(data, size);
  scheduler::read_reply({.view = text}, text, "M");

  scheduler::Capture capture;
  for (const scheduler::Section& section : fuzzed.sections()) {
    capture.set(section, std::string(take_until(text, '\0')), kRunAt);
    fuzzed.command_if_unreadable(section, capture.text(section));
  }
  capture.set(scheduler::kAgents, std::string(text), kRunAt);

  auto snapshot = std::make_shared<Snapshot>(
      fuzzed.read_snapshot(capture, {.user = "alice", .queue_nodes = text}));
  gpu::add_job_cards(capture.text(scheduler::kJobGpus), kRunAt, CardOrder::Unknown, *snapshot);
  gpu::add_node_cards(capture.text(scheduler::kNodeGpus), kRunAt, CardOrder::Unknown, *snapshot);
  gpu::add_agent_use(capture.text(scheduler::kAgents), CardOrder::Unknown, *snapshot);
  identify_gpus(*snapshot, "");
  find_places_in_line(*snapshot);
  const Report report{.terms = fuzzed.terms(),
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
  for (const auto& [section, part] : capture.parts) {
    count_holdings({.snapshot = *snapshot,
                    .names = GpuNames(*snapshot, report.summary),
                    .jobs = fuzzed.read_jobs(section, part.text.view, *snapshot)});
  }
  const scheduler::JobTools& tools = fuzzed.job_tools();
  for (const Job& job : snapshot->jobs) {
    tools.log_files(job);
    tools.rerun(job, {1, 3}, {.memory = 2048}, text);
    account_for_wait(
        *snapshot, job,
        tools.read_request(capture.find(scheduler::Topic::AllJobs)->text.view, job, *snapshot), {});
  }
  const ErrorLine error = pick_error_line(
      {text}, JobState::Failed, [&](std::string_view line) { return tools.read_notice(line); });
  if (contains(error.text + shown_text(text) + views::jobs_table(overview, 60), '\x1b')) {
    std::abort();
  }
  try_as_sweep(fuzzed, capture);
  if (const scheduler::SiteSharing* sharing = fuzzed.site_sharing()) {
    try_publishing(*sharing, capture);
  }
  fuzzed.anonymise(capture, *snapshot);
  try_as_job_script(fuzzed, text, *snapshot);
  return 0;
}

}  // namespace cs
