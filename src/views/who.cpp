#include "cluster_status/views/who.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/snapshot.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "cluster_status/views/cluster_text.h"
#include "job_notes.h"

namespace cs::views {
namespace {

constexpr size_t kMostEndsListed = 5;

bool is_measured(const Holdings& holdings) {
  return std::ranges::any_of(holdings.users,
                             [](const Holder& user) { return user.cards.idle.has_value(); });
}

std::string ends_text(const CardTally& cards, const Snapshot& snapshot, size_t most) {
  // Cards that come free within one minute are told together.
  std::vector<std::pair<std::string, int64_t>> ends;
  for (const auto& [time, count] : cards.ends) {
    std::string moment = moment_text(time, snapshot);
    if (ends.empty() || ends.back().first != moment) {
      if (ends.size() == most) break;
      ends.emplace_back(std::move(moment), 0);
    }
    ends.back().second += count;
  }
  std::vector<std::string> parts;
  parts.reserve(ends.size());
  for (const auto& [moment, count] : ends) {
    parts.push_back(fmt::format("{} at {}", count, moment));
  }
  return join(parts, ", ");
}

std::string types_text(const Holder& holder) {
  std::vector<std::pair<std::string, int64_t>> types(holder.held_by_type.begin(),
                                                     holder.held_by_type.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  std::vector<std::string> parts;
  parts.reserve(types.size());
  for (const auto& [name, count] : types) {
    parts.push_back(fmt::format("{} {}", count, name.empty() ? "of unknown type" : name));
  }
  return join(parts, ", ");
}

class WhoWriter {
 public:
  explicit WhoWriter(const WhoPage& page) : page_(page) {}

  WhoTables write(HolderKind kind) const {
    return {.types = type_rows(),
            .holders = holder_rows(kind),
            .no_holder =
                page_.lacks_others ? "You hold and await none." : "Nobody holds or awaits any.",
            .notes = notes_text()};
  }

 private:
  std::vector<std::string> heading(std::string first, std::string last) const {
    std::vector<std::string> cells{std::move(first), "Held"};
    if (page_.report.terms.tells_preemption) {
      cells.emplace_back("Preemptible");
    }
    if (is_measured_) {
      cells.emplace_back("Idle");
    }
    append(cells, {"In line", "Held back", std::move(last)});
    return cells;
  }

  std::vector<std::string> row(std::string name, std::string held, const CardTally& cards,
                               std::string last) const {
    std::vector<std::string> cells{std::move(name), std::move(held)};
    if (page_.report.terms.tells_preemption) {
      cells.push_back(std::to_string(cards.preemptible));
    }
    if (is_measured_) {
      cells.push_back(cards.held == 0 ? "0" : count_or_unknown(cards.idle));
    }
    append(cells, {std::to_string(cards.competing), std::to_string(cards.waiting - cards.competing),
                   std::move(last)});
    return cells;
  }

  TableRows type_rows() const {
    const bool is_hidden = page_.lacks_others;
    const size_t ends = holdings_.types.size() == 1 ? 3 : 1;
    TableRows rows{is_hidden ? std::vector<std::string>{"GPU", "Held"}
                             : heading("GPU", "Next free")};
    for (const TypeHoldings& type : holdings_.types) {
      const std::string held = fmt::format("{}/{}", type.used, type.total);
      rows.push_back(
          is_hidden ? std::vector<std::string>{type.name, held}
                    : row(type.name, held, type.cards, ends_text(type.cards, snapshot_, ends)));
    }
    return rows;
  }

  TableRows holder_rows(HolderKind kind) const {
    const bool by_user = kind == HolderKind::User;
    const bool has_one_type = holdings_.types.size() == 1;
    const char* first_title = by_user ? "User" : "Account";
    const char* last_title = has_one_type ? "Next free" : "Types";
    TableRows rows{heading(first_title, last_title)};
    for (const Holder& holder : by_user ? holdings_.users : holdings_.accounts) {
      const std::string name =
          holder.name.empty() ? "(none)" : cut_in_middle(printable(holder.name), 20);
      rows.push_back(
          row(by_user && holder.name == snapshot_.user ? name + " (you)" : name,
              std::to_string(holder.cards.held), holder.cards,
              has_one_type ? ends_text(holder.cards, snapshot_, 1) : types_text(holder)));
    }
    return rows.size() > 1 ? rows : TableRows();
  }

  std::string notes_text() const {
    std::vector<std::string> notes;
    if (snapshot_.site.hides_jobs) {
      notes.emplace_back("This site hides other users' jobs, so only your own are listed.");
    } else if (page_.lacks_others) {
      notes.emplace_back("Other users' jobs could not be read, so only your own are listed.");
    }
    if (holdings_.of_unknown_type > 0) {
      notes.push_back(fmt::format("The type of {} is not known, and no type's row has them.",
                                  format_count(holdings_.of_unknown_type, "held card")));
    }
    notes.push_back(
        fmt::format("As of {}. Cards are held back where their job waits for a limit, a person or "
                    "another job. They come free at their job's time limit, or sooner.",
                    format_local(page_.report.queue.read_at.value_or(page_.report.now), "%T")));
    return join(notes, " ");
  }

  const WhoPage& page_;
  const Holdings& holdings_ = page_.holdings;
  const Snapshot& snapshot_ = *page_.report.snapshot;
  bool is_measured_ = is_measured(holdings_);
};

std::string with_capital_header(TableRows rows, int64_t width) {
  for (std::string& title : rows.front()) {
    title = to_upper(title);
  }
  return indented_table(rows, 0, width);
}

ordered_json tally_json(const CardTally& cards, const Report& report) {
  const Snapshot& snapshot = *report.snapshot;
  ordered_json ends = ordered_json::array();
  for (auto end = cards.ends.begin(); end != cards.ends.end() && ends.size() < kMostEndsListed;
       ++end) {
    ends.push_back({{"time", snapshot.to_local_clock(end->first)}, {"gpus", end->second}});
  }
  return {
      {"gpus", cards.held},
      {"waiting_gpus", cards.waiting},
      {"competing_gpus", cards.competing},
      {"preemptible_gpus",
       report.terms.tells_preemption ? ordered_json(cards.preemptible) : nullptr},
      {"idle_gpus", cards.idle},
      {"next_free", ends},
  };
}

ordered_json holders_json(const std::vector<Holder>& holders, const char* key,
                          const Report& report) {
  ordered_json list = ordered_json::array();
  for (const Holder& holder : holders) {
    ordered_json json = {{key, holder.name}};
    json.update(tally_json(holder.cards, report));
    json["types"] = holder.held_by_type;
    list.push_back(std::move(json));
  }
  return list;
}

ordered_json type_holdings_json(const TypeHoldings& type, const WhoPage& page) {
  ordered_json tally = tally_json(type.cards, page.report);
  if (page.lacks_others) {
    std::fill(tally.begin(), tally.end(), nullptr);
  }
  ordered_json json = {{"label", type.name}, {"total", type.total}};
  json.update(tally);
  json["gpus"] = type.used;
  return json;
}

ordered_json cluster_who_json(const WhoPage& page) {
  const Report& report = page.report;
  ordered_json json = {
      {"cluster", report.id},
      {"epoch", report.queue.read_at},
      {"error", report.failure.message},
      {"others_hidden", page.lacks_others},
  };
  if (report.failure) return json;
  json["types"] = ordered_json::array();
  for (const TypeHoldings& type : page.holdings.types) {
    json["types"].push_back(type_holdings_json(type, page));
  }
  json["users"] = holders_json(page.holdings.users, "user", report);
  json["accounts"] = holders_json(page.holdings.accounts, "account", report);
  return json;
}

}  // namespace

WhoTables who_tables(const WhoPage& page, HolderKind kind) { return WhoWriter(page).write(kind); }

std::string who_text(const WhoPage& page, HolderKind kind, int64_t width) {
  if (page.holdings.types.empty()) return "The cluster has no GPUs.\n";
  const WhoTables tables = who_tables(page, kind);
  std::string text = with_capital_header(tables.types, width) + '\n';
  text +=
      tables.holders.empty() ? tables.no_holder + '\n' : with_capital_header(tables.holders, width);
  text += '\n';
  for (const std::string& line : wrap_words(tables.notes, std::min<int64_t>(width, 100), 20)) {
    text += line + '\n';
  }
  return text;
}

ordered_json who_json(const std::vector<WhoPage>& pages) {
  ordered_json clusters = ordered_json::array();
  for (const WhoPage& page : pages) {
    clusters.push_back(cluster_who_json(page));
  }
  ordered_json top = clusters.at(0);
  top["clusters"] = std::move(clusters);
  return top;
}

}  // namespace cs::views
