#pragma once

#include "cluster_status/config/settings.h"
#include "cluster_status/text/language.h"

namespace cs::refresh {

/// UI_LANG, or else the system's language.
Language display_language(const Settings& settings);

}  // namespace cs::refresh
