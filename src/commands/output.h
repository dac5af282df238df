// How commands talk to the user.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/report.h"

namespace cs::commands {

// These go to standard error.
void tell_error(std::string_view text);
void warn(std::string_view text);
void warn_all(const std::vector<std::string>& texts);
/// `with_name` is for a command that has several clusters.
void tell_failure(const Report& report, bool with_name);
/// The failure, if there is one, and then the warnings.
void tell_troubles(const Report& report, bool with_name);

/// To the file, by rename. An empty path or "-" is standard output.
void write_output(const std::string& path, std::string_view text);

}  // namespace cs::commands
