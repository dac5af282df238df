#pragma once

#include <string>

#include "database.h"

namespace cs::history {

/// Brings the file to today's format. `path` is only for the errors.
void migrate(Database& database, const std::string& path);

}  // namespace cs::history
