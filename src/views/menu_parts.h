// The parts of one cluster's menu.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster_status/model/report.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/translator.h"
#include "menu_writer.h"

namespace cs::views {

struct MenuContext {
  MenuWriter& menu;
  const Translator& tr;
  const Report& report;
  const MenuStyle& style;
};

void add_job_lines(const MenuContext& context);
void add_kind_lines(const MenuContext& context);
/// Each with its details in a submenu, which is open on a terminal if `are_open`.
void add_partition_lines(const MenuContext& context, bool are_open);
void add_node_lines(const MenuContext& context);

/// Adds the cluster, by its place in the config, so that no outside text reaches an action. Place 0
/// is all of them.
std::vector<std::string> action_arguments(std::vector<std::string> words, const Report& report,
                                          int64_t place);

/// For a clock that ticks in minutes.
inline std::string minutes_text(seconds duration) {
  return duration < 1min ? "<1m" : format_duration(duration);
}

}  // namespace cs::views
