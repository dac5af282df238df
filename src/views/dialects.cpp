// The menu as SwiftBar reads it, and as a terminal shows it.
#include <utility>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/menu.h"

namespace cs::views {
namespace {

constexpr Int kMenuProse = 72;
constexpr Int kMenuWidth = 110;
// With its parameters, a line has to go through the pipe in one write of 512 bytes.
constexpr size_t kMenuBytes = 300;
constexpr size_t kMostWrappedLines = 6;

Strings wrap(const std::string& text, Int width) {
  Strings lines{""};
  for (const auto& word : split_words(text)) {
    if (!lines.back().empty() && display_width(lines.back()) + 1 + display_width(word) > width) lines.emplace_back();
    if (!lines.back().empty()) lines.back() += ' ';
    for (View rest = word; !rest.empty() && lines.size() <= kMostWrappedLines;) {
      if (display_width(lines.back()) >= width - 1 && display_width(rest) > 1) lines.emplace_back();
      append_code_point(lines.back(), take_code_point(rest));
    }
    if (lines.size() > kMostWrappedLines) break;
  }
  return lines;
}

// Printable cells, padded to their columns; prose that is too wide becomes several lines.
std::vector<Line> lay_out(const Menu& menu, Int prose_width, bool depth_indents) {
  std::map<std::pair<int, size_t>, Int> widths;
  std::vector<Line> lines;
  for (Line line : menu.lines) {
    if (depth_indents && line.depth > 0) line.indent += line.depth + 1;
    for (size_t i = 0; i < line.cells.size(); ++i) {
      line.cells[i].text = printable(View(line.cells[i].text).substr(0, 2000));
      if (line.table != 0)
        widths[{line.table, i}] = std::max(widths[{line.table, i}], display_width(line.cells[i].text));
    }
    const Int room = std::max<Int>(10, prose_width - Int{2} * line.indent - 2);
    if (line.table != 0 || line.cells.size() != 1 || prose_width == 0 ||
        display_width(line.cells[0].text) <= room + 2) {
      lines.push_back(std::move(line));
      continue;
    }
    const int indent = line.indent;
    for (const auto& part : wrap(line.cells[0].text, room)) {
      line.cells[0].text = part;
      lines.push_back(line);
      line.indent = indent + 1;
    }
  }
  for (auto& line : lines) {
    while (line.cells.size() > 1 && line.cells.back().text.empty()) line.cells.pop_back();
    for (size_t i = 0; line.table != 0 && i < line.cells.size(); ++i) {
      Cell& cell = line.cells[i];
      if (cell.right || i + 1 < line.cells.size())
        cell.text = (cell.right ? pad_left : pad)(cell.text, widths[{line.table, i}]);
    }
  }
  return lines;
}

std::string swiftbar_safe(const Cell& cell) {
  if (cell.verbatim) return cell.text;
  std::string text;
  for (const char c : cell.text) {
    if ((c == '~' || c == '@') && text.ends_with(c)) text += ' ';
    text += c == '|' ? "¦" : c == '\\' ? "\\\\" : View(&c, 1);
  }
  return text;
}

// The cells within `width` columns, two spaces apart. `draw` gets each, cut as need be.
template <class Draw>
std::string joined(const Line& line, Int width, Draw draw) {
  std::string text = repeat("  ", line.indent);
  Int left = width - Int{2} * line.indent;
  for (size_t i = 0; i < line.cells.size() && (left > 0 || line.cells[i].verbatim); ++i) {
    Cell cell = line.cells[i];
    if (!cell.verbatim) cell.text = cut(cell.text, left);
    left -= display_width(cell.text) + 2;
    text += (i == 0 ? "" : "  ") + draw(cell);
  }
  return text;
}

std::string swiftbar_title(const Line& line) {
  std::string text = joined(line, kMenuWidth, swiftbar_safe);
  if (text.size() > kMenuBytes && !line.cells.back().verbatim) {
    size_t end = kMenuBytes;
    while (end > 0 && ((text[end] & 0xc0) == 0x80 || text[end - 1] == '\\')) --end;
    text = text.substr(0, end) + "…";
  }
  // A leading dash would make a submenu or a rule.
  return text.empty() || text[0] == '-' ? "·" + text : text;
}

// SwiftBar hands the path to a shell, and quotes it only if it has a space.
bool fit_for_action(View program) {
  return program.starts_with('/') && program.size() < 250 && printable(program) == program &&
         !any(program, [](char c) { return !is_word(c) && (c & 0x80) == 0 && !contains("/.-+ ,@", View(&c, 1)); });
}

std::string parameters(const Line& line, View program) {
  // By `Tone`, for the light and the dark theme. Any colour keeps a line without an action from being dimmed.
  constexpr std::array<View, 6> kColours{"#1d1d1f,#f2f2f7", "#000000,#ffffff", "#6e6e73,#a1a1a6",
                                         "#1a7f37,#4ade80", "#9a6700,#facc15", "#cf222e,#ff7b72"};
  std::string text = "emojize=false symbolize=false ansi=false";
  if (!line.link.empty()) return text + " href=" + line.link;
  if (!line.action.empty()) {
    if (!fit_for_action(program)) return text + " refresh=true";
    text += contains(program, " ") ? fill(" bash=\"{}\"", program) : fill(" bash={}", program);
    for (size_t i = 0; i < line.action.size(); ++i) text += fill(" param{}={}", i + 1, line.action[i]);
    return text + (line.needs_terminal ? " terminal=true" : " terminal=false refresh=true");
  }
  Tone tone = line.cells[0].tone;
  for (const auto& cell : line.cells) tone = cell.tone >= Tone::Good ? cell.tone : tone;
  return fill("{} trim=false font={} size=12 color={}", text, tone == Tone::Strong ? "Menlo-Bold" : "Menlo",
              kColours.at(static_cast<size_t>(tone)));
}

// For a reader: rules become blank lines, and actions go.
template <class Draw>
std::string body_text(const Menu& menu, Int width, Draw draw) {
  std::string text;
  bool gap = true;
  for (const auto& line : lay_out(menu, width, true)) {
    if (line.cells.empty()) gap = true;
    if (line.cells.empty() || !line.action.empty()) continue;
    text += (std::exchange(gap, false) ? "\n" : "") +
            joined(line.link.empty() ? line : Line{{{line.link, Tone::Faint}}}, width == 0 ? 1000 : width, draw) + "\n";
  }
  return text;
}

}  // namespace

std::string html_text(const Menu& menu) {
  return body_text(menu, 120, [](const Cell& cell) {
    return fill("<span class=\"t{}\">{}</span>", static_cast<int>(cell.tone), markup(cell.text));
  });
}

std::string swiftbar_text(const Menu& menu, View program) {
  std::string text =
      swiftbar_title({{{printable(menu.title.text)}}}) + " | emojize=false symbolize=false ansi=false\n---\n";
  for (const auto& line : lay_out(menu, kMenuProse, false)) {
    text += line.cells.empty()
                ? "---\n"
                : fill("{}{} | {}\n", repeat("--", line.depth), swiftbar_title(line), parameters(line, program));
  }
  return text;
}

std::string terminal_text(const Menu& menu, Int width, bool colour) {
  const auto draw = [&](const Cell& cell) {
    constexpr std::array<View, 6> kCodes{"", "1", "2", "32", "33", "31"};
    return colour && cell.tone != Tone::Plain
               ? fill("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(cell.tone)), cell.text)
               : cell.text;
  };
  return joined({{{printable(menu.title.text), menu.title.tone}}}, width == 0 ? 1000 : width, draw) + "\n" +
         body_text(menu, width, draw);
}

}  // namespace cs::views
