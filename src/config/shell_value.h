// The words of a shell assignment. Each function moves `rest` past what it has read.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cs {

/// Why a line is skipped. The cause never quotes the line, which may hold a password.
struct UnreadableLine {
  const char* cause;
};

/// A variable's value, if it is set.
using VariableLookup = std::function<std::optional<std::string>(std::string_view name)>;

/// Empty when no variable's name stands here.
std::string_view take_variable_name(std::string_view& rest);

/// Gives a space for each blank. The no-break and the ideographic space count, since editors and
/// web pages leave them behind.
std::string take_blanks(std::string_view& rest);

/// Whether "export" or one of its kin stood here.
bool consume_export(std::string_view& rest);

/// The value after "=", with quotes removed and variables expanded. Throws `UnreadableLine`.
std::string take_shell_value(std::string_view& rest, const VariableLookup& lookup);

}  // namespace cs
