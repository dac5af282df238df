// UTF-8 from outside: repair, width and cutting.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs {

/// Removes and returns the first code point of a non-empty text; a bad byte gives U+FFFD.
char32_t take_code_point(View& text);
void append_code_point(std::string& out, char32_t code);
/// Without its byte-order mark, with LF line ends, and converted from UTF-16 where the mark says so.
std::string decode_text_file(View bytes);
/// Valid UTF-8 on one line: controls and line breaks become spaces, direction marks go.
std::string printable(View text);
/// Terminal columns.
Int display_width(View text);
/// At most `width` columns, ending in an ellipsis when cut.
std::string cut(View text, Int width);
std::string pad(View text, Int width);
std::string pad_left(View text, Int width);
/// Printable cells in aligned columns, a row a line.
std::string table_text(const std::vector<Strings>& rows);

}  // namespace cs
