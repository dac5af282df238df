#include "loops.h"

#include <algorithm>
#include <string>
#include <utility>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/report.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/system.h"
#include "cluster_status/os/terminal.h"
#include "cluster_status/refresh/monitor.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/menu_stream.h"
#include "cluster_status/views/swiftbar.h"
#include "cluster_status/views/terminal.h"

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

void follow_menu(const refresh::ClusterChoice& choice) {
  constexpr milliseconds kTick = 500ms;
  refresh::Monitor monitor(choice);
  wait_briefly_for_data(monitor);

  views::MenuStream stream(os::own_path());
  while (!os::stop_requested() && !os::output_is_closed()) {
    const Overview overview = monitor.overview();
    const bool in_seconds = monitor.settings().menu_seconds;
    const views::Menu menu = views::build_menu(
        overview,
        {.clock = in_seconds ? MenuClock::Seconds : MenuClock::Minutes, .now = os::now()});
    const auto frame = in_seconds ? stream.next_whole_frame(menu)
                                  : stream.next_frame(menu, overview.language,
                                                      os::steady_now().time_since_epoch());
    if (frame && !std::ranges::all_of(views::frame_pieces(*frame), os::print)) return;
    os::sleep_for(kTick - os::now_precise().time_since_epoch() % kTick);
  }
}

void watch_menu(const refresh::ClusterChoice& choice) {
  if (!os::output_is_terminal()) {
    throw UsageError("--watch needs a terminal");
  }
  refresh::Monitor monitor(choice);
  const os::FullScreen screen;
  views::ScrollView view;
  std::string shown;
  while (!os::stop_requested()) {
    const os::TerminalSize size = os::terminal_size();
    const views::Menu menu =
        views::build_menu(monitor.overview(), {.clock = MenuClock::Seconds, .now = os::now()});
    std::string frame = view.frame(views::terminal_text(menu, size.columns, os::wants_colour()),
                                   size.columns, size.rows);
    if (frame != shown && !os::print(frame)) return;
    shown = std::move(frame);

    const std::string keys = screen.read_keys(250ms);
    if (contains(keys, 'q')) return;
    if (contains(keys, 'r')) {
      monitor.force_refresh();
    }
    view.handle_keys(keys);
  }
}

}  // namespace cs::commands
