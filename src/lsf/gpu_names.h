#pragma once

#include <string>
#include <string_view>

namespace cs::lsf {

/// LSF takes the spaces out of a card's name. This makes "NVIDIA H100 80GB HBM3" of
/// "NVIDIAH10080GBHBM3".
std::string spaced_model(std::string_view model);

}  // namespace cs::lsf
