// The heat map as SVG, or as a page around it.
#pragma once

#include "cluster_status/model/heat_map.h"

namespace cs::views {

/// The parameters that flags and URLs share. docs/heatmap.md explains each.
struct HeatOptions {
  bool html = true;
  Int refresh = 300;
  /// Empty follows the mode.
  std::optional<bool> user_icons, key;
  bool show_class = false, show_hostname = false, show_idle = false, show_job = false, show_all = false;
  Strings show_users;
  /// 0 chooses; -1 is all, in `rows` rows.
  Int columns = 0, rows = 1;
  std::string size = "50%";
  Averaging averaging;

  /// Throws `UsageError`, naming the parameter.
  void set(View name, View value);
  /// Whether it may come without a value.
  static bool is_switch(View name);
};

/// What the site's config adds.
struct HeatStyle {
  /// The six percentages between the seven colours.
  std::vector<double> thresholds;
  /// "gpu=G;preempt=P".
  std::string partition_symbols, qos_symbols, account_symbols;
  /// By user, as data: addresses.
  std::map<std::string, std::string> icons;
  std::string title;
  Strings notes;
  /// As on the server's other pages.
  bool served = false;
};

std::string heat_map(const std::vector<HeatNode>& nodes, const HeatOptions& options, const HeatStyle& style);

}  // namespace cs::views
