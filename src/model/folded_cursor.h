#pragma once

#include <span>

#include "cluster_status/model/folded_jobs.h"

namespace cs {

/// Looks up rising keys in one pass through a list, which must stay as it is meanwhile.
class FoldedCursor {
 public:
  explicit FoldedCursor(const FoldedJobs& folded) : rest_(folded.jobs) {}

  bool reaches(JobKey key) {
    while (!rest_.empty() && rest_.front().key < key) {
      rest_ = rest_.subspan(1);
    }
    return !rest_.empty() && rest_.front().key == key;
  }

 private:
  std::span<const FoldedJob> rest_;
};

}  // namespace cs
