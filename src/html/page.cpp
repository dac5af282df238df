#include "cluster_status/html/page.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/text/quote.h"
#include "embedded.h"

namespace cs::html {
namespace {

bool is_served(const Frame& frame) { return !frame.pages.empty(); }

std::string head_html(const Frame& frame) {
  std::string html = R"(<head><meta charset="utf-8">)";
  html += R"(<meta name="viewport" content="width=device-width">)";
  // An empty icon keeps the browser from asking for one.
  html += R"(<link rel="icon" href="data:,">)";
  html += fmt::format("<title>{}{}{}</title>", escape_markup(frame.title),
                      frame.cluster_name.empty() ? "" : " · ", escape_markup(frame.cluster_name));
  if (frame.reload) {
    const std::string reload =
        fmt::format(R"(<meta http-equiv="refresh" content="{}">)", frame.reload->count());
    html += is_served(frame) ? "<noscript>" + reload + "</noscript>" : reload;
  }
  html += fmt::format("<style>{}{}{}{}{}{}</style>", embedded::kPageCss, embedded::kFrameCss,
                      embedded::kPartsCss, embedded::kFormCss, embedded::kChartCss, frame.css);
  if (is_served(frame)) {
    html += fmt::format(R"(<script type="module" src="{}"></script>)", kScriptPath);
  }
  return html + "</head>";
}

std::string bar_html(const Frame& frame) {
  std::string html = R"(<header><div class="bar"><span class="brand">cluster-status</span>)";
  html += R"(<nav class="pages" aria-label="Pages">)";
  for (const Link& page : frame.pages) {
    html += link(page);
  }
  html += "</nav>";
  if (!frame.clusters.empty()) {
    html += tabs("Clusters", frame.clusters);
  } else {
    html +=
        fmt::format(R"(<span class="cluster-name">{}</span>)", escape_markup(frame.cluster_name));
  }
  return html + "</div></header>";
}

// The script counts on from `data-age`, so that the browser's clock need not be right.
std::string age_html(const Age& data, sys_seconds now) {
  const seconds age = std::max(0s, now - data.time);
  return fmt::format(
      R"(<p class="age{}" data-age="{}" data-old-after="{}">{} {}, <span>{}</span> ago</p>)",
      age > data.old_after ? " old" : "", age.count(), data.old_after.count(),
      escape_markup(data.lead), format_local(data.time, age < 12h ? "%T %Z" : "%F %H:%M %Z"),
      format_duration(age));
}

std::string_view level_name(Notice::Level level) {
  if (level == Notice::Level::Failure) return "failure";
  return level == Notice::Level::Warning ? "warning" : "info";
}

std::string notice_html(const Notice& notice) {
  return fmt::format(R"(<div class="notice {}">{}{}</div>)", level_name(notice.level),
                     paragraph(notice.text),
                     notice.remedy.empty() ? "" : paragraph(notice.remedy, "remedy"));
}

std::string status_html(const Frame& frame) {
  std::string html = fmt::format(R"(<div class="title"><h1>{}</h1><div class="ages">)",
                                 escape_markup(frame.title));
  for (const Age& age : frame.ages) {
    html += age_html(age, frame.now);
  }
  html += "</div></div>";
  for (const Notice& notice : frame.notices) {
    html += notice_html(notice);
  }
  return live_region("status", html);
}

}  // namespace

std::vector<Notice> warnings_of(const std::vector<std::string>& texts) {
  std::vector<Notice> notices;
  notices.reserve(texts.size());
  for (const std::string& text : texts) {
    notices.push_back({.text = text});
  }
  return notices;
}

std::string page(const Frame& frame, std::string_view body_html) {
  std::string html = "<!doctype html>\n<html lang=\"en\">" + head_html(frame) + "<body>";
  if (is_served(frame)) {
    html += bar_html(frame);
  }
  html += fmt::format(R"(<main data-reload="{}">)", frame.reload.value_or(0s).count());
  html += status_html(frame);
  html += body_html;
  html += "</main></body></html>\n";
  return html;
}

std::string_view page_script() { return embedded::kPageJs; }

std::string live_region(std::string_view id, std::string_view html) {
  return fmt::format("<div id=\"{}\" data-live>{}</div>\n", id, html);
}

}  // namespace cs::html
