#include "cluster_status/views/menu.h"

#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/document.h"

namespace cs::views {
namespace {

constexpr Int kBarWidth = 16;
constexpr Int kNameWidth = 28;
enum Table { kProse, kBars, kNodes, kRunning, kCards, kWaiting, kEnded };

Tone tone_for(Int part, Int whole) {
  return whole <= 0                ? Tone::Faint
         : part * 100 < whole * 60 ? Tone::Good
         : part * 100 < whole * 90 ? Tone::Warn
                                   : Tone::Bad;
}

// Never full while something is left, nor empty while something is taken.
Int marks(Int part, Int whole, Int width) {
  return part <= 0 || whole <= 0 ? 0
         : part >= whole         ? width
                                 : std::clamp<Int>((part * width + whole / 2) / whole, 1, width - 1);
}

Cell bar(Int used, Int blocked, Int whole, Int width = kBarWidth) {
  const Int taken = marks(used + blocked, whole, width);
  const Int full = marks(used, whole, width);
  return {repeat("█", full) + repeat("▒", taken - full) + repeat("░", width - taken), tone_for(used + blocked, whole)};
}

std::string gigabytes(std::optional<Int> mebibytes) {
  return mebibytes ? replace_all(fill("{:.1f} ", static_cast<double>(*mebibytes) / 1024), ".0 ", " ") : "? ";
}

class Builder {
 public:
  Builder(const Overview& overview, const MenuStyle& style)
      : overview_(overview), style_(style), say_(overview.lang), live_(style.clock >= MenuStyle::Clock::Minutes) {}

  Menu build() {
    menu_.title = title();
    for (size_t i = 0; i < overview_.clusters.size(); ++i) cluster(overview_.clusters[i], i);
    if (!overview_.dashboard_url.empty()) prose(say_("Open the dashboard")).link = overview_.dashboard_url;
    prose(say_("Refresh")).action = arguments({"--refresh"}, std::nullopt);
    return std::move(menu_);
  }

 private:
  bool several() const { return overview_.clusters.size() > 1; }
  Line& prose(std::string text, Tone tone = Tone::Plain, int indent = 0) {
    return menu_.lines.emplace_back(Line{{{std::move(text), tone}}, kProse, indent});
  }
  Line& row(Table table, int indent, std::vector<Cell> cells) {
    return menu_.lines.emplace_back(Line{std::move(cells), table, indent});
  }
  void rule() {
    if (!menu_.lines.empty() && !menu_.lines.back().cells.empty()) menu_.lines.emplace_back();
  }
  void note(std::string text, Tone tone, int indent = 1) {
    if (!text.empty()) prose(std::move(text), tone, indent);
  }

  // A cluster goes by its place in the config, so that no outside text reaches an action.
  Strings arguments(Strings words, std::optional<size_t> place) const {
    if (overview_.clusters[0].demo) words.emplace_back("--demo");
    if (place && overview_.clusters[*place].place > 0)
      words.insert(words.end(), {"--cluster", std::to_string(overview_.clusters[*place].place)});
    return words;
  }

  Cell title() const {
    Strings parts;
    bool failed = false;
    bool counted = false;
    for (const auto& report : overview_.clusters) {
      const std::string name = cut(printable(several() && report.title.empty() ? report.id : report.title), 20);
      const std::string figure = report.failure
                                     ? say_.headline(report.failure)
                                     : fill("{}/{}", report.summary.idle.available, report.summary.gpu_total);
      parts.push_back(name.empty() ? figure : several() ? fill("{} {}", name, figure) : fill("{} · {}", figure, name));
      (report.failure ? failed : counted) = true;
    }
    const std::string text = join(parts, " · ");
    return {(failed ? "⚠ " : "") + (counted ? say_("GPU free {}", text) : "GPU: " + text),
            failed ? Tone::Warn : Tone::Strong};
  }

  void cluster(const Report& report, size_t place) {
    if (several()) prose("◆ " + (report.title.empty() ? report.id : report.title), Tone::Strong);
    status(report);
    for (const auto& partition : report.summary.partitions) this->partition(partition, report);
    if (report.epoch && report.summary.partitions.empty()) prose(say_("No partition to show"), Tone::Faint);
    if (report.show_jobs && report.epoch) jobs(report);
    rule();
    if (report.epoch) {
      const std::string time =
          local_text(*report.epoch, style_.clock == MenuStyle::Clock::Minutes ? "%H:%M" : "%H:%M:%S");
      const Int age = std::max<Int>(0, (live_ ? style_.now : report.now) - *report.epoch);
      const std::string ago = style_.clock == MenuStyle::Clock::Minutes && age < kMinute ? "<1m" : span_text(age);
      prose(report.stale ? say_("Last good data: {}, {} ago", time, ago)
                         : say_("Updated {}", time) + (report.demo ? " · " + say_("made-up data") : ""),
            report.stale ? Tone::Warn : Tone::Faint);
    }
    if (report.vpn_connectable) prose(say_("Connect VPN")).action = arguments({"--connect"}, place);
    if (report.failure.needs_sign_in()) {
      Line& line = prose(say_("Sign in…"));
      line.action = arguments({"login"}, place);
      line.needs_terminal = true;
    }
    if (several()) rule();
  }

  void status(const Report& report) {
    const bool up = report.vpn == "CONNECTED";
    const bool unknown = one_of(report.vpn, {"UNKNOWN", "NO_CONFIG"});
    if (report.vpn_configured)
      prose(say_("VPN: {}", up        ? say_("connected")
                            : unknown ? say_("unknown")
                                      : fill("{} ({})", say_("not connected"), report.vpn)),
            up ? Tone::Good : Tone::Warn);
    if (const Failure failure = say_.translated(report.failure)) {
      prose("✕ " + failure.message, Tone::Bad);
      prose("→ " + failure.remedy);
    }
    for (const auto& warning : report.warnings) prose("! " + warning, Tone::Warn);
    for (const Reservation* reservation : report.summary.maintenance)
      prose("! " + say_.maintenance(*reservation, *report.snapshot), Tone::Warn);
    if (report.summary.partitions.size() > 1) note(say_.blocked(report.summary.idle), Tone::Faint, 0);
  }

  void partition(const PartitionSummary& summary, const Report& report) {
    const Partition& partition = *summary.partition;
    const std::string queue = report.snapshot->queue_known
                                  ? say_("{} running", partition.running) + " · " +
                                        say_("{} pending", partition.pending) + " · " + say_("{} mine", partition.mine)
                                  : say_("queue unknown");
    rule();
    menu_.lines.push_back({{{"▸ " + cut(printable(summary.name), kNameWidth), Tone::Strong}, {queue}}});
    note(summary.model + (summary.mig ? " (MIG)" : ""), Tone::Faint);
    if (summary.down_nodes == count_of(summary.nodes)) {
      note(say_("every node is down"), Tone::Bad);
    } else {
      if (summary.has_gpus)
        row(kBars, 1,
            {{"GPU"},
             bar(summary.gpu_used, summary.idle.blocked_total(), summary.gpu_total),
             {say_("{}/{} available", summary.idle.available, summary.gpu_total) + " · " +
              say_("most on one node: {}", summary.gpu_max_free_node)}});
      if (!report.gpu_only)
        row(kBars, 1,
            {{"CPU"},
             bar(summary.cpu_used, 0, summary.cpu_total),
             {say_("{}/{} used", summary.cpu_used, summary.cpu_total)}});
      row(kBars, 1,
          {{say_("Memory")},
           bar(summary.mem_used, 0, summary.mem_total),
           {say_("{}/{} used", memory_text(summary.mem_used), memory_text(summary.mem_total))}});
    }
    Strings types;
    for (const auto& type : summary.types)
      types.push_back(fill("{} {}/{}", type.name.empty() ? "GPU" : type.name, type.available, type.total));
    if (types.size() > 1) note(join(types, " · "), Tone::Plain);
    note(say_.blocked(summary.idle), Tone::Warn);
    if (summary.limit) note(say_.limit(*summary.limit), Tone::Warn);
    note(say_(summary.nodes.size() == 1 ? "{} node, {} idle, {} down" : "{} nodes, {} idle, {} down",
              summary.nodes.size(), summary.idle_nodes, summary.down_nodes),
         Tone::Faint);
    for (size_t i = 0; report.show_nodes && i < summary.nodes.size(); ++i) node(summary.nodes[i], report);
  }

  void node(const NodeSummary& entry, const Report& report) {
    const Node& node = *entry.node;
    const Tone tone = !node.in_service ? Tone::Bad : entry.available > 0 ? Tone::Good : Tone::Faint;
    const std::string gpus =
        node.gpu_groups.empty() ? "" : "GPU " + say_("{}/{} available", entry.available, node.gpu_total());
    const std::string use = fill("{}{}/{}", report.gpu_only ? "" : fill("CPU {}/{}  ", node.cpu_used, node.cpu_total),
                                 memory_text(node.mem_used()), memory_text(node.mem_total));
    row(kNodes, 0,
        {{"● " + cut(printable(node.name), kNameWidth), tone},
         {node.state},
         {node.in_service ? gpus : ""},
         {node.in_service ? use : node.reason, Tone::Faint}})
        .depth = 1;
    if (node.usage) prose(say_.usage(node.usage), Tone::Faint).depth = 2;
    cards(node.gpus, 0, 2);
  }

  void cards(const std::vector<Card>& cards, int indent, int depth) {
    const bool spread = any(cards, [&](const Card& card) { return card.node != cards[0].node; });
    for (const auto& card : cards) {
      const Cell memory = card.mem_used && card.mem_total ? bar(*card.mem_used, 0, *card.mem_total, 10)
                                                          : Cell{repeat("·", 10), Tone::Faint};
      row(kCards, indent,
          {{fill("GPU{}{}", card.index, spread ? "@" + card.node : "")},
           memory,
           {fill("{}/{}GB", trim(gigabytes(card.mem_used)), gigabytes(card.mem_total)), Tone::Plain, true},
           {card.util ? fill("{}%", *card.util) : "?%", Tone::Plain, true}})
          .depth = depth;
    }
  }

  Cell clock(const Job& job, const Report& report) const {
    using Clock = MenuStyle::Clock;
    const std::string limit = job.limit_s == kUnlimited ? say_("no limit") : job.limit;
    if (!job.elapsed_s) return {job.elapsed + " / " + limit};
    if (style_.clock == Clock::Placeholder && job.limit_s)
      return {fill("@@EL:{}:{}:{}@@", *job.elapsed_s, *report.epoch, *job.limit_s), Tone::Plain, false, true};
    // A job that was running when the data went stale may have ended since.
    const Int elapsed = *job.elapsed_s + (live_ && !report.stale ? std::max<Int>(0, style_.now - *report.epoch) : 0);
    const Tone tone = job.limit_s > 0 && elapsed * 10 >= *job.limit_s * 9 ? Tone::Bad : Tone::Plain;
    if (style_.clock != Clock::Minutes) return {clock_text(elapsed) + " / " + limit, tone};
    // Every clock turns over with the wall clock's minute, so that many jobs still make one frame a minute.
    const Int rounded = report.stale ? elapsed : elapsed - style_.now % kMinute;
    return {
        (rounded < kMinute ? "<1m" : span_text(rounded)) + " / " + (job.limit_s > 0 ? span_text(*job.limit_s) : limit),
        tone};
  }

  template <class Rows, class Draw>
  void group(View heading, const Rows& rows, size_t most, Draw draw) {
    if (rows.empty()) return;
    if (!heading.empty()) prose(say_(heading), Tone::Strong);
    for (size_t i = 0; i < std::min(most, rows.size()); ++i) draw(rows[i]);
    if (rows.size() > most) note(say_("{} more: see cluster-status jobs", rows.size() - most), Tone::Faint);
  }

  void jobs(const Report& report) {
    const Summary& summary = report.summary;
    const auto name = [](const Job& job) { return Cell{cut(printable(job.name), kNameWidth)}; };
    rule();
    prose(say_("My jobs"), Tone::Strong);
    if (summary.running.empty()) note(say_("No running jobs"), Tone::Faint);
    group("", summary.running, style_.clock == MenuStyle::Clock::Minutes ? 20 : 200, [&](const Job* job) {
      const Int gpus = job->amount("gpu").value_or(0);
      row(kRunning, 1,
          {{job->id},
           name(*job),
           {cut(printable(job->nodes), 20), Tone::Faint},
           {gpus > 0 ? fill("{} GPU", gpus) : "", Tone::Faint, true},
           clock(*job, report)});
      cards(job->gpus, 2, 0);
      note(say_.usage(job->usage), job->usage && job->usage->overloaded ? Tone::Warn : Tone::Faint, 2);
      note(say_.idle_warning(*job), Tone::Warn, 2);
    });
    group("Waiting", summary.waiting, 10, [&](const JobRow& entry) {
      const Job& job = *entry.job;
      const auto estimate = start_estimate(job);
      const bool never = never_starts(job.cause);
      row(kWaiting, 1,
          {{entry.id},
           name(job),
           {entry.counts.empty() ? say_.state(job.state) : say_.counts(entry.counts), Tone::Faint},
           {estimate ? say_("starts about {}", moment_text(*estimate, *report.snapshot)) : ""}});
      note(say_.waiting_reason(job), never ? Tone::Bad : Tone::Faint, 2);
      if (never || job.cause == WaitCause::HeldByUser) note(say_.advice(job), Tone::Faint, 2);
    });
    group("Ended in the last day", summary.ended, 6, [&](const JobRow& entry) {
      const JobState state = entry.job->state;
      const Tone tone = state == JobState::Completed ? Tone::Good
                        : has(std::array{JobState::Cancelled, JobState::Gone, JobState::Completing}, state)
                            ? Tone::Faint
                            : Tone::Bad;
      row(kEnded, 1, {{entry.id}, name(*entry.job), {say_.state(state), tone}, {say_.outcome(entry), Tone::Faint}});
    });
  }

  const Overview& overview_;
  MenuStyle style_;
  Words say_;
  bool live_;
  Menu menu_;
};

}  // namespace

Menu build_menu(const Overview& overview, const MenuStyle& style) { return Builder(overview, style).build(); }

}  // namespace cs::views
