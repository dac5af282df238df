#pragma once

#include <stdexcept>

namespace cs {

/// A mistake in the call, or in a file that the call names. It ends the program with status 2.
/// Any other failure of a command is a plain `std::runtime_error`.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cs
