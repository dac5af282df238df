#include "cluster_status/text/unicode.h"

#include <algorithm>
#include <array>
#include <iterator>

#include <utf8proc.h>

#include "cluster_status/text/strings.h"

namespace cs {
namespace {

using CodePoint = utf8proc_int32_t;

constexpr CodePoint kReplacementCharacter = 0xfffd;
// It asks for the character before it to be drawn as an emoji.
constexpr CodePoint kEmojiSelector = 0xfe0f;

// A bad byte is taken alone.
CodePoint take_code_point(std::string_view& text) {
  CodePoint code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
  if (length <= 0) {
    text.remove_prefix(1);
    return kReplacementCharacter;
  }
  text.remove_prefix(static_cast<size_t>(length));
  return code;
}

void append_code_point(std::string& out, CodePoint code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(code, bytes.data());
  out.append(bytes.begin(), bytes.begin() + length);
}

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

// These would let a name reorder the text around it.
bool is_direction_mark(CodePoint code) {
  return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x202a && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

bool is_forbidden_in_xml(CodePoint code) { return code == 0xfffe || code == 0xffff; }

bool is_control_or_line_break(CodePoint code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit_at = [&](size_t at) {
    const CodePoint first = static_cast<unsigned char>(bytes[at]);
    const CodePoint second = static_cast<unsigned char>(bytes[at + 1]);
    return little_endian ? second * 256 + first : first * 256 + second;
  };
  const auto is_high_surrogate = [](CodePoint unit) { return unit >= 0xd800 && unit <= 0xdbff; };
  const auto is_low_surrogate = [](CodePoint unit) { return unit >= 0xdc00 && unit <= 0xdfff; };

  std::string out;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    CodePoint code = unit_at(at);
    if (is_high_surrogate(code) && at + 3 < bytes.size() && is_low_surrogate(unit_at(at + 2))) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit_at(at) & 0x3ff);
    }
    append_code_point(out, utf8proc_codepoint_valid(code) ? code : kReplacementCharacter);
  }
  return out;
}

}  // namespace

std::string decode_text_file(std::string_view bytes) {
  const bool little_endian = consume_prefix(bytes, "\xff\xfe");
  if (little_endian || consume_prefix(bytes, "\xfe\xff")) {
    return decode_text_file(from_utf16(bytes, little_endian));
  }
  consume_prefix(bytes, "\xef\xbb\xbf");
  std::string text = replace_all(bytes, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string printable(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const CodePoint code = take_code_point(text);
    if (is_control_or_line_break(code)) {
      out += ' ';
    } else if (!is_direction_mark(code) && !is_forbidden_in_xml(code)) {
      append_code_point(out, code);
    }
  }
  return out;
}

std::string excerpt(std::string_view text, int64_t width) {
  return ellipsize(printable(text), width);
}

Grapheme take_grapheme(std::string_view& text) {
  const std::string_view start = text;
  CodePoint previous = take_code_point(text);
  int64_t width = utf8proc_charwidth(previous);
  // Whatever joins a wide character is drawn within its two columns.
  bool is_wide = width == 2;

  utf8proc_int32_t state = 0;
  while (!text.empty()) {
    std::string_view rest = text;
    const CodePoint next = take_code_point(rest);
    if (utf8proc_grapheme_break_stateful(previous, next, &state)) break;
    width += utf8proc_charwidth(next);
    is_wide = is_wide || next == kEmojiSelector;
    previous = next;
    text = rest;
  }
  return {.text = start.substr(0, start.size() - text.size()), .width = is_wide ? 2 : width};
}

int64_t display_width(std::string_view text) {
  if (is_printable_ascii(text)) return std::ssize(text);
  int64_t width = 0;
  while (!text.empty()) {
    width += take_grapheme(text).width;
  }
  return width;
}

std::string ellipsize(std::string_view text, int64_t width) {
  if (display_width(text) <= width) return std::string(text);
  if (width <= 0) return "";
  std::string out;
  int64_t used = 0;
  while (!text.empty()) {
    const Grapheme grapheme = take_grapheme(text);
    used += grapheme.width;
    if (used >= width) break;
    out += grapheme.text;
  }
  return out + "…";
}

std::string cut_in_middle(std::string_view text, int64_t width) {
  int64_t width_left = display_width(text);
  if (width_left <= width) return std::string(text);
  const std::string start = ellipsize(text, (width + 1) / 2);
  while (!text.empty() && width_left > width - display_width(start)) {
    width_left -= take_grapheme(text).width;
  }
  return start + std::string(text);
}

void remove_last_character(std::string& text) {
  // All of its bytes but the first are 10xxxxxx.
  while (!text.empty() && (text.back() & 0xc0) == 0x80) {
    text.pop_back();
  }
  text.resize(text.empty() ? 0 : text.size() - 1);
}

std::vector<std::string> wrap_words(const std::string& text, int64_t width, size_t most_lines) {
  if (display_width(text) <= width) return {text};
  std::vector<std::string> lines{""};
  for (const std::string& word : split_words(text)) {
    if (!lines.back().empty()) {
      if (display_width(lines.back()) + 1 + display_width(word) > width) {
        lines.emplace_back();
      } else {
        lines.back() += ' ';
      }
    }
    std::string_view rest = word;
    while (!rest.empty() && lines.size() <= most_lines) {
      const Grapheme next = take_grapheme(rest);
      if (!lines.back().empty() && display_width(lines.back()) + next.width > width) {
        lines.emplace_back();
      }
      lines.back() += next.text;
    }
    if (lines.size() > most_lines) break;
  }
  return lines;
}

std::string pad_right(std::string_view text, int64_t width) {
  return std::string(text) + repeat(" ", width - display_width(text));
}

std::string pad_left(std::string_view text, int64_t width) {
  return repeat(" ", width - display_width(text)) + std::string(text);
}

std::string format_table(const TableRows& rows) {
  constexpr int64_t kGap = 2;
  std::vector<int64_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(printable(row[i])));
    }
  }

  std::string out;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += pad_right(printable(row[i]), widths[i] + kGap);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out += line + '\n';
  }
  return out;
}

}  // namespace cs
