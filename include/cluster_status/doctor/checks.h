// The checks of `doctor`, in the order in which one thing depends on another.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/refresh/clusters.h"
#include "cluster_status/text/json.h"

namespace cs::doctor {

struct Check {
  enum class Status { Ok, Note, Skip, Fail };

  Status status = Status::Ok;
  std::string name;
  std::string detail;
  std::string fix;
};

/// It asks each cluster for everything now.
std::vector<Check> run_checks(const refresh::ChosenClusters& clusters);

bool all_passed(const std::vector<Check>& checks);
std::string checks_text(const std::vector<Check>& checks);
ordered_json checks_json(const std::vector<Check>& checks);

}  // namespace cs::doctor
