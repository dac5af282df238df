#include "cluster_status/views/waits.h"

#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/wait_text.h"

namespace cs::views {
namespace {

// With fewer, a share would say little.
constexpr int64_t kFewestJudged = 20;

std::string date_text(sys_seconds time, const WaitsPage& page) {
  return page.is_from_file ? format_iso(time).substr(0, 10) : format_local(time, "%F");
}

std::string sizes_text(const UsualWait& usual) {
  return usual.least_gpus == usual.most_gpus
             ? std::to_string(usual.most_gpus)
             : fmt::format("{}-{}", usual.least_gpus, usual.most_gpus);
}

std::string usual_waits_table(const std::vector<UsualWait>& list) {
  const auto within = [](std::optional<seconds> time) {
    return time ? bound_text(*time) : "still waiting";
  };
  TableRows rows{{"GPU", "PARTITION", "GPUS", "JOBS", "HALF WITHIN", "9 IN 10 WITHIN"}};
  int64_t thin_rows = 0;
  for (const UsualWait& usual : list) {
    if (usual.jobs < kFewestWaitRecords) {
      ++thin_rows;
      continue;
    }
    rows.push_back({usual.gpu_type.empty() ? "any" : excerpt(usual.gpu_type, 24),
                    excerpt(usual.partition, 20), sizes_text(usual), std::to_string(usual.jobs),
                    within(usual.half_within), within(usual.most_within)});
  }
  if (rows.size() == 1)
    return fmt::format("No type and size has {} jobs yet, which it takes to tell.\n",
                       kFewestWaitRecords);
  std::string text = format_table(rows);
  if (thin_rows > 0) {
    text += fmt::format("Left out: {} with fewer than {} jobs.\n",
                        format_count(thin_rows, "more row"), kFewestWaitRecords);
  }
  return text + "Of the jobs that one user submits in a row, only a few count.\n";
}

std::string bound_record_text(const BoundRecord& bound) {
  const int64_t judged = bound.held + bound.missed;
  if (judged < kFewestJudged) {
    return "Too few of them found the cluster busy to tell how often our forecasts hold here.\n";
  }
  return fmt::format(
      "Replayed on these jobs, \"9 times in 10\" held {}% of the time when the cluster was "
      "busy:\nfor {} of {} submissions. For {} more it was not said.\n",
      (100 * bound.held + judged / 2) / judged, bound.held, judged, bound.declined);
}

}  // namespace

std::string waits_text(const WaitsPage& page) {
  const WaitReview& review = page.review;
  if (review.usual.empty())
    return fmt::format("No job in {} waited for GPUs alone.\n", printable(page.source));
  return fmt::format("Waits of {} in {}, from {} to {}\n\n{}\n{}",
                     page.has_only_own_jobs ? "one user's GPU jobs" : "GPU jobs",
                     printable(page.source), date_text(review.from, page),
                     date_text(review.to, page), usual_waits_table(review.usual),
                     bound_record_text(review.bound));
}

ordered_json waits_json(const WaitsPage& page) {
  const WaitReview& review = page.review;
  ordered_json list = ordered_json::array();
  for (const UsualWait& usual : review.usual) {
    list.push_back({
        {"type", text_or_null(usual.gpu_type)},
        {"partition", usual.partition},
        {"min_gpus", usual.least_gpus},
        {"max_gpus", usual.most_gpus},
        {"jobs", usual.jobs},
        {"half_within_s", usual.half_within},
        {"most_within_s", usual.most_within},
    });
  }
  return {
      {"source", page.source},
      {"only_own_jobs", page.has_only_own_jobs},
      {"waits", list},
      {"bound",
       {{"held", review.bound.held},
        {"missed", review.bound.missed},
        {"declined", review.bound.declined}}},
  };
}

std::string forecasts_csv(const std::vector<std::string>& ids,
                          const std::vector<WaitForecast>& forecasts) {
  std::string text = "job_id,median_seconds,bound90_seconds\n";
  for (size_t i = 0; i < ids.size(); ++i) {
    const WaitForecast& forecast = forecasts[i];
    text += csv_cell(ids[i]);
    text += forecast.has_time()
                ? fmt::format(",{},{}\n", forecast.median.count(), forecast.bound.count())
                : ",,\n";
  }
  return text;
}

}  // namespace cs::views
