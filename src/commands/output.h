// How commands talk to the user.

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/report.h"

namespace cs::commands {

inline constexpr std::string_view kErrorPrefix = "cluster-status: ";

// These go to standard error.
void tell_error(std::string_view text);
/// What is neither a fault nor a part of the answer.
void tell_note(std::string_view text);
void warn(std::string_view text);
void warn_all(const std::vector<std::string>& texts);
/// `with_name` is for a command that has several clusters.
void tell_failure(const Report& report, bool with_name);
/// The failure, if there is one, and then the warnings.
void tell_troubles(const Report& report, bool with_name);

/// A file is replaced by rename, and a link to it stays. An empty path or "-" is standard output.
void write_output(const std::string& path, std::string_view text);

/// Which of the `usable` endings the file's name has, in lower case. Empty for a name that promises
/// no format, and `UsageError` for one that promises another.
std::string ending_of_output(std::string_view path, std::initializer_list<std::string_view> usable);

}  // namespace cs::commands
