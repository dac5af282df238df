#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sample.h"

namespace cs::agent {

struct CardProcess {
  int64_t pid = 0;
  std::string card_uuid;
};

/// Sets each card's job. The cards have the scheduler's numbers, which it takes away where the jobs
/// prove them wrong. `knows_of_slices` says that those numbers allow for MIG.
void give_cards_to_jobs(NodeSample& sample, const std::vector<CardProcess>& processes,
                        bool knows_of_slices);

}  // namespace cs::agent
