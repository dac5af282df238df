#include "error_reader.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/error_line.h"
#include "cluster_status/model/unread_errors.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/scheduler/file_answers.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/collections.h"
#include "job_logs.h"

namespace cs::refresh {
namespace {

// For all the files of one call.
constexpr seconds kErrorBudget = 10s;

}  // namespace

bool may_read_error_lines(const Settings& settings, const State& state, sys_milliseconds now) {
  const bool is_wanted =
      settings.error_lines && (settings.show_my_jobs || settings.notifies_error_lines());
  return is_wanted && std::chrono::abs(now - state.logs_hung_at) >= kLongestWait;
}

bool ErrorReader::is_due() const {
  const State& state = data_.state;
  const sys_milliseconds now = surroundings_.clock.now();
  const auto jobs_read_at = data_.capture.read_at(scheduler::Topic::OwnJobs);
  const bool is_done_for_now = jobs_read_at <= state.logs_read_at && state.logs_read_at <= now;
  return !is_done_for_now && !state.failure &&
         may_read_error_lines(cluster_.settings, state, now) &&
         !jobs_to_explain(data_.memory).empty();
}

bool ErrorReader::take_main_lock() {
  os::Clock& clock = surroundings_.clock;
  if (!wait_for_lock(surroundings_.cache, Cache::Lock::Main, clock,
                     clock.steady() + kLongestWait)) {
    return false;
  }
  caller_.reload_cache();
  return true;
}

void ErrorReader::read(milliseconds patience) {
  Cache& cache = surroundings_.cache;
  os::Clock& clock = surroundings_.clock;
  if (!wait_for_lock(cache, Cache::Lock::Slow, clock, clock.steady() + patience)) return;

  std::vector<Job> jobs;
  if (take_main_lock() && is_due()) {
    jobs = jobs_to_explain(data_.memory);
  }
  cache.unlock(Cache::Lock::Main);

  if (!jobs.empty()) {
    ++caller_.findings.calls;
    keep(explain(std::move(jobs)));
  }
  cache.unlock(Cache::Lock::Slow);
}

// It never signs in: a refresh has just done that, and keeps the count of failures.
std::vector<scheduler::FileText> ErrorReader::read_files(
    const std::vector<scheduler::FilePart>& parts) {
  scheduler::Query query{.files = parts, .budget = kErrorBudget};
  if (const auto* identity = data_.capture.find(scheduler::Topic::Identity)) {
    query.identity = identity->text.view;
  }
  ssh::Exchange exchange;
  if (!met_hung_file_ && caller_.has_way_in()) {
    ssh::Route route = data_.state.route;
    exchange = surroundings_.transport.exchange(
        query,
        {.timeout = kErrorBudget + 2 * data_.state.startup.took + 10s,
         .may_dial = false,
         .heartbeat = [this] { surroundings_.cache.touch_locks(); }},
        route);
  }

  std::vector<scheduler::FileText> texts = scheduler::read_file_texts(query, exchange.reply);
  // A process in the kernel's hands may outlast even its kill.
  met_hung_file_ = met_hung_file_ || exchange.timed_out ||
                   std::ranges::count(texts, scheduler::FileText::Outcome::Hung,
                                      &scheduler::FileText::outcome) > 0;
  return texts;
}

std::vector<Job> ErrorReader::explain(std::vector<Job> jobs) {
  const scheduler::JobTools& tools = cluster_.scheduler->job_tools();
  const FileReader reader = [this](const std::vector<scheduler::FilePart>& parts) {
    return read_files(parts);
  };
  std::vector<const Job*> all;
  all.reserve(data_.memory.jobs.size());
  for (const auto& [id, tracked] : data_.memory.jobs) {
    all.push_back(&tracked.job);
  }

  find_output_in_scripts(tools, reader, jobs);
  const std::map<std::string, ErrorLine> lines =
      read_error_lines(tools, reader, pointers_to(jobs), all);
  for (Job& job : jobs) {
    if (const ErrorLine* line = find_value(lines, job.id)) {
      job.error_line = line->text;
    }
  }
  // The first that was left is the one that hung, and it must not stand in the way of the others
  // for ever.
  const auto left = std::ranges::find_if(jobs, [](const Job& job) { return !job.error_line; });
  if (met_hung_file_ && lines.empty() && left != jobs.end()) {
    left->error_line = "";
  }
  return jobs;
}

void ErrorReader::keep(const std::vector<Job>& explained) {
  Cache& cache = surroundings_.cache;
  if (surroundings_.clock.is_stopping() || !take_main_lock()) return;

  data_.state.logs_read_at = surroundings_.clock.now();
  if (met_hung_file_) {
    data_.state.logs_hung_at = data_.state.logs_read_at;
  }
  const std::vector<Event> events = remember_error_lines(data_.memory, explained);
  // What was not remembered would be told again.
  if (!cache.store_memory(data_.memory)) {
    append(caller_.findings.events, events);
  }
  caller_.store_state();
  cache.unlock(Cache::Lock::Main);
}

}  // namespace cs::refresh
