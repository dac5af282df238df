#pragma once

#include <string>

#include "cluster_status/model/report.h"

namespace cs::views {

/// One short line for a status bar or a prompt: "35/100 GPUs: 10 H100, 12 A100 · jobs ✕2 ●1". It
/// has no character that tmux, a shell's prompt or Pango would act on.
std::string status_line(const Overview& overview);

}  // namespace cs::views
