#include "own_jobs.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/refresh/gather.h"
#include "cluster_status/refresh/job_lookup.h"
#include "cluster_status/refresh/queue_insight.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::commands {
namespace {

void fail_without_own_jobs(Report& report) {
  if (report.failure || (report.own_jobs.read_at && !report.own_jobs.failed)) return;
  report.failure = {.kind = Failure::Kind::Scheduler,
                    .message = "Your jobs could not be read",
                    .remedy =
                        "Try again in a moment. Where they are slow to come, they are being read "
                        "in the background."};
}

}  // namespace

OwnJobs::OwnJobs(const refresh::ClusterChoice& choice, bool with_error_lines)
    : clusters_(refresh::choose_clusters(choice)),
      options_{.force = choice.refresh, .wait = true, .with_error_lines = with_error_lines} {}

void OwnJobs::read() { read_with(std::nullopt); }
void OwnJobs::read_anew() { read_with(started_at_); }

void OwnJobs::read_for_list() {
  options_.may_use_snapshot = true;
  read();
}

void OwnJobs::read_with(std::optional<sys_milliseconds> not_before) {
  options_.jobs_not_before = not_before;
  overview_ = refresh::read_overview(clusters_, options_);
  options_.force = false;
  for (size_t i = 0; i < overview_.clusters.size(); ++i) {
    Report& report = overview_.clusters[i];
    // The workers that read several clusters at once know neither of these options.
    if (clusters_.has_several() && !report.failure) {
      report = refresh::read_one(clusters_, i, options_).report;
    }
    fail_without_own_jobs(report);
  }
}

void OwnJobs::read_queue_for(size_t cluster, const Job& job) {
  Report& report = overview_.clusters[cluster];
  if (!may_be_helped(job) || !report.terms.explains_waits) return;
  const sys_seconds submit = report.snapshot->to_local_clock(job.submit.value_or(sys_seconds()));
  const bool is_missing =
      !find_in_queue(*report.snapshot, job) && report.queue.read_at <= submit + 1s;
  if (!is_missing && report.queue.read_at && !report.queue.is_old) return;
  Report latest = refresh::read_one(clusters_, cluster,
                                    {.force = is_missing, .wait = true, .wait_for_all = true})
                      .report;
  if (!latest.failure) {
    report = std::move(latest);
  }
}

void OwnJobs::add_usual_waits(std::string_view id) {
  for (size_t i = 0; i < overview_.clusters.size(); ++i) {
    if (!overview_.clusters[i].failure) {
      refresh::add_usual_waits(clusters_.list[i], overview_.clusters[i], id);
    }
  }
}

void OwnJobs::tell_troubles() const {
  for (const Report& report : overview_.clusters) {
    commands::tell_troubles(report, clusters_.has_several());
  }
}

bool OwnJobs::are_all_readable() const {
  return std::ranges::none_of(
      overview_.clusters, [](const Report& report) { return static_cast<bool>(report.failure); });
}

std::vector<OwnJobs::Match> OwnJobs::matches(std::string_view word) const {
  std::vector<Match> found;
  for (size_t i = 0; i < overview_.clusters.size(); ++i) {
    const Report& report = overview_.clusters[i];
    if (report.failure) continue;
    if (std::vector<ChosenJob> jobs = choose_jobs(*report.snapshot, word); !jobs.empty()) {
      found.push_back({.cluster = i, .jobs = std::move(jobs)});
    }
  }
  if (!looks_like_job_id(word)) {
    std::ranges::stable_sort(found, std::greater(),
                             [](const Match& match) { return match.jobs.front().first().submit; });
  }
  return found;
}

void OwnJobs::ask_accounting(const std::string& word, const std::vector<Match>& found) {
  const auto ask = [&](size_t cluster, const std::string& id) {
    Report& report = overview_.clusters[cluster];
    if (!report.failure && !refresh::add_job_from_accounting(clusters_.list[cluster], id, report)) {
      report.warn(
          fmt::format("The accounting did not answer, so what it knows of job {} is missing", id));
    }
  };

  if (!found.empty()) {
    const ChosenJob& chosen = found.front().jobs.front();
    if (refresh::is_partly_known(chosen, *overview_.clusters[found.front().cluster].snapshot)) {
      ask(found.front().cluster, chosen.id);
    }
    return;
  }
  for (size_t i = 0; i < overview_.clusters.size(); ++i) {
    if (const auto id = job_id_in(*overview_.clusters[i].snapshot, word)) {
      ask(i, std::string(*id));
    }
  }
}

void OwnJobs::tell_choice(const std::string& word, const std::vector<Match>& found) const {
  const Match& match = found.front();
  if (found.size() > 1 && !word.empty()) {
    warn(fmt::format("Another cluster has a job {} too; this is {}'s. --cluster chooses", word,
                     overview_.clusters[match.cluster].id));
  }
  if (match.jobs.size() > 1) {
    tell_note(fmt::format("{} jobs are named {}; this is the latest, {}", match.jobs.size(), word,
                          match.jobs.front().id));
  }
}

std::optional<OwnJobs::Match> OwnJobs::find(const std::string& word) {
  // The cache may be from before the job was submitted, or started.
  std::vector<Match> found;
  if (looks_like_job_id(word)) {
    read();
    found = matches(word);
  }
  if (found.empty()) {
    read_anew();
    found = matches(word);
  }
  ask_accounting(word, found);
  found = matches(word);

  tell_troubles();
  if (found.empty() && !are_all_readable()) return std::nullopt;
  if (found.empty()) {
    throw std::runtime_error(no_such_job_text(word));
  }
  tell_choice(word, found);
  return std::move(found.front());
}

std::string OwnJobs::no_such_job_text(std::string_view word) const {
  if (word.empty()) return "You have no jobs running, waiting, or ended in the last day";
  std::string text = fmt::format("You have no job {} running, waiting, or ended in the last day",
                                 excerpt(word, 60));

  std::vector<std::string_view> names;
  for (const Report& report : overview_.clusters) {
    for (const Job& job : report.snapshot->jobs) {
      names.emplace_back(job.name);
    }
  }
  if (names.empty() || looks_like_job_id(word)) return text;
  const std::string_view closest = closest_match(word, names);
  const bool is_close =
      closest.starts_with(word) || edit_distance(word.substr(0, 64), closest.substr(0, 64)) <= 2;
  return is_close ? fmt::format("{}; did you mean {}?", text, excerpt(closest, 60)) : text;
}

}  // namespace cs::commands
