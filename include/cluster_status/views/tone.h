// Every choice of colour. The menu, the terminal and the pages call these, and the card gets their
// answers in the JSON.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cluster_status/model/job.h"
#include "cluster_status/model/report.h"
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
Tone card_memory_tone(const Card& card);

/// For the number of available cards.
Tone availability_tone(const Report& report);
Tone failure_tone(const Report& report);
Tone vpn_tone(const VpnState& vpn);
Tone node_tone(const NodeSummary& entry);
Tone usage_tone(const Usage& usage);

/// For why a job waits.
Tone waiting_tone(const Job& job);
/// For how a job ended.
Tone ending_tone(JobState state);
/// The elapsed time from which a running job's clock is bad. Empty without a limit.
std::optional<seconds> running_out_at(const Job& job);

}  // namespace cs::views
