#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

constexpr char32_t kReplacement = 0xfffd;

bool within(char32_t code, std::initializer_list<std::pair<char32_t, char32_t>> ranges) {
  return any(ranges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

Int width_of(char32_t code) {
  if (code < 0x300) return 1;
  if (within(code, {{0x300, 0x36f},
                    {0x1ab0, 0x1aff},
                    {0x1dc0, 0x1dff},
                    {0x200b, 0x200f},
                    {0x20d0, 0x20ff},
                    {0x3099, 0x309a},
                    {0xfe00, 0xfe0f},
                    {0xfe20, 0xfe2f}}))
    return 0;
  const bool wide = within(code, {{0x1100, 0x115f},
                                  {0x231a, 0x231b},
                                  {0x23e9, 0x23f3},
                                  {0x26a1, 0x26a1},
                                  {0x2705, 0x2705},
                                  {0x2728, 0x2728},
                                  {0x274c, 0x274c},
                                  {0x2b50, 0x2b50},
                                  {0x2e80, 0xa4cf},
                                  {0xac00, 0xd7a3},
                                  {0xf900, 0xfaff},
                                  {0xfe30, 0xfe6f},
                                  {0xff00, 0xff60},
                                  {0xffe0, 0xffe6},
                                  {0x1f300, 0x1faff},
                                  {0x20000, 0x3fffd}});
  return wide ? 2 : 1;
}

std::string from_utf16(View bytes, bool little) {
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + (little ? 1 : 0)]) * 256U +
           static_cast<unsigned char>(bytes[at + (little ? 0 : 1)]);
  };
  std::string out;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    append_code_point(out, code >= 0xd800 && code <= 0xdfff ? kReplacement : code);
  }
  return out;
}

}  // namespace

char32_t take_code_point(View& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < more) return kReplacement;
  char32_t code = lead & (0x3fU >> more);
  for (size_t i = 0; i < more; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >> 6 != 2) return kReplacement;
    code = code << 6 | (byte & 0x3fU);
  }
  const char32_t least = more == 1 ? 0x80 : more == 2 ? 0x800 : 0x10000;
  if (code < least || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return kReplacement;
  text.remove_prefix(more);
  return code;
}

void append_code_point(std::string& out, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(more == 0 ? code : (0xff80U >> more) | (code >> (6 * more)));
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

std::string decode_text_file(View bytes) {
  const bool little = skip(bytes, "\xff\xfe");
  if (little || skip(bytes, "\xfe\xff")) return decode_text_file(from_utf16(bytes, little));
  skip(bytes, "\xef\xbb\xbf");
  std::string text = replace_all(bytes, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

std::string printable(View text) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (within(code, {{0x61c, 0x61c}, {0x200e, 0x200f}, {0x202a, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}}))
      continue;
    append_code_point(out, within(code, {{0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x2029}}) ? U' ' : code);
  }
  return out;
}

Int display_width(View text) {
  Int width = 0;
  while (!text.empty()) width += width_of(take_code_point(text));
  return width;
}

std::string cut(View text, Int width) {
  if (display_width(text) <= width) return std::string(text);
  std::string out;
  for (Int used = 0; !text.empty();) {
    const char32_t code = take_code_point(text);
    used += width_of(code);
    if (used >= width) break;
    append_code_point(out, code);
  }
  return width > 0 ? out + "…" : out;
}

std::string pad(View text, Int width) { return std::string(text) + repeat(" ", width - display_width(text)); }
std::string pad_left(View text, Int width) { return repeat(" ", width - display_width(text)).append(text); }

std::string table_text(const std::vector<Strings>& rows) {
  std::vector<Int> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string out;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += pad(printable(row[i]), widths[i] + 2);
    out.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

}  // namespace cs
