#include "loops.h"

#include "cluster_status/text/format.h"
#include "cluster_status/views/menu.h"
#include "feed.h"

namespace cs::commands {
namespace {

using Clock = views::MenuStyle::Clock;

// SwiftBar keeps every byte that a stream prints. With the burst, a day stays under 20 MB.
class Allowance {
 public:
  bool spend(size_t bytes, bool urgent) {
    const os::Millis now = os::steady_ms();
    left_ = std::min(kBurst, left_ + static_cast<double>(now - refilled_) * kPerDay / 86'400'000);
    refilled_ = now;
    if (left_ <= (urgent ? -kBurst : 0)) return false;
    left_ -= static_cast<double>(bytes);
    return true;
  }

 private:
  static constexpr double kBurst = 500'000;
  static constexpr double kPerDay = 17'000'000;
  double left_ = kBurst;
  os::Millis refilled_ = os::steady_ms();
};

// Whole lines, at most 512 bytes to a write, so that no read of the pipe splits a character or the separator.
bool write_frame(View frame) {
  while (!frame.empty()) {
    const size_t last = frame.rfind('\n', 511);
    const size_t size = (last == npos ? frame.find('\n') : last) + 1;
    if (!os::print(frame.substr(0, size))) return false;
    frame.remove_prefix(size);
  }
  return os::print("~~~\n");
}

}  // namespace

bool wants_colour() { return os::env("NO_COLOR").value_or("").empty() && os::env("TERM") != "dumb"; }

int follow(const Choice& choice) {
  Feed feed(choice);
  const std::string program = os::own_path();
  Allowance allowance;
  std::string shown;
  // Most first refreshes are done by then, which spares a frame that says only "refreshing".
  for (int wait = 0;
       wait < 10 && !feed.overview().clusters[0].epoch && feed.overview().clusters[0].failure.kind == "busy";)
    wait += os::sleep_ms(50) ? 1 : 10;
  while (!os::stop_requested() && !os::reader_gone(1)) {
    const Overview overview = feed.overview();
    const bool seconds = feed.settings().menu_seconds;
    std::string frame = views::swiftbar_text(
        views::build_menu(overview, {seconds ? Clock::Seconds : Clock::Minutes, os::now()}), program);
    const bool health_changed = frame.starts_with("⚠") != shown.starts_with("⚠");
    if (frame != shown && (seconds || allowance.spend(frame.size(), health_changed))) {
      if (!write_frame(frame)) break;
      shown = std::move(frame);
    }
    os::sleep_ms(500 - os::wall_ms() % 500);
  }
  return 0;
}

int watch(const Choice& choice) {
  if (!os::is_terminal(1)) wrong_call("--watch needs a terminal");
  Feed feed(choice);
  const os::FullScreen screen;
  std::string shown;
  for (Int top = 0; !os::stop_requested();) {
    const auto size = os::terminal_size();
    const std::string text = views::terminal_text(views::build_menu(feed.overview(), {Clock::Seconds, os::now()}),
                                                  size.columns, wants_colour());
    const auto lines = split(trim(text), '\n');
    const Int room = std::max<Int>(1, size.rows - 1);
    top = std::clamp<Int>(top, 0, std::max<Int>(0, count_of(lines) - room));
    std::string frame = "\x1b[H";
    for (Int i = top; i < std::min(top + room, count_of(lines)); ++i)
      frame += fill("\x1b[2K{}\n", lines[static_cast<size_t>(i)]);
    frame += "\x1b[J" + fill("q quit  r refresh{}", count_of(lines) > room ? "  j/k scroll" : "")
                            .substr(0, static_cast<size_t>(std::max<Int>(0, size.columns - 1)));
    if (frame != shown && !os::print(frame)) break;
    shown = std::move(frame);
    const std::string keys = screen.keys(250);
    if (contains(keys, "q")) break;
    if (contains(keys, "r")) feed.refresh();
    top += contains(keys, "j") || contains(keys, "[B")   ? 1
           : contains(keys, "k") || contains(keys, "[A") ? -1
           : contains(keys, " ")                         ? room
                                                         : 0;
  }
  return 0;
}

}  // namespace cs::commands
