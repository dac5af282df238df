// When GPUs were free, from the history.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/history/records.h"
#include "cluster_status/html/chart.h"
#include "cluster_status/html/form.h"
#include "cluster_status/html/page.h"
#include "cluster_status/html/parts.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/refresh/recording.h"
#include "cluster_status/server/site.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/web/history_status.h"
#include "embedded.h"
#include "week.h"

namespace cs::server {
namespace {

using history::AvailabilitySpan;
using Spans = std::vector<AvailabilitySpan>;

constexpr const char* kAvailabilityPath = "/availability";
constexpr int64_t kMostChartPoints = 1000;

// Means over time, in slots. A slot holds only time that was watched, so gaps stay gaps.
std::vector<html::Piece> pieces_of(const std::vector<AvailabilitySpan>& spans,
                                   int64_t AvailabilitySpan::*field, seconds slot) {
  std::vector<html::Piece> pieces;
  for (const AvailabilitySpan& span : spans) {
    const auto value = static_cast<double>(span.*field);
    const bool continues = !pieces.empty() && pieces.back().to == span.first;
    const seconds joined_length = continues ? span.last - pieces.back().from : 0s;
    if (joined_length == 0s || joined_length > slot) {
      pieces.push_back({.from = span.first, .to = span.last, .value = value});
      continue;
    }
    html::Piece& last = pieces.back();
    last.value += (value - last.value) * static_cast<double>((span.last - span.first).count()) /
                  static_cast<double>(joined_length.count());
    last.to = span.last;
  }
  return pieces;
}

std::string gpus_over_time_chart(const std::vector<AvailabilitySpan>& spans, sys_seconds now) {
  const sys_seconds from = spans.front().first;
  const seconds slot = (now - from) / kMostChartPoints;
  const std::vector<html::Series> series{
      {.name = "available",
       .colour = html::kBlue,
       .pieces = pieces_of(spans, &AvailabilitySpan::available, slot)},
      {.name = "in service",
       .colour = html::kGrey,
       .pieces = pieces_of(spans, &AvailabilitySpan::total, slot)},
  };
  return html::time_chart(series, {.from = from, .to = std::max(now, spans.back().last)});
}

struct Question {
  // Each is empty for any.
  std::string type;
  std::string partition;
  Need need;
  days reach{14};
};

Question read_question(web::Query& query) {
  Question question{.type = query.value_of("type"), .partition = query.value_of("partition")};
  query.read("onenode", [&](const std::string& value) {
    question.need.one_node = require_whole_number("onenode", value, 0, 1) == 1;
  });
  query.read("gpus", [&](const std::string& value) {
    question.need.gpus = require_whole_number("gpus", value, 1, 1'000'000);
  });
  query.read("days", [&](const std::string& value) {
    question.reach = days(require_whole_number("days", value, 1, 3650));
  });
  return question;
}

/// What the history has of one cluster.
struct Recorded {
  const refresh::Cluster* cluster = nullptr;
  history::AvailabilityHistory partitions;
  std::vector<history::GpuTypeHistory> types;

  /// By our name for it, or else by the site's.
  const history::GpuTypeHistory* find_type(const std::string& name) const {
    const auto is_same = [&](const std::string& other) {
      return to_lower(other) == to_lower(name);
    };
    for (const history::GpuTypeHistory& type : types) {
      if (is_same(type.name)) return &type;
    }
    for (const history::GpuTypeHistory& type : types) {
      if (std::ranges::any_of(type.site_names, is_same)) return &type;
    }
    return nullptr;
  }

  const Spans* find_spans(const std::string& type_name, const std::string& partition) const {
    if (type_name.empty()) return find_value(partitions, partition);
    const history::GpuTypeHistory* type = find_type(type_name);
    return type == nullptr ? nullptr : find_value(type->partitions, partition);
  }
};

void check_names(const std::vector<Recorded>& clusters, const Question& question,
                 web::Query& query) {
  const auto is_recorded = [&](const std::string& type, const std::string& partition) {
    return std::ranges::any_of(clusters, [&](const Recorded& recorded) {
      return recorded.find_spans(type, partition) != nullptr;
    });
  };
  if (!question.partition.empty() && !is_recorded("", question.partition)) {
    query.add_mistake("partition",
                      fmt::format("nothing is recorded for \"{}\"", excerpt(question.partition)));
  } else if (!question.type.empty() && !is_recorded(question.type, "")) {
    query.add_mistake("type",
                      fmt::format("nothing is recorded for \"{}\"", excerpt(question.type)));
  } else if (!question.type.empty() && !is_recorded(question.type, question.partition)) {
    query.add_mistake("partition",
                      fmt::format("no {} is recorded in \"{}\"", excerpt(question.type),
                                  excerpt(question.partition)));
  }
}

html::Form availability_form(const std::vector<Recorded>& clusters) {
  using Kind = html::Field::Kind;
  std::vector<std::string> types;
  std::set<std::string> partitions;
  for (const Recorded& recorded : clusters) {
    for (const history::GpuTypeHistory& type : recorded.types) {
      add_unique(types, type.name);
    }
    for (const auto& [name, spans] : recorded.partitions) {
      partitions.insert(name);
    }
  }
  partitions.erase("");
  return {.label = "What is to be free",
          .fields = {
              {.kind = Kind::Number, .name = "gpus", .label = "GPUs", .usual = "1"},
              {.kind = Kind::List,
               .name = "type",
               .label = "GPU type",
               .choices = html::any_or_one_of("Any", types)},
              {.kind = Kind::List,
               .name = "partition",
               .label = "Partition",
               .choices = html::any_or_one_of("Any", partitions)},
              {.kind = Kind::Number, .name = "days", .label = "Days to look back", .usual = "14"},
              {.kind = Kind::Switch, .name = "onenode", .label = "On one node", .usual = "1"}}};
}

// "CET (UTC+01:00)".
std::string zone_text(sys_seconds now) {
  std::string name = format_local(now, "%Z");
  const std::string offset = format_local(now, "%z");
  if (name == "UTC") return name;
  return fmt::format("{} (UTC{}:{})", name, offset.substr(0, 3), offset.substr(3));
}

/// The answer for one cluster.
class AvailabilityPanels {
 public:
  AvailabilityPanels(const Recorded& recorded, const Question& question, const web::Query& query)
      : recorded_(recorded), question_(question), query_(query) {}

  std::string html() const {
    const Spans* spans = recorded_.find_spans(question_.type, question_.partition);
    if (spans == nullptr) {
      return html::paragraph(fmt::format("Nothing of this is recorded for the last {}.",
                                         format_count(question_.reach.count(), "day")),
                             "faint");
    }
    const WeekShares shares = free_by_hour(*spans, question_.need);
    const std::string zone = html::paragraph(
        fmt::format("Times are in {}, the time zone of the machine that serves this page.",
                    zone_text(now_)),
        "faint");
    return html::panels(
        html::section("The best hours", verdict_html(*spans, shares), html::Width::Full) +
        html::section("By hour of the week", week_chart(shares) + zone) +
        html::section("GPUs over time", gpus_over_time_chart(*spans, now_)) +
        html::section("By GPU type", types_html()) +
        html::section("By partition", partitions_html()));
  }

 private:
  // "4 H100 GPUs were free on one node in partition gpu".
  std::string event_text() const {
    const Need& need = question_.need;
    const history::GpuTypeHistory* type = recorded_.find_type(question_.type);
    const std::string noun = type == nullptr || type->name == "GPU" ? "GPU" : type->name + " GPU";
    std::string text =
        format_count(need.gpus, noun) + (need.gpus == 1 ? " was free" : " were free");
    if (need.gpus > 1 && need.one_node) {
      text += " on one node";
    }
    if (!question_.partition.empty()) {
      text += " in partition " + question_.partition;
    }
    return text;
  }

  bool counts_slices() const {
    return question_.type.empty() &&
           std::ranges::any_of(recorded_.types, [&](const history::GpuTypeHistory& type) {
             return type.mig && type.partitions.contains(question_.partition);
           });
  }

  std::string verdict_html(const Spans& spans, const WeekShares& shares) const {
    const BestHours best = best_hours(shares);
    std::string verdict = fmt::format("{} for {} of the recorded time. ", event_text(),
                                      share_text(free_share(spans, question_.need)));
    if (best.runs.empty()) {
      verdict += "No recorded hour was better than the others.";
    } else {
      verdict += fmt::format("The best hours ({}) were {}, at {}{}.", format_local(now_, "%Z"),
                             join(best.runs, " and "), share_text(best.share),
                             best.share < 1 ? " or more" : "");
    }

    std::string basis = fmt::format("This is the past since {}, and no promise.",
                                    format_local(spans.front().first, "%F %H:%M"));
    if (const auto unknown = std::ranges::count(shares, std::optional<double>()); unknown > 0) {
      basis += fmt::format(" The record has only {} of the week's {} hours.",
                           count_of(shares) - unknown, shares.size());
    }
    if (counts_slices()) {
      basis += " MIG slices count as GPUs here; choose a type to leave them out.";
    }
    return html::paragraph(verdict, "lead") + html::paragraph(basis, "faint");
  }

  void add_row(html::LinkRows& rows, const std::string& name, const std::string& type,
               const std::string& partition) const {
    const Spans* spans = recorded_.find_spans(type, partition);
    if (spans == nullptr) return;
    net::Parameters changes{{"type", type}, {"partition", partition}};
    if (recorded_.cluster->place > 0) {
      changes.emplace_back(web::kClusterParameter, std::to_string(recorded_.cluster->place));
    }
    const BestHours best = best_hours(free_by_hour(*spans, question_.need));
    rows.push_back({{.text = name, .address = query_.address_with(kAvailabilityPath, changes)},
                    {.text = std::to_string(spans->back().total)},
                    {.text = share_text(free_share(*spans, question_.need))},
                    {.text = best.runs.empty() ? "all alike" : best.runs.front()}});
  }

  std::string types_html() const {
    if (recorded_.types.empty()) {
      return html::paragraph("No type is recorded yet. An older cluster-status recorded none.",
                             "faint");
    }
    html::LinkRows rows = html::without_links({{"Type", "GPUs", "Free", "Best hours"}});
    for (const history::GpuTypeHistory& type : recorded_.types) {
      add_row(rows, type.name, type.name, question_.partition);
    }
    return html::table(rows);
  }

  std::string partitions_html() const {
    html::LinkRows rows = html::without_links({{"Partition", "GPUs", "Free", "Best hours"}});
    for (const auto& [name, spans] : recorded_.partitions) {
      if (!name.empty()) {
        add_row(rows, name, question_.type, name);
      }
    }
    return html::table(rows);
  }

  const Recorded& recorded_;
  const Question& question_;
  const web::Query& query_;
  sys_seconds now_ = os::now();
};

web::Answer serve_availability(const refresh::ChosenClusters& clusters, web::Query& query) {
  const Question question = read_question(query);
  web::View view{.title = "When were GPUs free?",
                 .css = embedded::kAvailabilityCss,
                 .reports = web::glance_at_clusters(clusters),
                 .reload = 5min};

  std::vector<Recorded> all;
  for (size_t i = 0; i < clusters.list.size(); ++i) {
    Recorded& recorded = all.emplace_back(Recorded{.cluster = &clusters.list[i]});
    const std::optional<history::Store> store = refresh::open_history(clusters.list[i]);
    web::add_history_status(view, clusters, i, store, /*lacks_jobs=*/false);
    if (!store) continue;
    const std::string host = refresh::history_name(clusters.list[i].settings).host;
    recorded.partitions = store->availability(host, os::now() - question.reach);
    recorded.types = store->availability_by_type(host, os::now() - question.reach);
  }
  check_names(all, question, query);

  std::string results;
  for (size_t i = 0; query.mistakes().empty() && i < all.size(); ++i) {
    if (clusters.has_several()) {
      results += html::cluster_heading(clusters.list[i].settings.id());
    }
    results += AvailabilityPanels(all[i], question, query).html();
  }
  view.body_html = html::live_region("controls", query.form_html(availability_form(all))) +
                   html::live_region("results", results);
  return view;
}

}  // namespace

std::vector<web::Route> availability_routes() {
  return {{.path = kAvailabilityPath,
           .label = "Availability",
           .parameters = {"gpus", "type", "partition", "days", "onenode"},
           .defaults_to_first_cluster = true,
           .handler = serve_availability}};
}

}  // namespace cs::server
