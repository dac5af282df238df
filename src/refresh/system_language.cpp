#include "system_language.h"

#include <string>
#include <string_view>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/time.h"

namespace cs::refresh {
namespace {

// Asking takes a process, so the answer is kept for a day.
std::string macos_languages(const Settings& settings) {
  const std::string path = settings.cache_dir + "/language";
  const milliseconds age = os::now_precise() - os::modified_at(path).value_or(sys_milliseconds());
  if (age > -1s && age < 24h) {
    if (auto cached = os::read_file(path, 4096)) return *cached;
  }

  std::string languages =
      os::run({.argv = {"defaults", "read", "-g", "AppleLanguages"}, .timeout = 1s}).out;
  if (!settings.demo && !os::make_dirs(settings.cache_dir)) {
    os::replace_file(path, {languages});
  }
  return languages;
}

std::string system_locale(const Settings& settings) {
  // Front ends on macOS have no locale in their environment.
  if (!os::find_program("defaults").empty()) {
    std::string languages = macos_languages(settings);
    // It is a list in brackets, with the first choice first.
    languages.erase(0, languages.find_first_not_of("(\" \n\t"));
    if (!languages.empty()) return languages;
  }
  for (const std::string_view variable : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    std::string locale = os::get_env(variable).value_or("");
    if (!locale.empty()) return locale;
  }
  return "";
}

}  // namespace

Language display_language(const Settings& settings) {
  if (settings.ui_lang) return *settings.ui_lang;
  const bool is_chinese = system_locale(settings).starts_with(language_code(Language::Chinese));
  return is_chinese ? Language::Chinese : Language::English;
}

}  // namespace cs::refresh
