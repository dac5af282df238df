#include "cluster_status/text/quote.h"

#include "cluster_status/text/unicode.h"

namespace cs {

std::string shell_word(View text) {
  const auto plain = [](char c) { return is_word(c) || View("-+=:,./@%").find(c) != npos; };
  if (!text.empty() && text.front() != '=' && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string shell_line(const Strings& words) {
  Strings quoted;
  for (const auto& word : words) quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

std::string markup(View text) {
  std::string out;
  while (!text.empty()) {
    const bool more = contains(text, "\n");
    for (const char c : printable(take(text, '\n'))) {
      switch (c) {
        case '&': out += "&amp;"; break;
        case '<': out += "&lt;"; break;
        case '>': out += "&gt;"; break;
        case '"': out += "&quot;"; break;
        case '\'': out += "&#39;"; break;
        default: out += c;
      }
    }
    if (more) out += '\n';
  }
  return out;
}

std::string csv_cell(View text) {
  std::string cell = printable(text);
  const View start = trim(cell);
  if (!start.empty() && View("=+-@").find(start.front()) != npos) cell.insert(0, 1, '\'');
  return cell.find_first_of(",;\"") == npos ? cell : '"' + replace_all(cell, "\"", "\"\"") + '"';
}

std::string backslash_quoted(View text) {
  return '"' + replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string url_encode(View text) {
  constexpr View kHex = "0123456789ABCDEF";
  std::string out;
  for (const char c : text) out += is_word(c) ? std::string{c} : std::string{'%', kHex[c >> 4 & 15], kHex[c & 15]};
  return out;
}

std::string url_decode(View text) {
  const auto hex = [&](size_t at) {
    return at < text.size() ? View("0123456789abcdef").find(lower(text.substr(at, 1))) : npos;
  };
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '%' && hex(i + 1) != npos && hex(i + 2) != npos;
    out += escape ? static_cast<char>(hex(i + 1) * 16 + hex(i + 2)) : text[i];
    if (escape) i += 2;
  }
  return out;
}

std::string base64(View bytes) {
  constexpr View alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string out;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const View group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (size_t i = 0; i < 3; ++i) bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (size_t i = 0; i < 4; ++i) out += i <= group.size() ? alphabet[bits >> (18 - 6 * i) & 63] : '=';
  }
  return out;
}

}  // namespace cs
