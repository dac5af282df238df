#include "cluster_status/html/parts.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "cluster_status/text/quote.h"

namespace cs::html {
namespace {

using RowSpan = std::span<const std::vector<Link>>;

bool is_column_of_numbers(RowSpan rows, size_t column) {
  return std::ranges::all_of(rows, [&](const std::vector<Link>& row) {
    return row.at(column).text.find_first_not_of("0123456789/%?") == std::string::npos;
  });
}

// The keyboard has to reach what may scroll.
std::string table_of(const std::vector<Link>& header, RowSpan rows) {
  std::vector<std::string_view> alignments;
  std::string html = R"(<div class="scroll" tabindex="0"><table class="data"><thead><tr>)";
  for (size_t column = 0; column < header.size(); ++column) {
    alignments.emplace_back(is_column_of_numbers(rows, column) ? R"( class="figure")" : "");
    html += fmt::format("<th{}>{}</th>", alignments.back(), link(header[column]));
  }
  html += "</tr></thead><tbody>";
  for (const std::vector<Link>& row : rows) {
    html += "<tr>";
    for (size_t column = 0; column < header.size(); ++column) {
      html += fmt::format("<td{}>{}</td>", alignments[column], link(row.at(column)));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

}  // namespace

std::string link(const Link& link) {
  if (link.address.empty() || link.text.empty()) return escape_markup(link.text);
  return fmt::format(R"(<a href="{}"{}>{}</a>)", escape_markup(link.address),
                     link.is_current ? R"( aria-current="true")" : "", escape_markup(link.text));
}

std::string tabs(std::string_view label, const std::vector<Link>& links) {
  std::string html = fmt::format(R"(<nav class="tabs" aria-label="{}">)", escape_markup(label));
  for (const Link& one : links) {
    html += link(one);
  }
  return html + "</nav>";
}

std::string paragraph(std::string_view text, std::string_view css_class) {
  return fmt::format(R"(<p class="{}">{}</p>)", css_class, escape_markup(text));
}

std::string section(std::string_view heading, std::string_view html, Width width) {
  return fmt::format("<section class=\"panel{}\"><h2>{}</h2>{}</section>\n",
                     width == Width::Full ? " full" : "", escape_markup(heading), html);
}

std::string panels(std::string_view sections_html) {
  return fmt::format(R"(<div class="panels">{}</div>)", sections_html);
}

std::string cluster_heading(std::string_view name) {
  return fmt::format(R"(<h2 class="cluster">{}</h2>)", escape_markup(name));
}

std::string folded(std::string_view id, std::string_view summary, std::string_view html) {
  return fmt::format(R"(<details id="{}"><summary>{}</summary>{}</details>)", escape_markup(id),
                     escape_markup(summary), html);
}

std::string table(const LinkRows& rows) {
  if (rows.size() < 2) return paragraph("None.", "faint");
  return table_of(rows.front(), RowSpan(rows).subspan(1));
}

std::string table(const TableRows& rows) { return table(without_links(rows)); }

LinkRows without_links(const TableRows& rows) {
  LinkRows linked;
  for (const std::vector<std::string>& row : rows) {
    std::vector<Link>& cells = linked.emplace_back();
    for (const std::string& text : row) {
      cells.push_back({.text = text});
    }
  }
  return linked;
}

std::string long_table(std::string_view id, const LinkRows& rows, size_t shown,
                       std::string_view noun) {
  // A line that stands for one row spares nothing.
  if (rows.size() <= shown + 2) return table(rows);
  const RowSpan rest = RowSpan(rows).subspan(1 + shown);
  return table_of(rows.front(), RowSpan(rows).subspan(1, shown)) +
         folded(id, fmt::format("{} more {}", rest.size(), noun), table_of(rows.front(), rest));
}

std::string facts(const TableRows& rows) {
  std::string html = R"(<dl class="facts">)";
  for (const std::vector<std::string>& row : rows) {
    html +=
        fmt::format("<dt>{}</dt><dd>{}</dd>", escape_markup(row.at(0)), escape_markup(row.at(1)));
  }
  return html + "</dl>";
}

}  // namespace cs::html
