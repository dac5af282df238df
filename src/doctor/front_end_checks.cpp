#include "front_end_checks.h"

#include <string>

#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::doctor {
namespace {

bool is_our_front_end(const std::string& path) {
  const bool is_script =
      path.ends_with(".jsx") || path.ends_with(".sh") || path.ends_with(".coffee");
  if (!is_script || !os::is_regular_file(path)) return false;
  return contains(os::read_file(path, os::kMebibyte).value_or(""), "cluster-status");
}

Check check_front_end(const std::string& name, const std::string& folder) {
  if (!os::is_dir(folder)) {
    return {.status = Check::Status::Skip, .name = name, .detail = "not installed here"};
  }

  std::vector<std::string> found = os::glob(folder + "/*");
  append(found, os::glob(folder + "/*/*"));
  std::erase_if(found, [](const std::string& path) { return !is_our_front_end(path); });
  if (found.empty()) {
    return {.status = Check::Status::Note,
            .name = name,
            .detail = "nothing of ours is in " + folder,
            .fix = "Run ./install.sh again."};
  }
  if (found.size() > 1) {
    return {.status = Check::Status::Note,
            .name = name,
            .detail = "more than one: " + join(found, ", "),
            .fix = "Run ./install.sh --replace-front-ends"};
  }
  return {.name = name, .detail = found.front()};
}

Check check_wrapper() {
  const std::string path = os::home_dir() + "/.config/cluster-widget/cluster-status.sh";
  if (os::is_program(path)) return {.name = "wrapper", .detail = path};
  return {.status = Check::Status::Note,
          .name = "wrapper",
          .detail = path + " is missing; the card and the menu run it",
          .fix = "Run ./install.sh"};
}

// Empty where SwiftBar has none.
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

}  // namespace

std::vector<Check> check_front_ends() {
  const std::string widgets = os::home_dir() + "/Library/Application Support/Übersicht/widgets";
  return {check_wrapper(), check_front_end("Übersicht", widgets),
          check_front_end("SwiftBar", swiftbar_plugin_folder())};
}

}  // namespace cs::doctor
