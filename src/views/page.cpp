#include "page.h"

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"

namespace cs::views {
namespace {

constexpr View kStyle = R"css(
:root{color-scheme:light dark;--ink:#1d1d1f;--faint:#6e6e73;--paper:#fff;--ground:#eef0f4;--line:#d9dce3;--good:#1a7f37;--warn:#9a6700;--bad:#cf222e}
@media(prefers-color-scheme:dark){:root{--ink:#f2f2f7;--faint:#a1a1a6;--paper:#22242a;--ground:#15161a;--line:#3a3d45;--good:#4ade80;--warn:#facc15;--bad:#ff7b72}}
body{margin:20px;font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--ground)}
h1{font-size:20px}h2{font-size:14px;margin:0 0 8px}a{color:#2f7fd0;margin-right:14px}
main{display:flex;flex-wrap:wrap;gap:14px;align-items:flex-start}main>form,main>p{flex-basis:100%;margin:0}main>svg{flex:none}
section{background:var(--paper);border-radius:10px;padding:14px;max-width:100%;box-sizing:border-box;overflow:auto}
section img{max-width:100%;background:#fff}pre{font:13px/1.45 ui-monospace,Menlo,monospace;margin:0}
td,th{text-align:left;padding:2px 14px 2px 0;border-bottom:1px solid var(--line)}table{border-collapse:collapse}
label{display:inline-block;margin:0 10px 4px 0;color:var(--faint)}input{width:7em}
.note{color:var(--warn)}.t1{font-weight:700}.t2{color:var(--faint)}.t3{color:var(--good)}.t4{color:var(--warn)}.t5{color:var(--bad)}
.chart{font-size:10px;fill:var(--faint)}.chart .grid{stroke:var(--line)}
)css";

}  // namespace

std::string page(const PageHead& head, View html) {
  std::string text = fill(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" "
      "content=\"width=device-width\"><link rel=\"icon\" href=\"data:,\"><title>{}</title>",
      markup(head.title));
  if (head.refresh > 0) text += fill(R"(<meta http-equiv="refresh" content="{}">)", head.refresh);
  text += fill("<style>{}</style>", kStyle);
  if (head.served)
    text +=
        R"(<nav><a href="/">Summary</a><a href="/heatmap">Heat map</a><a href="/availability">Availability</a><a href="/mining">Job flow</a><a href="/events">Events</a><a href="/status.json">JSON</a></nav>)";
  text += fill("<h1>{}</h1>", markup(head.title));
  for (const auto& note : head.notes) text += fill("<p class=\"note\">{}</p>", markup(note));
  return text.append("<main>").append(html).append("</main></html>\n");
}

std::string section(View heading, View html) {
  return fill("<section><h2>{}</h2>{}</section>\n", markup(heading), html);
}

std::string html_table(const std::vector<Strings>& rows) {
  if (rows.size() < 2) return "None.";
  std::string text = "<table>";
  for (const auto& row : rows) {
    text += "<tr>";
    for (const auto& cell : row) text += fill("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", markup(cell));
    text += "</tr>";
  }
  return text + "</table>";
}

std::string html_form(const std::vector<std::pair<std::string, std::string>>& fields) {
  std::string text = "<form>";
  for (const auto& [name, value] : fields)
    text += fill(R"(<label>{0} <input name="{0}" value="{1}"></label>)", markup(name), markup(value));
  return text + "<button>Show</button></form>";
}

}  // namespace cs::views
