#include "painter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "embedded.h"

namespace cs::heatmap {
namespace {

// In pixels. A square itself is 40 wide.
constexpr int64_t kSquarePitch = 46;
constexpr int64_t kLabelHeight = 10;
constexpr int64_t kNoteHeight = 14;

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

std::string size_attributes(const MapOptions& options) {
  switch (options.size) {
    case MapOptions::Size::Fill:
      return R"(width="100%" height="100%" preserveAspectRatio="none" style="height:100vh")";
    case MapOptions::Size::Full:
      return R"(width="100%" style="max-height:100vh")";
    case MapOptions::Size::Height:
      return R"(height="100%" style="height:100vh")";
    case MapOptions::Size::Width:
      return R"(width="100%")";
    case MapOptions::Size::Given:
      break;
  }
  return fmt::format(R"(width="{}")", options.width);
}

int64_t column_count(const std::vector<MapNode>& nodes, const MapOptions& options) {
  int64_t cards = 0;
  int64_t largest_node = 1;
  for (const MapNode& node : nodes) {
    cards += count_of(node.squares);
    largest_node = std::max(largest_node, count_of(node.squares));
  }

  // By default it is twice as wide as high, in whole nodes.
  const int64_t wide =
      std::max<int64_t>(16, std::llround(std::sqrt(static_cast<double>(cards) * 2)));
  int64_t columns = options.columns.value_or(divide_rounding_up(wide, largest_node) * largest_node);
  if (options.all_columns) {
    columns = divide_rounding_up(cards, options.rows);
  }
  return std::clamp<int64_t>(columns, 1, std::max<int64_t>(1, cards));
}

// The user's initials, on a colour of their own.
std::string initials_icon_svg(const std::string& user, size_t number) {
  const long hue = std::stol(digest(user).substr(0, 6), nullptr, 16) % 360;
  std::string svg = fmt::format(R"(<g id="u{}">)", number);
  svg += fmt::format(
      "<circle cx=\"7\" cy=\"7\" r=\"6.5\" fill=\"hsl({},60%,35%)\" stroke=\"#fff\"/>", hue);
  svg += R"(<text x="7" y="9.5" font-size="7" text-anchor="middle" fill="#fff">)";
  return svg + escape_markup(user.substr(0, 2)) + "</text></g>";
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

class Painter {
 public:
  Painter(const MapOptions& options, const MapStyle& style)
      : options_(options),
        style_(style),
        in_page_(options.format == MapOptions::Format::Html),
        with_hosts_(options.show_all || options.show_hostname),
        with_jobs_(options.show_all || options.show_job),
        with_icons_(options.user_icons.value_or(in_page_ || options.show_all)),
        with_key_(options.key.value_or(in_page_ || options.show_all)) {}

  std::string paint(const std::vector<MapNode>& nodes) {
    columns_ = column_count(nodes, options_);
    top_ = in_page_ ? 4 : 22 + kNoteHeight * count_of(style_.notes);
    for (const MapNode& node : nodes) {
      add_node(node);
    }

    const int64_t width = std::max(columns_ * kSquarePitch + 6, least_width());
    int64_t height = top_ + divide_rounding_up(placed_, columns_) * row_height() + 4;
    if (with_key_) {
      const int64_t scale = std::max<int64_t>(1, width / (2 * kKeyWidth));
      body_ += key_svg(style_.colours, style_.terms, height, scale);
      height += kKeyHeight * scale;
    }
    return opening(width, height) + body_ + "</svg>\n";
  }

 private:
  int64_t least_width() const {
    if (with_key_) return kKeyWidth;
    // A picture on its own needs room for its title.
    return in_page_ ? 60 : 320;
  }

  int64_t row_height() const {
    int64_t labels = with_hosts_ ? 1 : 0;
    if (with_jobs_ || !options_.show_users.empty()) {
      labels += 2;
    }
    return kSquarePitch + 4 + labels * kLabelHeight;
  }

  // Call it after the squares, which decide whose icons are needed.
  std::string opening(int64_t width, int64_t height) const {
    std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg" id="heatmap" )";
    svg += fmt::format(R"(viewBox="0 0 {} {}" {} )", width, height, size_attributes(options_));
    svg += R"(font-family="sans-serif" font-size="8" fill="#1d1d1f">)";
    svg += fmt::format("<style>{}</style><defs>{}</defs>", embedded::kMapCss, definitions());
    svg += fmt::format(R"(<rect width="{}" height="{}" fill="#f6f7f9"/>)", width, height);
    if (in_page_) return svg;

    svg +=
        fmt::format(R"(<text x="4" y="14" font-size="11">{}</text>)", escape_markup(style_.title));
    int64_t baseline = 28;
    for (const std::string& note : style_.notes) {
      svg += fmt::format(R"(<text x="4" y="{}" fill="#9a3412">{}</text>)", baseline,
                         escape_markup(note));
      baseline += kNoteHeight;
    }
    return svg;
  }

  std::string definitions() const {
    std::string svg = R"(<pattern id="none" width="6" height="6" patternUnits="userSpaceOnUse">)";
    svg += R"(<rect width="6" height="6" fill="#fff"/>)";
    svg += R"(<circle cx="3" cy="3" r="1.1" fill="#777"/></pattern>)";
    for (const auto& [user, number] : icon_numbers_) {
      if (const std::string* address = find_value(style_.icons, user)) {
        svg +=
            fmt::format(R"(<image id="u{}" width="14" height="14" href="{}"/>)", number, *address);
      } else {
        svg += initials_icon_svg(user, number);
      }
    }
    return svg;
  }

  // A tray lies under each run of a node's squares in one row.
  void add_node(const MapNode& node) {
    body_ += fmt::format(R"(<g class="node" data-node="{}">)", escape_markup(node.name));
    for (const Square& square : node.squares) {
      const int64_t column = placed_ % columns_;
      const int64_t x = 6 + column * kSquarePitch;
      const int64_t y = top_ + 3 + placed_ / columns_ * row_height();
      if (square.index == 0 || column == 0) {
        const int64_t run = std::min(count_of(node.squares) - square.index, columns_ - column);
        body_ += fmt::format(R"(<rect class="tray" x="{}" y="{}" width="{}" height="{}" rx="4"/>)",
                             x - 2, y - 2, run * kSquarePitch - 2, row_height() - 6);
      }
      body_ += fmt::format("<g class=\"gpu\" transform=\"translate({} {})\" data-gpu=\"{}\"", x, y,
                           square.index);
      add_square(node, square);
      ++placed_;
    }
    body_ += "</g>\n";
  }

  std::string tooltip(const MapNode& node, const Square& square, bool shows_use) const {
    std::string state = fmt::format("not in {}", style_.terms.name);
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
      const std::string mean = style_.colours.describe(square.mean);
      if (square.job_may_have_another) {
        lines.emplace_back("which of the node's cards it has is not known");
      } else if (square.other_jobs.empty()) {
        lines.push_back("job mean " + mean);
      } else {
        lines.push_back(
            fmt::format("shared; the card's mean since job {} began {}", square.job->id, mean));
      }
    } else if (const auto stroke = job_stroke(square, style_.terms)) {
      lines.push_back(stroke->meaning);
    } else {
      lines.emplace_back("held; the job, and which of the node's cards it has, are not known");
    }
    if (shows_use) {
      lines.push_back("15 min " + style_.colours.describe(square.recent));
      lines.push_back("last " + style_.colours.describe(square.last));
    }
    return escape_markup(join(lines, "\n"));
  }

  void add_data_attribute(std::string_view name, std::optional<double> percent) {
    if (percent) {
      body_ += fmt::format(R"( data-{}="{:.1f}")", name, *percent);
    }
  }

  // It goes on from inside the group's opening tag.
  void add_square(const MapNode& node, const Square& square) {
    const ColourScale& colours = style_.colours;
    const bool shows_use = square.held || options_.show_all || options_.show_idle;
    std::string_view outer_paint = kNotHeldPaint;
    if (shows_use) {
      add_data_attribute("mean", square.mean);
      add_data_attribute("recent", square.recent);
      add_data_attribute("last", square.last);
      const bool job_is_certain = square.job != nullptr && !square.job_may_have_another;
      outer_paint = colours.paint_for(job_is_certain ? square.mean : square.recent);
    }
    body_ += fmt::format("><title>{}</title>", tooltip(node, square, shows_use));

    body_ += fmt::format(R"(<rect width="40" height="40" fill="{}"/>)", outer_paint);
    if (shows_use && square.recent) {
      body_ += fmt::format(R"(<rect x="9" y="9" width="22" height="22" fill="{}"/>)",
                           colours.paint_for(square.recent));
    }
    if (const auto stroke = job_stroke(square, style_.terms)) {
      body_ += fmt::format(R"(<path d="M38 2 2 38" stroke="{}"/>)", stroke->colour);
    }
    if (const auto stroke =
            node.node == nullptr ? std::nullopt : node_stroke(node.node->condition)) {
      body_ += fmt::format(R"(<path d="M2 2 38 38" stroke="{}"/>)", stroke->colour);
    }
    if (shows_use && square.last) {
      body_ += fmt::format(R"(<circle cx="20" cy="20" r="5" fill="{}" stroke="#fff"/>)",
                           colours.paint_for(square.last));
    }

    if (with_hosts_) {
      add_label(0, fmt::format("{}/{}", node.name, square.index));
    }
    if (square.job != nullptr) {
      add_job_details(square);
    }
    body_ += "</g>";
  }

  void add_label(int64_t line, const std::string& text) {
    constexpr int64_t kLettersThatFit = 8;
    const std::string_view squeeze = display_width(text) > kLettersThatFit
                                         ? R"( textLength="41" lengthAdjust="spacingAndGlyphs")"
                                         : "";
    body_ += fmt::format(R"(<text y="{}"{}>{}</text>)", 49 + line * kLabelHeight, squeeze,
                         escape_markup(text));
  }

  // Of a shared card's jobs, it is that of a picked user, or else the first.
  const Job& job_to_show(const Square& square) const {
    const auto is_picked = [&](const Job* job) { return contains(options_.show_users, job->user); };
    const auto picked = std::ranges::find_if(square.other_jobs, is_picked);
    return is_picked(square.job) || picked == square.other_jobs.end() ? *square.job : **picked;
  }

  void add_job_details(const Square& square) {
    const Job& job = job_to_show(square);
    if (!square.other_jobs.empty()) {
      body_ += R"(<text x="38" y="11" font-size="10" text-anchor="end" stroke="#fff" )";
      body_ += fmt::format(R"(stroke-width="2" paint-order="stroke">+{}</text>)",
                           square.other_jobs.size());
    }
    if (with_icons_) {
      const size_t number = icon_numbers_.try_emplace(job.user, icon_numbers_.size()).first->second;
      body_ += fmt::format(R"(<use href="#u{}" x="25" y="25"/>)", number);
    }
    const bool with_symbol = options_.show_all || options_.show_class;
    if (const std::string symbol = with_symbol ? symbol_of(job, style_.settings) : "";
        !symbol.empty()) {
      body_ += R"(<text x="2" y="11" font-size="11" stroke="#fff" stroke-width="2" )";
      body_ += fmt::format(R"(paint-order="stroke">{}</text>)", escape_markup(symbol));
    }

    const bool is_picked = contains(options_.show_users, job.user);
    if (is_picked) {
      body_ += R"(<rect width="40" height="40" fill="none" stroke="#000" stroke-width="2"/>)";
    }
    if (with_jobs_ || is_picked) {
      const int64_t first_line = with_hosts_ ? 1 : 0;
      add_label(first_line, job.id);
      add_label(first_line + 1, job.user);
    }
  }

  const MapOptions& options_;
  const MapStyle& style_;
  bool in_page_;
  bool with_hosts_;
  bool with_jobs_;
  bool with_icons_;
  bool with_key_;

  int64_t columns_ = 1;
  int64_t top_ = 0;
  /// How many squares are drawn so far.
  int64_t placed_ = 0;
  std::map<std::string, size_t> icon_numbers_;
  std::string body_;
};

}  // namespace

std::string paint_map(const std::vector<MapNode>& nodes, const MapOptions& options,
                      const MapStyle& style) {
  return Painter(options, style).paint(nodes);
}

}  // namespace cs::heatmap
