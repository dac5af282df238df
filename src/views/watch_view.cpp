#include "cluster_status/views/watch_view.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/terminal.h"
#include "cluster_status/views/translator.h"

namespace cs::views {
namespace {

constexpr std::string_view kCursorHome = "\x1b[H";
constexpr std::string_view kClearRestOfLine = "\x1b[K";
constexpr std::array kLenses{Lens::Types, Lens::Partitions, Lens::Nodes};
// More lines than any menu has.
constexpr int64_t kAllTheWay = 1'000'000'000;

Key::Kind meaning_of(const Key& key) {
  static const std::map<char, Key::Kind> kLetters{
      {'k', Key::Kind::Up},    {'j', Key::Kind::Down},   {'h', Key::Kind::Left},
      {'l', Key::Kind::Right}, {'b', Key::Kind::PageUp}, {' ', Key::Kind::PageDown},
      {'g', Key::Kind::Home},  {'G', Key::Kind::End}};
  const Key::Kind* kind = find_value(kLetters, key.byte);
  return kind == nullptr ? key.kind : *kind;
}

std::string lens_name(const Translator& tr, Lens lens) {
  if (lens == Lens::Types) return tr("Types");
  return lens == Lens::Partitions ? tr("Partitions") : tr("Nodes");
}

}  // namespace

void WatchView::show(Overview overview, sys_seconds now, Screen screen) {
  overview_ = std::move(overview);
  now_ = now;
  screen_ = screen;
  build();
}

WatchView::Request WatchView::press(const Key& key) {
  message_.clear();
  if (std::exchange(is_asking_, false)) return answer_question(key);
  if (log_) return press_on_log(*log_, key);
  if (is_typing_) {
    type_filter(key);
    return Request::None;
  }
  if (std::exchange(shows_help_, false)) return key.byte == 'q' ? Request::Quit : Request::None;
  return press_on_rows(key);
}

int64_t WatchView::lines_moved_by(const Key& key) const {
  switch (meaning_of(key)) {
    case Key::Kind::Up:
      return -1;
    case Key::Kind::Down:
      return 1;
    case Key::Kind::PageUp:
      return -page_lines();
    case Key::Kind::PageDown:
      return page_lines();
    case Key::Kind::Home:
      return -kAllTheWay;
    case Key::Kind::End:
      return kAllTheWay;
    default:
      return 0;
  }
}

WatchView::Request WatchView::press_on_rows(const Key& key) {
  const bool is_on_open_row = !rows_.empty() && rows_[cursor_].is_open;
  if (const int64_t lines = lines_moved_by(key); lines != 0) {
    move_cursor(lines);
  }
  switch (meaning_of(key)) {
    case Key::Kind::Text:
      return press_letter(key.byte);
    case Key::Kind::Tab:
      turn_lens(1);
      break;
    case Key::Kind::BackTab:
      turn_lens(-1);
      break;
    case Key::Kind::Enter:
      set_open(!is_on_open_row);
      break;
    case Key::Kind::Right:
      set_open(true);
      break;
    case Key::Kind::Left:
      if (!is_on_open_row) {
        go_to_parent();
      }
      set_open(false);
      break;
    case Key::Kind::Escape:
      filter_.clear();
      lay_out();
      break;
    default:
      break;
  }
  return Request::None;
}

WatchView::Request WatchView::press_letter(char letter) {
  if (letter == 'q') return Request::Quit;
  if (letter == 'r') return Request::Refresh;
  if (letter == 'o') return open_log();
  if (letter == 'c') {
    ask_before_cancelling();
  }
  is_typing_ = letter == '/';
  shows_help_ = letter == '?';
  if (is_typing_) {
    filter_.clear();
    lay_out();
  }
  return Request::None;
}

void WatchView::type_filter(const Key& key) {
  constexpr size_t kLongestFilter = 100;
  if (key.kind == Key::Kind::Backspace) {
    remove_last_character(filter_);
  } else if (key.kind != Key::Kind::Text) {
    is_typing_ = false;
    if (key.kind != Key::Kind::Enter) {
      press_on_rows(key);
    }
    return;
  } else if (filter_.size() < kLongestFilter) {
    filter_ += key.byte;
  }
  cursor_path_.clear();
  top_ = 0;
  lay_out();
}

void WatchView::turn_lens(int step) {
  const int64_t place = std::ranges::find(kLenses, lens_) - kLenses.begin();
  lens_ = kLenses.at(static_cast<size_t>((place + step + count_of(kLenses)) % count_of(kLenses)));
  cursor_path_.clear();
  top_ = 0;
  build();
}

// It never comes to rest on a blank line.
void WatchView::move_cursor(int64_t lines) {
  const int64_t step = lines < 0 ? -1 : 1;
  int64_t left = std::abs(lines);
  for (auto at = static_cast<int64_t>(cursor_) + step; at >= 0 && at < count_of(rows_);
       at += step) {
    const Row& row = rows_[static_cast<size_t>(at)];
    left -= count_of(row.lines);
    if (row.is_blank()) continue;
    cursor_ = static_cast<size_t>(at);
    cursor_path_ = row.path;
    if (left <= 0) break;
  }
  // A page turns with the cursor, and the ends show what lies beyond the last row.
  if (std::abs(lines) > 1) {
    top_ += lines;
  }
}

void WatchView::set_open(bool is_open) {
  if (rows_.empty() || !rows_[cursor_].has_submenu) return;
  cursor_path_ = rows_[cursor_].path;
  if (is_open) {
    open_paths_.insert(cursor_path_);
  } else {
    open_paths_.erase(cursor_path_);
  }
  lay_out();
}

void WatchView::go_to_parent() {
  const int depth = rows_.empty() ? 0 : rows_[cursor_].depth;
  while (depth > 0 && rows_[cursor_].depth >= depth) {
    --cursor_;
  }
}

std::string WatchView::in_style(std::string_view text, Tone tone) const {
  return with_colour_ ? coloured({.text = std::string(text), .tone = tone}) : std::string(text);
}

int64_t WatchView::page_lines() const { return std::max<int64_t>(1, screen_.rows - 2); }

// It scrolls as little as shows the cursor's row, with what is open under it where that fits.
std::vector<std::string> WatchView::page() {
  int64_t total = 0;
  int64_t cursor_first = 0;
  int64_t cursor_end = 0;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const bool continues_cursor =
        i > cursor_ && total == cursor_end && rows_[i].depth > rows_[cursor_].depth;
    cursor_first = i == cursor_ ? total : cursor_first;
    total += count_of(rows_[i].lines);
    cursor_end = i == cursor_ || continues_cursor ? total : cursor_end;
  }
  top_ = std::min(std::max(top_, cursor_end - page_lines()), cursor_first);
  top_ = std::clamp<int64_t>(top_, 0, std::max<int64_t>(0, total - page_lines()));

  std::vector<std::string> lines;
  int64_t line_number = 0;
  for (size_t i = 0; i < rows_.size() && count_of(lines) < page_lines(); ++i) {
    const Row& row = rows_[i];
    for (const std::string& text : row.lines) {
      const bool is_cursor = line_number == cursor_first && !row.is_blank();
      if (line_number++ < top_ || count_of(lines) == page_lines()) continue;
      const std::string_view arrow = row.is_open && row.has_submenu ? "▾" : "▸";
      lines.push_back(is_cursor ? in_style(arrow, Tone::Strong) + " " + text : "  " + text);
    }
  }
  return lines;
}

std::vector<std::string> WatchView::help_page() const {
  const Translator tr(overview_.language);
  const std::string table =
      format_table({{"↑ ↓  k j", tr("Move")},
                    {"PgUp PgDn  b Space", tr("Move by a page")},
                    {"Home End  g G", tr("Go to the first or the last row")},
                    {"Enter  → ←", tr("Open or close a row's details")},
                    {"Tab", tr("Switch between types, partitions and nodes")},
                    {"/", tr("Filter the rows; Esc shows all again")},
                    {"o", tr("Show the output of the job")},
                    {"c", tr("Cancel the job; it asks first")},
                    {"r", tr("Ask the cluster now")},
                    {"q", tr("Quit")},
                    {""},
                    {tr("available"), tr("Idle cards that a short job of yours would get now")},
                    {tr("for up to"), tr("Until a job ahead of yours, or maintenance, needs them")},
                    {tr("waiting"), tr("Cards that the queue asks for and could take here")}});
  std::vector<std::string> lines{""};
  for (const std::string_view line : split_lines(table)) {
    lines.push_back("  " + ellipsize(line, std::max<int64_t>(1, screen_.columns - 3)));
  }
  return lines;
}

std::string WatchView::footer() const {
  const Translator tr(overview_.language);
  int64_t room = screen_.columns - 1;
  std::string text;
  const auto add = [&](const std::string& part, Tone tone) {
    const int64_t width = display_width(part) + 2;
    if (width <= room) {
      text += "  " + in_style(part, tone);
      room -= width;
    }
  };

  if (!message_.empty()) {
    add(excerpt(message_, std::max<int64_t>(1, room - 2)), Tone::Warn);
    return text;
  }
  if (log_) {
    add(tr("Output of {}", target_.id), Tone::Strong);
    for (const std::string& hint : {tr("q back"), tr("r read again"), tr("↑ ↓ scroll")}) {
      add(hint, Tone::Faint);
    }
    return text;
  }
  if (is_typing_ || !filter_.empty()) {
    add("/" + excerpt(filter_, std::max<int64_t>(1, room - 4)) + (is_typing_ ? "▏" : ""),
        Tone::Warn);
  }
  for (const Lens lens : kLenses) {
    const std::string name = lens_name(tr, lens);
    add(lens == lens_ ? fmt::format("[{}]", name) : name,
        lens == lens_ ? Tone::Strong : Tone::Faint);
  }
  std::vector<std::string> hints{tr("? help"), tr("q quit")};
  if (job_at_cursor() != nullptr) {
    append(hints, {tr("o output"), tr("c cancel")});
  }
  append(hints, {tr("Tab switch"), tr("Enter open"), tr("/ filter")});
  for (const std::string& hint : hints) {
    add(hint, Tone::Faint);
  }
  return text;
}

std::string WatchView::frame() {
  std::vector<std::string> lines;
  if (log_) {
    lines = log_->page(std::max<int64_t>(1, screen_.columns - 1), page_lines());
  } else {
    lines = shows_help_ ? help_page() : page();
  }
  lines.resize(static_cast<size_t>(page_lines()));
  lines.insert(lines.begin(), "  " + headline_);
  lines.push_back(footer());
  lines.resize(std::min(lines.size(), static_cast<size_t>(std::max<int64_t>(1, screen_.rows))));
  return fmt::format("{}{}{}", kCursorHome, join(lines, fmt::format("{}\r\n", kClearRestOfLine)),
                     kClearRestOfLine);
}

}  // namespace cs::views
