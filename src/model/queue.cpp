#include "cluster_status/model/queue.h"

namespace cs {

Standing standing_of(WaitCause cause, bool has_plan) {
  if (has_plan) return Standing::Competing;
  switch (cause) {
    case WaitCause::Unknown:
    case WaitCause::Resources:
    case WaitCause::Priority:
    case WaitCause::NodesUnavailable:
      return Standing::Competing;
    case WaitCause::Maintenance:
    case WaitCause::Licences:
    case WaitCause::UserLimit:
    case WaitCause::GroupLimit:
    case WaitCause::Budget:
      return Standing::HeldBack;
    default:
      return Standing::Ineligible;
  }
}

}  // namespace cs
