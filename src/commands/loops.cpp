#include "loops.h"

#include <algorithm>
#include <string>
#include <utility>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/model/request.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/monitor.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/keys.h"
#include "cluster_status/views/menu_stream.h"
#include "cluster_status/views/swiftbar.h"
#include "cluster_status/views/watch_view.h"
#include "watch_errands.h"

namespace cs::commands {
namespace {

using MenuClock = views::MenuStyle::Clock;

// Most first refreshes are done by then, which spares a frame that says only "refreshing".
void wait_briefly_for_data(refresh::Monitor& monitor) {
  const os::steady_time deadline = os::steady_now() + 500ms;
  while (os::steady_now() < deadline && !os::stop_requested()) {
    const Report first = monitor.overview().clusters.front();
    if (first.read_at || first.failure.kind != Failure::Kind::Busy) return;
    monitor.bell().wait(deadline - os::steady_now());
  }
}

bool has_running_clocks(const Overview& overview) {
  return std::ranges::any_of(overview.clusters, [](const Report& report) {
    return report.show_jobs && !report.is_stale() && !report.summary.jobs.running.empty();
  });
}

// Ticks fall on whole seconds, and one on each whole minute.
milliseconds time_to_next_tick(bool shows_seconds) {
  const milliseconds tick = shows_seconds ? 1s : refresh::kLookInterval;
  return tick - os::now_precise().time_since_epoch() % tick;
}

// A huge sweep's menu is dear to build, and shows the same until a read or the next minute.
bool is_same_huge_sweep(const Overview& drawn, const Overview& latest) {
  const auto is_same = [](const Report& before, const Report& after) {
    return before.snapshot == after.snapshot && before.is_stale() == after.is_stale() &&
           to_unix(before.now) / 60 == to_unix(after.now) / 60;
  };
  const auto is_huge = [](const Report& report) { return !report.snapshot->folded_jobs.empty(); };
  return std::ranges::any_of(latest.clusters, is_huge) &&
         std::ranges::equal(drawn.clusters, latest.clusters, is_same);
}

}  // namespace

void follow_menu(const refresh::ClusterChoice& choice, views::Lens lens) {
  refresh::Monitor monitor(choice);
  wait_briefly_for_data(monitor);

  views::MenuStream stream(os::own_path());
  Overview overview;
  while (!os::stop_requested() && !os::output_is_closed()) {
    Overview latest = monitor.overview();
    const bool in_seconds = monitor.settings().menu_seconds;
    if (!in_seconds && is_same_huge_sweep(overview, latest)) {
      monitor.bell().wait(time_to_next_tick(/*shows_seconds=*/false));
      continue;
    }
    overview = std::move(latest);
    const views::Menu menu =
        views::build_menu(overview, {.lens = lens,
                                     .clock = in_seconds ? MenuClock::Seconds : MenuClock::Minutes,
                                     .now = os::now()});
    stream.set_program(os::own_path());
    const auto frame = in_seconds ? stream.next_whole_frame(menu)
                                  : stream.next_frame(menu, overview.language,
                                                      os::steady_now().time_since_epoch());
    if (frame && !std::ranges::all_of(views::frame_pieces(*frame), os::print)) return;
    monitor.bell().wait(time_to_next_tick(in_seconds && has_running_clocks(overview)));
  }
}

void watch_menu(const refresh::ClusterChoice& choice, views::Lens lens) {
  using Request = views::WatchView::Request;
  // Long enough for the rest of a key's sequence to come over a slow link.
  constexpr milliseconds kEscapeWait = 100ms;
  if (!os::output_is_terminal()) {
    throw UsageError("--watch needs a terminal; --plain prints the same once");
  }
  refresh::Monitor monitor(choice);
  wait_briefly_for_data(monitor);

  // It may have to wait for a cancelling, by when the screen should be the user's again.
  WatchErrands errands(choice.demo, monitor.bell());
  const os::FullScreen terminal(monitor.bell());
  views::WatchView view(lens, os::wants_colour());
  views::KeyReader keys;
  std::string shown;
  while (!os::stop_requested() && !os::output_is_closed()) {
    const os::TerminalSize size = os::terminal_size();
    Overview overview = monitor.overview();
    const bool shows_seconds = has_running_clocks(overview);
    view.show(std::move(overview), os::now(), {.columns = size.columns, .rows = size.rows});
    errands.deliver_to(view);
    std::string frame = view.frame();
    if (frame != shown && !os::print(frame)) return;
    shown = std::move(frame);

    const milliseconds wait =
        keys.is_in_mid_sequence() ? kEscapeWait : time_to_next_tick(shows_seconds);
    for (const views::Key& key : keys.read(terminal.read_keys(wait))) {
      const Request request = view.press(key);
      if (request == Request::Quit) return;
      if (request == Request::Refresh) {
        monitor.force_refresh();
      } else if (request == Request::ReadLog) {
        errands.read_log(view.target());
      } else if (request == Request::Cancel) {
        errands.cancel(view.target());
      }
    }
  }
}

}  // namespace cs::commands
