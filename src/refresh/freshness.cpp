// How far a cached capture can be trusted, and what to tell the user about it.
#include "assemble.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "refresher.h"

namespace cs::refresh {
namespace {

using slurm::Section;

// For the sections whose failure the user should hear of.
const std::initializer_list<std::pair<Section, View>> kSubjects{{Section::Queue, "The queue"},
                                                                {Section::Partitions, "Partition rules"},
                                                                {Section::Reservations, "Reservations"},
                                                                {Section::Config, "The site's defaults"},
                                                                {Section::Limits, "Your accounts and limits"},
                                                                {Section::Associations, "Your QOS"},
                                                                {Section::Accounting, "Ended jobs"},
                                                                {Section::JobDetail, "Other users' jobs"},
                                                                {Section::Log, "The accounting log"},
                                                                {Section::Agents, "The node agents"}};

}  // namespace

// A measurement from long before the nodes were read says nothing about them.
void Refresher::drop_outdated() {
  auto& parts = reading_.capture.parts;
  if (!reading_.capture.has(Section::Nodes) || !reading_.capture.has(Section::OwnJobs)) parts.clear();
  for (const Section section : {Section::NodeGpus, Section::JobGpus, Section::Agents, Section::JobDetail}) {
    if (parts.contains(section) &&
        parts.at(Section::Nodes).read_at - parts.at(section).read_at > 2 * schedule().interval(section) + 60'000)
      parts.erase(section);
  }
}

void Refresher::add_warnings() {
  Report& report = reading_.report;
  const bool accounting = report.snapshot->site.accounting;
  if (report.vpn_configured && !state_.vpn.doubt.empty()) report.warnings.push_back(state_.vpn.doubt);
  for (const auto& [section, subject] : kSubjects) {
    const auto found = state_.attempts.find(section);
    const bool needs_database =
        has(std::array{Section::Limits, Section::Associations, Section::Accounting, Section::Log}, section);
    if (found == state_.attempts.end() || found->second.error.empty() || !has(schedule().wanted(), section) ||
        (needs_database && !accounting))
      continue;
    const std::string age = reading_.capture.has(section)
                                ? fill("; showing what was read at {}",
                                       local_text(reading_.capture.parts.at(section).read_at / 1000, "%b %d %H:%M"))
                                : "";
    report.warnings.push_back(fill("{} could not be read ({}){}", subject, found->second.error, age));
  }
  const std::initializer_list<std::tuple<Section, View, Int>> paces{
      {Section::Nodes, "nodes and your jobs are", settings_.refresh_interval},
      {Section::Queue, "the queue is", settings_.queue_interval},
      {Section::NodeGpus, "the nodes' cards are", settings_.refresh_interval},
      {Section::JobGpus, "your jobs' cards are", settings_.job_gpu_interval}};
  for (const auto& [section, subject, usual] : paces) {
    const Int seconds = schedule().interval(section) / 1000;
    if (reading_.capture.has(section) && seconds > std::max<Int>(usual + 2, 10))
      report.warnings.push_back(fill("The cluster is slow to answer, so {} read only every {} s", subject, seconds));
  }
  try {
    if (!settings_.notify_fit.empty()) watched_request(settings_);
  } catch (const UsageError& error) {
    report.warnings.push_back(fill("NOTIFY_FIT: {}", error.what()));
  }
}

Reading Refresher::finish() {
  drop_outdated();
  Snapshot snapshot = snapshot_ ? std::move(*snapshot_) : measured_snapshot(reading_.capture, "");
  const Int now = os::wall_ms();
  const Int age =
      reading_.capture.has(Section::Nodes) ? (now - reading_.capture.parts.at(Section::Nodes).read_at) / 1000 : 0;
  const Int interval = schedule().interval(Section::Nodes) / 1000;
  if (reading_.capture.has(Section::Nodes)) recall(memory_, snapshot);
  // Reservations begin and end while the capture waits in the cache.
  snapshot.now += std::clamp<Int>(age, 0, interval);
  fill_report(reading_, settings_, std::move(snapshot));

  Report& report = reading_.report;
  report.interval = interval;
  report.vpn = !report.vpn_configured                                        ? "NO_CONFIG"
               : state_.vpn.state == "NO_CONFIG" && state_.vpn.doubt.empty() ? "UNKNOWN"
                                                                             : state_.vpn.state;
  report.failure = own_failure_ && !(state_.failure && own_failure_.kind == "busy") ? own_failure_ : state_.failure;
  if (!report.failure && !report.epoch) report.failure = {"busy", "The cluster has not answered yet", "Wait a moment."};
  if (!report.failure && (age > interval + 60 || age < -5))
    report.failure = {"busy",
                      age < 0 ? "This data is dated in the future" : fill("This data is {} old", span_text(age)),
                      "A refresh is under way."};
  report.stale = report.failure && report.epoch;
  add_warnings();
  const Int pause = std::max<Int>(1, settings_.refresh_interval) * 1000;
  const Int next = state_.backing_off(now)          ? std::min(state_.retry_at, now + pause)
                   : state_.failure || own_failure_ ? now + pause
                                                    : schedule().next_at();
  reading_.next_at = std::clamp(next, now + 1000, now + std::max(pause, interval * 1000));
  return std::move(reading_);
}

}  // namespace cs::refresh
