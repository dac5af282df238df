#include "cluster_status/config/config.h"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/config/setting_table.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "setting_value.h"
#include "shell_file.h"

namespace cs {
namespace {

constexpr size_t kLargestConfig = os::kMebibyte;
constexpr size_t kMostWarnings = 20;

std::string home_in(const os::Environment& environment) {
  const std::string* home = find_value(environment, "HOME");
  return home != nullptr && !home->empty() ? *home : os::home_dir();
}

const Setting* find_setting(std::string_view name) {
  consume_prefix(name, kEnvironmentPrefix);
  for (const Setting& setting : setting_table()) {
    if (setting.key == name) return &setting;
  }
  return nullptr;
}

bool have_same_source(const Settings& a, const Settings& b) {
  return a.ssh_host == b.ssh_host && a.local == b.local && a.mock_dir == b.mock_dir;
}

/// Puts values into settings, and collects the warnings about them.
class SettingsLoader {
 public:
  SettingsLoader(Config& config, const os::Environment& environment)
      : config_(config), environment_(environment), home_(home_in(environment)) {}

  Settings load_top_level(const ShellFile::Section& section) {
    Settings settings;
    for (const Setting& setting : setting_table()) {
      store_value(settings, setting, "", home_);
    }
    apply(settings, section);
    return settings;
  }

  Settings load_section(const ShellFile::Section& section, const Settings& top_level) {
    Settings settings = top_level;
    settings.section = section.name;
    settings.cluster_name = section.name;

    // A section that names its own source must not inherit one that would win over it.
    const bool sets_host = find_by_name(section.assignments, "SSH_HOST") != nullptr;
    const bool sets_local = find_by_name(section.assignments, "LOCAL") != nullptr;
    if (sets_host) {
      settings.local = false;
    }
    if (sets_host || sets_local) {
      settings.mock_dir.clear();
    }

    apply(settings, section);
    return settings;
  }

  void apply_environment(Settings& settings) {
    for (const Setting& setting : setting_table()) {
      if (const std::string* value = find_value(environment_, setting.variable())) {
        settings.origins[std::string(setting.key)] = Settings::Origin::Environment;
        set(settings, setting, *value, "the environment");
      }
    }
  }

  void warn(const std::string& warning) {
    if (config_.warnings.size() < kMostWarnings) {
      add_unique(config_.warnings, warning);
    }
  }

 private:
  void apply(Settings& settings, const ShellFile::Section& section) {
    for (const Assignment& assignment : section.assignments) {
      const std::string where = fmt::format("{}:{}", config_.path, assignment.line);
      if (const Setting* setting = find_setting(assignment.name)) {
        settings.origins[std::string(setting->key)] = Settings::Origin::File;
        set(settings, *setting, assignment.value, where);
        continue;
      }
      // As in a shell, a variable that came from the environment stays exported.
      const bool exported = assignment.exported || environment_.contains(assignment.name) ||
                            settings.exported.contains(assignment.name) ||
                            assignment.name == "PATH";
      if (exported) {
        settings.exported[assignment.name] = assignment.value;
      }
      if (!assignment.used) {
        note_if_misspelt(settings, assignment.name, exported, where);
      }
    }

    if (section.skipped_text.empty()) return;
    for (const Setting& setting : setting_table()) {
      // A line that only uses the setting does not set it.
      if (contains(replace_all(section.skipped_text, fmt::format("${}", setting.key), ""),
                   setting.key)) {
        play_safe(settings, setting);
      }
    }
  }

  // The user has tried to give this setting.
  void play_safe(Settings& settings, const Setting& setting) {
    if (setting.safe_value.empty()) return;
    warn(fmt::format("{}: {} could not be read; using {}", config_.path, setting.key,
                     store_fallback(settings, setting, home_)));
  }

  void set(Settings& settings, const Setting& setting, std::string_view value,
           std::string_view where) {
    const auto expected = store_value(settings, setting, value, home_);
    if (!expected) return;
    warn(fmt::format("{}: {} must be {}, not \"{}\"; using {}", where, setting.key, *expected,
                     excerpt(value), store_fallback(settings, setting, home_)));
  }

  // An exported variable may be meant for ssh, so it gets a warning only when it is nearly a key.
  void note_if_misspelt(Settings& settings, std::string_view name, bool exported,
                        std::string_view where) {
    constexpr size_t kLongestName = 64;
    if (config_.warnings.size() >= kMostWarnings) return;

    std::vector<std::string_view> keys;
    for (const Setting& setting : setting_table()) {
      keys.push_back(setting.key);
    }
    const std::string typed = to_upper(name.substr(0, kLongestName));
    const std::string_view closest = closest_match(typed, keys);
    const bool is_nearly_a_key = typed.size() > 6 && edit_distance(typed, closest) <= 2;
    if (!exported || is_nearly_a_key) {
      warn(fmt::format("{}: unknown setting {}; did you mean {}?", where,
                       ellipsize(name, kLongestName), closest));
    }
    if (is_nearly_a_key && !settings.origins.contains(std::string(closest))) {
      play_safe(settings, *find_setting(closest));
    }
  }

  Config& config_;
  const os::Environment& environment_;
  std::string home_;
};

}  // namespace

Config read_config(std::string_view text, const std::string& path,
                   const os::Environment& environment) {
  Config config{.path = path};
  SettingsLoader loader(config, environment);
  const ShellFile file = read_shell_file(text, environment);
  for (const auto& skipped : file.skipped_lines) {
    loader.warn(fmt::format("{}:{}: line skipped: {}", path, skipped.line, skipped.cause));
  }

  Settings top_level = loader.load_top_level(file.sections.front());
  top_level.file_digest = digest(text);
  for (size_t i = 1; i < file.sections.size(); ++i) {
    config.clusters.push_back(loader.load_section(file.sections[i], top_level));
  }

  // The top level is a cluster too when it has a source that no section has taken over.
  const bool taken_over = std::ranges::any_of(config.clusters, [&](const Settings& settings) {
    return have_same_source(settings, top_level);
  });
  if (config.clusters.empty() || (top_level.has_source() && !taken_over)) {
    config.clusters.insert(config.clusters.begin(), top_level);
  }

  for (Settings& settings : config.clusters) {
    loader.apply_environment(settings);
  }
  return config;
}

std::string config_path() {
  const std::string chosen = os::get_env("CLUSTER_WIDGET_CONF").value_or("");
  return chosen.empty() ? os::home_dir() + "/.config/cluster-widget/config" : chosen;
}

Config load_config() {
  const std::string path = config_path();
  const std::string stamp = os::file_stamp(path);
  const auto text = os::read_file(path, kLargestConfig);
  const std::error_code error = os::last_error();
  const std::string cause = os::why_unread(kLargestConfig);

  Config config = read_config(text.value_or(""), path, os::current_environment());
  config.found = text.has_value();
  config.stamp = stamp;
  const bool absent =
      error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
  if (!text && !absent) {
    config.refusal = fmt::format("Cannot use the config file {}: {}", path, cause);
    // It may ask for a longer history than the default.
    Retention& retention = config.clusters.front().retention;
    if (!retention.is_given) {
      retention.span = days(0);
    }
  }
  return config;
}

}  // namespace cs
