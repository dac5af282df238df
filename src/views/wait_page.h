// The part of `jobs ID` that tells why a job waits.

#pragma once

#include <cstdint>
#include <string>

#include "cluster_status/model/job.h"
#include "cluster_status/views/job_page.h"

namespace cs::views {

std::string wait_page_text(const JobPage& page, const Job& job, int64_t width);
void add_wait_json(ordered_json& json, const JobPage& page, const Job& job);

}  // namespace cs::views
