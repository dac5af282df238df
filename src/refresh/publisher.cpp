#include "cluster_status/refresh/publisher.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/registry.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "schedule.h"
#include "state.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

constexpr std::array kPacedTopics{Topic::Nodes, Topic::OwnJobs, Topic::Queue};
// Our lock goes stale after 90 s without a sign of life.
constexpr seconds kLongestRound = 1min;
constexpr seconds kLongestUntouched = 20s;

Cluster own_cluster(Settings settings) {
  settings.local = true;
  settings.mock_dir.clear();
  for (const scheduler::Scheduler* scheduler : scheduler::known_schedulers()) {
    if (!scheduler->is_set_up_here(settings.exported)) continue;
    if (scheduler->site_sharing() == nullptr) {
      throw std::runtime_error(
          fmt::format("publish works only on Slurm, and this is {}", scheduler->terms().name));
    }
    settings.scheduler = scheduler->key();
    return {.settings = std::move(settings), .scheduler = SchedulerInUse(*scheduler)};
  }
  throw std::runtime_error("publish runs on a login node, with Slurm's programs on the PATH");
}

Failure publishing_failure(std::string message) {
  return {.kind = Failure::Kind::Scheduler,
          .message = std::move(message),
          .remedy = "Users ask the cluster directly while the snapshot is old."};
}

// Nothing where the directory does not answer. A group that it does not know has no members.
std::optional<std::vector<std::string>> ids_of_groups(const std::vector<std::string>& names) {
  constexpr int kSomeNotFound = 2;
  std::vector<std::string> ids;
  if (names.empty()) return ids;
  os::Command command{.argv = {"getent", "group"}, .timeout = 10s};
  append(command.argv, names);
  const os::ProcessResult result = os::run(command);
  if (!result.ok() && result.status != kSomeNotFound) return std::nullopt;
  for (const std::string_view line : split_lines(result.out)) {
    if (const auto cells = split(line, ':'); cells.size() > 2 && parse_int(cells[2])) {
      ids.emplace_back(cells[2]);
    }
  }
  return ids;
}

bool is_foreign_file(const std::string& path) {
  return os::exists(path) &&
         !(os::is_regular_file(path) && scheduler::is_snapshot_file(os::read_small_file(path)));
}

}  // namespace

Publisher::Publisher(const Settings& settings, std::string folder,
                     std::vector<std::string> open_groups)
    : cluster_(own_cluster(settings)),
      sharing_(*cluster_.scheduler->site_sharing()),
      folder_(std::move(folder)),
      open_groups_(std::move(open_groups)),
      lock_(folder_ + "/.lock") {
  os::let_others_read_new_files();
  if (const std::error_code error = os::make_dirs(folder_, 0755)) {
    throw std::runtime_error(fmt::format("Cannot make {}: {}", folder_, error.message()));
  }
  // A crash may leave one of ours empty or damaged, so one sound file vouches for the others.
  const auto sections = sharing_.sections();
  const auto is_foreign = [&](const Section& one) { return is_foreign_file(path_of(one)); };
  const auto is_ours = [&](const Section& one) {
    return os::exists(path_of(one)) && !is_foreign(one);
  };
  if (const auto foreign = std::ranges::find_if(sections, is_foreign);
      foreign != sections.end() && std::ranges::none_of(sections, is_ours)) {
    throw std::runtime_error(
        fmt::format("{} is not a snapshot's file; name a folder of its own", path_of(*foreign)));
  }

  const os::DirLock::Outcome outcome = lock_.try_take();
  if (outcome == os::DirLock::Outcome::Failed) {
    const std::error_code error = os::last_error();
    throw std::runtime_error(fmt::format("Cannot write in {}: {}", folder_, error.message()));
  }
  if (outcome == os::DirLock::Outcome::HeldByAnother) {
    throw std::runtime_error(fmt::format("Another publish is writing {}", folder_));
  }
  for (const std::string& name : os::list_dir(folder_)) {
    if (os::is_half_written(name)) {
      os::remove_file(fmt::format("{}/{}", folder_, name));
    }
  }
}

std::string Publisher::path_of(const Section& section) const {
  return fmt::format("{}/{}", folder_, section.name);
}

bool Publisher::is_due(Topic topic) const {
  const os::steady_time* due_at = find_value(due_at_, topic);
  return due_at == nullptr || *due_at <= os::steady_now() + 500ms;
}

// The rules come every time, since they say what is private now.
scheduler::Query Publisher::next_query() const {
  scheduler::Query query{.budget = kLongestRound,
                         .site_token = fmt::format("@@{:x}", os::random_number())};
  for (const Section& section : sharing_.sections()) {
    if (sharing_.is_asked_for(section) &&
        (section.topic == Topic::Rules || is_due(section.topic))) {
      query.sections.push_back(section);
    }
  }
  return query;
}

void Publisher::plan_next_reads(const scheduler::Query& query, const scheduler::Reply& reply,
                                os::steady_time began) {
  const Settings& settings = cluster_.settings;
  for (const Section& section : query.sections) {
    if (!contains(kPacedTopics, section.topic)) continue;
    const seconds usual = std::max(
        1s, section.topic == Topic::Queue ? settings.queue_interval : settings.refresh_interval);
    const scheduler::Answer* answer = reply.find(section.name);
    const milliseconds took = answer == nullptr ? 0ms : answer->took;
    seconds interval = whole_seconds(paced(usual, took, os::steady_now() - began));
    // All stay in step with the nodes, so that the rules are read no more often than those.
    if (const seconds* step = find_value(intervals_, Topic::Nodes);
        step != nullptr && section.topic != Topic::Nodes) {
      interval = *step * divide_rounding_up(interval.count(), step->count());
    }
    intervals_[section.topic] = interval;
    due_at_[section.topic] = began + interval;
  }
}

Failure Publisher::write(const scheduler::PublicSections& shared, sys_seconds read_at) const {
  const auto group_ids = ids_of_groups(shared.private_groups);
  if (!group_ids) return publishing_failure("getent does not tell the groups of the partitions");

  for (const auto& [section, content] : shared.entries) {
    scheduler::SnapshotHeader header{
        .scheduler = cluster_.scheduler->key(),
        .read_at = read_at,
        .interval = intervals_.at(section.topic == Topic::Rules ? Topic::Nodes : section.topic),
        .private_group_ids = *group_ids};
    // The readers' shell leaves just one line feed at the end.
    const std::string text = content ? std::string(trim(*content)) + "\n" : "";
    if (content) {
      const os::ProcessResult sum = os::run({.argv = {"cksum"}, .timeout = 10s, .input = text});
      if (!sum.ok()) return publishing_failure("cksum failed: " + sum.cause());
      header.checksum = trim(sum.out);
    }
    const std::string path = path_of(section);
    if (const std::error_code error = os::replace_file(path, {header_line(header), text}, 0644)) {
      return publishing_failure(fmt::format("Cannot write {}: {}", path, error.message()));
    }
  }
  return {};
}

void Publisher::remove_files() const {
  for (const Section& section : sharing_.sections()) {
    os::remove_file(path_of(section));
  }
}

Failure Publisher::publish() {
  const scheduler::Query query = next_query();
  const os::steady_time began = os::steady_now();
  const sys_seconds read_at = os::now();
  const ssh::Exchange exchange = query_cluster(cluster_, query);
  lock_.touch();
  plan_next_reads(query, exchange.reply, began);

  const scheduler::PublicSections shared =
      sharing_.public_part_of(query, exchange.reply, open_groups_);
  if (!shared.refusal.empty()) {
    remove_files();
    throw std::runtime_error(shared.refusal + ". Nothing is published");
  }

  Failure failure = write(shared, read_at);
  for (const Section& section : query.sections) {
    const scheduler::Answer* answer = exchange.reply.find(section.name);
    const auto is_this = [&](const auto& entry) { return entry.section == section; };
    if (!failure && answer != nullptr && answer->status != 0 &&
        std::ranges::none_of(shared.entries, is_this)) {
      failure =
          publishing_failure(fmt::format("{} was not read: {}", section.name, answer->cause()));
    }
  }
  if (!failure && shared.entries.size() < query.sections.size()) {
    failure = publishing_failure("The cluster did not answer in full");
  }
  failures_ = shared.entries.empty() ? failures_ + 1 : 0;
  return failure;
}

bool Publisher::wait() {
  os::steady_time until = os::steady_time::max();
  for (const auto& [topic, due_at] : due_at_) {
    until = std::min(until, due_at);
  }
  // A controller that is down gets longer and longer pauses.
  until += std::min<milliseconds>(kLongestWait, std::max<int64_t>(0, failures_ - 1) * 15s);

  while (os::steady_now() < until &&
         os::sleep_for(std::min<milliseconds>(until - os::steady_now(), kLongestUntouched))) {
    lock_.touch();
  }
  return !os::stop_requested();
}

}  // namespace cs::refresh
