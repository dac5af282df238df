#pragma once

#include <array>

namespace cs {

/// Why an idle card cannot be had, in the order in which they apply.
enum class BlockCause {
  Closed,
  NotAllowed,
  Reserved,
  Exclusive,
  Completing,
  NoCpu,
  NoMemory,
  Planned
};

inline constexpr std::array kBlockCauses{
    BlockCause::Closed,     BlockCause::NotAllowed, BlockCause::Reserved, BlockCause::Exclusive,
    BlockCause::Completing, BlockCause::NoCpu,      BlockCause::NoMemory, BlockCause::Planned};

}  // namespace cs
