#include "job_notes.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/wait_account.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/wait_text.h"

namespace cs::views {
namespace {

std::string running_note(const Translator& tr, const Job& job) {
  std::vector<std::string> parts;
  if (const auto left = time_left(job)) {
    parts.push_back(tr("{} left", format_duration(*left)));
  }
  if (!job.gpus.empty()) {
    std::string loads = "GPU";
    for (const Card& card : job.gpus) {
      loads += fmt::format(" {}%", count_or_unknown(card.util));
    }
    parts.push_back(loads);
  }
  append(parts, {usage_text(tr, job.usage), idle_gpus_text(tr, job), restarts_text(tr, job)});
  std::erase(parts, "");
  return join(parts, "; ");
}

std::string waiting_note(const Translator& tr, const Job& job, const Report& report,
                         NoteScope scope) {
  std::vector<std::string> parts{waiting_reason_text(tr, job),
                                 start_text(tr, job, *report.snapshot), restarts_text(tr, job)};
  const bool is_in_list = scope == NoteScope::InList;
  if (is_in_list && job.usual_wait && job.usual_wait->has_bound()) {
    parts.push_back(forecast_text(tr, *job.usual_wait));
  }
  std::erase(parts, "");
  // The job's own page goes on to weigh what would help.
  const std::string advice =
      is_in_list || !may_be_helped(job) ? advice_text(tr, job, report.terms) : "";
  return advice.empty() ? join(parts, "; ") : fmt::format("{}. {}", join(parts, "; "), advice);
}

}  // namespace

std::string count_or_unknown(std::optional<int64_t> count) {
  return count ? std::to_string(*count) : "?";
}

std::string note_on_row(const Translator& tr, const JobRow& row, const Report& report,
                        NoteScope scope) {
  const Job& job = *row.job;
  if (has_stopped(job.state)) return outcome_text(tr, row);
  const bool is_running = job.state == JobState::Running;
  if (row.counts.empty())
    return is_running ? running_note(tr, job) : waiting_note(tr, job, report, scope);

  // That the rest of a sweep waits its turn needs no reason.
  const Job* waiting = is_running ? row.waiting : &job;
  std::string counts = counts_text(tr, row.counts);
  if (waiting == nullptr || (is_running && concern_of(*waiting) == JobConcern::Waiting &&
                             waits_its_turn(waiting->cause))) {
    return counts;
  }
  return fmt::format("{}. {}", counts, waiting_note(tr, *waiting, report, scope));
}

std::string indented_table(const TableRows& rows, size_t indent, int64_t width) {
  const std::string table = format_table(rows);
  std::string text;
  for (const std::string_view line : split_lines(table)) {
    text += ellipsize(std::string(indent, ' ').append(line), width) + '\n';
  }
  return text;
}

std::string indented_text(std::string_view text, int64_t indent, int64_t width, size_t most_lines) {
  if (text.empty()) return "";
  const int64_t room = std::max<int64_t>(4, width - indent);
  // The last sentence may have a command to copy, which should stay on one line.
  const size_t last_at = text.rfind(". ");
  if (last_at != std::string_view::npos && display_width(text) > room && most_lines > 1 &&
      display_width(text.substr(last_at + 2)) <= room) {
    return indented_text(text.substr(0, last_at + 1), indent, width, most_lines - 1) +
           indented_text(text.substr(last_at + 2), indent, width, 1);
  }
  std::vector<std::string> lines = wrap_words(printable(text), room, most_lines);
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.back() = ellipsize(lines.back() + " …", room);
  }
  std::string indented;
  for (const std::string& line : lines) {
    indented += repeat(" ", indent) + line + '\n';
  }
  return indented;
}

}  // namespace cs::views
