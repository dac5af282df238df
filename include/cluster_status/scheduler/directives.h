#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs::scheduler {

/// The words of a job script's directive. Quotes group them, # starts a comment, and a backslash
/// takes the meaning from either. Throws `UsageError`.
std::vector<std::string> directive_words(std::string_view line);

}  // namespace cs::scheduler
