#pragma once

#include "cluster_status/model/report.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/views/translator.h"
#include "menu_writer.h"

namespace cs::views {

/// A partition's part of the menu, with its nodes if the report shows those.
void add_partition_lines(MenuWriter& menu, const Translator& tr, const PartitionSummary& summary,
                         const Report& report);

}  // namespace cs::views
