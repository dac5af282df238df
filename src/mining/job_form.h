// The parameters that choose jobs in the server's addresses, and the form for them.

#pragma once

#include <string>
#include <vector>

#include "cluster_status/history/records.h"
#include "cluster_status/html/form.h"
#include "cluster_status/mining/mining_parameters.h"
#include "cluster_status/web/query.h"

namespace cs::mining {

/// Those that say which jobs, and whether with their names.
std::vector<std::string> filter_parameter_names();
/// Those, and the ones that say how to mine them.
std::vector<std::string> mining_parameter_names();

/// A bad value becomes a mistake of the query, and is left out.
MiningParameters read_mining_parameters(web::Query& query);

/// With pseudonyms, it lists no users or accounts.
std::vector<html::Field> filter_fields(const history::JobNames& names, bool pseudonyms);
std::vector<html::Field> method_fields();

}  // namespace cs::mining
