#include "cluster_status/refresh/dashboard.h"

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/text/strings.h"

namespace cs::refresh {
namespace {

std::string dashboard_file(const Settings& settings) {
  return settings.cache_dir + (settings.demo ? "/dashboard-demo" : "/dashboard");
}

}  // namespace

void announce_dashboard(const Settings& settings, const std::string& url) {
  os::make_dirs(settings.cache_dir);
  os::replace_file(dashboard_file(settings), {url});
}

void withdraw_dashboard(const Settings& settings) { os::remove_file(dashboard_file(settings)); }

std::string find_dashboard(const Settings& settings) {
  const std::string path = dashboard_file(settings);
  const auto announced_at = os::modified_at(path);
  if (!announced_at || os::now_precise() - *announced_at > 3 * kAnnounceInterval) return "";
  // The address goes into the menu's parameters.
  const std::string url = os::read_file(path, 200).value_or("");
  return url.starts_with("http://") && has_only_word_characters(url, ":/.-[]") ? url : "";
}

}  // namespace cs::refresh
