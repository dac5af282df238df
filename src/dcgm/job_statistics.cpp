#include "job_statistics.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/gpu/job_report.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "delivery.h"

namespace cs::dcgm {
namespace {

using scheduler::HookJob;

// Between its prolog and its first process, a job shows no sign of life.
constexpr seconds kLaunchTime = 30s;
constexpr const char* kSampleIntervalMs = "30000";

// Groups that running jobs already have keep this name through an upgrade.
std::string group_name_of(const HookJob& job) {
  return fmt::format("slurm_{}_{}", job.node, job.id);
}

bool failed_saying(const os::ProcessResult& result, std::string_view phrase) {
  return !result.ok() && contains(to_lower(result.out + result.err), phrase);
}

// From "Successfully created group ... with a group ID of 2".
std::string created_group_id(std::string_view output) {
  constexpr std::string_view kPhrase = "group ID of ";
  const size_t at = output.find(kPhrase);
  if (at == std::string_view::npos) return "";
  output.remove_prefix(at + kPhrase.size());
  return std::string(take_while(output, is_digit));
}

// From the table of `dcgmi group -l`. Empty when there is no such group.
std::string listed_group_id(std::string_view table, std::string_view name) {
  const auto cells = split(table, '|');
  std::string_view id;
  for (size_t i = 0; i + 1 < cells.size(); ++i) {
    if (contains(cells[i], "Group ID")) {
      id = trim(cells[i + 1]);
    }
    if (contains(cells[i], "Group Name") && trim(cells[i + 1]) == name) return std::string(id);
  }
  return "";
}

bool share_a_card(const HookEntry& a, const HookEntry& b) {
  const auto is_also_bs = [&](const std::string& card) { return contains(b.cards, card); };
  return a.job.node == b.job.node && std::ranges::any_of(a.cards, is_also_bs);
}

}  // namespace

void JobStatistics::begin_job(HookEntry entry) const {
  const std::string path = path_of(entry.job);
  // The job was requeued, and its last epilog was missed.
  if (const auto earlier = load_entry(path)) {
    close_entry(*earlier);
  }
  if (entry.cards.empty()) return;
  close_leftovers(entry, os::now_precise() - kLaunchTime, Sweep::SameCards);

  // The entry comes first, so that no group is ever without one, and so that of two prologs at once
  // at least one sees the other's.
  entry.began = os::now_precise();
  if (!store_entry(path, entry)) return;
  join_jobs_on_same_cards(entry);
  const os::ProcessResult created = create_group(entry);
  const std::string group = created_group_id(created.out);
  if (created.ok() && !group.empty() && start_recording(entry, group)) return;

  log_hook_message(fmt::format("job {} runs without GPU statistics", entry.job.id));
  if (created.end == os::ProcessResult::End::NotStarted) {
    remove_entry(path);
  } else {
    // The group may exist although adding the cards failed.
    entry.reported = true;
    close_entry(entry);
  }
}

void JobStatistics::end_job(const HookEntry& told) const {
  auto entry = load_entry(path_of(told.job));
  // With our state lost, DCGM itself may still have the job.
  if (!entry && !told.cards.empty()) {
    entry = told;
    entry->began = os::now_precise();
  }
  if (!entry) return;
  if (!told.job.work_dir.empty()) {
    entry->job.work_dir = told.job.work_dir;
  }
  close_entry(*entry);
  close_leftovers(*entry, entry->began, Sweep::SameCards);
}

std::vector<HookEntry> JobStatistics::other_entries(const HookEntry& own) const {
  std::vector<HookEntry> entries;
  for (const std::string& name : os::list_dir(options_.state_dir)) {
    auto entry = load_entry(fmt::format("{}/{}", options_.state_dir, name));
    if (entry && path_of(entry->job) != path_of(own.job)) {
      entries.push_back(std::move(*entry));
    }
  }
  return entries;
}

void JobStatistics::join_jobs_on_same_cards(HookEntry& entry) const {
  for (const HookEntry& other : other_entries(entry)) {
    if (other.reported || !share_a_card(other, entry)) continue;
    note_sharing(path_of(other.job));
    note_sharing(path_of(entry.job));
    // A card has one retention, and the last that is asked for replaces the others.
    entry.retention = std::max(entry.retention, other.retention);
  }
}

os::ProcessResult JobStatistics::dcgmi(std::vector<std::string> arguments,
                                       OnFailure on_failure) const {
  arguments.insert(arguments.begin(), options_.dcgmi);
  // One call that hangs must leave time for the cleaning up.
  const milliseconds timeout =
      std::min(deadline_ - os::steady_now(), milliseconds(options_.timeout) * 2 / 5);
  os::ProcessResult result{.end = os::ProcessResult::End::TimedOut};
  if (timeout > 0ms) {
    // With that variable, dcgmi from 4.4.2 prints a banner where we look for its error.
    result = os::run({.argv = arguments,
                      .timeout = timeout,
                      .unset = {"CUDA_VISIBLE_DEVICES"},
                      .output_limit = 4 * os::kMebibyte});
  }
  if (!result.ok() && on_failure == OnFailure::Log) {
    log_hook_message(fmt::format("{}: {}", join(arguments, " "), result.cause()));
  }
  return result;
}

os::ProcessResult JobStatistics::create_group(const HookEntry& entry) const {
  const std::vector<std::string> arguments{"group", "-c", group_name_of(entry.job), "-a",
                                           join(entry.cards, ",")};
  os::ProcessResult result = dcgmi(arguments);
  if (!failed_saying(result, "limit")) return result;
  close_leftovers(entry, os::now_precise() - 1s, Sweep::AllCards);
  return dcgmi(arguments);
}

bool JobStatistics::start_recording(const HookEntry& entry, const std::string& group) const {
  const std::string retention = std::to_string(entry.retention.count());
  if (!dcgmi({"stats", "-g", group, "-e", "-u", kSampleIntervalMs, "-m", retention}).ok()) {
    return false;
  }

  const std::vector<std::string> start{"stats", "-g", group, "-s", entry.job.id};
  if (dcgmi(start, OnFailure::Ignore).ok()) return true;
  // DCGM refuses an id that it still has.
  return dcgmi({"stats", "-r", entry.job.id}, OnFailure::Ignore).exited() && dcgmi(start).ok();
}

// Returns whether the group is known to be gone. It goes by the name, since ids start again with
// the host engine, and the one that the prolog got may now be another job's.
bool JobStatistics::delete_group(const HookEntry& entry) const {
  const os::ProcessResult listed = dcgmi({"group", "-l"});
  if (!listed.exited() || failed_saying(listed, "connect")) return false;
  const std::string group = listed_group_id(listed.out, group_name_of(entry.job));
  if (group.empty()) return true;
  const os::ProcessResult deleted = dcgmi({"group", "-d", group});
  return deleted.exited() && !failed_saying(deleted, "connect");
}

// The report looks the group up, so the group goes last. Until it is gone, the entry stays for
// another try.
void JobStatistics::close_entry(HookEntry entry) const {
  const std::string& id = entry.job.id;
  dcgmi({"stats", "-x", id}, entry.reported ? OnFailure::Ignore : OnFailure::Log);
  if (!entry.reported) {
    const os::ProcessResult report = dcgmi({"stats", "-v", "-j", id});
    if (report.ok()) {
      const std::string_view remark = has_shared(path_of(entry.job)) ? gpu::kSharedCardsRemark : "";
      deliver_report(entry.job, report.out + std::string(remark), options_.json_dir);
    }
    entry.reported = true;
  }

  const bool job_is_forgotten = dcgmi({"stats", "-r", id}, OnFailure::Ignore).exited();
  const bool group_is_gone = delete_group(entry);
  if (job_is_forgotten && group_is_gone) {
    remove_entry(path_of(entry.job));
  } else {
    store_entry(path_of(entry.job), entry);
  }
}

bool JobStatistics::shows_life(const HookJob& job) const {
  scheduler::NodeLocation location = options_.location;
  location.node = job.node;
  if (node_.find_jobs(location).contains(job.id)) return true;
  // A site need not use cgroups.
  return std::ranges::any_of(os::list_subdirs(location.proc_root), [&](const std::string& name) {
    const auto pid = parse_count(name);
    return pid && node_.grant_of(location, *pid).job_id == job.id;
  });
}

void JobStatistics::close_leftovers(const HookEntry& own, sys_milliseconds cutoff,
                                    Sweep sweep) const {
  for (const HookEntry& entry : other_entries(own)) {
    const bool half_the_time_is_gone =
        deadline_ - os::steady_now() < milliseconds(options_.timeout) / 2;
    if (half_the_time_is_gone) return;

    const bool is_suspect =
        entry.began < cutoff && (sweep == Sweep::AllCards || share_a_card(entry, own));
    const bool is_left_over = entry.reported || (is_suspect && !shows_life(entry.job));
    // Its own epilog may have come meanwhile.
    if (is_left_over && os::exists(path_of(entry.job))) {
      log_hook_message(fmt::format("cleaning up after job {}, whose epilog did not", entry.job.id));
      close_entry(entry);
    }
  }
}

}  // namespace cs::dcgm
