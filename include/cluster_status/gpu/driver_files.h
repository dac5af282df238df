// What Linux's drivers tell of this machine's cards, without any vendor's program. Each list is in
// the order of the bus. list_cards.sh reads the same files.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster_status/model/card_identity.h"
#include "cluster_status/model/job.h"

namespace cs::gpu {

std::vector<InstalledCard> installed_nvidia_cards(const std::string& proc_root);

struct AmdCard {
  InstalledCard installed;
  Card measured;
  std::optional<double> watts;
};

std::vector<AmdCard> read_amd_cards(const std::string& sys_root);

}  // namespace cs::gpu
