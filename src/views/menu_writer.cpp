#include "menu_writer.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::views {
namespace {

constexpr int64_t kCardBarWidth = 10;

// A bar is never full while something is left, nor empty while something is taken.
int64_t bar_length(int64_t part, int64_t total, int64_t width) {
  if (part <= 0 || total <= 0) return 0;
  if (part >= total) return width;
  return std::clamp<int64_t>((part * width + total / 2) / total, 1, width - 1);
}

std::string gigabytes_text(std::optional<int64_t> mebibytes) {
  if (!mebibytes) return "?";
  return replace_all(fmt::format("{:.1f}", static_cast<double>(*mebibytes) / 1024), ".0", "");
}

std::string card_memory_bar(const Card& card) {
  if (!card.mem_used || !card.mem_total) return repeat("·", kCardBarWidth);
  return bar_text({.used = *card.mem_used, .total = *card.mem_total}, kCardBarWidth);
}

}  // namespace

MenuLine& MenuWriter::add_text(std::string text, Tone tone, int indent) {
  return add_row(MenuTable::None, indent, {{.text = std::move(text), .tone = tone}});
}

void MenuWriter::add_note(std::string text, Tone tone, int indent) {
  if (!text.empty()) {
    add_text(std::move(text), tone, indent);
  }
}

MenuLine& MenuWriter::add_row(MenuTable table, int indent, std::vector<MenuCell> cells) {
  return lines_.emplace_back(MenuLine{.cells = std::move(cells), .table = table, .indent = indent});
}

void MenuWriter::add_rule() {
  if (!lines_.empty() && !lines_.back().is_rule()) {
    lines_.emplace_back();
  }
}

void MenuWriter::add_cards(const std::vector<Card>& cards, int indent, int depth) {
  const bool on_several_nodes =
      std::ranges::any_of(cards, [&](const Card& card) { return card.node != cards.front().node; });
  for (const Card& card : cards) {
    std::string label = fmt::format("GPU{}", card.index);
    if (on_several_nodes) {
      label += "@" + card.node;
    }
    const std::string memory =
        fmt::format("{}/{} GB", gigabytes_text(card.mem_used), gigabytes_text(card.mem_total));
    const std::string util = card.util ? fmt::format("{}%", *card.util) : "?%";

    MenuLine& line = add_row(MenuTable::Cards, indent,
                             {{.text = label},
                              {.text = card_memory_bar(card), .tone = card_memory_tone(card)},
                              {.text = memory, .right_aligned = true},
                              {.text = util, .right_aligned = true}});
    line.depth = depth;
  }
}

std::string bar_text(const BarShares& shares, int64_t width) {
  const int64_t used = bar_length(shares.used, shares.total, width);
  const int64_t taken = bar_length(shares.used + shares.blocked, shares.total, width);
  return repeat("█", used) + repeat("▒", taken - used) + repeat("░", width - taken);
}

std::string short_name(std::string_view name) { return excerpt(name, 28); }

}  // namespace cs::views
