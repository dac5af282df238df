#include "cluster_status/views/tone.h"

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job_groups.h"

namespace cs::views {

std::string_view tone_name(Tone tone) {
  switch (tone) {
    case Tone::Plain:
      return "plain";
    case Tone::Strong:
      return "strong";
    case Tone::Faint:
      return "faint";
    case Tone::Good:
      return "good";
    case Tone::Warn:
      return "warn";
    case Tone::Bad:
      return "bad";
  }
  return "";
}

Tone load_tone(int64_t taken, int64_t total) {
  if (total <= 0) return Tone::Faint;
  if (taken * 100 < total * 60) return Tone::Good;
  if (taken * 100 < total * 90) return Tone::Warn;
  return Tone::Bad;
}

Tone gpu_load_tone(const GpuCounts& counts) {
  return load_tone(counts.gpu_used + counts.idle.blocked_total(), counts.gpu_total);
}

Tone available_tone(int64_t available, int64_t total) {
  return available > 0 ? load_tone(total - available, total) : Tone::Faint;
}

Tone card_tone(const Card& card) {
  if (card.is_idle) return Tone::Warn;
  return card.util > 0 ? Tone::Good : Tone::Faint;
}

Tone availability_tone(const Report& report) {
  if (!report.read_at) return Tone::Faint;
  return report.summary.idle.available > 0 ? Tone::Good : Tone::Bad;
}

// Neither a refresh that is under way nor a first run without settings is cause for alarm.
Tone failure_tone(const Report& report) {
  const Failure::Kind kind = report.failure.kind;
  const bool is_first_run = kind == Failure::Kind::Config && !report.read_at;
  if (kind == Failure::Kind::None || kind == Failure::Kind::Busy || is_first_run) {
    return Tone::Plain;
  }
  return Tone::Bad;
}

Tone maintenance_tone(const Reservation& reservation, const Snapshot& snapshot) {
  return reservation.start - snapshot.now < 48h ? Tone::Warn : Tone::Faint;
}

Tone vpn_tone(const VpnState& vpn) { return vpn.is_connected() ? Tone::Good : Tone::Warn; }

Tone node_tone(const NodeSummary& entry) {
  if (!entry.node->in_service) return Tone::Bad;
  return entry.available > 0 ? Tone::Good : Tone::Faint;
}

Tone usage_tone(const Usage& usage) { return usage.overloaded ? Tone::Warn : Tone::Faint; }

Tone job_tone(const Job& job) {
  switch (concern_of(job)) {
    case JobConcern::Failed:
    case JobConcern::NeverStarts:
      return Tone::Bad;
    case JobConcern::IdleGpus:
    case JobConcern::NearLimit:
      return Tone::Warn;
    case JobConcern::Running:
      return Tone::Good;
    case JobConcern::Waiting:
      return Tone::Plain;
    case JobConcern::Done:
      break;
  }
  return Tone::Faint;
}

Tone waiting_tone(const Job& job) { return never_starts(job.cause) ? Tone::Bad : Tone::Faint; }

Tone ending_tone(JobState state) {
  switch (state) {
    case JobState::Completed:
      return Tone::Good;
    case JobState::Completing:
    case JobState::Cancelled:
    case JobState::Gone:
      return Tone::Faint;
    default:
      return Tone::Bad;
  }
}

std::optional<seconds> running_out_at(const Job& job) {
  if (job.limit.value_or(0s) <= 0s) return std::nullopt;
  return *job.limit - *job.limit / 10;
}

}  // namespace cs::views
