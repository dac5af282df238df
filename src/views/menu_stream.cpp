#include "cluster_status/views/menu_stream.h"

#include <algorithm>
#include <chrono>
#include <vector>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/swiftbar.h"
#include "cluster_status/views/translator.h"
#include "menu_writer.h"

namespace cs::views {
namespace {

constexpr milliseconds kLongestHold = 2min;

// The first `count` lines that are in no submenu, and the actions among those.
Menu first_lines_of(const Menu& menu, size_t count, const Translator& tr) {
  Menu shorter{.title = menu.title};
  std::vector<MenuLine> actions;
  for (const MenuLine& line : menu.lines) {
    if (line.depth > 0) continue;
    if (!line.action.empty()) {
      actions.push_back(line);
    } else if (shorter.lines.size() < count) {
      shorter.lines.push_back(line);
    }
  }
  shorter.lines.push_back(
      {.cells = {prose_cell(tr("Shortened to spare SwiftBar's memory; Refresh shows all"))}});
  append(shorter.lines, actions);
  return shorter;
}

}  // namespace

std::optional<std::string> MenuStream::next_whole_frame(const Menu& menu) {
  std::string whole = swiftbar_text(menu, program_);
  if (whole == shown_ && is_shown_whole_) return std::nullopt;
  shown_ = whole;
  is_shown_whole_ = true;
  return whole;
}

std::optional<std::string> MenuStream::next_frame(const Menu& menu, Language language,
                                                  milliseconds uptime) {
  refill(uptime);
  std::string whole = swiftbar_text(menu, program_);
  const bool has_changed = whole != shown_;
  if (!has_changed && is_shown_whole_) return std::nullopt;

  // Refresh starts a new stream, whose first frame therefore has everything.
  const bool is_affordable = shown_.empty() || static_cast<double>(whole.size()) <= bytes_left_;
  const bool is_urgent = before(whole, '\n') != before(shown_, '\n') ||
                         (has_changed && uptime - shown_at_ >= kLongestHold);
  if (!is_affordable && !is_urgent) return std::nullopt;

  std::string frame = is_affordable ? whole : shortened_frame(menu, language);
  bytes_left_ = std::max(0.0, bytes_left_ - static_cast<double>(frame.size()));
  shown_ = std::move(whole);
  is_shown_whole_ = is_affordable;
  shown_at_ = uptime;
  return frame;
}

void MenuStream::refill(milliseconds uptime) {
  const double days_passed =
      std::chrono::duration<double, days::period>(uptime - refilled_at_).count();
  bytes_left_ = std::min(kBurstBytes, bytes_left_ + days_passed * kBytesPerDay);
  refilled_at_ = uptime;
}

std::string MenuStream::shortened_frame(const Menu& menu, Language language) const {
  const Translator tr(language);
  auto count = static_cast<size_t>(std::ranges::count(menu.lines, 0, &MenuLine::depth));
  while (true) {
    std::string frame = swiftbar_text(first_lines_of(menu, count, tr), program_);
    if (count == 0 || static_cast<double>(frame.size()) <= bytes_left_) return frame;
    count = count * 7 / 8;
  }
}

}  // namespace cs::views
