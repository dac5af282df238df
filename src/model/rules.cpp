#include "cluster_status/model/rules.h"

#include <algorithm>

#include "cluster_status/text/collections.h"

namespace cs {

bool Partition::answers_to(const std::vector<std::string>& names) const {
  return contains(names, name) || std::ranges::any_of(routes, [&](const Route& route) {
           return contains(names, route.name);
         });
}

const Route* Partition::route_for(const std::vector<std::string>& names) const {
  if (!needs_route && contains(names, name)) return nullptr;
  for (const Route& route : routes) {
    if (contains(names, route.name)) return &route;
  }
  return needs_route && !routes.empty() ? &routes.front() : nullptr;
}

}  // namespace cs
