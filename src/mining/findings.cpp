#include "cluster_status/mining/findings.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

constexpr size_t kMostRowsInText = 20;

std::string_view operator_name(ProcessTree::Kind kind) {
  switch (kind) {
    case ProcessTree::Kind::Sequence:
      return "seq";
    case ProcessTree::Kind::Choice:
      return "xor";
    case ProcessTree::Kind::Parallel:
      return "and";
    case ProcessTree::Kind::Loop:
      return "loop";
    default:
      return "";
  }
}

ordered_json tree_json(const ProcessTree& tree, const Analysis& analysis) {
  if (tree.activity) return analysis.name_of(*tree.activity);
  if (tree.children.empty()) return nullptr;
  ordered_json children = ordered_json::array();
  for (const ProcessTree& child : tree.children) {
    children.push_back(tree_json(child, analysis));
  }
  return {{"op", operator_name(tree.kind)}, {"children", std::move(children)}};
}

// Over the jobs that know it.
std::optional<double> mean_over(const std::vector<LoggedJob>& jobs,
                                std::optional<int64_t> LoggedJob::*field) {
  double sum = 0;
  int64_t count = 0;
  for (const LoggedJob& job : jobs) {
    if (!(job.*field)) continue;
    sum += static_cast<double>(*(job.*field));
    ++count;
  }
  if (count == 0) return std::nullopt;
  return sum / static_cast<double>(count);
}

struct JobFigures {
  int64_t accounts = 0;
  std::optional<double> dependent_share;
  std::optional<double> mean_cpus;
  std::optional<double> mean_memory;
  std::optional<double> mean_gpus;
};

// There is at least one job.
JobFigures figures_of(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  std::set<std::string_view> accounts;
  int64_t dependent = 0;
  for (const LoggedJob& job : jobs) {
    if (!job.account.empty()) {
      accounts.insert(job.account);
    }
    if (!job.depends_on.empty()) {
      ++dependent;
    }
  }
  const double share = static_cast<double>(dependent) / static_cast<double>(jobs.size());
  return {.accounts = count_of(accounts),
          .dependent_share = analysis.knows_dependencies ? std::optional(share) : std::nullopt,
          .mean_cpus = mean_over(jobs, &LoggedJob::cpus),
          .mean_memory = mean_over(jobs, &LoggedJob::memory),
          .mean_gpus = mean_over(jobs, &LoggedJob::gpus)};
}

ordered_json job_figures_json(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  if (jobs.empty()) return nullptr;
  const JobFigures figures = figures_of(analysis, jobs);
  return {
      {"count", jobs.size()},
      {"accounts", figures.accounts},
      {"dependent_share", figures.dependent_share},
      {"mean_cpus", figures.mean_cpus},
      {"mean_memory", figures.mean_memory},
      {"mean_gpus", figures.mean_gpus},
  };
}

std::string minute_text(sys_seconds time) { return format_local(time, "%F %H:%M"); }

std::string period_text(const Analysis& analysis) {
  if (!analysis.knows_times) return "unknown";
  return fmt::format("{} to {}", minute_text(analysis.first), minute_text(analysis.last));
}

}  // namespace

std::string rounded_duration_text(double count_of_seconds) {
  return format_duration(seconds(std::llround(count_of_seconds)));
}

std::string tree_text(const ProcessTree& tree, const Analysis& analysis) {
  if (tree.activity) return analysis.name_of(*tree.activity);
  if (tree.children.empty()) return "τ";
  std::vector<std::string> children;
  for (const ProcessTree& child : tree.children) {
    children.push_back(tree_text(child, analysis));
  }
  return fmt::format("{}({})", operator_name(tree.kind), join(children, ", "));
}

TableRows summary_rows(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  TableRows rows{
      {"Events", fmt::format("{} in {}, {}", analysis.events, format_count(analysis.cases, "case"),
                             format_count(analysis.variants, "variant"))},
      {"Time", period_text(analysis)},
      {"Fitness",
       fmt::format("{:.3f} at noise {:g}; an exact fit for {}", analysis.replay.fitness(),
                   analysis.method.noise, format_count(analysis.replay.fitting_cases, "case"))},
  };
  if (!analysis.filter.empty()) {
    rows.insert(rows.begin(), {"Filter", analysis.filter});
  }
  if (jobs.empty()) return rows;

  const JobFigures figures = figures_of(analysis, jobs);
  const auto tenths = [](std::optional<double> value) {
    return value ? fmt::format("{:.1f}", *value) : "unknown";
  };
  const std::string memory =
      figures.mean_memory ? format_memory(std::llround(*figures.mean_memory)) : "unknown";
  std::string counts = std::to_string(jobs.size());
  if (figures.accounts > 0) {
    counts += " in " + format_count(figures.accounts, "account");
  }
  if (figures.dependent_share) {
    counts += fmt::format("; {:.0f}% have dependencies", 100 * *figures.dependent_share);
  }
  rows.push_back({"Jobs", counts});
  rows.push_back({"Mean job", fmt::format("CPUs {}, memory {}, GPUs {}", tenths(figures.mean_cpus),
                                          memory, tenths(figures.mean_gpus))});
  return rows;
}

TableRows edge_rows(const Analysis& analysis, size_t most) {
  const auto gap_text = [&](double count_of_seconds) {
    return analysis.knows_times ? rounded_duration_text(count_of_seconds) : "unknown";
  };
  TableRows rows{{"From", "To", "Count", "Median", "95th percentile"}};
  for (size_t i = 0; i < std::min(most, analysis.edges.size()); ++i) {
    const Edge& edge = analysis.edges[i];
    rows.push_back({analysis.name_of(edge.from), analysis.name_of(edge.to),
                    std::to_string(edge.gaps.count), gap_text(edge.gaps.median_seconds),
                    gap_text(edge.gaps.p95_seconds)});
  }
  return rows;
}

TableRows batch_rows(const Analysis& analysis, size_t most) {
  TableRows rows{{"Account", "From", "Over", "Jobs"}};
  const size_t count = analysis.batches.size();
  for (size_t i = count - std::min(most, count); i < count; ++i) {
    const Batch& batch = analysis.batches[i];
    rows.push_back({batch.account, minute_text(batch.first),
                    format_duration(batch.last - batch.first), std::to_string(batch.jobs)});
  }
  return rows;
}

std::string edges_shown_text(const Analysis& analysis, size_t most) {
  const std::string all = format_count(count_of(analysis.edges), "edge");
  return analysis.edges.size() > most ? fmt::format("the {} most frequent of {}", most, all) : all;
}

std::string batches_shown_text(const Analysis& analysis, size_t most) {
  const size_t all = analysis.batches.size();
  return all > most ? fmt::format("the latest {} of {}", most, all) : std::to_string(all);
}

std::string analysis_text(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  std::string text = format_table(summary_rows(analysis, jobs));
  for (const std::string& note : analysis.notes) {
    text += printable(note) + "\n";
  }
  text += fmt::format("\nProcess tree\n{}\n", printable(tree_text(analysis.tree, analysis)));
  text += fmt::format("\nDirectly follows ({})\n", edges_shown_text(analysis, kMostRowsInText));
  text += format_table(edge_rows(analysis, kMostRowsInText));
  if (std::ranges::any_of(jobs, [](const LoggedJob& job) { return job.submit.has_value(); })) {
    text += fmt::format("\nBatches ({})\n", batches_shown_text(analysis, kMostRowsInText));
  }
  if (!analysis.batches.empty()) {
    text += format_table(batch_rows(analysis, kMostRowsInText));
  }
  text += fmt::format("\nAnomalies ({})\n", analysis.anomalies.size());
  for (const Anomaly& anomaly : analysis.anomalies) {
    text += printable(anomaly.text) + "\n";
  }
  return text;
}

ordered_json analysis_json(const Analysis& analysis, const std::vector<LoggedJob>& jobs) {
  const auto if_timed = [&](const ordered_json& value) {
    return analysis.knows_times ? value : ordered_json();
  };
  ordered_json json = {
      {"cases", analysis.cases},
      {"events", analysis.events},
      {"variants", analysis.variants},
      {"first", if_timed(analysis.first)},
      {"last", if_timed(analysis.last)},
      {"noise", analysis.method.noise},
      {"fitness", analysis.replay.fitness()},
      {"fitting_cases", analysis.replay.fitting_cases},
      {"notes", analysis.notes},
      {"filter", analysis.filter},
      {"tree", tree_json(analysis.tree, analysis)},
      {"jobs", job_figures_json(analysis, jobs)},
      {"activities", ordered_json::array()},
      {"edges", ordered_json::array()},
      {"batches", ordered_json::array()},
      {"anomalies", ordered_json::array()},
  };
  for (const ActivityCounts& activity : analysis.activities) {
    json["activities"].push_back({
        {"name", activity.name},
        {"count", activity.occurrences},
        {"starts", activity.starts},
        {"ends", activity.ends},
    });
  }
  for (const Edge& edge : analysis.edges) {
    json["edges"].push_back({
        {"from", analysis.name_of(edge.from)},
        {"to", analysis.name_of(edge.to)},
        {"count", edge.gaps.count},
        {"median_s", if_timed(edge.gaps.median_seconds)},
        {"p95_s", if_timed(edge.gaps.p95_seconds)},
    });
  }
  for (const Batch& batch : analysis.batches) {
    json["batches"].push_back({
        {"account", batch.account},
        {"start", batch.first},
        {"end", batch.last},
        {"jobs", batch.jobs},
    });
  }
  for (const Anomaly& anomaly : analysis.anomalies) {
    json["anomalies"].push_back({
        {"kind", anomaly_name(anomaly.kind)},
        {"example", anomaly.example},
        {"text", anomaly.text},
    });
  }
  return json;
}

}  // namespace cs::mining
