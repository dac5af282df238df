#include "cluster_status/config/front_ends.h"

#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

bool is_our_front_end(const std::string& path) {
  const bool is_script =
      path.ends_with(".jsx") || path.ends_with(".sh") || path.ends_with(".coffee");
  if (!is_script || !os::is_regular_file(path)) return false;
  return contains(os::read_file(path, os::kMebibyte).value_or(""), "cluster-status");
}

}  // namespace

std::string ubersicht_widget_folder() {
  return os::home_dir() + "/Library/Application Support/Übersicht/widgets";
}

std::string swiftbar_plugin_folder() {
  const os::ProcessResult result =
      os::run({.argv = {"defaults", "read", "com.ameba.SwiftBar", "PluginDirectory"}});
  if (!result.ok()) return "";
  std::string folder(trim(result.out));
  if (folder.starts_with('~')) {
    folder.replace(0, 1, os::home_dir());
  }
  return folder;
}

std::vector<std::string> find_front_ends(const std::string& folder) {
  if (!os::is_dir(folder)) return {};
  std::vector<std::string> found = os::glob(folder + "/*");
  append(found, os::glob(folder + "/*/*"));
  std::erase_if(found, [](const std::string& path) { return !is_our_front_end(path); });
  return found;
}

}  // namespace cs
