#include "cluster_status/views/menu.h"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/summary.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "cluster_status/views/translator.h"
#include "menu_jobs.h"
#include "menu_partitions.h"
#include "menu_writer.h"

namespace cs::views {
namespace {

class MenuBuilder {
 public:
  MenuBuilder(const Overview& overview, const MenuStyle& style)
      : overview_(overview), style_(style), tr_(overview.language) {}

  Menu build() {
    for (const Report& report : overview_.clusters) {
      add_cluster(report);
    }
    if (!overview_.dashboard_url.empty()) {
      menu_.add_text(tr_("Open the dashboard")).link = overview_.dashboard_url;
    }
    menu_.add_text(tr_("Refresh")).action = action_arguments("--refresh", /*place=*/0);

    const bool any_failed = std::ranges::any_of(overview_.clusters, has_failure);
    return {.title = title(any_failed), .lines = menu_.finish()};
  }

 private:
  static bool has_failure(const Report& report) { return static_cast<bool>(report.failure); }
  bool has_several_clusters() const { return overview_.clusters.size() > 1; }

  // A cluster goes by its place in the config, so that no outside text reaches an action.
  std::vector<std::string> action_arguments(const char* first, int64_t place) const {
    std::vector<std::string> words{first};
    if (overview_.clusters.front().demo) {
      words.emplace_back("--demo");
    }
    if (place > 0) {
      append(words, {"--cluster", std::to_string(place)});
    }
    return words;
  }

  std::string title_part(const Report& report) const {
    std::string figure =
        fmt::format("{}/{}", report.summary.idle.available, report.summary.gpu_total);
    if (report.failure) {
      figure = failure_headline(tr_, report);
    }
    const std::string name =
        excerpt(has_several_clusters() ? report.title_or_id() : report.title, 20);
    if (name.empty()) return figure;
    if (has_several_clusters()) return fmt::format("{} {}", name, figure);
    return join({figure, name}, kMenuSeparator);
  }

  MenuCell title(bool any_failed) const {
    std::vector<std::string> parts;
    for (const Report& report : overview_.clusters) {
      parts.push_back(title_part(report));
    }
    const std::string figures = join(parts, kMenuSeparator);
    const bool all_failed = std::ranges::all_of(overview_.clusters, has_failure);
    const std::string text = all_failed ? "GPU: " + figures : tr_("GPU free {}", figures);
    if (any_failed) return {.text = "⚠ " + text, .tone = Tone::Warn};
    return {.text = text, .tone = Tone::Strong};
  }

  void add_cluster(const Report& report) {
    if (has_several_clusters()) {
      menu_.add_text("◆ " + report.title_or_id(), Tone::Strong);
    }
    add_status(report);
    for (const PartitionSummary& partition : report.summary.partitions) {
      add_partition_lines(menu_, tr_, partition, report);
    }
    if (report.read_at && report.summary.partitions.empty()) {
      menu_.add_text(tr_("No partition to show"), Tone::Faint);
    }
    if (report.read_at && report.show_jobs) {
      add_job_lines(menu_, tr_, report, style_);
    }

    menu_.add_rule();
    if (report.read_at) {
      add_time_of_data(report, *report.read_at);
    }
    add_actions(report);
    if (has_several_clusters()) {
      menu_.add_rule();
    }
  }

  void add_status(const Report& report) {
    if (report.vpn_configured) {
      std::string state = vpn_text(tr_, report.vpn);
      if (report.vpn.blocks()) {
        state += fmt::format(" ({})", report.vpn.word());
      }
      menu_.add_text(tr_("VPN: {}", state), vpn_tone(report.vpn));
    }
    if (const Failure failure = translated_failure(tr_, report)) {
      menu_.add_text("✕ " + failure.message, failure_tone(report));
      menu_.add_text("→ " + failure.remedy);
    }
    for (const Warning& warning : report.warnings) {
      menu_.add_text("! " + warning.text, Tone::Warn);
    }
    for (const Reservation* reservation : report.summary.maintenance) {
      menu_.add_text("! " + maintenance_text(tr_, *reservation, *report.snapshot), Tone::Warn);
    }
    if (report.summary.partitions.size() > 1) {
      menu_.add_note(blocked_text(tr_, report.summary.idle), Tone::Faint, /*indent=*/0);
    }
  }

  void add_time_of_data(const Report& report, sys_seconds read_at) {
    const bool in_minutes = style_.clock == MenuStyle::Clock::Minutes;
    const std::string time = format_local(read_at, in_minutes ? "%H:%M" : "%H:%M:%S");
    if (report.is_stale()) {
      const sys_seconds now = style_.is_live() ? style_.now : report.now;
      const seconds age = std::max(0s, now - read_at);
      const std::string age_text = in_minutes ? minutes_text(age) : format_duration(age);
      menu_.add_text(tr_("Last good data: {}, {} ago", time, age_text), Tone::Warn);
      return;
    }
    std::vector<std::string> parts{tr_("Updated {}", time)};
    if (report.demo) {
      parts.push_back(tr_("made-up data"));
    }
    menu_.add_text(join(parts, kMenuSeparator), Tone::Faint);
  }

  void add_actions(const Report& report) {
    if (report.vpn_connectable) {
      menu_.add_text(tr_("Connect VPN")).action = action_arguments("--connect", report.place);
    }
    if (report.failure.needs_sign_in()) {
      MenuLine& line = menu_.add_text(tr_("Sign in") + "…");
      line.action = action_arguments("login", report.place);
      line.action_needs_terminal = true;
    }
  }

  const Overview& overview_;
  const MenuStyle& style_;
  Translator tr_;
  MenuWriter menu_;
};

}  // namespace

Menu build_menu(const Overview& overview, const MenuStyle& style) {
  return MenuBuilder(overview, style).build();
}

}  // namespace cs::views
