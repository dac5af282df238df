// Every choice of colour. The menu, the terminal and the pages call these, and the card gets their
// answers in the JSON.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/text/time.h"

namespace cs::views {

enum class Tone { Plain, Strong, Faint, Good, Warn, Bad };

/// Its name in the JSON, and its class in a page.
std::string_view tone_name(Tone tone);

/// For a bar: good below 60%, a warning below 90%, and then bad.
Tone load_tone(int64_t taken, int64_t total);
/// A card that is blocked counts as taken.
Tone gpu_load_tone(const GpuCounts& counts);
/// For a bar of what is available: the tone of what is taken, but faint where nothing is left.
Tone available_tone(int64_t available, int64_t total);
/// A card that is full is doing its work. One that is held and idle is the alarm.
Tone card_tone(const Card& card);

/// For the number of available cards.
Tone availability_tone(const Report& report);
Tone failure_tone(const Report& report);
Tone maintenance_tone(const Reservation& reservation, const Snapshot& snapshot);
Tone vpn_tone(const VpnState& vpn);
Tone node_tone(const NodeSummary& entry);
Tone usage_tone(const Usage& usage);

Tone job_tone(const Job& job);
/// For why a job waits.
Tone waiting_tone(const Job& job);
/// For how a job ended.
Tone ending_tone(JobState state);
/// The elapsed time from which a running job's clock is bad. Empty without a limit.
std::optional<seconds> running_out_at(const Job& job);

}  // namespace cs::views
