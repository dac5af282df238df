#include "window.h"

#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"

namespace cs::commands {

// macOS opens a terminal for a file that ends in .command, and asks for no permission.
void run_in_new_window(const refresh::ChosenClusters& clusters, std::string_view name,
                       const std::vector<std::string>& arguments) {
  const refresh::Cluster& cluster = clusters.first();
  std::vector<std::string> words{"env", "CLUSTER_WIDGET_CONF=" + clusters.config.path,
                                 os::own_path()};
  append(words, arguments);
  if (cluster.settings.demo) {
    words.emplace_back("--demo");
  }
  if (cluster.place > 0) {
    append(words, {"--cluster", std::to_string(cluster.place)});
  }

  const std::string path = fmt::format("{}/{}.command", cluster.settings.cache_dir, name);
  os::make_dirs(cluster.settings.cache_dir);
  if (const std::error_code error = os::replace_file(
          path, {"#!/bin/sh\nrm -f -- \"$0\"\nexec ", shell_line(words), "\n"}, 0700)) {
    throw std::runtime_error(fmt::format("Cannot write {}: {}", path, error.message()));
  }

  const os::ProcessResult result =
      os::run({.argv = {"open", "-a", "Terminal", path}, .env = cluster.settings.exported});
  if (!result.ok()) {
    throw std::runtime_error(fmt::format("Cannot open Terminal: {}", result.cause()));
  }
}

}  // namespace cs::commands
