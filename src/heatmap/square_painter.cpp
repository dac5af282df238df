#include "square_painter.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "legend.h"

namespace cs::heatmap {
namespace {

constexpr int64_t kLabelHeight = 10;

// From a setting such as "gpu=G;preempt=P".
std::string symbol_in(std::string_view table, std::string_view name) {
  for (const std::string& entry : split_list(replace_all(table, ",", ";"), ';')) {
    std::string_view symbol = entry;
    if (trim(take_until(symbol, '=')) == name) return std::string(trim(symbol));
  }
  return "";
}

std::string symbol_of(const Job& job, const Settings& settings) {
  return std::string(first_non_empty({symbol_in(settings.partition_symbols, job.partition),
                                      symbol_in(settings.qos_symbols, job.qos),
                                      symbol_in(settings.account_symbols, job.account)}));
}

// The user's tag, on a colour of their own.
std::string tag_svg(const std::string& user, const std::string& tag) {
  const long hue = std::stol(digest(user).substr(0, 6), nullptr, 16) % 360;
  const int64_t width = 5 + 15 * std::clamp<int64_t>(display_width(tag), 2, 4) / 2;
  std::string svg =
      fmt::format(R"(<rect x="{}" width="{}" height="14" rx="4" )", 14 - width, width);
  svg += fmt::format("fill=\"hsl({},55%,28%)\" stroke=\"#fff\"/>", hue);
  svg += fmt::format(R"(<text x="{}" y="10.5" font-size="11" text-anchor="middle" fill="#fff">)",
                     14 - static_cast<double>(width) / 2);
  return svg + escape_markup(tag) + "</text>";
}

std::string job_line(const Job& job) {
  return printable(fmt::format("job {} {} by {}, {}", job.id, excerpt(job.name, 30), job.user,
                               to_lower(job.state_text)));
}

std::vector<std::string> holder_lines(const Square& square) {
  constexpr int64_t kMostOthers = 15;
  std::vector<std::string> lines{job_line(*square.job)};
  for (const Job* job : square.other_jobs) {
    if (count_of(lines) > kMostOthers) {
      lines.push_back(fmt::format("and {} more", count_of(square.other_jobs) - kMostOthers));
      break;
    }
    lines.push_back(job_line(*job));
  }
  return lines;
}

std::string data_attribute(std::string_view name, std::optional<double> percent) {
  return percent ? fmt::format(R"( data-{}="{:.1f}")", name, *percent) : "";
}

std::string label_svg(int64_t line, const std::string& text) {
  return fitted_text_svg(text, 49 + line * kLabelHeight, 8, 41);
}

}  // namespace

std::string fitted_text_svg(std::string_view text, int64_t baseline, int64_t font_size,
                            int64_t room) {
  // A letter is about five eighths as wide as it is high.
  const bool fits = display_width(text) * font_size * 5 / 8 <= room;
  const std::string squeeze =
      fits ? "" : fmt::format(R"( textLength="{}" lengthAdjust="spacingAndGlyphs")", room);
  return fmt::format(R"(<text y="{}"{}>{}</text>)", baseline, squeeze, escape_markup(text));
}

SquarePainter::SquarePainter(const Map& map)
    : map_(map),
      options_(map.options),
      with_hosts_(options_.show_all || options_.show_hostname),
      with_jobs_(options_.show_all || options_.show_job) {}

int64_t SquarePainter::height() const {
  int64_t labels = with_hosts_ ? 1 : 0;
  if (with_jobs_ || !options_.show_users.empty()) {
    labels += 2;
  }
  return 40 + (labels == 0 ? 0 : 2 + labels * kLabelHeight);
}

std::string SquarePainter::icon_address(const std::string& user) {
  const size_t number = icon_numbers_.try_emplace(user, icon_numbers_.size()).first->second;
  return fmt::format("#u{}{}", number, map_.id_suffix);
}

std::string SquarePainter::definitions() const {
  std::string svg;
  for (const auto& [user, number] : icon_numbers_) {
    const std::string id = fmt::format("u{}{}", number, map_.id_suffix);
    if (const std::string* address = find_value(map_.icons, user)) {
      svg += fmt::format(R"(<image id="{}" width="14" height="14" href="{}"/>)", id, *address);
    } else {
      svg += fmt::format(R"(<g id="{}">{}</g>)", id, tag_svg(user, map_.tags.at(user)));
    }
  }
  return svg;
}

std::string SquarePainter::tooltip(const MapNode& node, const Square& square,
                                   bool shows_use) const {
  std::string state = fmt::format("not in {}", map_.report.terms.name);
  if (node.node != nullptr) {
    state = node.node->state_text;
    if (!node.node->reason_text.empty()) {
      state += ": " + ellipsize(node.node->reason_text, 60);
    }
  }
  std::vector<std::string> lines{
      printable(fmt::format("{} GPU {} ({})", node.name, square.index, state))};

  if (square.job != nullptr) {
    append(lines, holder_lines(square));
    const std::string mean = map_.colours.describe(square.mean);
    if (square.job_may_have_another) {
      lines.emplace_back("which of the node's cards it has is not known");
    } else if (square.other_jobs.empty()) {
      lines.push_back("job mean " + mean);
    } else {
      lines.push_back(
          fmt::format("shared; the card's mean since job {} began {}", square.job->id, mean));
    }
  } else if (const auto stroke = job_stroke(square, map_.report.terms)) {
    lines.push_back(stroke->meaning);
  } else {
    lines.emplace_back("held; the job, and which of the node's cards it has, are not known");
  }
  if (shows_use) {
    lines.push_back("15 min " + map_.colours.describe(square.recent));
    lines.push_back("last " + map_.colours.describe(square.last));
  }
  return escape_markup(join(lines, "\n"));
}

std::string SquarePainter::shapes_svg(const MapNode& node, const Square& square,
                                      bool shows_use) const {
  const ColourScale& colours = map_.colours;
  std::string_view outer_paint = kNotHeldPaint;
  if (shows_use) {
    const bool job_is_certain = square.job != nullptr && !square.job_may_have_another;
    outer_paint = colours.paint_for(job_is_certain ? square.mean : square.recent);
  }
  std::string svg = fmt::format(R"(<rect width="40" height="40" fill="{}"/>)", outer_paint);
  if (shows_use && square.recent) {
    svg += fmt::format(R"(<rect x="9" y="9" width="22" height="22" fill="{}"/>)",
                       colours.paint_for(square.recent));
  }
  if (const auto stroke = job_stroke(square, map_.report.terms)) {
    svg += fmt::format(R"(<path d="{}" stroke="{}"/>)", kJobStrokePath, stroke->colour);
  }
  if (const auto stroke = node_stroke(node)) {
    svg += fmt::format(R"(<path d="{}" stroke="{}"/>)", kNodeStrokePath, stroke->colour);
  }
  if (shows_use && square.last) {
    svg += fmt::format(R"(<circle cx="20" cy="20" r="5" fill="{}" stroke="#fff"/>)",
                       colours.paint_for(square.last));
  }
  return svg;
}

std::string SquarePainter::square_svg(const MapNode& node, const Square& square, int64_t x,
                                      int64_t y) {
  const bool shows_use = square.held || options_.show_all || options_.show_idle;
  std::string svg = fmt::format("<g class=\"gpu\" transform=\"translate({} {})\" data-gpu=\"{}\"",
                                x, y, square.index);
  if (shows_use) {
    svg += data_attribute("mean", square.mean) + data_attribute("recent", square.recent) +
           data_attribute("last", square.last);
  }
  if (square.is_passed_over) {
    svg += R"( opacity=".18")";
  }
  svg += fmt::format("><title>{}</title>", tooltip(node, square, shows_use));
  svg += shapes_svg(node, square, shows_use);
  if (with_hosts_) {
    svg += label_svg(0, fmt::format("{}/{}", node.name, square.index));
  }
  if (square.job != nullptr) {
    svg += job_details_svg(square);
  }
  return svg + "</g>";
}

// Of a shared card's jobs, it is that of a picked user, or else the first.
const Job& SquarePainter::job_to_show(const Square& square) const {
  const auto is_picked = [&](const Job* job) { return contains(options_.show_users, job->user); };
  const auto picked = std::ranges::find_if(square.other_jobs, is_picked);
  return is_picked(square.job) || picked == square.other_jobs.end() ? *square.job : **picked;
}

std::string SquarePainter::job_details_svg(const Square& square) {
  std::string svg;
  const Job& job = job_to_show(square);
  if (!square.other_jobs.empty()) {
    svg += R"(<text x="38" y="11" font-size="10" text-anchor="end" fill="#000" stroke="#fff" )";
    svg += fmt::format(R"(stroke-width="2" paint-order="stroke">+{}</text>)",
                       square.other_jobs.size());
  }
  if (options_.has_icons()) {
    svg += fmt::format(R"(<use href="{}" x="26" y="26"/>)", icon_address(job.user));
  }
  const bool with_symbol = options_.show_all || options_.show_class;
  if (const std::string symbol = with_symbol ? symbol_of(job, map_.settings) : "";
      !symbol.empty()) {
    svg += R"(<text x="2" y="11" font-size="11" fill="#000" stroke="#fff" stroke-width="2" )";
    svg += fmt::format(R"(paint-order="stroke">{}</text>)", escape_markup(symbol));
  }

  const bool is_picked = contains(options_.show_users, job.user);
  if (is_picked) {
    svg += R"(<rect width="40" height="40" fill="none" stroke="currentColor" stroke-width="2"/>)";
  }
  if (with_jobs_ || is_picked) {
    const int64_t first_line = with_hosts_ ? 1 : 0;
    svg += label_svg(first_line, job.id);
    svg += label_svg(first_line + 1, job.user);
  }
  return svg;
}

}  // namespace cs::heatmap
