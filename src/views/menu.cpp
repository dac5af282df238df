#include "cluster_status/views/menu.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/translator.h"
#include "gpu_glance.h"
#include "menu_parts.h"
#include "menu_writer.h"
#include "note.h"

namespace cs::views {
namespace {

using Surface = MenuStyle::Surface;

constexpr size_t kMostInlinePartitions = 3;
constexpr size_t kMostNotesInMenuBar = 3;

bool has_failure(const Report& report) { return static_cast<bool>(report.failure); }

std::string title_figure(const Translator& tr, const Report& report) {
  if (report.failure) return failure_headline(tr, report);
  const Headcount count = headcount_of(report.summary);
  const std::string slices =
      count.available_slices > 0 ? fmt::format(" +{} MIG", count.available_slices) : "";
  return fmt::format("{}/{}{}", count.available, count.total, slices);
}

std::string headcount_text(const Translator& tr, const Summary& summary) {
  if (summary.kinds.empty()) return tr("No GPUs");
  const Headcount count = headcount_of(summary);
  return tr("{} of {} available", count.available, gpu_count_text(tr, count.total));
}

std::string menu_title(const Translator& tr, const std::vector<Report>& reports) {
  std::vector<std::string> parts;
  for (const Report& report : reports) {
    const std::string figure = title_figure(tr, report);
    parts.push_back(reports.size() > 1
                        ? fmt::format("{} {}", excerpt(report.title_or_id(), 20), figure)
                        : join_with_dots({figure, excerpt(report.title, 20)}));
  }
  const std::string figures = join_with_dots(parts);
  const std::string text =
      std::ranges::all_of(reports, has_failure) ? "GPU: " + figures : tr("GPU free {}", figures);
  return std::ranges::any_of(reports, has_failure) ? "⚠ " + text : text;
}

/// One cluster's lines. The answers come first, then the actions, and then the detail.
class ClusterLines {
 public:
  ClusterLines(const MenuContext& context, const Overview& overview)
      : context_(context),
        overview_(overview),
        menu_(context.menu),
        tr_(context.tr),
        report_(context.report),
        style_(context.style) {}

  void add_all() {
    menu_.key_prefix = fmt::format("{} ", report_.place);
    add_headline();
    add_trouble();
    if (report_.read_at) {
      menu_.is_dimmed = report_.is_stale();
      add_answers();
      menu_.is_dimmed = false;
    }
    menu_.add_rule();
    add_notices();
    if (is_menu_bar()) {
      menu_.add_rule();
      add_actions();
    }
    if (report_.read_at && style_.lens == Lens::Types) {
      menu_.is_dimmed = report_.is_stale();
      add_detail();
      menu_.is_dimmed = false;
    }
    add_footer();
    menu_.add_rule();
  }

 private:
  bool is_menu_bar() const { return style_.surface == Surface::MenuBar; }
  bool is_one_of_several() const { return overview_.clusters.size() > 1; }

  std::string time_of_data() const {
    const bool in_seconds = style_.clock == MenuStyle::Clock::Seconds;
    return format_local(report_.read_at.value_or(report_.now), in_seconds ? "%H:%M:%S" : "%H:%M");
  }

  void add_headline() {
    const std::string name =
        short_name(is_one_of_several() ? report_.title_or_id() : report_.title, style_);
    if (is_menu_bar()) {
      menu_.add_note(is_one_of_several() ? "◆ " + name : "", Tone::Strong);
    } else if (report_.failure) {
      menu_.add_text("⚠ " + join_with_dots({name, failure_headline(tr_, report_)}), Tone::Warn);
    } else {
      menu_.add_text(join_with_dots({name, headcount_text(tr_, report_.summary), time_of_data()}),
                     Tone::Strong);
    }
  }

  void add_trouble() {
    const Failure failure = translated_failure(tr_, report_);
    if (!failure) return;
    menu_.add_text("✕ " + failure.message, failure_tone(report_));
    menu_.add_text("→ " + failure.remedy);
    if (report_.failure.needs_sign_in()) {
      MenuLine& line = menu_.add_text(tr_("Sign in") + "…");
      line.action = action_arguments({"login", "--window"}, report_, report_.place);
      line.action_changes_menu = false;
    }
    if (report_.read_at) {
      const seconds age =
          std::max(0s, (style_.is_live() ? style_.now : report_.now) - *report_.read_at);
      menu_.add_text(tr_("Last good data: {}, {} ago", time_of_data(), minutes_text(age)),
                     Tone::Warn);
    }
  }

  void add_answers() {
    if (report_.show_jobs) {
      menu_.add_rule();
      add_job_lines(context_);
    }
    menu_.add_rule();
    if (report_.summary.partitions.empty()) {
      menu_.add_text(tr_("No partition to show"), Tone::Faint);
    } else if (style_.lens == Lens::Types) {
      add_kind_lines(context_);
    } else if (style_.lens == Lens::Partitions) {
      add_partition_lines(context_, /*are_open=*/style_.is_printed());
    } else {
      add_node_lines(context_);
    }
  }

  void add_notices() {
    std::vector<Note> notes;
    for (const Warning& warning : report_.warnings) {
      notes.push_back({.text = "! " + warning.text, .tone = Tone::Warn});
    }
    append(notes, maintenance_notes(tr_, report_));
    if (!is_menu_bar() || notes.size() <= kMostNotesInMenuBar + 1) {
      menu_.add_notes(notes);
      return;
    }
    const auto rest = notes.begin() + kMostNotesInMenuBar;
    menu_.add_notes({notes.begin(), rest});
    menu_.add_list("more notes", tr_("and {} more", notes.end() - rest), rest->tone);
    const MenuWriter::Submenu more(menu_);
    menu_.add_notes({rest, notes.end()});
  }

  void add_actions() {
    if (report_.vpn_connectable) {
      menu_.add_text(tr_("Connect VPN")).action =
          action_arguments({"--connect"}, report_, report_.place);
    }
    // These two are for all the clusters.
    if (&report_ != &overview_.clusters.front()) return;
    menu_.add_text(tr_("Refresh")).action = action_arguments({"--refresh"}, report_, /*place=*/0);
    if (!overview_.dashboard_url.empty()) {
      menu_.add_text(tr_("Open the dashboard")).link = overview_.dashboard_url;
    }
  }

  void add_detail() {
    const Summary& summary = report_.summary;
    const size_t count = summary.partitions.size();
    if (count == 0) return;
    menu_.add_rule();
    if (count <= kMostInlinePartitions || summary.kinds.empty()) {
      add_partition_lines(context_, /*are_open=*/style_.is_printed());
    } else if (style_.surface == Surface::Text) {
      menu_.add_text(tr_("{} partitions: add --by partition, or open any row in --watch", count),
                     Tone::Faint);
    } else if (is_menu_bar()) {
      menu_.add_list("partitions", tr_("Partitions ({})", count));
      const MenuWriter::Submenu list(menu_);
      add_partition_lines(context_, /*are_open=*/false);
    }

    if (!report_.show_nodes || style_.surface == Surface::Watch) return;
    if (is_menu_bar()) {
      menu_.add_list("nodes", tr_("Nodes ({})", summary.nodes.size()));
      const MenuWriter::Submenu list(menu_);
      add_node_lines(context_);
    } else {
      menu_.add_rule();
      add_node_lines(context_);
    }
  }

  std::string vpn_note() const {
    // The failure has said it.
    if (!report_.vpn_configured || report_.failure.kind == Failure::Kind::Vpn) return "";
    return tr_("VPN: {}", vpn_text(tr_, report_.vpn));
  }

  void add_footer() {
    const bool needs_time = is_menu_bar() && report_.read_at && !report_.failure;
    const bool is_last = &report_ == &overview_.clusters.back();
    menu_.add_note(join_with_dots({needs_time ? tr_("Updated {}", time_of_data()) : "", vpn_note(),
                                   report_.demo ? tr_("made-up data") : "",
                                   !is_menu_bar() && is_last ? overview_.dashboard_url : ""}),
                   Tone::Faint);
  }

  const MenuContext& context_;
  const Overview& overview_;
  MenuWriter& menu_;
  const Translator& tr_;
  const Report& report_;
  const MenuStyle& style_;
};

}  // namespace

std::vector<std::string> action_arguments(std::vector<std::string> words, const Report& report,
                                          int64_t place) {
  if (report.demo) {
    words.emplace_back("--demo");
  }
  if (place > 0) {
    append(words, {"--cluster", std::to_string(place)});
  }
  return words;
}

Menu build_menu(const Overview& overview, const MenuStyle& style) {
  const Translator tr(overview.language);
  MenuWriter writer;
  for (const Report& report : overview.clusters) {
    const MenuContext context{.menu = writer, .tr = tr, .report = report, .style = style};
    ClusterLines(context, overview).add_all();
  }
  Menu menu{.title = menu_title(tr, overview.clusters), .lines = writer.finish()};
  if (!menu.lines.empty() && menu.lines.back().is_rule()) {
    menu.lines.pop_back();
  }
  return menu;
}

PageMenu build_page_menu(const Report& report, Language language) {
  const Translator tr(language);
  const MenuStyle style{.surface = Surface::Page};
  const auto lines_of = [&](const std::function<void(const MenuContext&)>& add_lines) {
    MenuWriter writer;
    writer.is_dimmed = report.is_stale();
    writer.key_prefix = fmt::format("{} ", report.place);
    add_lines({.menu = writer, .tr = tr, .report = report, .style = style});
    return writer.finish();
  };

  PageMenu menu{.headline = headcount_text(tr, report.summary)};
  if (report.show_jobs) {
    menu.jobs = lines_of(add_job_lines);
  }
  menu.kinds = lines_of([&](const MenuContext& context) {
    add_kind_lines(context);
    if (report.summary.partitions.empty()) {
      context.menu.add_text(tr("No partition to show"), Tone::Faint);
    }
    context.menu.add_notes(maintenance_notes(tr, report));
  });
  menu.partitions = lines_of(
      [](const MenuContext& context) { add_partition_lines(context, /*are_open=*/false); });
  if (report.show_nodes) {
    menu.nodes = lines_of(add_node_lines);
  }
  return menu;
}

}  // namespace cs::views
