// Each setting's key, default and meaning, declared once.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/time.h"

namespace cs {

inline constexpr std::string_view kEnvironmentPrefix = "CLUSTER_STATUS_";

struct Setting {
  /// The field's type decides how the value is read.
  using Field = std::variant<std::string Settings::*, std::vector<std::string> Settings::*,
                             int64_t Settings::*, seconds Settings::*, bool Settings::*,
                             std::optional<Language> Settings::*, Retention Settings::*>;

  std::string_view key;
  Field field;
  std::string_view default_value;
  std::string_view help;
  /// Where the default could do harm, this stands in for a value that cannot be read.
  std::string_view safe_value;
  /// For a text that is one of a few words: those, separated by commas.
  std::string_view choices;
  /// For a number, or a count of seconds.
  int64_t least = 0;
  int64_t most = 86400;
  /// A leading ~ is the home folder.
  bool is_path = false;
  /// The shell script had this key, so the environment has it without `kEnvironmentPrefix`.
  bool from_script = false;

  /// Its name in the environment.
  std::string variable() const;
};

std::span<const Setting> setting_table();

}  // namespace cs
