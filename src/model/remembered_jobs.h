#pragma once

#include "cluster_status/model/job.h"

namespace cs {

/// Gives a job what only our memory of it tells: its files, and its error line.
void add_remembered_facts(const Job& remembered, Job& job);

}  // namespace cs
