#include "cluster_status/views/status_line.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/translator.h"
#include "gpu_glance.h"
#include "note.h"

namespace cs::views {
namespace {

constexpr size_t kMostKinds = 3;

std::string harmless_name(std::string_view name) {
  std::string text = cut_in_middle(printable(name), 16);
  std::ranges::replace_if(
      text, [](char c) { return is_ascii(c) && !is_word(c) && !contains(" .-+", c); }, '_');
  return text;
}

// Its memory is named only where that tells it from another.
std::string briefest_label(const GpuKind& kind, const std::vector<GpuKind>& kinds) {
  const auto model_of = [](const GpuKind& one) {
    const std::string_view label = one.name;
    return one.model->vram && label == one.model->label ? label.substr(0, label.rfind(' ')) : label;
  };
  return harmless_name(std::ranges::count(kinds, model_of(kind), model_of) > 1 ? kind.name
                                                                               : model_of(kind));
}

std::string cards_part(const Report& report) {
  const Headcount count = headcount_of(report.summary);
  std::vector<std::string> kinds;
  for (const GpuKind& kind : report.summary.kinds) {
    if (kind.available > 0 && kinds.size() < kMostKinds && kind.name != kUnnamedGpu) {
      kinds.push_back(
          fmt::format("{} {}", kind.available, briefest_label(kind, report.summary.kinds)));
    }
  }
  return fmt::format("GPU {}/{}{}{}", count.available, count.total, kinds.empty() ? "" : ": ",
                     join(kinds, ", "));
}

std::string jobs_part(const Translator& tr, const Report& report) {
  if (!report.show_jobs) return "";
  if (!report.own_jobs.read_at || report.own_jobs.is_old) return tr("jobs {}", "?");
  const int64_t alarms = report.summary.job_groups.alarms;
  int64_t running = 0;
  int64_t waiting = 0;
  for (const Job& job : report.snapshot->jobs) {
    running += job.state == JobState::Running ? job.tasks : 0;
    waiting += concern_of(job) == JobConcern::Waiting ? job.tasks + job.folded_alike : 0;
  }

  std::vector<std::string> counts;
  for (const auto& [mark, count] :
       {std::pair("✕", alarms), std::pair("●", running), std::pair("○", waiting)}) {
    if (count > 0) {
      counts.push_back(fmt::format("{}{}", mark, count));
    }
  }
  return counts.empty() ? "" : tr("jobs {}", join(counts, " "));
}

std::string cluster_part(const Translator& tr, const Report& report) {
  if (!report.failure) return join_with_dots({cards_part(report), jobs_part(tr, report)});
  if (report.failure.kind != Failure::Kind::Busy || !report.read_at ||
      report.now < *report.read_at) {
    return "⚠ GPU: " + failure_headline(tr, report);
  }
  // A prompt may be the only front end, and then its data is often old.
  return fmt::format("⚠ {} · {}", cards_part(report),
                     tr("{} old", format_duration(report.now - *report.read_at)));
}

}  // namespace

std::string status_line(const Overview& overview) {
  const Translator tr(overview.language);
  std::vector<std::string> parts;
  for (const Report& report : overview.clusters) {
    const std::string name =
        overview.clusters.size() > 1 ? harmless_name(report.title_or_id()) + " " : "";
    parts.push_back(name + cluster_part(tr, report));
  }
  return join(parts, "  ") + "\n";
}

}  // namespace cs::views
