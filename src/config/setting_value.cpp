#include "setting_value.h"

#include <algorithm>
#include <chrono>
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
#include "typed_time.h"

namespace cs {
namespace {

/// A reader for each type of field. Each returns what it expected, if it got something else.
struct ValueStorer {
  using Expected = std::optional<std::string>;

  Settings& settings;
  const Setting& setting;
  std::string_view text;
  bool is_given = false;
  std::string_view home;

  Expected operator()(bool Settings::*field) const {
    const std::string word = to_lower(text);
    const bool on = equals_any(word, {"1", "yes", "true", "on", "y", "enabled", "always"});
    const bool off = equals_any(word, {"0", "no", "false", "off", "n", "disabled", "never"});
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
    const auto duration = parse_typed_time(text, 1s);
    // A pause that is too long must not turn into a short one.
    if (duration > seconds(setting.most) && !setting.safe_value.empty()) {
      settings.*field = seconds(setting.most);
    }
    if (duration < seconds(setting.least) || duration > seconds(setting.most)) {
      return fmt::format("a whole number of seconds from {} to {}", setting.least, setting.most);
    }
    settings.*field = *duration;
    return std::nullopt;
  }

  Expected operator()(Retention Settings::*field) const {
    const bool keeps_all =
        equals_any(to_lower(text), {"forever", "for ever", "all", "always", "never", "unlimited",
                                    "infinite", "infinity", "inf", "none", "off", "-1"});
    const auto time = keeps_all ? 0s : parse_typed_time(text, days(1));
    if (!time) return "a number of days, a time such as 6mo or 2y, or forever";
    const bool is_endless = *time > days(setting.most);
    settings.*field = {.span = is_endless ? days(0) : std::chrono::ceil<days>(*time),
                       .is_given = is_given};
    return std::nullopt;
  }

  Expected operator()(std::vector<std::string> Settings::*field) const {
    // A Chinese keyboard types the full-width comma.
    settings.*field = split_words(replace_all(replace_all(text, "，", " "), ",", " "));
    return std::nullopt;
  }

  Expected operator()(std::string Settings::*field) const {
    std::string value(text);
    if (!setting.choices.empty()) {
      value = to_lower(text);
      if (!contains(split_list(setting.choices), value)) {
        return fmt::format("one of {}", setting.choices);
      }
    }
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
                           .is_given = !trim(text).empty(),
                           .home = home};
  return std::visit(storer, setting.field);
}

std::string store_fallback(Settings& settings, const Setting& setting, std::string_view home) {
  const auto* pause = std::get_if<seconds Settings::*>(&setting.field);
  std::string value(first_non_empty({setting.safe_value, setting.default_value}));
  if (pause != nullptr && !setting.safe_value.empty()) {
    value =
        std::to_string(std::max<int64_t>((settings.**pause).count(), parse_int(value).value_or(0)));
  }
  store_value(settings, setting, value, home);
  return value;
}

}  // namespace cs
