#include "cluster_status/heatmap/parameters.h"

#include <array>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::heatmap {
namespace {

[[noreturn]] void refuse_value(std::string_view name, std::string_view wanted,
                               std::string_view value) {
  throw UsageError(fmt::format("{} must be {}, not \"{}\"", name, wanted, excerpt(value)));
}

bool read_switch(std::string_view name, std::string_view value) {
  if (equals_any(value, {"", "1", "true", "on", "yes"})) return true;
  if (!equals_any(value, {"0", "false", "off", "no"})) {
    refuse_value(name, "0 or 1", value);
  }
  return false;
}

template <auto field>
void set_switch(MapOptions& options, std::string_view name, std::string_view value) {
  options.*field = read_switch(name, value);
}

void set_fast(MapOptions& options, std::string_view name, std::string_view value) {
  options.averaging.fast = read_switch(name, value);
}

// Any number above 0 is on.
void set_user_icons(MapOptions& options, std::string_view name, std::string_view value) {
  const auto number = parse_count(value);
  options.user_icons = number ? *number > 0 : read_switch(name, value);
}

void set_format(MapOptions& options, std::string_view name, std::string_view value) {
  if (value != "html" && value != "svg") {
    refuse_value(name, "html or svg", value);
  }
  options.format = value == "html" ? MapOptions::Format::Html : MapOptions::Format::Svg;
}

void set_reload(MapOptions& options, std::string_view name, std::string_view value) {
  options.reload = seconds(require_whole_number(name, value, 30, 86000));
}

void set_users(MapOptions& options, std::string_view /*name*/, std::string_view value) {
  options.show_users = split_list(value);
}

void set_search(MapOptions& options, std::string_view /*name*/, std::string_view value) {
  options.search = trim(value);
}

void set_columns(MapOptions& options, std::string_view name, std::string_view value) {
  options.all_columns = value == "all";
  if (!options.all_columns) {
    options.columns = require_whole_number(name, value, 1, 1'000'000);
  }
}

void set_rows(MapOptions& options, std::string_view name, std::string_view value) {
  options.rows = require_whole_number(name, value, 1, 10'000);
}

void set_weight(MapOptions& options, std::string_view name, std::string_view value) {
  consume_suffix(value, "%");
  options.averaging.earlier_weight = require_whole_number(name, value, 0, 100);
}

void set_range(MapOptions& options, std::string_view name, std::string_view value) {
  const seconds range = parse_duration(value).value_or(0s);
  if (range < 1s || range > days(366)) {
    refuse_value(name, "a time such as 90m or 1d", value);
  }
  options.averaging.range = range;
}

void set_size(MapOptions& options, std::string_view name, std::string_view value) {
  using Size = MapOptions::Size;
  const std::map<std::string_view, Size> named{
      {"full", Size::Full}, {"fill", Size::Fill}, {"w", Size::Width}, {"h", Size::Height}};
  if (const Size* size = find_value(named, value)) {
    options.size = *size;
    return;
  }
  std::string_view digits = value;
  if (!consume_suffix(digits, "%")) {
    consume_suffix(digits, "px");
  }
  const int64_t amount = parse_count(digits).value_or(0);
  if (amount < 1 || amount > 100'000) {
    refuse_value(name, "pixels, a percentage, full, fill, w or h", value);
  }
  options.size = Size::Given;
  options.width = value;
}

struct MapParameter {
  std::string_view name;
  void (*apply)(MapOptions& options, std::string_view name, std::string_view value) = nullptr;
  /// It may come without a value.
  bool is_switch = false;
};

constexpr auto kMapParameters = std::to_array<MapParameter>({
    {.name = "search", .apply = set_search},
    {.name = "mode", .apply = set_format},
    {.name = "refresh", .apply = set_reload},
    {.name = "size", .apply = set_size},
    {.name = "cols", .apply = set_columns},
    {.name = "rows", .apply = set_rows},
    {.name = "usericon", .apply = set_user_icons, .is_switch = true},
    {.name = "key", .apply = set_switch<&MapOptions::key>, .is_switch = true},
    {.name = "names", .apply = set_switch<&MapOptions::names>, .is_switch = true},
    {.name = "showclass", .apply = set_switch<&MapOptions::show_class>, .is_switch = true},
    {.name = "showhostname", .apply = set_switch<&MapOptions::show_hostname>, .is_switch = true},
    {.name = "showidle", .apply = set_switch<&MapOptions::show_idle>, .is_switch = true},
    {.name = "showjob", .apply = set_switch<&MapOptions::show_job>, .is_switch = true},
    {.name = "showall", .apply = set_switch<&MapOptions::show_all>, .is_switch = true},
    {.name = "showuser", .apply = set_users},
    {.name = "fast", .apply = set_fast, .is_switch = true},
    {.name = "avgweight", .apply = set_weight},
    {.name = "rangeinterval", .apply = set_range},
});

const MapParameter& find_map_parameter(std::string_view name) {
  const MapParameter* parameter = find_by_name(kMapParameters, name);
  if (parameter == nullptr) {
    throw UsageError(fmt::format("{} is not a parameter of the heat map. It takes: {}",
                                 excerpt(name), join(map_parameter_names(), ", ")));
  }
  return *parameter;
}

}  // namespace

MapOptions default_map_options(const Settings& settings) {
  MapOptions options{.rows = settings.heatmap_rows};
  try {
    if (!settings.heatmap_cols.empty()) {
      set_columns(options, "cols", settings.heatmap_cols);
    }
  } catch (const UsageError& error) {
    throw std::runtime_error(fmt::format("HEATMAP_COLS: {}", error.what()));
  }
  return options;
}

std::vector<std::string> map_parameter_names() { return names_of(kMapParameters); }

bool is_map_switch(std::string_view name) { return find_map_parameter(name).is_switch; }

void set_map_parameter(MapOptions& options, std::string_view name, std::string_view value) {
  find_map_parameter(name).apply(options, name, value);
}

void set_map_parameters(MapOptions& options, const std::vector<std::string>& words) {
  for (size_t at = 0; at < words.size(); ++at) {
    std::string_view value = words[at];
    consume_prefix(value, "--");
    const bool is_attached = contains(value, '=');
    const MapParameter& parameter = find_map_parameter(take_until(value, '='));

    if (!is_attached && at + 1 < words.size()) {
      const std::string& next = words[at + 1];
      const bool next_is_a_parameter = next.starts_with('-') || contains(next, '=');
      if (!parameter.is_switch || !next_is_a_parameter) {
        value = next;
        ++at;
      }
    }
    parameter.apply(options, parameter.name, value);
  }
}

}  // namespace cs::heatmap
