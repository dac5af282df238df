// The small parts that pages are made of.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/unicode.h"

namespace cs::html {

struct Link {
  std::string text;
  /// Where it is empty, the text is no link.
  std::string address;
  bool is_current = false;
};

std::string link(const Link& link);
/// A row of links, of which one is current.
std::string tabs(std::string_view label, const std::vector<Link>& links);

/// `css_class` may be "lead" for an answer, "faint" for a remark, or empty.
std::string paragraph(std::string_view text, std::string_view css_class = "");

enum class Width { Half, Full };

/// A panel with a heading.
std::string section(std::string_view heading, std::string_view html, Width width = Width::Half);
/// Sets panels side by side, as far as there is room.
std::string panels(std::string_view sections_html);
/// It stands above one cluster's panels, on a page of several.
std::string cluster_heading(std::string_view name);

/// Hidden until its summary is clicked. By `id` it stays open when the page is brought up to date.
std::string folded(std::string_view id, std::string_view summary, std::string_view html);

using LinkRows = std::vector<std::vector<Link>>;

/// The first row is the header. Columns of numbers are aligned to the right.
std::string table(const LinkRows& rows);
std::string table(const TableRows& rows);
LinkRows without_links(const TableRows& rows);

/// The same, with the rows after the first `shown` folded away. `noun` is plural, as in "users".
std::string long_table(std::string_view id, const LinkRows& rows, size_t shown,
                       std::string_view noun);

/// Rows of a name and its value.
std::string facts(const TableRows& rows);

}  // namespace cs::html
