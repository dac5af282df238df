// The commands' way to the history.
#pragma once

#include "cluster_status/history/store.h"
#include "clusters.h"

namespace cs::commands {

history::ClusterName history_name(const Settings& settings);
/// Stores what the reading saw; what is there already is skipped. Returns how many job events are new. Throws.
Int remember(const Settings& settings, const refresh::Reading& reading, Int patience);
/// The file, or for the demo a made-up one. Empty when nothing was ever recorded. Throws.
std::optional<history::Store> open_history(const Settings& settings);
/// A date or a time in this machine's zone, or a span back from now, such as "7d". Throws `UsageError`.
Int read_moment(View name, View text);

}  // namespace cs::commands
