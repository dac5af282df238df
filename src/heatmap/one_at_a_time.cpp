#include "one_at_a_time.h"

#include <stdexcept>
#include <utility>

#include "cluster_status/text/collections.h"

namespace cs::heatmap {

OneAtATime::Turn::Turn(OneAtATime& line, std::string server)
    : line_(line), server_(std::move(server)) {
  using std::chrono::steady_clock;
  std::unique_lock lock(line_.mutex_);
  while (const steady_clock::time_point* asked_at = find_value(line_.asked_at_, server_)) {
    const steady_clock::time_point deadline = *asked_at + line_.patience_;
    if (steady_clock::now() >= deadline) {
      throw std::runtime_error(
          "it has not yet answered what another page asked; reload to try again");
    }
    line_.turn_ended_.wait_until(lock, deadline);
  }
  line_.asked_at_[server_] = steady_clock::now();
}

OneAtATime::Turn::~Turn() {
  const std::lock_guard guard(line_.mutex_);
  line_.asked_at_.erase(server_);
  line_.turn_ended_.notify_all();
}

}  // namespace cs::heatmap
