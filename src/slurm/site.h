// The site's configuration, and the settings that its partitions share with it.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "cluster_status/model/policy.h"
#include "cluster_status/model/rules.h"

namespace cs::slurm {

/// `scontrol show config`.
Site read_site(std::string_view text);
/// Only the lines that `read_site` reads.
std::string without_other_settings(std::string_view config);

/// Gives a setting's text by its key, or empty.
using ValueLookup = std::function<std::string_view(std::string_view key)>;

JobDefaults read_job_defaults(const ValueLookup& value_of);
/// Such as "REQUEUE" or "GANG,SUSPEND", in either case.
PreemptionMode read_preemption_mode(std::string_view text);
/// "CPU=1.0,Mem=0.25G,GRES/gpu=2". Memory's weight comes back for one MiB.
std::map<std::string, double> read_resource_weights(std::string_view text);

}  // namespace cs::slurm
