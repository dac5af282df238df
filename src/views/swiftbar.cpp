#include "cluster_status/views/swiftbar.h"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/tone.h"
#include "menu_layout.h"

namespace cs::views {
namespace {

constexpr int64_t kProseWidth = 72;
constexpr int64_t kMenuWidth = 110;
constexpr size_t kLargestWrite = 512;
// With its parameters, a line has to go through the pipe in one write.
constexpr size_t kLongestTitleBytes = 300;
constexpr size_t kLongestProgramPath = 250;

constexpr std::string_view kAsPlainText = "emojize=false symbolize=false ansi=false";

// A bar begins the parameters, ~~~ ends a frame, and @@EL: is the old plugin's timer.
std::string escape_for_swiftbar(const MenuCell& cell) {
  if (cell.verbatim) return cell.text;
  std::string text;
  for (const char c : cell.text) {
    if ((c == '~' || c == '@') && text.ends_with(c)) {
      text += ' ';
    }
    if (c == '|') {
      text += "¦";
    } else if (c == '\\') {
      text += "\\\\";
    } else {
      text += c;
    }
  }
  return text;
}

// It cuts neither inside a character nor inside an escape.
std::string cut_to_title_bytes(const std::string& text) {
  const auto is_continuation_byte = [](char c) { return (c & 0xc0) == 0x80; };
  size_t end = kLongestTitleBytes;
  while (end > 0 && (is_continuation_byte(text[end]) || text[end - 1] == '\\')) {
    --end;
  }
  return text.substr(0, end) + "…";
}

std::string item_title(const MenuLine& line) {
  std::string text = join_cells(line, kMenuWidth, escape_for_swiftbar);
  if (text.size() > kLongestTitleBytes && !line.cells.back().verbatim) {
    text = cut_to_title_bytes(text);
  }
  // A leading dash would make a submenu or a rule.
  if (text.empty() || text.front() == '-') {
    text.insert(0, "·");
  }
  return text;
}

// SwiftBar hands the path to a shell, and quotes it only if it has a space.
bool is_safe_for_action(std::string_view program) {
  const auto is_harmless = [](char c) {
    return is_word(c) || !is_ascii(c) || contains("/.-+ ,@", c);
  };
  return program.starts_with('/') && program.size() < kLongestProgramPath &&
         printable(program) == program && std::ranges::all_of(program, is_harmless);
}

std::string action_parameters(const MenuLine& line, std::string_view program) {
  if (!is_safe_for_action(program)) return "refresh=true";
  std::string text = contains(program, ' ') ? fmt::format("bash=\"{}\"", program)
                                            : fmt::format("bash={}", program);
  for (size_t i = 0; i < line.action.size(); ++i) {
    text += fmt::format(" param{}={}", i + 1, line.action[i]);
  }
  text += line.action_needs_terminal ? " terminal=true" : " terminal=false refresh=true";
  return text;
}

// For the light theme and the dark one. Any colour keeps a line without an action from being
// dimmed.
std::string_view swiftbar_colours(Tone tone) {
  switch (tone) {
    case Tone::Strong:
      return "#000000,#ffffff";
    case Tone::Faint:
      return "#6e6e73,#a1a1a6";
    case Tone::Good:
      return "#1a7f37,#4ade80";
    case Tone::Warn:
      return "#9a6700,#facc15";
    case Tone::Bad:
      return "#cf222e,#ff7b72";
    case Tone::Plain:
      break;
  }
  return "#1d1d1f,#f2f2f7";
}

// A line has one colour: that of its last cell with a verdict, or else that of its first.
std::string style_parameters(const MenuLine& line) {
  Tone tone = line.cells.front().tone;
  for (const MenuCell& cell : line.cells) {
    if (is_one_of(cell.tone, {Tone::Good, Tone::Warn, Tone::Bad})) {
      tone = cell.tone;
    }
  }
  const std::string_view font = tone == Tone::Strong ? "Menlo-Bold" : "Menlo";
  return fmt::format("trim=false font={} size=12 color={}", font, swiftbar_colours(tone));
}

std::string item_parameters(const MenuLine& line, std::string_view program) {
  if (!line.link.empty()) return "href=" + line.link;
  if (!line.action.empty()) return action_parameters(line, program);
  return style_parameters(line);
}

}  // namespace

std::string swiftbar_text(const Menu& menu, std::string_view program) {
  std::string text = fmt::format("{} | {}\n---\n", item_title(title_line(menu)), kAsPlainText);
  for (const MenuLine& line : lay_out_menu(menu, kProseWidth, Submenus::Keep)) {
    if (line.is_rule()) {
      text += "---\n";
    } else {
      text += fmt::format("{}{} | {} {}\n", repeat("--", line.depth), item_title(line),
                          kAsPlainText, item_parameters(line, program));
    }
  }
  return text;
}

std::vector<std::string_view> frame_pieces(std::string_view frame) {
  std::vector<std::string_view> pieces;
  while (!frame.empty()) {
    size_t last = frame.rfind('\n', kLargestWrite - 1);
    if (last == std::string_view::npos) {
      last = std::min(frame.find('\n'), frame.size() - 1);
    }
    pieces.push_back(frame.substr(0, last + 1));
    frame.remove_prefix(last + 1);
  }
  pieces.emplace_back("~~~\n");
  return pieces;
}

}  // namespace cs::views
