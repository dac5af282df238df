// Clusters of PBS and LSF, made up section by section.

#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/fit.h"
#include "cluster_status/model/identify_gpus.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/read_request.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "snapshots.h"

namespace cs {

/// As alice, who is in the group lab, sees it at `kNow`.
struct MadeUpSite {
  const scheduler::Scheduler& scheduler;
  std::map<scheduler::Section, std::string> sections;
  scheduler::ReadingHints hints;

  scheduler::Capture capture() const {
    scheduler::Capture made{.simultaneous = true};
    made.set(scheduler::kClock, "1800000000 +0000", kNow);
    made.set(scheduler::kIdentity, "user=alice\ngroups=lab\n", kNow);
    for (const auto& [section, text] : sections) {
      made.set(section, text, kNow);
    }
    return made;
  }

  Snapshot snapshot() const {
    Snapshot read = scheduler.read_snapshot(capture(), hints);
    identify_gpus(read, "");
    return read;
  }

  /// Each partition with GPUs, as "NAME used+available/total" and then its blocked cards by cause.
  std::string counts() const { return counts_in(snapshot()); }

  static std::string counts_in(const Snapshot& snapshot) {
    constexpr std::array kCauses{"closed",     "not_allowed", "reserved",  "exclusive",
                                 "completing", "no_cpu",      "no_memory", "planned"};
    std::vector<std::string> rows;
    for (const PartitionSummary& one : summarize(snapshot, {.gpu_only = true}).partitions) {
      std::string& row = rows.emplace_back(
          fmt::format("{} {}+{}/{}", one.name, one.gpu_used, one.idle.available, one.gpu_total));
      for (size_t i = 0; i < kCauses.size(); ++i) {
        row +=
            one.idle.blocked[i] > 0 ? fmt::format(" {}={}", kCauses[i], one.idle.blocked[i]) : "";
      }
    }
    return join(rows, ", ");
  }

  scheduler::Submission submission(std::string_view words, std::string_view directives = "") const {
    scheduler::Submission read = scheduler::read_request(scheduler, words);
    if (!directives.empty()) {
      read.script = "job.sh";
      scheduler.read_script(fmt::format("#!/bin/sh\n{}\nrun\n", directives), "job.sh", read);
      scheduler.settle_request(read);
    }
    return read;
  }

  /// The line of the best option that starts now. Empty where none does.
  std::string line_for(std::string_view words, std::string_view directives = "") const {
    const Snapshot now = snapshot();
    const scheduler::Submission asked = submission(words, directives);
    const Fit fit = find_fit(now, asked.request);
    if (fit.options.empty()) return "";
    return scheduler.submit_line(scheduler.flags_for(fit.options.front().request, asked, now),
                                 asked);
  }

  std::string warnings() const { return join(snapshot().warnings, "\n"); }
};

}  // namespace cs
