// The table `marks`: one number for each cluster and name. docs/history.md lists the names.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "database.h"

namespace cs::history {

/// The marks that are about the whole file have this for their cluster.
inline constexpr int64_t kNoCluster = 0;

inline std::optional<int64_t> read_mark(Database& database, int64_t cluster,
                                        std::string_view name) {
  return database.query_number("SELECT at FROM marks WHERE cluster = ? AND source = ?",
                               {cluster, name});
}

/// Returns whether the mark has changed.
inline bool set_mark(Database& database, int64_t cluster, std::string_view name, int64_t value) {
  const int64_t changed = database.run(
      "INSERT INTO marks VALUES (?1, ?2, ?3) "
      "ON CONFLICT (cluster, source) DO UPDATE SET at = ?3 WHERE at != ?3",
      {cluster, name, value});
  return changed > 0;
}

}  // namespace cs::history
