// One escaping function for each format that carries outside text.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cs {

/// One word for a POSIX shell. Plain words stay bare.
std::string shell_word(std::string_view text);
std::string shell_line(const std::vector<std::string>& words);

/// For HTML, SVG and XML, in text and in quoted attributes. Line feeds stay.
std::string escape_markup(std::string_view text);

/// Quoted where needed. What a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(std::string_view text);

/// In double quotes with backslash escapes: for Graphviz, PromQL and Prometheus labels.
std::string backslash_quoted(std::string_view text);

std::string url_encode(std::string_view text);
std::string url_decode(std::string_view text);
std::string base64(std::string_view bytes);

}  // namespace cs
