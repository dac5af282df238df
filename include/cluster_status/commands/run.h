#pragma once

#include "cluster_status/text/strings.h"

namespace cs::commands {

/// The whole program. Returns the exit status.
int run(Strings arguments);

}  // namespace cs::commands
