#include "cluster_status/config/settings.h"

#include <cerrno>

#include "cluster_status/os/files.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "shell_syntax.h"

namespace cs {
namespace {

using Form = Setting::Form;
constexpr size_t kMostWarnings = 20;

std::string home_of(const os::Environment& environment) {
  const auto home = environment.find("HOME");
  return home != environment.end() && !home->second.empty() ? home->second : os::home_dir();
}

// Returns what the value should have been, or "".
std::string store(Settings& settings, const Setting& setting, View text, View home) {
  text = trim(text).empty() ? setting.fallback : trim(text);
  if (const auto* flag = std::get_if<bool Settings::*>(&setting.field)) {
    const bool on = one_of(lower(text), {"1", "yes", "true", "on", "y"});
    if (!on && !one_of(lower(text), {"0", "no", "false", "off", "n"})) return "1 or 0";
    settings.** flag = on;
  } else if (const auto* number = std::get_if<Int Settings::*>(&setting.field)) {
    const bool seconds = setting.form == Form::Seconds;
    const auto value = seconds && !contains(text, "-") ? parse_span(replace_all(text, " ", "")) : to_int(text);
    if (!value || *value < setting.least || *value > setting.most)
      return fill("a whole number{} from {} to {}", seconds ? " of seconds" : "", setting.least, setting.most);
    settings.** number = *value;
  } else if (const auto* list = std::get_if<Strings Settings::*>(&setting.field)) {
    settings.** list = split_words(replace_all(replace_all(text, "，", " "), ",", " "));
  } else {
    std::string value(text);
    if (setting.form == Form::Path && (text == "~" || text.starts_with("~/"))) value.replace(0, 1, home);
    if (setting.form == Form::Language) value = lower(text.substr(0, text.find_first_of("_-")));
    if (setting.form == Form::Language && !one_of(value, {"en", "zh", "auto"})) return "en, zh or auto";
    settings.*std::get<std::string Settings::*>(setting.field) = value;
  }
  return "";
}

const Setting* setting_named(View name) {
  skip(name, "CLUSTER_STATUS_");
  for (const auto& setting : setting_table()) {
    if (setting.key == name) return &setting;
  }
  return nullptr;
}

class Loader {
 public:
  Loader(Config& config, const os::Environment& environment)
      : config_(config), environment_(environment), home_(home_of(environment)) {}

  Settings defaults() const {
    Settings settings;
    for (const auto& setting : setting_table()) store(settings, setting, "", home_);
    return settings;
  }

  void apply(Settings& settings, const std::vector<Assignment>& assignments) {
    for (const auto& assignment : assignments) {
      const std::string where = fill("{}:{}", config_.path, assignment.line);
      if (const Setting* setting = setting_named(assignment.name)) {
        set(settings, *setting, assignment.value, where);
        continue;
      }
      // As in a shell, a variable that came from the environment stays exported.
      const bool exported = assignment.exported || environment_.contains(assignment.name) ||
                            settings.exported.contains(assignment.name) || assignment.name == "PATH";
      if (exported) settings.exported[assignment.name] = assignment.value;
      check_unknown(assignment, exported || assignment.used, where);
    }
  }

  void apply_environment(Settings& settings) {
    for (const auto& setting : setting_table()) {
      if (const auto found = environment_.find(setting.variable()); found != environment_.end())
        set(settings, setting, found->second, "the environment");
    }
  }

  void warn(const std::string& warning) {
    if (config_.warnings.size() < kMostWarnings) add_unique(config_.warnings, warning);
  }

 private:
  void set(Settings& settings, const Setting& setting, View value, const std::string& where) {
    settings.origins[std::string(setting.key)] = where;
    const std::string wanted = store(settings, setting, value, home_);
    if (wanted.empty()) return;
    store(settings, setting, "", home_);
    warn(fill("{}: {} must be {}, not \"{}\"; using {}", where, setting.key, wanted, cut(printable(value), 40),
              setting.fallback));
  }

  void check_unknown(const Assignment& assignment, bool has_a_use, const std::string& where) {
    if (config_.warnings.size() >= kMostWarnings) return;
    const std::string name = upper(View(assignment.name).substr(0, 64));
    const auto distance = [&](const Setting& setting) { return edit_distance(name, setting.key); };
    const auto nearest =
        std::min_element(setting_table().begin(), setting_table().end(),
                         [&](const Setting& a, const Setting& b) { return distance(a) < distance(b); });
    if (!has_a_use || (!assignment.used && distance(*nearest) <= 2 && name.size() > 6))
      warn(fill("{}: unknown setting {}; did you mean {}?", where, cut(assignment.name, 64), nearest->key));
  }

  Config& config_;
  const os::Environment& environment_;
  std::string home_;
};

}  // namespace

std::string Settings::id() const {
  for (const auto* name : {&section, &cluster_name, &ssh_host}) {
    if (!name->empty()) return *name;
  }
  return simulated() ? "mock" : "local";
}

Config read_config(View text, const std::string& path, const os::Environment& environment) {
  Config config;
  config.path = path;
  Loader loader(config, environment);
  const ShellFile file = read_shell_file(text, environment);
  for (const auto& [line, cause] : file.problems) loader.warn(fill("{}:{}: line skipped: {}", path, line, cause));
  Settings top = loader.defaults();
  top.file_digest = digest(text);
  loader.apply(top, file.sections[0].assignments);

  bool top_is_cluster = top.has_source();
  for (size_t i = 1; i < file.sections.size(); ++i) {
    Settings settings = top;
    settings.section = settings.cluster_name = file.sections[i].name;
    const auto sets = [&](View key) { return named(file.sections[i].assignments, key) != nullptr; };
    if (sets("SSH_HOST")) settings.local = false;
    if (sets("SSH_HOST") || sets("LOCAL")) settings.mock_dir.clear();
    loader.apply(settings, file.sections[i].assignments);
    if (settings.ssh_host == top.ssh_host && settings.local == top.local && settings.mock_dir == top.mock_dir)
      top_is_cluster = false;
    config.clusters.push_back(std::move(settings));
  }
  if (top_is_cluster || config.clusters.empty()) config.clusters.insert(config.clusters.begin(), top);
  for (auto& settings : config.clusters) loader.apply_environment(settings);
  return config;
}

std::string config_path() {
  const std::string chosen = os::env("CLUSTER_WIDGET_CONF").value_or("");
  return chosen.empty() ? os::home_dir() + "/.config/cluster-widget/config" : chosen;
}

Config load_config() {
  const std::string path = config_path();
  const auto text = os::read_file(path, kLargestConfig);
  const int error = text ? 0 : errno;
  const std::string cause = error == EFBIG ? "it is larger than 1 MB" : os::last_error();
  Config config = read_config(text.value_or(""), path, os::environment());
  config.found = text.has_value();
  if (error != 0 && error != ENOENT && error != ENOTDIR)
    config.refusal = fill("Cannot use the config file {}: {}", path, cause);
  return config;
}

}  // namespace cs
