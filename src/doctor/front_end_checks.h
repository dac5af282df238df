#pragma once

#include <vector>

#include "cluster_status/doctor/checks.h"
#include "cluster_status/refresh/clusters.h"

namespace cs::doctor {

/// Whether the wrapper, the card and the menu's plugin are installed, each of them once.
std::vector<Check> check_front_ends();

/// Where notifications go to the desktop, it sends one.
Check check_notifications(const refresh::ChosenClusters& clusters);

}  // namespace cs::doctor
