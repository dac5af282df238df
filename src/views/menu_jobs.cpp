#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_groups.h"
#include "cluster_status/model/report.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/tone.h"
#include "cluster_status/views/translator.h"
#include "job_glance.h"
#include "menu_parts.h"
#include "menu_writer.h"

namespace cs::views {
namespace {

using Clock = MenuStyle::Clock;

constexpr size_t kMostJobRows = 200;
// SwiftBar keeps every frame of a stream, and each running job changes every minute.
constexpr size_t kMostJobRowsInStream = 20;

std::string elapsed_text(const MenuContext& context, const Job& job) {
  const MenuStyle& style = context.style;
  if (!job.elapsed) return "?";
  // A job that was running when the data went stale may have ended since, so its clock stops.
  const bool ticks = style.is_live() && !context.report.is_stale();
  seconds elapsed = *job.elapsed;
  if (ticks) {
    elapsed += std::max(0s, style.now - context.report.read_at.value_or(style.now));
  }
  if (style.clock == Clock::Seconds) return format_clock(elapsed);
  // Every clock turns over with the wall clock's minute, so that many jobs still make one frame a
  // minute.
  if (ticks) {
    elapsed -= style.now.time_since_epoch() % 1min;
  }
  return minutes_text(elapsed);
}

MenuCell clock_cell(const MenuContext& context, const Job& job) {
  const Translator& tr = context.tr;
  const auto with_limit = [&](const std::string& elapsed) {
    return job.limit > 0s ? tr("{} of {}", elapsed, limit_text(tr, job)) : elapsed;
  };
  if (context.style.clock != Clock::Placeholder || !job.elapsed || !job.limit) {
    return {.text = with_limit(elapsed_text(context, job))};
  }
  const sys_seconds read_at = context.report.read_at.value_or(context.report.now);
  return {.text = with_limit(fmt::format("@@EL:{}:{}:{}@@", job.elapsed->count(), to_unix(read_at),
                                         job.limit->count())),
          .kind = MenuCell::Kind::Verbatim};
}

// An id goes through a shell, which must see no brackets. So a task is spelt "7_3", and a range of
// tasks has no actions.
std::optional<JobTarget> target_of(const JobGlance& row, const Report& report) {
  const bool is_one_task = names_tasks(row.id) && !Job{.id = row.id}.is_task_range();
  const std::string id =
      is_one_task ? fmt::format("{}_{}", whole_id_of(row.id), task_list_of(row.id)) : row.id;
  if (!row.is_one_submission || id.find_first_not_of("0123456789_+") != std::string::npos) {
    return std::nullopt;
  }
  JobTarget target{.id = id, .name = row.name, .place = report.place};
  int64_t tasks = 0;
  for (const auto& [state, count] : row.counts) {
    tasks += count;
    target.is_unfinished = target.is_unfinished || !has_stopped(state);
  }
  target.is_array = tasks > 1;
  return target;
}

// Each opens a terminal. That is where `cancel` asks, so no click alone cancels anything.
void add_job_actions(const MenuContext& context, const JobTarget& job, bool has_output) {
  const auto add = [&](std::string text, std::vector<std::string> words) {
    MenuLine& line = context.menu.add_text(std::move(text));
    line.action = action_arguments(std::move(words), context.report, job.place);
    line.action_changes_menu = false;
  };
  if (has_output) {
    add(context.tr("Show the log…"),
        {"logs", job.id, job.is_unfinished ? "-fn200" : "-n200", "--window"});
  }
  if (job.is_unfinished) {
    add(context.tr("Cancel…"), {"cancel", job.id, "--window"});
  }
}

void add_job_row(const MenuContext& context, const JobGlance& row, bool is_member) {
  MenuWriter& menu = context.menu;
  const std::string name = short_name(is_member ? row.id : row.name, context.style);
  const Tone name_tone = needs_attention(row.concern) ? row.tone : Tone::Plain;
  std::vector<MenuCell> cells{
      {.text = std::string(row.mark), .tone = row.tone, .kind = MenuCell::Kind::Mark},
      {.text = name, .tone = name_tone},
      {.text = is_member ? "" : excerpt(row.id, 20), .tone = Tone::Faint, .dispensable = 1}};
  if (row.running != nullptr) {
    append(cells,
           {{.text = short_name(row.gpus, context.style)}, clock_cell(context, *row.running)});
  }
  cells.push_back(prose_cell(row.state.text, row.state.tone));
  const std::optional<JobTarget> target = target_of(row, context.report);
  menu.add_row(MenuTable::Jobs, "job " + row.id, std::move(cells)).job = target;

  const MenuWriter::Submenu details(menu);
  if (!is_member && name != printable(row.name)) {
    menu.add_text(row.name);
  }
  for (const JobGlance& member : row.members) {
    add_job_row(context, member, /*is_member=*/true);
  }
  if (row.running != nullptr) {
    menu.add_cards(row.running->gpus);
  }
  menu.add_notes(row.details);
  // SwiftBar keeps every byte, and a task that went well needs none of these.
  const bool is_worth_actions = !is_member || row.concern != JobConcern::Done;
  if (target && is_worth_actions && context.style.surface == MenuStyle::Surface::MenuBar) {
    add_job_actions(context, *target, row.has_output);
  }
}

}  // namespace

void add_job_lines(const MenuContext& context) {
  MenuWriter& menu = context.menu;
  const Translator& tr = context.tr;
  const Currency& currency = context.report.own_jobs;
  if (!currency.read_at) {
    menu.add_text(tr("My jobs are not known yet"), Tone::Warn);
    return;
  }

  const bool is_stream = context.style.clock == Clock::Minutes;
  const JobGlances jobs =
      glance_at_jobs(tr, context.report, is_stream ? kMostJobRowsInStream : kMostJobRows);
  if (currency.is_old) {
    menu.add_text(tr("My jobs, as of {}", format_local(*currency.read_at, "%H:%M")), Tone::Warn);
  } else if (!jobs.rows.empty() && context.style.surface != MenuStyle::Surface::Page) {
    menu.add_text(tr("My jobs"), Tone::Faint);
  }
  if (jobs.rows.empty()) {
    menu.add_text(tr("No jobs of yours in the last day"), Tone::Faint);
  }

  for (size_t i = 0; i < jobs.shown; ++i) {
    add_job_row(context, jobs.rows[i], /*is_member=*/false);
  }
  if (jobs.more.text.empty()) return;
  menu.add_list("more jobs", jobs.more.text, jobs.more.tone);
  const MenuWriter::Submenu more(menu);
  for (size_t i = jobs.shown; i < jobs.rows.size(); ++i) {
    add_job_row(context, jobs.rows[i], /*is_member=*/false);
  }
  menu.add_notes({jobs.beyond});
}

}  // namespace cs::views
