// Which row of the table `clusters` a host stands for. One cluster may go by several hosts.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/history/store.h"
#include "database.h"

namespace cs::history {

struct ClusterRow {
  int64_t id = 0;
  std::string host;
  std::string title;
  /// The first row that has the same address, which may be this one. A file has twins where both
  /// were recorded before they were known to be the same.
  int64_t first_twin = 0;
};

std::optional<int64_t> find_cluster(Database& database, std::string_view host,
                                    const AddressOf& address_of);
int64_t find_or_add_cluster(Database& database, const ClusterName& cluster,
                            const AddressOf& address_of);

/// The rows of that host's cluster, or with an empty host all.
std::vector<ClusterRow> cluster_rows(Database& database, std::string_view host,
                                     const AddressOf& address_of);

}  // namespace cs::history
