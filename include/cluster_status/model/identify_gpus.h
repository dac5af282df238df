#pragma once

#include <string_view>

#include "cluster_status/model/snapshot.h"

namespace cs {

/// Sets the model of each group of cards. Call it once measurements are in the snapshot.
///
/// `given_sizes` is the user's setting, as in "a100=80G;old=16G". Each name is a type, a feature or
/// a partition. An entry that cannot be read becomes a warning.
void identify_gpus(Snapshot& snapshot, std::string_view given_sizes);

}  // namespace cs
