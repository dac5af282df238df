#include "cluster_status/views/heat_map.h"

#include <array>
#include <cmath>
#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/unicode.h"
#include "page.h"

namespace cs::views {
namespace {

constexpr Int kPitch = 46;
constexpr Int kLabel = 10;
constexpr Int kKeyWidth = 640;
constexpr View kNoData = "url(#none)";
constexpr View kIdle = "#b8bcc4";
// Blue for working, orange for wasted, lightest in the middle: apart under each kind of colour blindness.
constexpr std::array<View, 7> kScale{"#8c2d04", "#e66101", "#fdb863", "#f7f0d8", "#a6d3e8", "#3d8ec9", "#08306b"};

struct Mark {
  View colour, meaning;
};
constexpr std::array<Mark, 7> kJobMarks{{{"khaki", "outside Slurm"},
                                         {"white", "idle"},
                                         {"green", "configuring"},
                                         {"orange", "completing"},
                                         {"red", "signaling"},
                                         {"yellow", "stage out"},
                                         {"pink", "stopped or suspended"}}};
// By `NodeCondition`, after Working.
constexpr std::array<Mark, 9> kNodeMarks{{{"lightblue", "idle"},
                                          {"darkblue", "powered off"},
                                          {"goldenrod", "idle, not responding"},
                                          {"red", "down or draining"},
                                          {"greenyellow", "completing"},
                                          {"pink", "error"},
                                          {"indianred", "not responding"},
                                          {"orange", "booting"},
                                          {"fuchsia", "unexpected state"}}};

const Mark* job_mark(const Square& square) {
  if (!square.managed || !square.held) return &kJobMarks.at(square.managed ? 1 : 0);
  if (square.job == nullptr) return nullptr;
  const Job& job = *square.job;
  const size_t index = job.state_text == "SIGNALING"        ? 4
                       : job.state_text == "STAGE_OUT"      ? 5
                       : job.state == JobState::Configuring ? 2
                       : job.state == JobState::Completing  ? 3
                       : job.state == JobState::Suspended   ? 6
                                                            : 0;
  return index == 0 ? nullptr : &kJobMarks.at(index);
}

std::string symbol_in(View table, View name) {
  for (const auto& entry : split_list(replace_all(table, ",", ";"), ';')) {
    if (View symbol = entry; trim(take(symbol, '=')) == name) return std::string(trim(symbol));
  }
  return "";
}

class Painter {
 public:
  Painter(const HeatOptions& options, const HeatStyle& style)
      : options_(options),
        style_(style),
        all_(options.show_all),
        hosts_(all_ || options.show_hostname),
        jobs_(all_ || options.show_job),
        icons_(options.user_icons.value_or(options.html || all_)) {}

  std::string svg(const std::vector<HeatNode>& nodes) {
    const Int columns = columns_for(nodes);
    const Int row_height =
        kPitch + 4 + (hosts_ ? kLabel : 0) + (jobs_ || !options_.show_users.empty() ? 2 * kLabel : 0);
    const Int top = options_.html ? 4 : 22 + 14 * count_of(style_.notes);
    Int place = 0;
    for (const auto& node : nodes) {
      out_ += fill("<g class=\"node\" data-node=\"{}\">", markup(node.name));
      for (size_t i = 0; i < node.squares.size(); ++i, ++place) {
        const Int x = 6 + place % columns * kPitch;
        const Int y = top + 3 + place / columns * row_height;
        const Int run = std::min(count_of(node.squares) - static_cast<Int>(i), columns - place % columns);
        if (i == 0 || place % columns == 0)
          out_ += fill(R"(<rect class="tray" x="{}" y="{}" width="{}" height="{}" rx="4"/>)", x - 2, y - 2,
                       run * kPitch - 2, row_height - 6);
        square(node, node.squares[i], x, y);
      }
      out_ += "</g>\n";
    }
    const bool with_key = options_.key.value_or(options_.html || all_);
    const Int width = std::max<Int>(columns * kPitch + 6, with_key ? kKeyWidth : options_.html ? 60 : 320);
    Int height = top + (place + columns - 1) / columns * row_height + 4;
    if (with_key) height += key(height, std::max<Int>(1, width / (2 * kKeyWidth)));
    return head(width, height) + out_ + "</svg>\n";
  }

 private:
  Int columns_for(const std::vector<HeatNode>& nodes) const {
    Int cards = 0;
    Int largest = 1;
    for (const auto& node : nodes) {
      cards += count_of(node.squares);
      largest = std::max(largest, count_of(node.squares));
    }
    const Int wide = std::max<Int>(16, std::llround(std::sqrt(static_cast<double>(cards) * 2)));
    const Int columns = options_.columns > 0   ? options_.columns
                        : options_.columns < 0 ? (cards + options_.rows - 1) / options_.rows
                                               : (wide + largest - 1) / largest * largest;
    return std::clamp<Int>(columns, 1, std::max<Int>(1, cards));
  }

  std::string head(Int width, Int height) const {
    const std::string& size = options_.size;
    const std::string sizing = size == "fill"
                                   ? R"(width="100%" height="100%" preserveAspectRatio="none" style="height:100vh")"
                               : size == "full" ? R"(width="100%" style="max-height:100vh")"
                               : size == "h"    ? R"(height="100%" style="height:100vh")"
                                                : fill("width=\"{}\"", size == "w" ? "100%" : size);
    std::string text = fill(
        R"(<svg xmlns="http://www.w3.org/2000/svg" id="heatmap" viewBox="0 0 {} {}" {} font-family="sans-serif" font-size="8" fill="#1d1d1f">)",
        width, height, sizing);
    text +=
        R"svg(<style>.tray{fill:#dfe2e8;stroke:#5f6068;stroke-width:.7}.gpu path,.mark{stroke-width:3;stroke-linecap:round}.gpu text{pointer-events:none}</style><defs><pattern id="none" width="6" height="6" patternUnits="userSpaceOnUse"><rect width="6" height="6" fill="#fff"/><circle cx="3" cy="3" r="1.1" fill="#777"/></pattern>)svg";
    for (const auto& [user, number] : users_) {
      const auto own = style_.icons.find(user);
      const std::string hash = digest(user);
      text +=
          own != style_.icons.end()
              ? fill(R"(<image id="u{}" width="14" height="14" href="{}"/>)", number, own->second)
              : fill(
                    R"svg(<g id="u{}"><circle cx="7" cy="7" r="6.5" fill="hsl({},60%,35%)" stroke="#fff"/><text x="7" y="9.5" font-size="7" text-anchor="middle" fill="#fff">{}</text></g>)svg",
                    number, std::stol(hash.substr(0, 6), nullptr, 16) % 360, markup(user.substr(0, 2)));
    }
    text += fill(R"(</defs><rect width="{}" height="{}" fill="#f6f7f9"/>)", width, height);
    if (options_.html) return text;
    text += fill(R"(<text x="4" y="14" font-size="11">{}</text>)", markup(style_.title));
    for (size_t i = 0; i < style_.notes.size(); ++i)
      text += fill(R"(<text x="4" y="{}" fill="#9a3412">{}</text>)", 28 + 14 * i, markup(style_.notes[i]));
    return text;
  }

  size_t band(double percent) const {
    return static_cast<size_t>(std::upper_bound(style_.thresholds.begin(), style_.thresholds.end(), percent) -
                               style_.thresholds.begin());
  }
  View colour(std::optional<double> percent) const { return percent ? kScale.at(band(*percent)) : kNoData; }
  std::string band_text(size_t index) const {
    return fill("{:g}–{:g}%", index == 0 ? 0 : style_.thresholds[index - 1],
                index == style_.thresholds.size() ? 100 : style_.thresholds[index]);
  }
  std::string value_text(std::optional<double> percent) const {
    return percent ? fill("{:.1f}% ({})", *percent, band_text(band(*percent))) : "no data";
  }

  std::string tooltip(const HeatNode& node, const Square& square, bool measured) const {
    std::string text =
        printable(fill("{} GPU {} ({})", node.name, square.index,
                       node.node == nullptr
                           ? "not in Slurm"
                           : node.node->state + (node.node->reason.empty() ? "" : ": " + cut(node.node->reason, 60))));
    if (const Job* job = square.job) {
      text += "\n" +
              printable(fill("job {} {} by {}, {}", job->id, cut(printable(job->name), 30), job->user,
                             lower(job->state_text))) +
              "\njob mean " + value_text(square.mean);
    } else {
      text += square.held ? "\nheld; the job, and which of the node's cards it has, are not known"
                          : fill("\n{}", job_mark(square)->meaning);
    }
    return markup(measured ? fill("{}\n15 min {}\nlast {}", text, value_text(square.recent), value_text(square.last))
                           : text);
  }

  void square(const HeatNode& node, const Square& square, Int x, Int y) {
    const bool measured = square.held || all_ || options_.show_idle;
    const auto data = [&](View name, std::optional<double> value) {
      return value && measured ? fill(" data-{}=\"{:.1f}\"", name, *value) : "";
    };
    out_ += fill(R"svg(<g class="gpu" transform="translate({} {})" data-gpu="{}"{}{}{}><title>{}</title>)svg", x, y,
                 square.index, data("mean", square.mean), data("recent", square.recent), data("last", square.last),
                 tooltip(node, square, measured));
    out_ += fill(R"(<rect width="40" height="40" fill="{}"/>)",
                 !measured ? kIdle : colour(square.job != nullptr ? square.mean : square.recent));
    if (measured && square.recent)
      out_ += fill(R"(<rect x="9" y="9" width="22" height="22" fill="{}"/>)", colour(square.recent));
    if (const Mark* mark = job_mark(square)) out_ += fill(R"(<path d="M38 2 2 38" stroke="{}"/>)", mark->colour);
    if (node.node != nullptr && node.node->condition != NodeCondition::Working)
      out_ += fill(R"(<path d="M2 2 38 38" stroke="{}"/>)",
                   kNodeMarks.at(static_cast<size_t>(node.node->condition) - 1).colour);
    if (measured && square.last)
      out_ += fill(R"(<circle cx="20" cy="20" r="5" fill="{}" stroke="#fff"/>)", colour(square.last));
    if (hosts_) label(0, fill("{}/{}", node.name, square.index));
    if (square.job != nullptr) job_details(*square.job);
    out_ += "</g>";
  }

  void label(Int line, const std::string& text) {
    out_ += fill(R"(<text y="{}"{}>{}</text>)", 49 + line * kLabel,
                 display_width(text) > 8 ? R"( textLength="41" lengthAdjust="spacingAndGlyphs")" : "", markup(text));
  }

  void job_details(const Job& job) {
    if (icons_)
      out_ += fill(R"(<use href="#u{}" x="25" y="25"/>)", users_.try_emplace(job.user, users_.size()).first->second);
    std::string symbol;
    for (const auto& [table, name] : {std::pair(&style_.partition_symbols, &job.partition),
                                      {&style_.qos_symbols, &job.qos},
                                      {&style_.account_symbols, &job.account}}) {
      if (symbol.empty() && (all_ || options_.show_class)) symbol = symbol_in(*table, *name);
    }
    if (!symbol.empty())
      out_ += fill(R"(<text x="2" y="11" font-size="11" stroke="#fff" stroke-width="2" paint-order="stroke">{}</text>)",
                   markup(symbol));
    const bool picked = has(options_.show_users, job.user);
    if (picked) out_ += R"(<rect width="40" height="40" fill="none" stroke="#000" stroke-width="2"/>)";
    if (!jobs_ && !picked) return;
    label(hosts_ ? 1 : 0, job.id);
    label(hosts_ ? 2 : 1, job.user);
  }

  // Returns its height.
  Int key(Int top, Int scale) {
    out_ += fill(
        R"svg(<g class="key" transform="translate(6 {}) scale({})" font-size="10"><text y="12">Square: the job's mean. Centre: the last 15 minutes. Dot: the last sample.</text>)svg",
        top, scale);
    for (size_t i = 0; i < kScale.size() + 2; ++i) {
      const std::string name = i < kScale.size() ? band_text(i) : i == kScale.size() ? "no data" : "not held";
      out_ += fill(
          R"(<g><title>{3}{2}</title><rect x="{0}" y="20" width="66" height="14" fill="{1}" stroke="#999" stroke-width=".5"/><text x="{0}" y="46">{2}</text></g>)",
          i * 70,
          i < kScale.size()    ? kScale.at(i)
          : i == kScale.size() ? kNoData
                               : kIdle,
          name, i < kScale.size() ? "utilisation " : "");
    }
    const auto marks = [&](const auto& list, View heading, Int y, bool rising) {
      out_ += fill(R"(<text y="{}" font-weight="bold">{}</text>)", y + 11, heading);
      for (size_t i = 0; i < list.size(); ++i) {
        out_ += fill(
            R"svg(<g transform="translate({0} {1})"><title>{5}: {4}</title><rect width="14" height="14" fill="{6}"/><path class="mark" d="{2}" stroke="{3}"/><text x="18" y="11">{4}</text></g>)svg",
            34 + i % 5 * 122, y + static_cast<Int>(i / 5 * 18), rising ? "M12 2 2 12" : "M2 2 12 12", list[i].colour,
            list[i].meaning, heading, kIdle);
      }
    };
    marks(kJobMarks, "Job", 56, true);
    marks(kNodeMarks, "Node", 96, false);
    out_ += "</g>";
    return 136 * scale;
  }

  const HeatOptions& options_;
  const HeatStyle& style_;
  bool all_, hosts_, jobs_, icons_;
  std::map<std::string, size_t> users_;
  std::string out_;
};

}  // namespace

std::string heat_map(const std::vector<HeatNode>& nodes, const HeatOptions& options, const HeatStyle& style) {
  const std::string svg = Painter(options, style).svg(nodes);
  return options.html ? page({style.title, style.notes, options.refresh, style.served}, svg) : svg;
}

}  // namespace cs::views
