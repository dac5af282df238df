#pragma once

#include <vector>

#include "cluster_search.h"
#include "cluster_status/model/fit.h"
#include "cluster_status/model/request.h"

namespace cs {

/// Up to three other requests that start sooner than one that does not fit. `fit` has its
/// rejections, with their hints.
std::vector<Alternative> find_alternatives(ClusterSearch& search, const Request& request,
                                           const Fit& fit);

}  // namespace cs
