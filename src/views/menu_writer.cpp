#include "menu_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

constexpr int64_t kBarWidth = 10;

// A bar is never full while something is lacking, nor empty while something is there.
std::string bar_text(int64_t part, int64_t total) {
  int64_t filled = 0;
  if (part > 0 && part >= total) {
    filled = kBarWidth;
  } else if (part > 0) {
    filled = std::clamp<int64_t>((part * kBarWidth + total / 2) / total, 1, kBarWidth - 1);
  }
  return repeat(kBarFilled, filled) + repeat(kBarEmpty, kBarWidth - filled);
}

std::string card_memory_bar(const Card& card) {
  if (!card.mem_used || !card.mem_total) return repeat("·", kBarWidth);
  return bar_text(*card.mem_used, *card.mem_total);
}

}  // namespace

MenuLine& MenuWriter::add_text(std::string text, Tone tone) {
  return add_row(MenuTable::None, "", {prose_cell(std::move(text), tone)});
}

void MenuWriter::add_note(std::string text, Tone tone) {
  if (!text.empty()) {
    add_text(std::move(text), tone);
  }
}

void MenuWriter::add_notes(const std::vector<Note>& notes) {
  for (const Note& note : notes) {
    add_note(note.text, note.tone);
  }
}

MenuLine& MenuWriter::add_row(MenuTable table, std::string key, std::vector<MenuCell> cells) {
  if (is_dimmed) {
    for (MenuCell& cell : cells) {
      cell.tone = Tone::Faint;
    }
  }
  if (!key.empty()) {
    key.insert(0, key_prefix);
  }
  return lines_.emplace_back(
      MenuLine{.cells = std::move(cells), .table = table, .depth = depth_, .key = std::move(key)});
}

MenuLine& MenuWriter::add_list(std::string key, std::string text, Tone tone) {
  MenuLine& line = add_row(MenuTable::None, std::move(key), {prose_cell(std::move(text), tone)});
  line.is_list = true;
  return line;
}

void MenuWriter::add_rule() {
  if (!lines_.empty() && !lines_.back().is_rule()) {
    lines_.emplace_back();
  }
}

void MenuWriter::add_cards(const std::vector<Card>& cards) {
  const bool on_several_nodes =
      std::ranges::any_of(cards, [&](const Card& card) { return card.node != cards.front().node; });
  for (const Card& card : cards) {
    std::string label = fmt::format("GPU{}", card.index);
    if (on_several_nodes) {
      label += "@" + card.node;
    }
    const Tone tone = card_tone(card);
    add_row(MenuTable::Cards, "",
            {{.text = label},
             {.text = card_memory_bar(card),
              .tone = tone,
              .kind = MenuCell::Kind::Bar,
              .dispensable = 1},
             figure_cell(gigabytes_text(card.mem_used, card.mem_total)),
             figure_cell(card.util ? fmt::format("{}%", *card.util) : "?%", tone)});
  }
}

MenuCell availability_bar(int64_t available, int64_t total) {
  return {.text = bar_text(available, total),
          .tone = available_tone(available, total),
          .kind = MenuCell::Kind::Bar,
          .dispensable = 1};
}

MenuCell figure_cell(std::string text, Tone tone, int dispensable) {
  return {.text = std::move(text),
          .tone = tone,
          .kind = MenuCell::Kind::Figure,
          .dispensable = dispensable};
}

MenuCell prose_cell(std::string text, Tone tone) {
  return {.text = std::move(text), .tone = tone, .kind = MenuCell::Kind::Prose};
}

std::string short_name(std::string_view name, const MenuStyle& style) {
  constexpr int64_t kLongestName = 24;
  const int64_t room =
      style.width == 0 ? kLongestName : std::clamp<int64_t>(style.width / 4, 8, kLongestName);
  return cut_in_middle(printable(name), room);
}

}  // namespace cs::views
