#include "cluster_status/views/tone.h"

#include "cluster_status/model/failure.h"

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

Tone card_memory_tone(const Card& card) {
  if (!card.mem_used || !card.mem_total) return Tone::Faint;
  return load_tone(*card.mem_used, *card.mem_total);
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

Tone vpn_tone(const VpnState& vpn) { return vpn.is_connected() ? Tone::Good : Tone::Warn; }

Tone node_tone(const NodeSummary& entry) {
  if (!entry.node->in_service) return Tone::Bad;
  return entry.available > 0 ? Tone::Good : Tone::Faint;
}

Tone usage_tone(const Usage& usage) { return usage.overloaded ? Tone::Warn : Tone::Faint; }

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
