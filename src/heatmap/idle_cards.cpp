#include "idle_cards.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

namespace cs::heatmap {
namespace {

// The recent mean of a new job's card is partly that of whoever had it before.
std::optional<double> recent_mean_of(const Square& square, sys_seconds now) {
  const bool job_is_new = square.job != nullptr && square.job->start > now - kRecentWindow;
  return job_is_new ? square.mean : square.recent;
}

// A job that is starting, ending or suspended is not expected to work.
bool is_meant_to_work(const Square& square) {
  return square.held && (square.job == nullptr || square.job->state == JobState::Running);
}

auto rank_of(int64_t idle, const Job& job) {
  return std::tuple(-idle, job.start.value_or(sys_seconds::max()), std::string_view(job.id));
}

class IdleCounter {
 public:
  void add_card(const Square& square, bool is_idle) {
    if (square.job == nullptr || square.job_may_have_another) {
      of_unknown_jobs_ += is_idle ? 1 : 0;
      return;
    }
    std::set<std::string_view> users;
    for (const Job* job : square.jobs()) {
      if (job->state != JobState::Running) continue;
      IdleJob& entry = jobs_.try_emplace(job, IdleJob{.job = job}).first->second;
      ++entry.held;
      if (!is_idle) continue;
      ++entry.idle;
      if (users.insert(job->user).second) {
        ++users_[job->user].idle;
      }
    }
  }

  int64_t of_unknown_jobs() const { return of_unknown_jobs_; }

  std::vector<IdleUser> worst_first() {
    for (const auto& [job, entry] : jobs_) {
      if (entry.idle > 0) {
        users_[job->user].jobs.push_back(entry);
      }
    }
    std::vector<IdleUser> users;
    for (auto& [name, user] : users_) {
      user.name = name;
      std::ranges::sort(user.jobs, {},
                        [](const IdleJob& job) { return rank_of(job.idle, *job.job); });
      users.push_back(std::move(user));
    }
    std::ranges::sort(
        users, {}, [](const IdleUser& user) { return rank_of(user.idle, *user.jobs.front().job); });
    return users;
  }

 private:
  std::map<const Job*, IdleJob> jobs_;
  std::map<std::string_view, IdleUser> users_;
  int64_t of_unknown_jobs_ = 0;
};

}  // namespace

IdleCards find_idle_cards(const std::vector<MapNode>& nodes, int64_t percent, sys_seconds now) {
  IdleCards found;
  IdleCounter counter;
  for (const MapNode& node : nodes) {
    for (const Square& square : node.squares) {
      if (square.is_passed_over || !is_meant_to_work(square)) continue;
      const std::optional<double> mean = recent_mean_of(square, now);
      const std::optional<double> use = std::max(mean, square.last);
      const bool is_idle = use && *use < static_cast<double>(percent);
      ++(use ? found.measured : found.unmeasured);
      found.idle += is_idle ? 1 : 0;
      found.by_one_sample += is_idle && !mean ? 1 : 0;
      counter.add_card(square, is_idle);
    }
  }
  found.users = counter.worst_first();
  found.of_unknown_jobs = counter.of_unknown_jobs();
  return found;
}

}  // namespace cs::heatmap
