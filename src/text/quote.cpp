#include "cluster_status/text/quote.h"

#include <optional>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs {
namespace {

void append_escaped_markup(std::string& out, char c) {
  switch (c) {
    case '&':
      out += "&amp;";
      break;
    case '<':
      out += "&lt;";
      break;
    case '>':
      out += "&gt;";
      break;
    case '"':
      out += "&quot;";
      break;
    case '\'':
      out += "&#39;";
      break;
    default:
      out += c;
  }
}

// The byte that a text such as "%2F..." begins with.
std::optional<char> leading_percent_escape(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  if (text.size() < 3 || text[0] != '%') return std::nullopt;
  const std::string digits = to_lower(text.substr(1, 2));
  const size_t high = kHexDigits.find(digits[0]);
  const size_t low = kHexDigits.find(digits[1]);
  if (high == std::string_view::npos || low == std::string_view::npos) return std::nullopt;
  return static_cast<char>(high * 16 + low);
}

}  // namespace

std::string shell_word(std::string_view text) {
  // zsh expands a word that starts with "=".
  const bool plain =
      !text.empty() && text.front() != '=' && has_only_word_characters(text, "-+=:,./@%");
  if (plain) return std::string(text);
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const auto& word : words) {
    quoted.push_back(shell_word(word));
  }
  return join(quoted, " ");
}

std::string escape_markup(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const bool line_feed_follows = contains(text, '\n');
    for (const char c : printable(take_until(text, '\n'))) {
      append_escaped_markup(out, c);
    }
    if (line_feed_follows) {
      out += '\n';
    }
  }
  return out;
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (starts_with_any(trim(cell), {"=", "+", "-", "@"})) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + replace_all(cell, "\"", "\"\"") + '"';
}

std::string backslash_quoted(std::string_view text) {
  const std::string doubled = replace_all(printable(text), "\\", "\\\\");
  return '"' + replace_all(doubled, "\"", "\\\"") + '"';
}

std::string url_encode(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (is_word(c)) {
      out += c;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return out;
}

std::string url_decode(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto escaped = leading_percent_escape(text);
    out += escaped.value_or(text.front());
    text.remove_prefix(escaped ? 3 : 1);
  }
  return out;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string out;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (size_t i = 0; i < group.size(); ++i) {
      bits |= unsigned{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    }
    for (size_t i = 0; i <= group.size(); ++i) {
      out += kAlphabet[(bits >> (18 - 6 * i)) & 63];
    }
    out.append(3 - group.size(), '=');
  }
  return out;
}

}  // namespace cs
