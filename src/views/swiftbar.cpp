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

constexpr int64_t kMenuWidth = 100;
constexpr size_t kLargestWrite = 512;
// With its parameters, a line has to go through the pipe in one write.
constexpr size_t kLongestTitleBytes = 300;
constexpr size_t kLongestProgramPath = 250;

// A bar begins the parameters, ~~~ ends a frame, and @@EL: is the old plugin's timer.
void append_escaped(std::string& text, const MenuCell& cell) {
  if (cell.kind == MenuCell::Kind::Verbatim) {
    text += cell.text;
    return;
  }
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

std::string item_title(const std::vector<MenuCell>& cells) {
  std::string text;
  for (const MenuCell& cell : cells) {
    append_escaped(text, cell);
  }
  if (text.size() > kLongestTitleBytes) {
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
  return text + (line.action_changes_menu ? " terminal=false refresh=true" : " terminal=false");
}

// Each can be read in both themes, since SwiftBar would keep its pick from a light and dark pair
// when the theme changes. Other lines have the system's colour, which follows it.
std::string_view swiftbar_colour(Tone tone) {
  switch (tone) {
    case Tone::Good:
      return "#2a9147";
    case Tone::Warn:
      return "#a87400";
    case Tone::Bad:
      return "#e5484d";
    default:
      return "";
  }
}

// A line has one colour: that of its last cell with a verdict.
std::string_view colour_of(const std::vector<MenuCell>& cells) {
  std::string_view colour;
  for (const MenuCell& cell : cells) {
    colour = first_non_empty({swiftbar_colour(cell.tone), colour});
  }
  return colour;
}

// SwiftBar keeps every byte, so a line has only the parameters that it needs.
std::vector<std::string> text_parameters(std::string_view title) {
  std::vector<std::string> parameters;
  // :name: would become an emoji or a symbol.
  if (std::ranges::any_of(split(title, ' '), [](std::string_view word) {
        return std::ranges::count(word, ':') > 1;
      })) {
    parameters.emplace_back("emojize=false symbolize=false");
  }
  if (title.starts_with(' ')) {
    parameters.emplace_back("trim=false");
  }
  return parameters;
}

std::string with_parameters(const std::string& title, const std::vector<std::string>& parameters) {
  return parameters.empty() ? title + "\n" : fmt::format("{} | {}\n", title, join(parameters, " "));
}

std::string item_text(const LaidLine& line, std::string_view program) {
  const MenuLine& source = *line.source;
  const std::string title = item_title(line.cells);
  std::vector<std::string> parameters = text_parameters(title);
  if (!source.link.empty()) {
    parameters.push_back("href=" + source.link);
  } else if (!source.action.empty()) {
    parameters.push_back(action_parameters(source, program));
  }
  if (source.table != MenuTable::None) {
    parameters.emplace_back("font=Menlo size=12");
  }
  if (const std::string_view colour = colour_of(line.cells); !colour.empty()) {
    parameters.push_back(fmt::format("color={}", colour));
  }
  return repeat("--", source.depth) + with_parameters(title, parameters);
}

}  // namespace

std::string swiftbar_text(const Menu& menu, std::string_view program) {
  const std::string title = item_title({{.text = printable(menu.title)}});
  std::string text = with_parameters(title, text_parameters(title)) + "---\n";
  std::vector<const MenuLine*> lines;
  lines.reserve(menu.lines.size());
  for (const MenuLine& line : menu.lines) {
    lines.push_back(&line);
  }
  for (const LaidLine& line : lay_out_lines(lines, {.width = kMenuWidth, .wraps_tables = false})) {
    text += line.source->is_rule() ? "---\n" : item_text(line, program);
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
