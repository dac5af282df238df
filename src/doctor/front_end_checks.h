#pragma once

#include <vector>

#include "cluster_status/doctor/checks.h"

namespace cs::doctor {

/// Whether the wrapper, the card and the menu's plugin are installed, each of them once.
std::vector<Check> check_front_ends();

}  // namespace cs::doctor
