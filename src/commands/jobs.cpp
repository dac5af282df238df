#include "cluster_status/slurm/parse.h"
#include "cluster_status/telemetry/dcgm_report.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"
#include "cluster_status/views/gpu_report.h"
#include "clusters.h"
#include "commands.h"

namespace cs::commands {
namespace {

using views::Words;

std::string known(std::optional<Int> count) { return count ? std::to_string(*count) : "?"; }

std::string running_note(const Job& job, const Words& say) {
  Strings parts;
  Strings loads;
  for (const auto& card : job.gpus) loads.push_back(known(card.util) + "%");
  if (const auto left = views::time_left(job)) parts.push_back(say("{} left", span_text(*left)));
  if (!loads.empty()) parts.push_back("GPU " + join(loads, " "));
  for (const auto& text : {say.usage(job.usage), say.idle_warning(job)}) {
    if (!text.empty()) parts.push_back(text);
  }
  return join(parts, "; ");
}

std::string waiting_note(const Job& job, const Snapshot& snapshot, const Words& say) {
  const auto estimate = views::start_estimate(job);
  return say.waiting_reason(job) +
         (estimate ? "; " + say("starts about {}", views::moment_text(*estimate, snapshot)) : "") +
         (say.advice(job).empty() ? "" : ". " + say.advice(job));
}

std::string jobs_table(const Overview& overview) {
  const Words say(overview.lang);
  std::vector<Strings> rows{{"CLUSTER", "JOB", "NAME", "STATE", "PARTITION", "GPUS", "TIME", "NOTE"}};
  for (const auto& report : overview.clusters) {
    const auto add = [&](const std::string& id, const Job& job, const std::string& note) {
      const std::string time = job.state == JobState::Pending || !job.elapsed_s ? "-" : clock_text(*job.elapsed_s);
      rows.push_back({report.id, id, cut(printable(job.name), 30), say.state(job.state), cut(job.partition, 24),
                      known(job.amount("gpu")), time + " / " + job.limit, note});
    };
    for (const Job* job : report.summary.running) add(job->id, *job, running_note(*job, say));
    for (const auto& row : report.summary.waiting)
      add(row.id, *row.job,
          (row.counts.empty() ? "" : say.counts(row.counts) + ". ") + waiting_note(*row.job, *report.snapshot, say));
    for (const auto& row : report.summary.ended) add(row.id, *row.job, say.outcome(row));
  }
  if (rows.size() == 1) return "You have no jobs running, waiting, or ended in the last day.\n";
  for (auto& row : rows) {
    if (overview.clusters.size() == 1) row.erase(row.begin());
  }
  return table_text(rows);
}

// A task by its own id or number, a waiting task within its range, or an array by its id.
std::optional<JobRow> find_job(const Report& report, const std::string& id) {
  for (const auto* rows : {&report.summary.waiting, &report.summary.ended}) {
    for (const auto& row : *rows) {
      if (row.id == id) return row;
    }
  }
  const auto& jobs = report.snapshot->jobs;
  auto found = std::find_if(jobs.begin(), jobs.end(), [&](const Job& job) {
    return job.id == id || (job.array_id() == before(id, '_') && has(task_ids(job), id));
  });
  if (found == jobs.end())
    found = std::find_if(jobs.begin(), jobs.end(),
                         [&](const Job& job) { return job.number == id || job.array_id() == id; });
  if (found == jobs.end()) return std::nullopt;
  return JobRow{&*found, found->tasks > 1 ? id : found->id, {}, gpu_hours(*found)};
}

struct Files {
  std::string path, trouble;
  std::optional<std::string> tail;
  std::vector<telemetry::GpuReport> reports;
};

// Progress bars redraw with carriage returns; only what a terminal would end up showing is kept.
std::string last_lines(View text, Int count) {
  const auto lines = split(text.ends_with('\n') ? text.substr(0, text.size() - 1) : text, '\n');
  std::string tail;
  for (Int i = std::max<Int>(0, count_of(lines) - count); i < count_of(lines) && !text.empty(); ++i) {
    View line = lines[static_cast<size_t>(i)];
    while (line.ends_with('\r')) line.remove_suffix(1);
    tail += printable(line.substr(line.rfind('\r') + 1)) + "\n";
  }
  return tail;
}

Files fetch_files(const Settings& settings, const Job& job, Int lines) {
  Files files{slurm::output_path(job), "", std::nullopt, {}};
  if (job.nodes.empty() || files.path.empty() || settings.simulated()) return files;
  slurm::Query query;
  query.extras = {{"tail", {"tail", "-c", "65536", "--", files.path}}};
  if (is_over(job.state))
    query.extras.push_back(
        {"dcgm",
         {"sh", "-c",
          R"(for f in "$0"/dcgm-gpu-stats-*-"$1".out; do printf '\036%s\n' "$f"; head -c 262144 -- "$f"; done)",
          job.work_dir, job.number}});
  const refresh::Exchange exchange = refresh::ask_cluster(settings, query);
  files.trouble = exchange.failure.message;
  const auto& answers = exchange.reply.answers;
  if (const auto tail = answers.find("tail"); tail != answers.end())
    tail->second.status == 0 ? void(files.tail = last_lines(tail->second.text, lines))
                             : void(files.trouble = tail->second.cause());
  for (View rest = answers.contains("dcgm") ? answers.at("dcgm").text : ""; !rest.empty();) {
    View text = take(rest, slurm::kRecord);
    const View path = take_line(text);
    if (auto report = telemetry::read_gpu_report(text, path)) files.reports.push_back(std::move(*report));
  }
  return files;
}

std::string job_text(const JobRow& row, const Report& report, const Files& files, const Words& say) {
  const Job& job = *row.job;
  const Snapshot& snapshot = *report.snapshot;
  const auto moment = [&](std::optional<Int> time) { return time ? local_text(*time + snapshot.skew, "%F %T") : ""; };
  std::vector<Strings> rows{{"Job", fill("{} ({})", row.id, job.name)},
                            {"State", row.counts.empty() ? say.state(job.state) : say.counts(row.counts)},
                            {"Partition", job.partition},
                            {"Nodes", job.nodes},
                            {"GPUs", known(job.amount("gpu"))},
                            {"Time", job.elapsed + " / " + job.limit},
                            {"Submitted", moment(job.submit)},
                            {"Started", job.nodes.empty() ? "" : moment(job.start)},
                            {"Ended", is_over(job.state) ? moment(job.end) : ""},
                            {"Note", job.state == JobState::Running      ? running_note(job, say)
                                     : job.state >= JobState::Completing ? say.outcome(row)
                                                                         : waiting_note(job, snapshot, say)},
                            {"Output", files.path},
                            {"Not read", files.trouble}};
  for (const auto& card : job.gpus)
    rows.push_back({fill("GPU {}", card.index), fill("{} {}: {}% busy, {}/{} MiB", card.node, card.name,
                                                     known(card.util), known(card.mem_used), known(card.mem_total))});
  std::erase_if(rows, [](const Strings& cells) { return cells[1].empty(); });
  std::string text = table_text(rows);
  for (const auto& gpu_report : files.reports) text += "\n" + views::gpu_report_text(gpu_report);
  return text + (files.tail && !files.tail->empty() ? "\n" + *files.tail : "");
}

int show_job(const Clusters& clusters, const Overview& overview, const std::string& id, Int lines, bool json) {
  const Words say(overview.lang);
  for (size_t i = 0; i < overview.clusters.size(); ++i) {
    const Report& report = overview.clusters[i];
    const auto row = report.failure ? std::nullopt : find_job(report, id);
    if (!row) continue;
    if (any(overview.clusters, [&](const Report& other) { return &other != &report && find_job(other, id); }))
      warn(fill("Another cluster has a job {} too; this is {}'s. --cluster chooses", id, report.id));
    const Job& job = *row->job;
    const Files files = fetch_files(clusters.config.clusters[i], job, lines);
    Json object = job.state == JobState::Running
                      ? views::running_json(job, say)
                      : (job.state >= JobState::Completing ? views::ended_json : views::waiting_json)(
                            *row, *report.snapshot, say);
    object.set("cluster", report.id)
        .set("output_path", files.path)
        .set("output", files.tail)
        .set("output_error", files.trouble)
        .set("gpu_reports", Json::array(files.reports, views::gpu_report_json));
    os::print(json ? object.dump() + "\n" : job_text(*row, report, files, say));
    return 0;
  }
  if (any(overview.clusters, [](const Report& report) { return bool(report.failure); })) return kUnreadable;
  fail("You have no job {} running, waiting, or ended in the last day", id);
}

}  // namespace

int jobs(const Strings& arguments) {
  Choice choice;
  bool json = false;
  Int lines = 20;
  Options options("jobs [ID]",
                  "Your running, waiting and ended jobs; with an id, that job and the tail of its output.");
  options.flag("--json", json, "Print JSON").number("-n,--lines", lines, 0, 1000, "Lines of output to show");
  choice.add_to(options);
  const Strings ids = options.parse(arguments, Options::Rest::Words);
  if (ids.size() > 1 ||
      (!ids.empty() && (ids[0].empty() || !is_digit(ids[0][0]) || ids[0].find_first_not_of("0123456789_+") != npos)))
    wrong_call("jobs takes one id, such as 123 or 123_4");
  const Clusters clusters = choose(choice);
  Overview overview = overview_of(clusters, reports_of(read_all(clusters, {choice.refresh, true})));
  for (auto& report : overview.clusters) {
    report.show_jobs = true;
    if (report.failure) tell_failure(report, clusters.size() > 1);
    for (const auto& warning : report.warnings) warn(warning);
  }
  if (!ids.empty()) return show_job(clusters, overview, ids[0], lines, json);
  const bool readable = any(overview.clusters, [](const Report& report) { return !report.failure; });
  if (json) {
    const auto one = [&](const Report& report) {
      Json object = Json::object({{"cluster", report.id},
                                  {"epoch", report.epoch},
                                  {"stale", report.stale},
                                  {"error", report.failure.message}});
      views::add_jobs(object, report, Words(overview.lang));
      return object;
    };
    os::print(one(overview.clusters[0]).set("clusters", Json::array(overview.clusters, one)).dump() + "\n");
  } else if (readable) {
    std::erase_if(overview.clusters, [](const Report& report) { return bool(report.failure); });
    os::print(jobs_table(overview));
  }
  return readable ? 0 : kUnreadable;
}

}  // namespace cs::commands
