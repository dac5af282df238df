#include "picture.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"
#include "embedded.h"
#include "legend.h"

namespace cs::heatmap {
namespace {

constexpr int64_t kNoteHeight = 14;
// So many fit in the width of the key.
constexpr int64_t kLettersInANoteLine = 130;
constexpr size_t kMostLinesOfANote = 8;
constexpr int64_t kNameSize = 11;
constexpr int64_t kNameHeight = 13;

std::string size_attributes(const MapOptions& options, int64_t natural_width,
                            int64_t natural_height) {
  switch (options.size) {
    case MapOptions::Size::Fill:
      return R"(width="100%" height="100%" preserveAspectRatio="none" style="height:100vh")";
    case MapOptions::Size::Full:
      return R"(width="100%" style="max-height:100vh")";
    case MapOptions::Size::Height:
      return R"(height="100%" style="height:100vh")";
    case MapOptions::Size::Width:
      return R"(width="100%")";
    case MapOptions::Size::Natural:
      return fmt::format(R"(width="{}" height="{}")", natural_width, natural_height);
    case MapOptions::Size::Given:
      break;
  }
  return fmt::format(R"(width="{}")", options.width);
}

int64_t column_count(const std::vector<MapNode>& nodes, const MapOptions& options) {
  int64_t cards = 0;
  int64_t largest_node = 1;
  for (const MapNode& node : nodes) {
    cards += count_of(node.squares);
    largest_node = std::max(largest_node, count_of(node.squares));
  }

  // By default it is twice as wide as high, in whole nodes.
  const int64_t wide =
      std::max<int64_t>(16, std::llround(std::sqrt(static_cast<double>(cards) * 2)));
  int64_t columns = options.columns.value_or(divide_rounding_up(wide, largest_node) * largest_node);
  if (options.all_columns) {
    columns = divide_rounding_up(cards, options.rows);
  }
  return std::clamp<int64_t>(columns, 1, std::max<int64_t>(1, cards));
}

/// Some of a node's squares in one row, on a tray.
struct Run {
  int64_t row = 0;
  int64_t column = 0;
  int64_t first_square = 0;
  int64_t length = 0;

  int64_t width() const { return length * kSquarePitch - 2; }
};

/// Fills the rows from the left.
class Rows {
 public:
  Rows(int64_t columns, bool wraps_nodes) : columns_(columns), wraps_nodes_(wraps_nodes) {}

  std::vector<Run> place(int64_t squares) {
    if (!wraps_nodes_ && squares > columns_ - placed_ % columns_) {
      placed_ = count() * columns_;
    }
    std::vector<Run> runs;
    for (int64_t first = 0; first < squares; first += runs.back().length) {
      const int64_t column = placed_ % columns_;
      runs.push_back({.row = placed_ / columns_,
                      .column = column,
                      .first_square = first,
                      .length = std::min(squares - first, columns_ - column)});
      placed_ += runs.back().length;
    }
    return runs;
  }

  int64_t count() const { return divide_rounding_up(placed_, columns_); }
  int64_t width() const { return columns_ * kSquarePitch + 6; }

 private:
  int64_t columns_;
  bool wraps_nodes_;
  int64_t placed_ = 0;
};

std::string one_line_name(const MapNode& node) {
  return node.gpu_type.empty() ? node.name : fmt::format("{} · {}", node.name, node.gpu_type);
}

// The type gets a line of its own where some tray is too short for both.
int64_t name_line_count(const Map& map, int64_t columns) {
  if (!map.options.names) return 0;
  const bool all_fit = std::ranges::all_of(map.nodes, [&](const MapNode& node) {
    const int64_t room = std::min(count_of(node.squares), columns) * kSquarePitch;
    return display_width(one_line_name(node)) * kNameSize / 2 <= room;
  });
  return all_fit ? 1 : 2;
}

class PicturePainter {
 public:
  /// The trays begin at `top`.
  PicturePainter(const Map& map, SquarePainter& squares, int64_t top)
      : map_(map),
        squares_(squares),
        top_(top),
        rows_(column_count(map.nodes, map.options), map.options.has_given_columns()),
        name_lines_(name_line_count(map, column_count(map.nodes, map.options))) {
    for (const MapNode& node : map.nodes) {
      add_node(node);
    }
  }

  int64_t width() const { return rows_.width(); }
  int64_t bottom() const { return top_ + rows_.count() * row_height() + 4; }

  /// `before` and `after` are drawn under and over the trays.
  std::string svg(int64_t width, int64_t height, std::string_view before,
                  std::string_view after) const {
    std::string svg =
        fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" id="heatmap{}" )", map_.id_suffix);
    svg += fmt::format(R"(viewBox="0 0 {} {}" {} )", width, height,
                       size_attributes(map_.options, width, height));
    svg += R"(font-family="sans-serif" font-size="8" fill="#1d1d1f" color="#000">)";
    svg += fmt::format(R"(<rect width="{}" height="{}" fill="#f6f7f9"/>)", width, height);
    return fmt::format("{}{}{}{}</svg>\n", svg, before, body_, after);
  }

 private:
  int64_t names_height() const { return name_lines_ * kNameHeight; }
  int64_t row_height() const { return names_height() + squares_.height() + 10; }

  std::string names_svg(const MapNode& node, int64_t room) const {
    if (name_lines_ == 1) return fitted_text_svg(one_line_name(node), 9, kNameSize, room);
    return fitted_text_svg(node.name, 9, kNameSize, room) +
           fitted_text_svg(node.gpu_type, 9 + kNameHeight, kNameSize, room);
  }

  void add_run(const MapNode& node, const Run& run) {
    const int64_t left = 6 + run.column * kSquarePitch;
    const int64_t top = top_ + 3 + run.row * row_height();
    body_ += fmt::format(R"(<rect class="tray" x="{}" y="{}" width="{}" height="{}" rx="4"/>)",
                         left - 2, top - 2, run.width(), row_height() - 6);
    if (name_lines_ > 0) {
      body_ +=
          fmt::format("<g class=\"name\" transform=\"translate({} {})\" font-size=\"{}\">{}</g>",
                      left, top, kNameSize, names_svg(node, run.width() - 4));
    }
    for (int64_t i = 0; i < run.length; ++i) {
      const Square& square = node.squares.at(static_cast<size_t>(run.first_square + i));
      body_ += squares_.square_svg(node, square, left + i * kSquarePitch, top + names_height());
    }
  }

  void add_node(const MapNode& node) {
    body_ += fmt::format(R"(<g class="node" data-node="{}">)", escape_markup(node.name));
    for (const Run& run : rows_.place(count_of(node.squares))) {
      add_run(node, run);
    }
    body_ += "</g>\n";
  }

  const Map& map_;
  SquarePainter& squares_;
  int64_t top_;
  Rows rows_;
  int64_t name_lines_;
  std::string body_;
};

std::vector<std::string> note_lines_of(const Map& map) {
  std::vector<std::string> notes = all_notes_of(map);
  if (!map.options.search.empty()) {
    notes.push_back(fmt::format("Only what matches \"{}\" is shown", excerpt(map.options.search)));
  }
  std::vector<std::string> lines;
  for (const std::string& note : notes) {
    append(lines, wrap_words(note, kLettersInANoteLine, kMostLinesOfANote));
  }
  return lines;
}

std::string heading_svg(const std::string& title, const std::vector<std::string>& notes) {
  std::string svg =
      fmt::format(R"(<text x="4" y="14" font-size="11">{}</text>)", escape_markup(title));
  int64_t baseline = 28;
  for (const std::string& note : notes) {
    svg += fmt::format(R"(<text x="4" y="{}" fill="#9a3412">{}</text>)", baseline,
                       escape_markup(note));
    baseline += kNoteHeight;
  }
  return svg;
}

}  // namespace

std::string paint_picture(const Map& map) {
  constexpr int64_t kRoomForTitle = 320;
  const std::vector<std::string> lines = note_lines_of(map);
  SquarePainter squares(map);
  const PicturePainter picture(map, squares, 22 + kNoteHeight * count_of(lines));

  const bool has_wide_text = map.options.has_key() || !lines.empty();
  const int64_t width = std::max(picture.width(), has_wide_text ? kKeyWidth : kRoomForTitle);
  int64_t height = picture.bottom();
  std::string key;
  if (map.options.has_key()) {
    // A large picture is usually shown small.
    const int64_t scale = std::max<int64_t>(1, width / kKeyWidth);
    key = key_svg(map.colours, map.report.terms, height, scale);
    height += kKeyHeight * scale;
  }
  const std::string definitions =
      fmt::format("<style>{}</style><defs>{}{}</defs>", embedded::kMapCss, kNoDataPattern,
                  squares.definitions());
  return picture.svg(width, height, definitions + heading_svg(title_of(map), lines), key);
}

std::string paint_picture_in_page(const Map& map, SquarePainter& squares) {
  const PicturePainter picture(map, squares, 4);
  return picture.svg(picture.width(), picture.bottom(), "", "");
}

}  // namespace cs::heatmap
