#include "wait_page.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/gpu_model.h"
#include "cluster_status/model/queue.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/model/waiting_line.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/fit_reasons.h"
#include "cluster_status/views/wait_facts.h"
#include "cluster_status/views/wait_text.h"
#include "fit_options.h"
#include "job_notes.h"

namespace cs::views {
namespace {

constexpr size_t kMostRowsAboutWait = 6;

// Nothing where it plays no part, or the site hides it.
std::optional<double> fair_share_of(const Job& job, const Snapshot& snapshot) {
  const auto association =
      std::ranges::find(snapshot.associations, job.account, &Association::account);
  if (association == snapshot.associations.end() || association->fair_share <= 0 ||
      snapshot.site.priority.fair_share <= 0)
    return std::nullopt;
  return association->fair_share;
}

class WaitPageWriter {
 public:
  WaitPageWriter(const JobPage& page, const Job& job, int64_t width)
      : page_(page), job_(job), width_(width) {}

  std::string write() {
    add_line();
    add_priorities();
    add_obstacles();
    if (const std::string usual = usual_wait_text(page_.tr, job_, snapshot_); !usual.empty()) {
      add_paragraph(fmt::format("From the history: {}.", usual));
    }
    add_changes();
    return text_;
  }

 private:
  void add_paragraph(std::string_view text) {
    text_ += '\n' + indented_text(text, 0, width_, kMostRowsAboutWait);
  }

  void add_rows(TableRows rows, size_t most = kMostRowsAboutWait) {
    const size_t more = rows.size() - std::min(rows.size(), most);
    rows.resize(rows.size() - more);
    text_ += indented_table(rows, 2, width_);
    if (more > 0) {
      text_ += fmt::format("  and {}\n", format_count(static_cast<int64_t>(more), "more row"));
    }
  }

  std::string user_of(size_t origin) const {
    const std::string& user = queue_.origins[origin].user;
    return user == snapshot_.user ? "you" : excerpt(user, 20);
  }

  std::string cards_text(const WaitingJob& job) const {
    if (!job.demand) return "no GPU";
    const std::string& type = queue_.demand[*job.demand].gpu_type;
    return type.empty() ? format_count(job.gpus, "GPU")
                        : fmt::format("{} × {}", job.gpus, recognise_gpu({.type = type}).label);
  }

  // Jobs of one origin that ask for the same are one row.
  TableRows rows_ahead(const WaitingLine& line) const {
    std::vector<std::pair<const WaitingJob*, int64_t>> groups;
    std::map<std::tuple<size_t, std::optional<size_t>, int64_t>, size_t> places;
    for (const size_t index : line.ahead) {
      const WaitingJob& job = queue_.waiting[index];
      const auto [place, is_new] =
          places.try_emplace({job.origin, job.demand, job.gpus}, groups.size());
      if (is_new) {
        groups.emplace_back(&job, 0);
      }
      groups[place->second].second += job.tasks;
    }
    TableRows rows;
    for (const auto& [job, count] : groups) {
      std::vector<std::string> partitions;
      for (const size_t index : queue_.origins[job->origin].partitions) {
        partitions.push_back(snapshot_.partitions[index].name);
      }
      rows.push_back({user_of(job->origin), format_count(count, "job"),
                      cards_text(*job) + (count > 1 ? " each" : ""),
                      "in " + join(partitions, ",")});
    }
    return rows;
  }

  void add_line() {
    if (!page_.report.terms.explains_waits && may_be_helped(job_)) {
      add_paragraph("Its place in line, and what would start it sooner, are told only on Slurm.");
    } else if (snapshot_.site.hides_jobs && may_be_helped(job_)) {
      add_paragraph("This site hides other users' jobs, so its place in line is not known.");
    }
    if (!account_.line) return;
    const WaitingLine& line = *account_.line;
    if (line.ahead.empty()) {
      add_paragraph("No competing job is ahead of it.");
      return;
    }
    int64_t gpus = 0;
    for (const size_t index : line.ahead) {
      gpus += queue_.waiting[index].gpus * queue_.waiting[index].tasks;
    }
    add_paragraph(fmt::format("Ahead of it: {}, for {}.",
                              format_count(line.place.ahead, "competing job"),
                              format_count(gpus, "GPU")));
    add_rows(rows_ahead(line));
  }

  std::string title_of(const scheduler::JobPriority& priority) const {
    if (priority.number == leading_number_of(job_.id)) return "this job";
    const auto job = std::ranges::find(queue_.waiting, priority.number, &WaitingJob::number);
    return fmt::format("{} ({})", priority.number,
                       job == queue_.waiting.end() ? "?" : user_of(job->origin));
  }

  TableRows priority_rows() const {
    const std::vector<scheduler::JobPriority>& jobs = facts_.priorities;
    TableRows rows{{""}, {"priority"}};
    for (const scheduler::JobPriority& job : jobs) {
      rows[0].push_back(title_of(job));
      rows[1].push_back(std::to_string(job.total));
    }
    for (size_t i = 0; i < jobs.front().parts.size(); ++i) {
      std::vector<std::string> row{std::string(jobs.front().parts[i].name)};
      for (const scheduler::JobPriority& job : jobs) {
        row.push_back(std::to_string(job.parts[i].value));
      }
      if (std::ranges::count(row, "0") < count_of(jobs)) {
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  bool is_behind_higher_tier() const {
    const Partition* own = account_.line
                               ? find_by_name(snapshot_.partitions, account_.line->place.partition)
                               : nullptr;
    if (own == nullptr || account_.line->ahead.empty()) return false;
    return std::ranges::any_of(
        queue_.origins[queue_.waiting[account_.line->ahead.front()].origin].partitions,
        [&](size_t index) { return snapshot_.partitions[index].tier > own->tier; });
  }

  void add_priorities() {
    constexpr std::array kTitles{"Its priority:", "Its priority, beside the next ahead:",
                                 "Its priority, beside the next ahead and the first in line:"};
    if (!facts_.priorities.empty()) {
      add_paragraph(kTitles.at(std::min(facts_.priorities.size(), kTitles.size()) - 1));
      add_rows(priority_rows(), /*most=*/20);
    }
    std::vector<std::string> notes;
    if (is_behind_higher_tier()) {
      notes.emplace_back("Jobs in a partition of a higher tier go first, whatever their priority.");
    }
    if (const auto share = fair_share_of(job_, snapshot_); share && may_be_helped(job_)) {
      notes.push_back(
          fmt::format("Your fair-share in {} is {:.2f}, where 1 is the best. It rises while you "
                      "and your account use less.",
                      job_.account, *share));
    }
    text_ += indented_text(join(notes, " "), 0, width_, kMostRowsAboutWait);
  }

  void add_obstacles() {
    if (const auto& held = account_.held_by) {
      const std::string cause = refusal_text(held->refusal, held->never, page_.report.terms);
      add_paragraph(held->never
                        ? fmt::format("Partition {} cannot take it: {}.", held->partition, cause)
                        : fmt::format("What holds it: {}.", cause));
    }
    if (account_.running.empty() && account_.planned_before.empty()) return;
    add_paragraph(account_.nodes.empty()
                      ? "It waits for these to end, at their limits or sooner:"
                      : fmt::format("On {} it waits for these, until their limits or sooner:",
                                    excerpt(join(account_.nodes, ","), 40)));
    TableRows rows;
    for (const size_t index : account_.planned_before) {
      const WaitingJob& job = queue_.waiting[index];
      rows.push_back(
          {std::to_string(job.number), user_of(job.origin), cards_text(job), "planned before it"});
    }
    if (rows.size() > 2) {
      rows = {{"", "", format_count(count_of(rows), "job"), "planned before it"}};
    }
    for (const size_t index : account_.running) {
      const RunningJob& job = queue_.running[index];
      rows.push_back({job.id, user_of(job.origin),
                      job.gpus > 0 ? format_count(job.gpus, "GPU") : format_count(job.cpus, "CPU"),
                      "runs until " + moment_text(job.end.value_or(snapshot_.now), snapshot_)});
    }
    add_rows(std::move(rows));
  }

  void add_changes() {
    if (account_.has_room) {
      add_paragraph("It has room now, and should start at the scheduler's next pass.");
    } else if (account_.was_weighed && account_.changes.empty()) {
      add_paragraph(
          snapshot_.queue.plans_known
              ? "Neither a shorter time limit nor another partition would start it now, or clearly "
                "sooner."
              : "We see no shorter time limit or other partition that would start it now.");
    }
    if (account_.changes.empty()) return;
    text_ += job_.tasks > 1 ? "\nTo start its next task sooner:\n" : "\nTo start it sooner:\n";
    for (size_t i = 0; i < account_.changes.size(); ++i) {
      text_ += indented_text(job_change_text(account_.changes[i], snapshot_), 2, width_,
                             kMostRowsAboutWait);
      text_ += fmt::format("    {}\n", printable(facts_.commands[i]));
    }
    if (std::ranges::any_of(account_.changes, [](const JobChange& change) {
          return change.time_limit.has_value();
        })) {
      text_ += indented_text(
          "The job is killed at its new limit, and only an administrator can raise that again.", 0,
          width_, kMostRowsAboutWait);
    }
    if (std::ranges::any_of(account_.changes, [](const JobChange& change) {
          return change.option.later.has_value();
        })) {
      text_ += indented_text(
          "A later start is only our estimate. If the job is then planned later than it is now, "
          "move it back.",
          0, width_, kMostRowsAboutWait);
    }
  }

  const JobPage& page_;
  const Job& job_;
  const Snapshot& snapshot_ = *page_.report.snapshot;
  const Queue& queue_ = snapshot_.queue;
  const WaitFacts& facts_ = page_.wait;
  const WaitAccount& account_ = facts_.account;
  int64_t width_;
  std::string text_;
};

ordered_json job_changes_json(const WaitFacts& facts, const Snapshot& snapshot) {
  ordered_json list = ordered_json::array();
  for (size_t i = 0; i < facts.commands.size(); ++i) {
    const JobChange& change = facts.account.changes[i];
    const auto& later = change.option.later;
    list.push_back({
        {"command", facts.commands[i]},
        {"partition", text_or_null(change.partition)},
        {"limit_s", change.time_limit},
        {"starts_now", !later},
        {"start_estimate", snapshot.to_local_clock(later ? later->time : snapshot.now)},
        {"preemptible", change.option.preemptible},
        {"text", job_change_text(change, snapshot)},
    });
  }
  return list;
}

ordered_json priorities_json(const std::vector<scheduler::JobPriority>& jobs) {
  ordered_json list = ordered_json::array();
  for (const scheduler::JobPriority& job : jobs) {
    ordered_json parts = ordered_json::object();
    for (const scheduler::JobPriority::Part& part : job.parts) {
      parts[std::string(part.name)] = part.value;
    }
    list.push_back({{"id", std::to_string(job.number)}, {"priority", job.total}, {"parts", parts}});
  }
  return list;
}

}  // namespace

std::string wait_page_text(const JobPage& page, const Job& job, int64_t width) {
  return WaitPageWriter(page, job, width).write();
}

void add_wait_json(ordered_json& json, const JobPage& page, const Job& job) {
  const Snapshot& snapshot = *page.report.snapshot;
  const WaitAccount& account = page.wait.account;
  json["ahead"] = account.line ? ordered_json(account.line->place.ahead) : nullptr;
  json["priorities"] = priorities_json(page.wait.priorities);
  json["fair_share"] = fair_share_of(job, snapshot);
  json["waits_for"] = ordered_json::array();
  for (const size_t index : account.running) {
    json["waits_for"].push_back(snapshot.queue.running[index].id);
  }
  json["usual_wait_s"] = forecast_json(job.usual_wait);
  json["changes"] = account.was_weighed ? job_changes_json(page.wait, snapshot) : nullptr;
}

}  // namespace cs::views
