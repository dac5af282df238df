#include "menu_jobs.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/model/job_rows.h"
#include "cluster_status/model/resources.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/job_text.h"
#include "cluster_status/views/tone.h"

namespace cs::views {
namespace {

constexpr size_t kMostRunning = 200;
// SwiftBar keeps every frame of a stream, and each running job changes every minute.
constexpr size_t kMostRunningInStream = 20;
constexpr size_t kMostWaiting = 10;
constexpr size_t kMostEnded = 6;

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, size_t most) {
  return {items.data(), std::min(most, items.size())};
}

class JobLines {
 public:
  JobLines(MenuWriter& menu, const Translator& translator, const Report& report,
           const MenuStyle& style)
      : menu_(menu), tr_(translator), report_(report), style_(style) {}

  void add_all() {
    const JobRows& jobs = report_.summary.jobs;
    menu_.add_rule();
    menu_.add_text(tr_("My jobs"), Tone::Strong);
    const Currency& currency = report_.own_jobs;
    if (!currency.read_at) {
      menu_.add_note(tr_("Not known yet"), Tone::Warn);
      return;
    }
    if (currency.is_old) {
      menu_.add_note(tr_("As of {}", format_local(*currency.read_at, "%H:%M")), Tone::Warn);
    }
    if (jobs.running.empty()) {
      menu_.add_note(tr_("No running jobs"), Tone::Faint);
    }
    const size_t most_running =
        style_.clock == MenuStyle::Clock::Minutes ? kMostRunningInStream : kMostRunning;
    for (const Job* job : first_of(jobs.running, most_running)) {
      add_running(*job);
    }
    note_the_rest(jobs.running.size(), most_running);

    if (!jobs.waiting.empty()) {
      menu_.add_text(tr_("Waiting"), Tone::Strong);
    }
    for (const JobRow& row : first_of(jobs.waiting, kMostWaiting)) {
      add_waiting(row);
    }
    note_the_rest(jobs.waiting.size(), kMostWaiting);

    if (!jobs.ended.empty()) {
      menu_.add_text(tr_("Ended in the last day"), Tone::Strong);
    }
    for (const JobRow& row : first_of(jobs.ended, kMostEnded)) {
      add_ended(row);
    }
    note_the_rest(jobs.ended.size(), kMostEnded);
  }

 private:
  void note_the_rest(size_t count, size_t shown) {
    if (count > shown) {
      menu_.add_note(tr_("{} more: see cluster-status jobs", count - shown), Tone::Faint);
    }
  }

  MenuCell clock_cell(const Job& job) const {
    const sys_seconds read_at = report_.read_at.value_or(report_.now);
    std::string limit = job.limit == kUnlimited ? tr_("no limit") : job.limit_text;
    if (!job.elapsed) return {.text = job.elapsed_text + " / " + limit};
    if (style_.clock == MenuStyle::Clock::Placeholder && job.limit) {
      return {.text = fmt::format("@@EL:{}:{}:{}@@", job.elapsed->count(), to_unix(read_at),
                                  job.limit->count()),
              .verbatim = true};
    }

    // A job that was running when the data went stale may have ended since, so its clock stops.
    const bool ticks = style_.is_live() && !report_.is_stale();
    seconds elapsed = *job.elapsed;
    if (ticks) {
      elapsed += std::max(0s, style_.now - read_at);
    }
    const auto running_out = running_out_at(job);
    const Tone tone = running_out && elapsed >= *running_out ? Tone::Bad : Tone::Plain;
    if (style_.clock != MenuStyle::Clock::Minutes) {
      return {.text = format_clock(elapsed) + " / " + limit, .tone = tone};
    }

    // Every clock turns over with the wall clock's minute, so that many jobs still make one frame a
    // minute.
    if (ticks) {
      elapsed -= style_.now.time_since_epoch() % 1min;
    }
    if (job.limit > 0s) {
      limit = format_duration(*job.limit);
    }
    return {.text = minutes_text(elapsed) + " / " + limit, .tone = tone};
  }

  void add_running(const Job& job) {
    const int64_t gpus = job.amount(resource::kGpu).value_or(0);
    menu_.add_row(MenuTable::Running, 1,
                  {{.text = job.id},
                   {.text = short_name(job.name)},
                   {.text = excerpt(job.nodes, 20), .tone = Tone::Faint},
                   {.text = gpus > 0 ? fmt::format("{} GPU", gpus) : "",
                    .tone = Tone::Faint,
                    .right_aligned = true},
                   clock_cell(job)});
    menu_.add_cards(job.gpus, /*indent=*/2, /*depth=*/0);
    if (job.usage) {
      menu_.add_note(usage_text(tr_, job.usage), usage_tone(*job.usage), 2);
    }
    menu_.add_note(idle_gpus_text(tr_, job), Tone::Warn, 2);
  }

  void add_waiting(const JobRow& row) {
    const Job& job = *row.job;
    menu_.add_row(MenuTable::Waiting, 1,
                  {{.text = row.id},
                   {.text = short_name(job.name)},
                   {.text = row_state_text(tr_, row), .tone = Tone::Faint},
                   {.text = start_text(tr_, job, *report_.snapshot)}});
    menu_.add_note(waiting_reason_text(tr_, job), waiting_tone(job), 2);
    const bool needs_its_owner = never_starts(job.cause) || job.cause == WaitCause::HeldByUser;
    if (needs_its_owner) {
      menu_.add_note(advice_text(tr_, job, report_.terms), Tone::Faint, 2);
    }
  }

  void add_ended(const JobRow& row) {
    const Job& job = *row.job;
    menu_.add_row(MenuTable::Ended, 1,
                  {{.text = row.id},
                   {.text = short_name(job.name)},
                   {.text = state_text(tr_, job.state), .tone = ending_tone(job.state)},
                   {.text = outcome_text(tr_, row), .tone = Tone::Faint}});
  }

  MenuWriter& menu_;
  const Translator& tr_;
  const Report& report_;
  const MenuStyle& style_;
};

}  // namespace

void add_job_lines(MenuWriter& menu, const Translator& tr, const Report& report,
                   const MenuStyle& style) {
  JobLines(menu, tr, report, style).add_all();
}

std::string minutes_text(seconds duration) {
  return duration < 1min ? "<1m" : format_duration(duration);
}

}  // namespace cs::views
