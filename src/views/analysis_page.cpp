#include <array>
#include <cmath>

#include "chart.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/analysis.h"
#include "page.h"

namespace cs::views {
namespace {

using Jobs = std::vector<LoggedJob>;
constexpr size_t kMostDots = 3000;
constexpr size_t kMostBars = 12;

struct Period {
  Int from = 0, to = 0;
};

std::string submissions_chart(const Jobs& jobs, Period period) {
  Int slot = kMinute;
  for (const Int longer : {10 * kMinute, kHour, 6 * kHour, kDay, 7 * kDay, 365 * kDay})
    slot = (period.to - period.from) / slot > 120 ? longer : slot;
  Series series{"jobs submitted in " + span_text(slot), kBlue};
  for (Int time = period.from; time <= period.to; time += slot) series.pieces.push_back({time, time + slot, 0});
  for (const auto& job : jobs) {
    if (job.submit >= period.from && job.submit <= period.to)
      ++series.pieces[static_cast<size_t>((*job.submit - period.from) / slot)].value;
  }
  return time_chart({series}, period.from, series.pieces.back().to, true);
}

// The most jobs that were in the state at once, in each of 260 slots.
Series depth_series(const Jobs& jobs, Period period, View state, View colour) {
  std::vector<std::pair<Int, int>> changes;
  for (const auto& job : jobs) {
    for (size_t i = 0; i < job.events.size(); ++i) {
      if (job.events[i].state != state) continue;
      changes.emplace_back(job.events[i].time, 1);
      if (i + 1 < job.events.size()) changes.emplace_back(job.events[i + 1].time, -1);
    }
  }
  std::sort(changes.begin(), changes.end());
  Series series{lower(state), colour};
  const Int slot = (period.to - period.from) / 260 + 1;
  auto change = changes.begin();
  for (Int time = period.from, depth = 0; time <= period.to; time += slot) {
    Int most = depth;
    for (; change != changes.end() && change->first < time + slot; ++change)
      most = std::max(most, depth += change->second);
    series.pieces.push_back({time, std::min(time + slot, period.to), static_cast<double>(most)});
  }
  return series;
}

// In the order of the keys; where there are too many, the commonest.
template <class Key>
std::string count_chart(const Jobs& jobs, Key LoggedJob::*field, std::string (*label)(const Key&)) {
  std::map<Key, Int> counts;
  for (const auto& job : jobs) ++counts[job.*field];
  std::vector<Bar> bars;
  bars.reserve(counts.size());
  for (const auto& [key, count] : counts)
    bars.push_back({label(key), static_cast<double>(count), std::to_string(count)});
  if (bars.size() <= kMostBars) return bar_chart(bars);
  std::stable_sort(bars.begin(), bars.end(), [](const Bar& a, const Bar& b) { return a.value > b.value; });
  Bar rest{"all others", 0, ""};
  for (; bars.size() >= kMostBars; bars.pop_back()) rest.value += bars.back().value;
  bars.push_back({rest.label, rest.value, fill("{:.0f}", rest.value)});
  return bar_chart(bars);
}

std::string waits_chart(const Jobs& jobs) {
  std::map<View, std::vector<Int>> waits;
  for (const auto& job : jobs) {
    if (const auto wait = job.wait()) waits[job.partition].push_back(*wait);
  }
  std::vector<Bar> bars;
  for (auto& [partition, values] : waits) {
    const auto spread = mining::spread_of(std::move(values));
    bars.push_back({std::string(partition), spread.median,
                    fill("{}; 95%: {}", span_text(std::llround(spread.median)), span_text(std::llround(spread.p95)))});
  }
  return bar_chart(bars);
}

std::string dotted_chart(const Jobs& jobs, Period period) {
  const std::vector<Series> key{{"under 1 h", "#2e9e4f"}, {"1 day", "#d9b400"}, {"1 week", kOrange},
                                {"1 month", "#cf222e"},   {"longer", "#000"},   {"not ended", kGrey}};
  constexpr std::array<Int, 4> kBounds{kHour, kDay, 7 * kDay, 30 * kDay};
  std::vector<Dot> dots;
  for (size_t i = 0; i < jobs.size(); i += jobs.size() / kMostDots + 1) {
    const auto start = jobs[i].time_of("RUNNING");
    const auto end = jobs[i].end();
    if (!start) continue;
    const size_t band =
        end ? static_cast<size_t>(std::upper_bound(kBounds.begin(), kBounds.end(), *end - *start) - kBounds.begin())
            : key.size() - 1;
    dots.push_back({*start, static_cast<double>(i + 1), key[band].colour,
                    fill("{} {}{}", jobs[i].key, jobs[i].activity(), end ? ", ran " + span_text(*end - *start) : "")});
  }
  return dot_chart(dots, key, period.from, period.to);
}

std::vector<Strings> latest_events(const Jobs& jobs, size_t most) {
  std::vector<std::pair<const JobEvent*, const LoggedJob*>> events;
  for (const auto& job : jobs) {
    for (const auto& event : job.events) events.emplace_back(&event, &job);
  }
  const auto end = events.begin() + static_cast<std::ptrdiff_t>(std::min(most, events.size()));
  std::partial_sort(events.begin(), end, events.end(), [](const auto& a, const auto& b) {
    return std::tuple(a.first->time, a.second, a.first) > std::tuple(b.first->time, b.second, b.first);
  });
  std::vector<Strings> rows{{"Time", "Job", "State", "Command", "User", "Account", "Partition"}};
  std::for_each(events.begin(), end, [&](const auto& entry) {
    const auto& [event, job] = entry;
    rows.push_back({local_text(event->time, "%F %T") + (event->exact ? "" : " (noticed)"), job->key, event->state,
                    std::string(job->activity()), job->user, job->account, job->partition});
  });
  return rows;
}

std::string job_sections(const mining::Analysis& analysis, const Jobs& jobs) {
  Period period{jobs[0].events[0].time, 0};
  for (const auto& job : jobs) period.to = std::max(period.to, job.events.back().time);
  std::string (*const number)(const std::optional<Int>&) = [](const auto& value) {
    return value ? std::to_string(*value) : "unknown";
  };
  std::string (*const name)(const std::string&) = [](const auto& value) { return value.empty() ? "unknown" : value; };
  std::vector<Dot> batches;
  for (const auto& batch : analysis.batches)
    batches.push_back({batch.first, static_cast<double>(batch.jobs), kOrange,
                       fill("{}: {} jobs in {}", batch.account, batch.jobs, span_text(batch.last - batch.first))});
  return section("Jobs over time", submissions_chart(jobs, period)) +
         section("Running and pending", time_chart({depth_series(jobs, period, "RUNNING", kBlue),
                                                    depth_series(jobs, period, "PENDING", kOrange)},
                                                   period.from, period.to, true)) +
         section("Jobs by CPUs", count_chart(jobs, &LoggedJob::cpus, number)) +
         section("Jobs by GPUs", count_chart(jobs, &LoggedJob::gpus, number)) +
         section("Jobs by account", count_chart(jobs, &LoggedJob::account, name)) +
         section("Median wait by partition", waits_chart(jobs)) +
         section(jobs.size() < kMostDots ? "Dotted chart: each job at its start, by run time"
                                         : "Dotted chart: a sample of the jobs at their start, by run time",
                 dotted_chart(jobs, period)) +
         section("Batch windows", dot_chart(batches, {{"jobs in the batch", kOrange}}, period.from, period.to) +
                                      html_table(batch_rows(analysis, 10))) +
         section("Latest events", html_table(latest_events(jobs, 15)));
}

// As an image, so that nothing in the drawing can act on the page.
std::string picture(View svg, View description) {
  return svg.empty() ? ""
                     : fill(R"(<p><img alt="{}" src="data:image/svg+xml;base64,{}"></p>)", description, base64(svg));
}

}  // namespace

std::string analysis_page(const mining::Analysis& analysis, const Jobs& jobs, const AnalysisPage& extras) {
  const PageHead head{"Job flow", analysis.notes, 0, !extras.form.empty()};
  std::string html = extras.form.empty() ? "" : html_form(extras.form);
  if (analysis.cases == 0)
    return page(head, html + "<p>No job matches. To fill the log, run: cluster-status record --since 7d</p>");
  std::string links;
  for (const auto& [name, address] : extras.downloads)
    links += fill(R"(<a download="{0}" href="{1}">{0}</a>)", markup(name), markup(address));
  std::vector<Strings> anomalies{{"Kind", "What"}};
  for (const auto& anomaly : analysis.anomalies)
    anomalies.push_back({replace_all(anomaly.kind, "_", " "), anomaly.text});
  auto summary = summary_rows(analysis, jobs);
  summary.insert(summary.begin(), Strings());
  html += section("Summary", html_table(summary) + "<p>" + links + "</p>");
  html += section("Process model", picture(extras.net_svg, "Petri net") + "<code>" +
                                       markup(tree_text(analysis.tree, analysis.activities)) + "</code>");
  html += section("Directly follows",
                  picture(extras.graph_svg, "Directly-follows graph") + html_table(edge_rows(analysis, 15)));
  html += section("Anomalies", html_table(anomalies));
  return page(head, jobs.empty() ? html : html + job_sections(analysis, jobs));
}

std::string events_page(const Jobs& jobs, const Strings& notes) {
  return page({"Events", notes, 10, true},
              section("The latest changes of state", html_table(latest_events(jobs, 200))));
}

}  // namespace cs::views
