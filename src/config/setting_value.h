#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/config/setting_table.h"
#include "cluster_status/config/settings.h"

namespace cs {

/// Reads `text` into the setting's field. An empty text stands for the default. Where the text is
/// no such value, the result says what was expected.
std::optional<std::string> store_value(Settings& settings, const Setting& setting,
                                       std::string_view text, std::string_view home);

/// For a setting that the user gave and we could not read: stores its safe value, or else its
/// default. Returns that.
std::string store_fallback(Settings& settings, const Setting& setting, std::string_view home);

}  // namespace cs
