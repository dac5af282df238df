#include "cluster_status/config/settings.h"

#include <string_view>

#include "cluster_status/text/strings.h"

namespace cs {

std::string Settings::id() const {
  const std::string_view unnamed = is_simulated() ? "mock" : "local";
  return std::string(first_non_empty({section, cluster_name, ssh_host, unnamed}));
}

}  // namespace cs
