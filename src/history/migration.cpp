#include "migration.h"

#include <array>
#include <cstdint>
#include <stdexcept>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "embedded.h"

namespace cs::history {
namespace {

// "CLST".
constexpr int64_t kApplicationId = 0x434c5354;

// Step N takes a file from version N to N + 1. A released step never changes, and tests/history/
// has a file of each version.
constexpr std::array kMigrationSteps{embedded::kVersion1Sql, embedded::kVersion2Sql,
                                     embedded::kVersion3Sql};

// It is 0 for a new file.
size_t checked_version(Database& database, const std::string& path) {
  int64_t version = 0;
  bool is_ours = false;
  bool has_tables = false;
  // One statement, so that all three are of one moment while another run makes the file.
  database.run(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_user_version, pragma_application_id",
      {}, [&](Row& row) {
        version = row.take_number();
        is_ours = row.take_number() == kApplicationId;
        has_tables = row.take_flag();
      });

  if (version > count_of(kMigrationSteps)) {
    throw std::runtime_error(
        fmt::format("{} has history format {}, and this cluster-status knows up to {}: upgrade it. "
                    "The file is unchanged",
                    path, version, kMigrationSteps.size()));
  }
  const bool is_new = version == 0 && !has_tables;
  if (version < 0 || (!is_ours && !is_new)) {
    throw std::runtime_error(
        fmt::format("{} is another program's database; point HISTORY_DB elsewhere", path));
  }
  return static_cast<size_t>(version);
}

}  // namespace

void migrate(Database& database, const std::string& path) {
  const size_t version = checked_version(database, path);
  // Each format only adds to the last, so a shared file can be read until its recorder migrates it.
  if (version == kMigrationSteps.size() || (version > 0 && database.is_read_only())) return;
  database.transaction([&] {
    // Another run may have migrated it while we waited for the lock.
    for (size_t step = checked_version(database, path); step < kMigrationSteps.size(); ++step) {
      database.run_script(std::string(kMigrationSteps.at(step)));
    }
    database.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                    kApplicationId, kMigrationSteps.size()));
  });
}

}  // namespace cs::history
