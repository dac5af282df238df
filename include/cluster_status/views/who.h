// What `who` prints.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/holders.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {

struct WhoPage {
  Report report;
  /// Empty where the report has a failure.
  Holdings holdings;
  /// The holdings are the user's alone, since the others' jobs are hidden or could not be read.
  bool lacks_others = false;
};

enum class HolderKind { User, Account };

/// The first row of each table is its header.
struct WhoTables {
  TableRows types;
  /// In the order of the holdings. Empty where there is no holder, and `no_holder` then says so.
  TableRows holders;
  std::string no_holder;
  std::string notes;
};

/// The cluster has GPUs.
WhoTables who_tables(const WhoPage& page, HolderKind kind);
std::string who_text(const WhoPage& page, HolderKind kind, int64_t width);
/// The first cluster's at the top, and all in `clusters`.
ordered_json who_json(const std::vector<WhoPage>& pages);

}  // namespace cs::views
