// What `jobs ID` prints.

#pragma once

#include <cstdint>
#include <string>

#include "cluster_status/model/job_choice.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/json.h"
#include "cluster_status/views/job_files.h"
#include "cluster_status/views/translator.h"
#include "cluster_status/views/wait_facts.h"

namespace cs::views {

struct JobPage {
  const Translator& tr;
  const Report& report;
  const ChosenJob& chosen;
  const JobFiles& files;
  /// About the job's first waiting member, if it has one.
  const WaitFacts& wait;
};

/// Prose wraps at `width`. Paths, commands and the job's own output do not, so that they can be
/// copied.
std::string job_page_text(const JobPage& page, int64_t width);
ordered_json job_page_json(const JobPage& page);

}  // namespace cs::views
