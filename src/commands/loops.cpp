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
  while (os::steady_now() < deadline) {
    const Report first = monitor.overview().clusters.front();
    if (first.read_at || first.failure.kind != Failure::Kind::Busy || !os::sleep_for(50ms)) return;
  }
}

}  // namespace

void follow_menu(const refresh::ClusterChoice& choice, views::Lens lens) {
  constexpr milliseconds kTick = 500ms;
  refresh::Monitor monitor(choice);
  wait_briefly_for_data(monitor);

  views::MenuStream stream(os::own_path());
  while (!os::stop_requested() && !os::output_is_closed()) {
    const Overview overview = monitor.overview();
    const bool in_seconds = monitor.settings().menu_seconds;
    const views::Menu menu =
        views::build_menu(overview, {.lens = lens,
                                     .clock = in_seconds ? MenuClock::Seconds : MenuClock::Minutes,
                                     .now = os::now()});
    stream.set_program(os::own_path());
    const auto frame = in_seconds ? stream.next_whole_frame(menu)
                                  : stream.next_frame(menu, overview.language,
                                                      os::steady_now().time_since_epoch());
    if (frame && !std::ranges::all_of(views::frame_pieces(*frame), os::print)) return;
    os::sleep_for(kTick - os::now_precise().time_since_epoch() % kTick);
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
  WatchErrands errands(choice.demo);
  const os::FullScreen terminal;
  views::WatchView view(lens, os::wants_colour());
  views::KeyReader keys;
  views::WatchView::Screen screen;
  sys_seconds shown_at;
  std::string shown;
  while (!os::stop_requested() && !os::output_is_closed()) {
    const os::TerminalSize size = os::terminal_size();
    const views::WatchView::Screen latest{.columns = size.columns, .rows = size.rows};
    if (latest != screen || os::now() != shown_at) {
      screen = latest;
      shown_at = os::now();
      view.show(monitor.overview(), shown_at, screen);
    }
    errands.deliver_to(view);
    std::string frame = view.frame();
    if (frame != shown && !os::print(frame)) return;
    shown = std::move(frame);

    for (const views::Key& key :
         keys.read(terminal.read_keys(keys.is_in_mid_sequence() ? kEscapeWait : 250ms))) {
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
