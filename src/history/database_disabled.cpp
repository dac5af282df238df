// In place of database.cpp, for a build without SQLite. No database can be opened.

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cluster_status/text/time.h"
#include "database.h"

namespace cs::history {

std::optional<int64_t> Row::take_optional() { return std::nullopt; }

std::string_view Row::take_text() { return {}; }

Database::Database(const std::string& /*path*/, milliseconds /*patience*/) { throw_last_error(); }

void Database::throw_last_error() const {
  throw std::runtime_error("This build has no history (CLUSTER_STATUS_EXTRAS is off)");
}

int64_t Database::run(const char* /*sql*/, Values /*values*/,
                      const std::function<void(Row&)>& /*for_each_row*/) {
  throw_last_error();
}

bool Database::is_read_only() const { throw_last_error(); }

void Database::run_script(const std::string& /*sql*/) { throw_last_error(); }

void Database::transaction(const std::function<void()>& /*work*/) { throw_last_error(); }

}  // namespace cs::history
