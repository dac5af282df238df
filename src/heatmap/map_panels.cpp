#include "map_panels.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/html/parts.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "embedded.h"
#include "idle_cards.h"
#include "legend.h"
#include "picture.h"

namespace cs::heatmap {
namespace {

constexpr size_t kIdleUsersShownUnasked = 6;
constexpr size_t kIdleJobsShownUnasked = 3;
constexpr size_t kMatchesShownUnasked = 16;
constexpr size_t kMostMatchesListed = 500;

std::string how_to_measure_html(const SchedulerTerms& terms) {
  TableRows ways{{"PROMETHEUS_URL", "if your site runs a GPU exporter"},
                 {"RRD_PATTERN", "if it runs collectd"},
                 {"REDIS_URL", "if the nodes run cluster-status agent"},
                 {"GPU_DETAIL=1", "if you may ssh to the nodes"}};
  if (!terms.job_probe_cost.empty()) {
    ways.push_back({"JOB_GPU_USAGE=1", "for your own jobs only"});
  }
  std::string html =
      html::paragraph("To see how hard the GPUs work, set one of these in the config:");
  for (const std::vector<std::string>& way : ways) {
    html += fmt::format(R"(<p class="way"><code>{}</code> {}</p>)", way.at(0), way.at(1));
  }
  return html;
}

std::string idle_verdict(const IdleCards& cards, int64_t percent) {
  if (cards.measured > 0) {
    return fmt::format("Under {}% in the last {}: {} of {}.", percent,
                       format_duration(kRecentWindow), cards.idle,
                       format_count(cards.measured, "measured GPU"));
  }
  return cards.unmeasured > 0 ? "This is not known, since no held GPU is measured."
                              : "No running job holds any of these GPUs.";
}

std::vector<std::string> idle_caveats(const IdleCards& cards) {
  std::vector<std::string> caveats;
  if (cards.by_one_sample > 0) {
    caveats.push_back(fmt::format("For {} of them there is only one sample, which may be a pause.",
                                  cards.by_one_sample));
  }
  if (cards.of_unknown_jobs > 0) {
    caveats.push_back(fmt::format("The job is not known for {} of them.", cards.of_unknown_jobs));
  }
  if (cards.measured > 0 && cards.unmeasured > 0) {
    caveats.push_back(
        fmt::format("Nothing is known of {}.", format_count(cards.unmeasured, "other held GPU")));
  }
  return caveats;
}

bool has_source_for_all(const Settings& settings) {
  return settings.gpu_detail ||
         !first_non_empty({settings.prometheus_url, settings.rrd_pattern, settings.redis_url})
              .empty();
}

std::string percent_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.0f}%", *percent) : "?";
}

class MapPanels {
 public:
  MapPanels(const Map& map, const SearchLinks& links) : map_(map), links_(links), squares_(map) {}

  std::string html() {
    const std::string lists = idle_section() + users_section();
    const std::string main = map_section() + matches_section();
    return fmt::format(
        R"(<svg class="definitions"><defs>{}</defs></svg><div class="map{}"><div class="lists">{}</div><div>{}</div></div>)",
        squares_.definitions(), map_.options.flows() ? " flows" : "", lists, main);
  }

 private:
  std::string id_of(std::string_view name) const {
    return fmt::format("{}{}", name, map_.id_suffix);
  }

  std::string user_html(const std::string& user) {
    if (user.empty()) return "not known";
    std::string name = html::link(links_.to(user));
    if (!map_.options.has_icons()) return name;
    return fmt::format(
        R"(<svg class="icon" viewBox="-22 -1 37 16" aria-hidden="true"><use href="{}"/></svg>{})",
        squares_.icon_address(user), name);
  }

  // The rest are folded away.
  template <class Item>
  std::string first_few(const std::vector<Item>& items, size_t shown, const std::string& id,
                        std::string_view noun,
                        const std::function<std::string(const Item&)>& draw) {
    std::string html;
    std::string rest;
    for (size_t i = 0; i < items.size(); ++i) {
      (i < shown || items.size() == shown + 1 ? html : rest) += draw(items[i]);
    }
    if (rest.empty()) return html;
    return html +
           html::folded(id_of(id), fmt::format("{} more {}", items.size() - shown, noun), rest);
  }

  std::string idle_job_html(const IdleJob& entry) const {
    const Job& job = *entry.job;
    std::string facts = fmt::format("{} of {} idle", entry.idle, entry.held);
    if (job.start) {
      facts +=
          ", held for " + format_duration(std::max(0s, map_.report.snapshot->now - *job.start));
    }
    return fmt::format(R"(<p class="idle-job">{} {} <span class="faint">{}</span></p>)",
                       html::link(links_.to(job.id)), escape_markup(excerpt(job.name, 30)), facts);
  }

  std::string idle_user_html(const IdleUser& user) {
    return fmt::format(
        R"(<div class="idle-user"><h3>{}<span>{}</span></h3>{}</div>)", user_html(user.name),
        format_count(user.idle, "GPU"),
        first_few<IdleJob>(user.jobs, kIdleJobsShownUnasked, "idle-" + digest(user.name), "jobs",
                           std::bind_front(&MapPanels::idle_job_html, this)));
  }

  std::string idle_section() {
    const int64_t percent = map_.settings.idle_gpu_percent;
    const IdleCards cards = find_idle_cards(map_.nodes, percent, map_.report.snapshot->now);
    std::string html = html::paragraph(idle_verdict(cards, percent));
    html += first_few<IdleUser>(cards.users, kIdleUsersShownUnasked, "idle", "users",
                                std::bind_front(&MapPanels::idle_user_html, this));
    for (const std::string& caveat : idle_caveats(cards)) {
      html += html::paragraph(caveat, "faint");
    }
    if ((cards.unmeasured > 0 || cards.measured == 0) && !has_source_for_all(map_.settings)) {
      html += how_to_measure_html(map_.report.terms);
    }
    return html::section("Held but idle", html);
  }

  // It is also the key to the icons.
  std::string users_section() {
    std::map<std::string, int64_t> held;
    for (const MapNode& node : map_.nodes) {
      for (const Square& square : node.squares) {
        std::set<std::string> users;
        for (const Job* job : square.jobs()) {
          if (!square.is_passed_over && users.insert(job->user).second) {
            ++held[job->user];
          }
        }
      }
    }
    if (held.empty() || !map_.options.has_key()) return "";
    using Holder = std::pair<std::string, int64_t>;
    std::vector<Holder> holders(held.begin(), held.end());
    std::ranges::stable_sort(holders, std::greater(), &Holder::second);
    constexpr size_t kShownUnasked = 8;
    return html::section(
        "Users",
        first_few<Holder>(holders, kShownUnasked, "users", "users", [&](const Holder& holder) {
          return fmt::format(R"(<p class="holder">{}<span>{}</span></p>)", user_html(holder.first),
                             format_count(holder.second, "GPU"));
        }));
  }

  std::string map_heading() const {
    int64_t found = 0;
    for (const MapNode& node : map_.nodes) {
      found += std::ranges::count(node.squares, false, &Square::is_passed_over);
    }
    const std::string counts = fmt::format("{} on {}", format_count(found, "GPU"),
                                           format_count(count_of(map_.nodes), "node"));
    const std::string& search = map_.options.search;
    return search.empty() ? counts : fmt::format("Found for \"{}\": {}", excerpt(search), counts);
  }

  std::string map_section() {
    if (map_.nodes.empty()) {
      const std::string& search = map_.options.search;
      return html::section(
          map_heading(),
          html::paragraph(
              search.empty()
                  ? "No node has GPUs, or the HEATMAP_ settings leave all out."
                  : "No node, type of GPU, running job or user of one has that in its name."));
    }
    std::string html =
        map_.options.has_key() ? key_html(map_.colours, map_.report.terms, map_.nodes) : "";
    if (map_.options.flows()) {
      html += trays_html(map_, squares_, links_);
    } else {
      html += fmt::format(R"(<div class="scroll" tabindex="0">{}</div>)",
                          paint_picture_in_page(map_, squares_));
    }
    return html::section(map_heading(), html);
  }

  /// Its id, name and user.
  std::vector<html::Link> job_cells(const Square& square, const Job* job) const {
    if (job == nullptr) return {{.text = square.held ? "not known" : "none"}, {}, {}};
    return {links_.to(job->id), {.text = excerpt(job->name, 30)}, links_.to(job->user)};
  }

  std::vector<html::Link> match_row(const MapNode& node, const Square& square,
                                    const Job* job) const {
    std::vector<html::Link> row{links_.to(node.name), {.text = std::to_string(square.index)}};
    append(row, job_cells(square, job));
    row.push_back({.text = square.held ? percent_text(square.mean) : ""});
    row.push_back({.text = percent_text(square.recent)});
    row.push_back({.text = percent_text(square.last)});
    return row;
  }

  // The tooltips' figures, for those who have no mouse.
  std::string matches_section() const {
    if (map_.options.search.empty() || map_.nodes.empty()) return "";
    html::LinkRows rows = html::without_links(
        {{"Node", "GPU", "Job", "Name", "User", "Job's mean", "15 min", "Last"}});
    for (const MapNode& node : map_.nodes) {
      for (const Square& square : node.squares) {
        if (square.is_passed_over) continue;
        rows.push_back(match_row(node, square, square.job));
        for (const Job* job : square.other_jobs) {
          rows.push_back(match_row(node, square, job));
        }
      }
    }
    std::string heading = "What was found";
    if (rows.size() > 1 + kMostMatchesListed) {
      heading += fmt::format(": the first {} of {} rows", kMostMatchesListed, rows.size() - 1);
      rows.resize(1 + kMostMatchesListed);
    }
    return html::section(heading,
                         html::long_table(id_of("matches"), rows, kMatchesShownUnasked, "rows"));
  }

  const Map& map_;
  const SearchLinks& links_;
  SquarePainter squares_;
};

}  // namespace

std::string map_panels_html(const Map& map, const SearchLinks& links) {
  return MapPanels(map, links).html();
}

std::string shared_definitions_html() {
  return fmt::format(R"(<svg class="definitions"><style>{}</style><defs>{}</defs></svg>)",
                     embedded::kMapCss, kNoDataPattern);
}

std::string_view map_page_css() { return embedded::kMapPageCss; }

}  // namespace cs::heatmap
