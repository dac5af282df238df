// fmt's `{}` patterns, chosen at run time (translations), with fmt itself compiled only once.
#pragma once

#include <concepts>
#include <stdexcept>

#include "cluster_status/text/strings.h"

namespace cs {

struct FillArgument {
  enum class Kind { Text, Integer, Real };
  FillArgument(View value) : text(value) {}
  FillArgument(const char* value) : text(value) {}
  FillArgument(const std::string& value) : text(value) {}
  template <std::integral T>
  FillArgument(T value) : kind(Kind::Integer), integer(static_cast<Int>(value)) {}
  FillArgument(double value) : kind(Kind::Real), real(value) {}

  Kind kind = Kind::Text;
  View text;
  Int integer = 0;
  double real = 0;
};

std::string fill_list(View pattern, std::initializer_list<FillArgument> arguments);

/// The pattern is always ours; outside text goes in the arguments. An object, so that no call finds `std::fill`.
inline constexpr auto fill = [](View pattern, const auto&... arguments) {
  return fill_list(pattern, {FillArgument(arguments)...});
};

/// A mistake in the call: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void wrong_call(View pattern, const Arguments&... arguments) {
  throw UsageError(fill(pattern, arguments...));
}

/// Any other failure of a command: exit status 1.
template <class... Arguments>
[[noreturn]] void fail(View pattern, const Arguments&... arguments) {
  throw std::runtime_error(fill(pattern, arguments...));
}

}  // namespace cs
