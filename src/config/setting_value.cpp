#include "setting_value.h"

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs {
namespace {

/// A reader for each type of field. Each returns what it expected, if it got something else.
struct ValueStorer {
  using Expected = std::optional<std::string>;

  Settings& settings;
  const Setting& setting;
  std::string_view text;
  std::string_view home;

  Expected operator()(bool Settings::*field) const {
    const std::string word = to_lower(text);
    const bool on = equals_any(word, {"1", "yes", "true", "on", "y"});
    const bool off = equals_any(word, {"0", "no", "false", "off", "n"});
    if (!on && !off) return "1 or 0";
    settings.*field = on;
    return std::nullopt;
  }

  Expected operator()(int64_t Settings::*field) const {
    const auto number = parse_int(text);
    if (!number || *number < setting.least || *number > setting.most) {
      return fmt::format("a whole number from {} to {}", setting.least, setting.most);
    }
    settings.*field = *number;
    return std::nullopt;
  }

  Expected operator()(seconds Settings::*field) const {
    const auto duration = parse_duration(replace_all(text, " ", ""));
    const bool in_range = duration >= seconds(setting.least) && duration <= seconds(setting.most);
    // "1-2" would be read as a day and two hours.
    if (!in_range || contains(text, '-')) {
      return fmt::format("a whole number of seconds from {} to {}", setting.least, setting.most);
    }
    settings.*field = *duration;
    return std::nullopt;
  }

  Expected operator()(std::vector<std::string> Settings::*field) const {
    // A Chinese keyboard types the full-width comma.
    settings.*field = split_words(replace_all(replace_all(text, "，", " "), ",", " "));
    return std::nullopt;
  }

  Expected operator()(std::string Settings::*field) const {
    std::string value(text);
    if (setting.is_path && (text == "~" || text.starts_with("~/"))) {
      value.replace(0, 1, home);
    }
    settings.*field = std::move(value);
    return std::nullopt;
  }

  Expected operator()(std::optional<Language> Settings::*field) const {
    const std::string code = to_lower(text.substr(0, text.find_first_of("_-")));
    if (code == "auto") {
      (settings.*field).reset();
      return std::nullopt;
    }
    for (const Language language : {Language::English, Language::Chinese}) {
      if (code == language_code(language)) {
        settings.*field = language;
        return std::nullopt;
      }
    }
    return "en, zh or auto";
  }
};

}  // namespace

std::optional<std::string> store_value(Settings& settings, const Setting& setting,
                                       std::string_view text, std::string_view home) {
  const ValueStorer storer{.settings = settings,
                           .setting = setting,
                           .text = first_non_empty({trim(text), setting.default_value}),
                           .home = home};
  return std::visit(storer, setting.field);
}

}  // namespace cs
