// The parameters that the command's flags and the server's addresses share. docs/heatmap.md
// explains each.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/text/time.h"

namespace cs::heatmap {

/// How a job's mean is taken.
struct Averaging {
  /// With `fast`, the mean covers at most this long. Without it, the job's whole run is cut into
  /// such stretches, and each is blended into a running average.
  seconds range = 24h;
  bool fast = true;
  /// The percentage of that average that what came before has.
  int64_t earlier_weight = 60;
};

struct MapOptions {
  enum class Format { Html, Svg };
  enum class Size { Natural, Given, Full, Fill, Width, Height };

  Format format = Format::Html;
  seconds reload = 300s;
  Size size = Size::Natural;
  /// With `Size::Given`, a length for CSS.
  std::string width;

  /// Empty chooses, and keeps each node in one row.
  std::optional<int64_t> columns;
  /// The columns are as many as it takes to have `rows` rows.
  bool all_columns = false;
  int64_t rows = 1;

  // Where these two are empty, they follow the format.
  std::optional<bool> user_icons;
  std::optional<bool> key;
  /// Of each node, and of its type of GPU.
  bool names = true;
  bool show_class = false;
  bool show_hostname = false;
  bool show_idle = false;
  bool show_job = false;
  bool show_all = false;
  std::vector<std::string> show_users;

  /// Only the nodes are drawn on which it finds something.
  std::string search;

  Averaging averaging;

  bool has_given_columns() const { return columns || all_columns; }
  /// The nodes follow one another as words do, so that they fit any window.
  bool flows() const {
    return format == Format::Html && size == Size::Natural && !has_given_columns();
  }
  bool has_icons() const { return user_icons.value_or(format == Format::Html || show_all); }
  bool has_key() const { return key.value_or(format == Format::Html || show_all); }
};

/// With the config's HEATMAP_COLS and HEATMAP_ROWS.
MapOptions default_map_options(const Settings& settings);

std::vector<std::string> map_parameter_names();
/// Such a parameter is on where it has no value.
bool is_map_switch(std::string_view name);

/// Throws `UsageError`, naming the parameter.
void set_map_parameter(MapOptions& options, std::string_view name, std::string_view value);

/// The same from a command line, where each is "--NAME=VALUE", "--NAME VALUE", or a switch alone.
void set_map_parameters(MapOptions& options, const std::vector<std::string>& words);

}  // namespace cs::heatmap
