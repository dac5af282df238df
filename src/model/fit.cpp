#include "cluster_status/model/fit.h"

#include <set>

#include "cluster_status/model/availability.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"
#include "placement.h"

namespace cs {
namespace {

using Nodes = std::vector<const Node*>;

// One way to spell the GPUs that the user asked for.
struct Spelling {
  std::string type, feature;
  bool whole_cards = false;
};

// Whether `part` stands in `name` between separators: a100 in nvidia_a100-sxm4, but l40 not in l40s.
bool names_part(View name, View part) {
  const auto padded = [](View text) {
    std::string out = lower(text);
    std::replace_if(
        out.begin(), out.end(), [](char c) { return !is_alpha(c) && !is_digit(c) && c != '.'; }, '_');
    return "_" + out + "_";
  };
  return contains(padded(name), padded(part));
}

std::vector<Spelling> spellings(const Request& request, const Nodes& nodes) {
  if (!request.wants_gpus()) return {{}};
  const View want = request.gpu_type;
  Strings whole;
  Strings slices;
  std::set<std::pair<std::string, std::string>> by_feature;
  for (const Node* node : nodes) {
    for (const auto& group : node->gpu_groups) {
      // A slice answers only to a name that says which slice.
      const bool matches = names_part(group.type, want) && (!group.mig || contains(want, "g."));
      if (!group.type.empty() && (want.empty() || matches)) add_unique(group.mig ? slices : whole, group.type);
      if (want.empty() || group.mig ||
          node->gpu_groups.size() >
              1 + static_cast<size_t>(std::count_if(node->gpu_groups.begin(), node->gpu_groups.end(),
                                                    [](const GpuGroup& other) { return other.mig; })))
        continue;
      for (const auto& feature : split_list(node->features)) {
        if (!matches && names_part(feature, want)) by_feature.emplace(group.type, feature);
      }
    }
  }
  if (has(whole, want)) whole = {std::string(want)};
  std::vector<Spelling> found;
  for (const auto& type : whole) found.push_back({type, ""});
  for (const auto& [type, feature] : by_feature) found.push_back({type, feature, type.empty()});
  if (want.empty() && slices.empty()) found.emplace_back();
  for (const auto& type : slices) found.push_back({type, ""});
  if (want.empty() && !slices.empty()) found.emplace_back();
  return found;
}

std::optional<Int> time_limit(const Request& request, const Partition& partition,
                              const std::vector<const Limit*>& limits) {
  if (request.time) return request.time == kUnlimited ? std::nullopt : request.time;
  std::optional<Int> seconds = partition.default_time ? partition.default_time : partition.max_time;
  // A job with no time of its own is cut to what the account or QOS allows.
  for (const Limit* limit : limits) {
    if (limit->resource == "minutes" && !partition.default_time)
      seconds = std::min(seconds.value_or(limit->cap * kMinute), limit->cap * kMinute);
  }
  return seconds;
}

std::string partition_rule(const Attempt& attempt, const Ticket& ticket) {
  const Partition& partition = *attempt.partition;
  const Request& request = attempt.request;
  const Qos* qos = named(attempt.snapshot->qos, ticket.qos);
  const bool exempt = qos != nullptr && qos->beats_partition_time;
  if (partition.max_time && !exempt && attempt.seconds.value_or(*partition.max_time + 1) > *partition.max_time)
    return "its time limit is " + clock_text(*partition.max_time);
  if (partition.max_nodes && request.min_nodes.value_or(1) > *partition.max_nodes)
    return fill("it allows at most {} node{} a job", *partition.max_nodes, *partition.max_nodes == 1 ? "" : "s");
  if (request.min_nodes && *request.min_nodes < partition.min_nodes)
    return fill("it wants at least {} nodes a job", partition.min_nodes);
  if (partition.needs_reservation && attempt.reservation == nullptr) return "it takes jobs only in a reservation";
  return "";
}

class Search {
 public:
  Search(const Snapshot& snapshot, const Partition& partition, Nodes nodes)
      : snapshot_(snapshot), partition_(partition), nodes_(std::move(nodes)) {}

  // The first way in which it fits; else the reason that the first, plainest way does not.
  std::optional<FitOption> run(const Request& request, std::string& reason, bool allow_planned = false) const {
    const Admission admission = admit(snapshot_, partition_, request.account, request.qos);
    const auto ways = spellings(request, nodes_);
    reason = !partition_.open            ? "the partition is closed"
             : admission.tickets.empty() ? admission.refusal
             : admission.doubtful
                 ? "it admits only some accounts or QOS, and yours are unknown: name them with -A and -q"
             : ways.empty() ? fill("it has no {} GPUs", request.gpu_type)
                            : "";
    if (!reason.empty()) return std::nullopt;
    for (const Reservation* reservation : reservations(request)) {
      for (const auto& ticket : admission.tickets) {
        if (reservation != nullptr && !may_use(snapshot_, *reservation, ticket)) continue;
        for (const auto& way : ways) {
          std::string cause;
          if (auto option = attempt(request, ticket, way, reservation, allow_planned, cause)) return option;
          if (reason.empty()) reason = cause;
        }
      }
    }
    if (reason.empty()) reason = fill("reservation {} is not active here, or not for you", request.reservation);
    return std::nullopt;
  }

  bool fits(const Request& request, bool allow_planned = false) const {
    std::string reason;
    return run(request, reason, allow_planned).has_value();
  }

  // The nearest requests that do fit, in words.
  Strings hints(const Request& request) const {
    Strings found;
    for (const auto& [seconds, why] : shorter_times(request)) {
      Request shorter = request;
      shorter.time = seconds;
      if (!fits(shorter)) continue;
      found.push_back(fill("fits with -t {}{}{}", seconds < kHour ? "0:" : "",
                           seconds < 10 * kMinute ? "0" + clock_text(seconds) : clock_text(seconds), why));
      break;
    }
    if (const Int count = largest(request, request.gpus ? &Request::gpus : &Request::gpus_per_node)) {
      found.push_back(fill("{} {}{}", count, count == 1 ? "GPU fits" : "GPUs fit",
                           !request.gpus && request.min_nodes.value_or(1) > 1 ? " on each node" : ""));
    }
    if (const Int cpus = largest(request, &Request::cpus_per_task)) found.push_back(fill("fits with -c {}", cpus));
    if (const Int mem = largest(request, &Request::mem)) found.push_back(fill("fits with --mem={}M", mem));
    if (const Int nodes = largest(request, &Request::min_nodes)) found.push_back(fill("fits with -N {}", nodes));
    if (fits(request, true)) found.emplace_back("may backfill if short");
    return found;
  }

  // Whether it fits once the jobs whose limits end by `time` are gone; with no time, once all are.
  bool fits_later(const Request& request, std::optional<Int> time) const {
    std::map<View, Node> copies;
    for (const Node* node : nodes_) {
      Node& copy = copies.emplace(node->name, *node).first->second;
      copy.planned = copy.completing = false;
      if (!time) release(copy, nullptr, 1);
    }
    for (const auto& job : snapshot_.all_jobs) {
      if (!time || !holds_resources(job.state) || !job.end || *job.end > *time) continue;
      const Strings names = expand_hosts(job.nodes);
      for (const auto& name : names) {
        if (const auto found = copies.find(name); found != copies.end()) release(found->second, &job, count_of(names));
      }
    }
    Nodes later;
    for (const auto& [name, node] : copies) later.push_back(&node);
    return Search(snapshot_, partition_, later).fits(request);
  }

  std::optional<Int> free_at(const Request& request) const {
    std::vector<Int> ends;
    for (const auto& job : snapshot_.all_jobs) {
      if (job.end && holds_resources(job.state)) ends.push_back(*job.end);
    }
    std::sort(ends.begin(), ends.end());
    const auto first =
        std::partition_point(ends.begin(), ends.end(), [&](Int end) { return !fits_later(request, end); });
    return first == ends.end() ? std::nullopt : std::optional(*first);
  }

 private:
  // Takes a job's even share off a node; without a job, empties it.
  static void release(Node& node, const Job* job, Int node_count) {
    const auto share = [&](View resource, Int held) {
      return job == nullptr ? held : std::min(held, job->amount(resource).value_or(0) / node_count);
    };
    node.cpu_used -= share("cpu", node.cpu_used);
    node.mem_allocated -= share("mem", node.mem_allocated);
    Int gpus = node.cpu_used == 0 ? node.gpu_used() : share("gpu", node.gpu_used());
    for (auto& group : node.gpu_groups) {
      const Int freed = std::min(gpus, group.used);
      gpus -= freed;
      group.used_at_most = group.used -= freed;
    }
    if (node.cpu_used > 0) return;
    node.busy = false;
    node.mem_allocated = 0;
    node.owner.clear();
    node.label.clear();
  }

  std::vector<const Reservation*> reservations(const Request& request) const {
    std::vector<const Reservation*> usable;
    if (request.reservation.empty()) usable.push_back(nullptr);
    for (const auto& reservation : snapshot_.reservations) {
      const bool wanted =
          request.reservation.empty() ? !reservation.maintenance : reservation.name == request.reservation;
      if (wanted && reservation.start <= snapshot_.now && snapshot_.now < reservation.end)
        usable.push_back(&reservation);
    }
    return usable;
  }

  std::optional<FitOption> attempt(const Request& request, const Ticket& ticket, const Spelling& way,
                                   const Reservation* reservation, bool allow_planned, std::string& cause) const {
    const auto limits = limits_for(snapshot_, partition_, ticket);
    Attempt attempt{&snapshot_,      &partition_,  &nodes_,
                    request,         reservation,  time_limit(request, partition_, limits),
                    way.whole_cards, allow_planned};
    Request& settled = attempt.request;
    settled.partitions = {partition_.name};
    settled.gpu_type = way.type;
    if (!way.feature.empty())
      settled.constraint = request.constraint.empty() ? way.feature : request.constraint + "&" + way.feature;
    settled.account = ticket.name_account ? ticket.account : "";
    settled.qos = ticket.name_qos ? ticket.qos : "";
    if (reservation != nullptr) settled.reservation = reservation->name;
    // With no time at all, Slurm may give the job its QOS's longest, and then find that too long for the partition.
    const auto longer = [&](const Limit* limit) {
      return limit->resource == "minutes" && limit->cap * kMinute > partition_.max_time;
    };
    if (!request.time && !partition_.default_time && partition_.max_time && any(limits, longer))
      settled.time = attempt.seconds;

    cause = partition_rule(attempt, ticket);
    if (cause.empty() && reservation != nullptr &&
        (!attempt.seconds || snapshot_.now + *attempt.seconds > reservation->end))
      cause = fill("reservation {} ends before the job would", reservation->name);
    if (!cause.empty()) return std::nullopt;
    Placement placement = place(attempt);
    cause = placement.nodes.empty() ? placement.cause : broken_limit(limits, placement, attempt.seconds);
    const auto most_memory = defaults_for(snapshot_, partition_).max_mem_per_node;
    if (cause.empty() && most_memory && placement.per_node["mem"] > *most_memory)
      cause = fill("it allows at most {} of memory a node", memory_text(*most_memory));
    if (!cause.empty()) return std::nullopt;
    return FitOption{settled,           placement.nodes, placement.mig, partition_.preempts, placement.free_gpus,
                     partition_.pending};
  }

  // The times at which something changes, longest first, a little short of each.
  std::map<Int, std::string, std::greater<>> shorter_times(const Request& request) const {
    std::map<Int, std::string, std::greater<>> times;
    if (partition_.max_time) times[*partition_.max_time] = "";
    for (const auto& ticket : admit(snapshot_, partition_, request.account, request.qos).tickets) {
      for (const Limit* limit : limits_for(snapshot_, partition_, ticket)) {
        if (limit->resource == "minutes") times[limit->cap * kMinute] = "";
      }
    }
    for (const auto& reservation : snapshot_.reservations) {
      const bool coming = reservation.start > snapshot_.now;
      const Int left = (coming ? reservation.start : reservation.end) - snapshot_.now - kMinute;
      const Int step = left >= 10 * kMinute ? 5 * kMinute : kMinute;
      if (left >= step)
        times[left / step * step] = !coming                   ? ", in reservation " + reservation.name
                                    : reservation.maintenance ? ", before maintenance"
                                                              : ", before reservation " + reservation.name;
    }
    std::erase_if(times,
                  [&](const auto& entry) { return request.time.value_or(0) > 0 && entry.first >= *request.time; });
    return times;
  }

  // The largest smaller value of one field with which it fits, or 0.
  Int largest(Request request, std::optional<Int> Request::*field) const {
    Int low = 0;
    for (Int high = (request.*field).value_or(0) - 1; low < high;) {
      const Int middle = (low + high + 1) / 2;
      request.*field = middle;
      if (field == &Request::min_nodes) request.max_nodes.reset();
      fits(request) ? low = middle : high = middle - 1;
    }
    return low;
  }

  const Snapshot& snapshot_;
  const Partition& partition_;
  Nodes nodes_;
};

auto preference(const FitOption& option) {
  const Request& request = option.request;
  return std::tuple(option.mig, option.preempts, !request.reservation.empty(), !request.qos.empty(),
                    !request.account.empty(), option.nodes.size(), option.pending > 0, -option.free_gpus);
}

}  // namespace

Fit find_fit(const Snapshot& snapshot, const Request& request, const Strings& shown) {
  Fit fit;
  const Strings& wanted = request.partitions.empty() ? shown : request.partitions;
  std::vector<Nodes> members(snapshot.partitions.size());
  for (const auto& node : snapshot.nodes) {
    for (const size_t index : node.partitions) members[index].push_back(&node);
  }
  for (size_t i = 0; i < members.size(); ++i) {
    const Partition& partition = snapshot.partitions[i];
    if (!wanted.empty() && !has(wanted, partition.name)) continue;
    if (request.wants_gpus() && !any(members[i], [](const Node* node) { return !node->gpu_groups.empty(); })) {
      fit.rejected.push_back({partition.name, "it has no GPUs"});
      continue;
    }
    const Search search(snapshot, partition, members[i]);
    FitRejection rejection{partition.name, ""};
    if (auto option = search.run(request, rejection.reason)) {
      fit.options.push_back(std::move(*option));
      continue;
    }
    for (const auto& hint : search.hints(request)) rejection.reason += "; " + hint;
    rejection.busy = search.fits_later(request, std::nullopt) && !search.fits_later(request, 0);
    if (rejection.busy) rejection.free_at = search.free_at(request);
    fit.rejected.push_back(std::move(rejection));
  }
  for (const auto& name : request.partitions) {
    if (named(snapshot.partitions, name) == nullptr)
      fit.rejected.push_back({name, "no such partition is visible to you"});
  }
  std::stable_sort(fit.options.begin(), fit.options.end(),
                   [](const FitOption& a, const FitOption& b) { return preference(a) < preference(b); });
  return fit;
}

}  // namespace cs
