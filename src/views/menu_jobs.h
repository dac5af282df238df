#pragma once

#include <string>

#include "cluster_status/model/report.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/translator.h"
#include "menu_writer.h"

namespace cs::views {

/// The user's jobs in the menu. The report has data.
void add_job_lines(MenuWriter& menu, const Translator& tr, const Report& report,
                   const MenuStyle& style);

/// A duration for a clock that ticks in minutes.
std::string minutes_text(seconds duration);

}  // namespace cs::views
