#include "cluster_status/html/page.h"

#include <array>

#include <fmt/format.h>

#include "cluster_status/text/quote.h"
#include "embedded.h"

namespace cs::html {
namespace {

struct NavigationLink {
  std::string_view path;
  std::string_view label;
};

constexpr auto kNavigation = std::to_array<NavigationLink>({
    {"/", "Summary"},
    {"/heatmap", "Heat map"},
    {"/availability", "Availability"},
    {"/mining", "Job flow"},
    {"/events", "Events"},
    {"/status.json", "JSON"},
});

std::string navigation_html() {
  std::string html = "<nav>";
  for (const NavigationLink& link : kNavigation) {
    html += fmt::format(R"(<a href="{}">{}</a>)", link.path, link.label);
  }
  return html + "</nav>";
}

std::string row_html(const std::vector<std::string>& cells, std::string_view tag) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) {
    html += fmt::format("<{0}>{1}</{0}>", tag, escape_markup(cell));
  }
  return html + "</tr>";
}

}  // namespace

std::string page(const PageHead& head, std::string_view body_html) {
  const std::string title = escape_markup(head.title);
  std::string html = "<!doctype html>\n";
  html += R"(<html lang="en"><meta charset="utf-8">)";
  html += R"(<meta name="viewport" content="width=device-width">)";
  // An empty icon keeps the browser from asking for one.
  html += R"(<link rel="icon" href="data:,">)";
  html += fmt::format("<title>{}</title>", title);
  if (head.reload) {
    html += fmt::format(R"(<meta http-equiv="refresh" content="{}">)", head.reload->count());
  }
  html += fmt::format("<style>{}</style>", embedded::kPageCss);

  if (head.served) {
    html += navigation_html();
  }
  html += fmt::format("<h1>{}</h1>", title);
  for (const std::string& note : head.notes) {
    html += fmt::format(R"(<p class="note">{}</p>)", escape_markup(note));
  }
  html += "<main>";
  html += body_html;
  html += "</main></html>\n";
  return html;
}

std::string section(std::string_view heading, std::string_view html) {
  return fmt::format("<section><h2>{}</h2>{}</section>\n", escape_markup(heading), html);
}

std::string table(const TableRows& rows) {
  if (rows.size() < 2) return "None.";
  std::string html = "<table>" + row_html(rows.front(), "th");
  for (size_t i = 1; i < rows.size(); ++i) {
    html += row_html(rows[i], "td");
  }
  return html + "</table>";
}

std::string form(const FormFields& fields) {
  std::string html = "<form>";
  for (const auto& [name, value] : fields) {
    html += fmt::format(R"(<label>{0} <input name="{0}" value="{1}"></label>)", escape_markup(name),
                        escape_markup(value));
  }
  return html + "<button>Show</button></form>";
}

}  // namespace cs::html
