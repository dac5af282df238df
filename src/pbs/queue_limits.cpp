#include "queue_limits.h"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "values.h"

namespace cs::pbs {
namespace {

using Scope = Limit::Scope;
using Measure = Limit::Measure;

struct LimitedResource {
  std::string_view name;
  const char* ours;
};

constexpr auto kLimitedResources = std::to_array<LimitedResource>({
    {"ngpus", resource::kGpu},
    {"ncpus", resource::kCpu},
    {"mem", resource::kMemory},
    {"nodect", resource::kNode},
});

// The value for "u:alice" in "[u:PBS_GENERIC=2],[u:alice=4]".
std::string_view value_for(std::string_view list, std::string_view whom) {
  while (!list.empty()) {
    take_until(list, '[');
    std::string_view value = take_until(list, ']');
    if (trim(take_until(value, '=')) == whom) return trim(value);
  }
  return {};
}

/// Reads those of one queue, or of the server.
class LimitReader {
 public:
  LimitReader(const Record& record, std::string_view partition, std::string_view user,
              std::vector<Limit>& limits)
      : record_(record), partition_(partition), user_(user), limits_(limits) {}

  void read_shared_limits() {
    const std::string_view states = record_["state_count"];
    const int64_t running = count_in_states(states, "Running");
    const int64_t queued = running + count_in_states(states, "Queued") +
                           count_in_states(states, "Held") + count_in_states(states, "Waiting");
    const Limit of_running{.measure = Measure::RunningJobs, .used = running};
    add_list(of_running, record_["max_run"]);
    add(of_running, Scope::PerUser, record_["max_user_run"]);
    add(of_running, Scope::Group, record_["max_running"]);
    const Limit of_submitted{.measure = Measure::SubmittedJobs, .used = queued};
    add_list(of_submitted, record_["max_queued"]);
    add(of_submitted, Scope::Group, record_["max_queuable"]);

    for (const auto& [name, ours] : kLimitedResources) {
      Limit limit{.resource = ours};
      limit.used = parse_amount(limit, value_of("resources_assigned", name)).value_or(0);
      add_list(limit, value_of("max_run_res", name));
      add(limit, Scope::PerUser, value_of("max_user_res", name));
      add(limit, Scope::Group, value_of("resources_available", name));
    }
  }

  /// Leaves out those that `stronger` has too.
  void read_limits_of_one_job(const Record& stronger) {
    for (const auto& [name, ours] : kLimitedResources) {
      if (stronger[fmt::format("resources_max.{}", name)].empty()) {
        add({.resource = ours}, Scope::PerJob, value_of("resources_max", name));
      }
      add({.resource = ours}, Scope::MinPerJob, value_of("resources_min", name));
    }
    if (const auto least = parse_walltime(record_["resources_min.walltime"])) {
      add({.measure = Measure::WallMinutes}, Scope::MinPerJob, std::to_string(*least / 1min));
    }
  }

 private:
  std::string_view value_of(std::string_view attribute, std::string_view resource) const {
    return record_[fmt::format("{}.{}", attribute, resource)];
  }

  static std::optional<int64_t> parse_amount(const Limit& limit, std::string_view text) {
    return limit.resource == resource::kMemory ? parse_size(text) : parse_count(text);
  }

  // A user's own entry takes the place of the one for everybody.
  void add_list(const Limit& limit, std::string_view list) {
    add(limit, Scope::PerUser,
        first_non_empty(
            {value_for(list, fmt::format("u:{}", user_)), value_for(list, "u:PBS_GENERIC")}));
    add(limit, Scope::Group, value_for(list, "o:PBS_ALL"));
  }

  void add(Limit limit, Scope scope, std::string_view value) {
    const auto cap = parse_amount(limit, value);
    if (!cap) return;
    limit.scope = scope;
    limit.cap = *cap;
    limit.holder = {.kind = scope == Scope::PerUser ? LimitHolder::Kind::UserInPartition
                                                    : LimitHolder::Kind::Partition,
                    .partition = std::string(partition_)};
    if (scope != Scope::Group) {
      limit.used = 0;
    }
    limits_.push_back(std::move(limit));
  }

  const Record& record_;
  std::string_view partition_;
  std::string_view user_;
  std::vector<Limit>& limits_;
};

}  // namespace

std::vector<Limit> read_limits(const Record& queue, const Record& server, std::string_view user) {
  std::vector<Limit> limits;
  LimitReader of_queue(queue, queue.name, user, limits);
  of_queue.read_shared_limits();
  of_queue.read_limits_of_one_job({});
  LimitReader of_server(server, "", user, limits);
  of_server.read_shared_limits();
  of_server.read_limits_of_one_job(queue);
  return limits;
}

}  // namespace cs::pbs
