#include "published_answers.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

using scheduler::Section;
using scheduler::Topic;

constexpr milliseconds kLongestFallbackDelay = 4s;

bool is_snapshot_off(const Settings& settings) {
  return equals_any(to_lower(settings.snapshot_dir), {"off", "no", "none", "false", "0"});
}

milliseconds random_share_of(milliseconds whole, uint64_t random) {
  return whole * static_cast<int64_t>(random % 1000) / 1000;
}

void date_back_clock(scheduler::Answer& clock, seconds age) {
  std::string_view zone = trim(clock.output.view);
  if (const auto now = parse_int(take_until(zone, ' '))) {
    clock.output = os::SharedText::from(fmt::format("{} {}\n", *now - age.count(), zone));
  }
}

}  // namespace

bool names_snapshot(const Settings& settings) {
  return !settings.snapshot_dir.empty() && !is_snapshot_off(settings);
}

std::optional<scheduler::SnapshotRequest> snapshot_request_for(
    const Cluster& cluster, const Schedule& schedule, const CachedData& data,
    const scheduler::Query& query, const std::function<uint64_t()>& random) {
  const Settings& settings = cluster.settings;
  const scheduler::SiteSharing* sharing = cluster.scheduler->site_sharing();
  if (sharing == nullptr || !schedule.may_use_snapshot() || is_snapshot_off(settings)) {
    return std::nullopt;
  }

  scheduler::SnapshotRequest request{.folder = settings.snapshot_dir};
  for (const Section& section : sharing->sections()) {
    // One that has not changed costs nothing, so none waits for its turn.
    const bool rides_along = query.asks_for(Topic::Nodes) && !schedule.is_slow(section);
    // The probe starts a step in the jobs that are listed.
    const bool is_acted_on = section.topic == Topic::OwnJobs && query.asks_for(Topic::JobGpus);
    if ((rides_along || contains(query.sections, section)) && !is_acted_on) {
      const Attempt* last = data.state.attempt_at(section);
      request.known_versions[section] =
          last != nullptr && data.capture.has(section) ? last->version : "";
    }
  }
  if (request.known_versions.empty()) return std::nullopt;

  // All the site's users find at about the same time that the snapshot has failed.
  if (data.state.snapshot_trouble.empty()) {
    const milliseconds longest = std::min(kLongestFallbackDelay, milliseconds(query.budget) / 4);
    request.delay = random_share_of(longest, random());
  }
  return request;
}

std::optional<scheduler::Publication> publication_of(const Call& call, const Section& section) {
  if (!call.query.snapshot) return std::nullopt;
  for (const auto& [asked, version] : call.query.snapshot->known_versions) {
    if (asked == section || (section.topic == Topic::Clock && asked.topic == Topic::Nodes)) {
      return scheduler::publication_in(call.exchange.reply, asked);
    }
  }
  return std::nullopt;
}

void complete_published_answers(Call& call, const CachedData& data) {
  if (!call.query.snapshot) return;
  auto& answers = call.exchange.reply.answers;
  for (const auto& [section, known_version] : call.query.snapshot->known_versions) {
    const auto publication = publication_of(call, section);
    if (!publication) continue;
    // Another run may have replaced the text since the call began.
    const Attempt* last = data.state.attempt_at(section);
    const auto* cached = find_value(data.capture.parts, section);
    if (scheduler::Answer* answer = find_value(answers, section.name)) {
      answer->is_published = true;
    } else if (cached != nullptr && last != nullptr && last->version == publication->version) {
      answers[std::string(section.name)] = {.output = cached->text};
    }
  }

  scheduler::Answer* clock = find_value(answers, scheduler::kClock.name);
  if (const auto publication = publication_of(call, scheduler::kClock);
      publication && clock != nullptr) {
    date_back_clock(*clock, publication->age);
  }
}

void learn_of_snapshot(const Call& call, const Schedule& schedule, State& state,
                       const std::function<uint64_t()>& random) {
  if (!call.query.asks_for(Topic::Nodes) || !schedule.may_use_snapshot()) return;
  const auto of_nodes = publication_of(call, scheduler::kClock);
  state.snapshot_interval = of_nodes ? of_nodes->interval : 0s;
  const std::string last_trouble =
      std::exchange(state.snapshot_trouble, scheduler::snapshot_trouble_in(call.exchange.reply));
  if (!call.query.snapshot || !last_trouble.empty() || state.snapshot_trouble.empty()) return;

  // Every user has just read these, and all would otherwise come back for them at once.
  for (const auto& [section, version] : call.query.snapshot->known_versions) {
    Attempt* attempt = find_value(state.attempts, section.name);
    if (attempt != nullptr && attempt->is_published) {
      attempt->at -= random_share_of(schedule.interval(section), random());
    }
  }
}

}  // namespace cs::refresh
