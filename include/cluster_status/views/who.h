// What `who` prints.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/holders.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"

namespace cs::views {

struct WhoPage {
  Report report;
  /// Empty where the report has a failure.
  Holdings holdings;
  /// The holdings are the user's alone, since the others' jobs are hidden or could not be read.
  bool lacks_others = false;
};

enum class HolderKind { User, Account };

std::string who_text(const WhoPage& page, HolderKind kind, int64_t width);
/// The first cluster's at the top, and all in `clusters`.
ordered_json who_json(const std::vector<WhoPage>& pages);

}  // namespace cs::views
