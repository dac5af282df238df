// Made-up queues, and asking `fit` about them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/fit_reasons.h"
#include "support/snapshots.h"

namespace cs {

/// A waiting job in partition gpu, unless its fields say otherwise. Its plan is that long after
/// `kNow`.
struct Waiting {
  std::string partition = "gpu";
  std::string user = "bob";
  std::string id = "1";
  std::string qos = "normal";
  int64_t priority = 1000;
  seconds limit = 24h;
  std::string plan_nodes;
  std::optional<seconds> plan_in;
  std::string reason = "Priority";

  std::string row() const {
    const std::string start = plan_in ? std::to_string(to_unix(kNow + *plan_in)) : "N/A";
    return fmt::format(
        "{}|PENDING|{}|{}|1|{}|lab|{}|(null)|{}|{}|{}||N/A|1|1|cpu=1|N/A|N/A|N/A|{}\n", partition,
        user, id, start, qos, priority, format_clock(limit),
        first_non_empty({plan_nodes, "(null)"}), reason);
  }
};

/// A job that began an hour before `kNow`.
struct Running {
  std::string partition = "gpu";
  std::string user = "bob";
  std::string qos = "normal";
  std::string nodes = "n";
  int64_t cpus = 1;
  int64_t gpus = 1;
  seconds left = 5h;

  std::string row() const {
    return fmt::format(
        "{}|RUNNING|{}|2|1|{}|lab|{}|(null)|1|{}|(null)|{}|{}|{}|1|cpu={},gres/gpu={}|N/A|N/A|N/"
        "A|None\n",
        partition, user, to_unix(kNow - 1h), qos, format_clock(left + 1h), nodes,
        to_unix(kNow + left), cpus, cpus, gpus);
  }
};

/// `scontrol show config`, in which `lines` beat the rest.
inline std::string config_with(std::string_view lines = "") {
  return fmt::format(
      "{}\nSelectType = select/cons_tres\nSelectTypeParameters = CR_CORE_MEMORY\nDefMemPerCPU = "
      "100\n"
      "AccountingStorageEnforce = associations,limits\nPriorityWeightFairShare = 1000\n",
      lines);
}

/// alice is in account lab, with a fair-share of about a half. `words` are more of her
/// association's.
inline std::string alice_in_lab(std::string_view words = "") {
  return fmt::format(
      "ClusterName=c Account=lab UserName=alice(1) Partition= DefAssoc=Yes {} "
      "SharesRaw/Norm/Level/Factor=1/1/1/0.50\n",
      words);
}

struct Answered {
  scheduler::Submission submission;
  Fit fit;

  bool fits() const { return !fit.options.empty(); }
  const FitOption& best() const { return fit.options.at(0); }
  const FitRejection& rejection() const { return fit.rejected.at(0); }
  std::string line_of(const FitOption& option) const {
    return join(slurm::slurm_scheduler().flags_for(option.request, submission, {}), " ");
  }
  std::string line() const { return line_of(best()); }

  /// How long after `kNow` it starts in the first partition that rejects it.
  std::optional<seconds> wait() const {
    const auto& queued = rejection().queued;
    if (!queued || !queued->later) return std::nullopt;
    return queued->later->time - kNow;
  }
};

inline Answered ask(const Snapshot& snapshot, std::string_view words,
                    std::optional<int64_t> vram = std::nullopt) {
  Answered answered{.submission = scheduler::read_request(slurm::slurm_scheduler(), words)};
  answered.submission.request.vram = vram;
  answered.fit = find_fit(snapshot, answered.submission.request);
  return answered;
}

inline std::string why_not(const Snapshot& snapshot, std::string_view words) {
  const Answered answered = ask(snapshot, words);
  if (answered.fits()) return "it fits";
  return views::rejection_text(answered.rejection(), snapshot, slurm::slurm_scheduler().terms(),
                               views::Hints::Shown);
}

}  // namespace cs
