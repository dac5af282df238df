// One escaping function for each format that carries outside text.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs {

/// One word for a POSIX shell; plain words stay bare.
std::string shell_word(View text);
std::string shell_line(const Strings& words);
/// For HTML, SVG and XML, in text and in quoted attributes. Line feeds stay.
std::string markup(View text);
/// Quoted where needed; what a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(View text);
/// In double quotes with backslash escapes: Graphviz, PromQL and Prometheus labels.
std::string backslash_quoted(View text);
std::string url_encode(View text);
std::string url_decode(View text);
std::string base64(View bytes);

}  // namespace cs
