#include "saved_columns.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "job_fields.h"

namespace cs::slurm {
namespace {

bool is_id_cell(std::string_view text) { return is_job_id(before(text, '.')); }
bool is_time_cell(std::string_view text) { return is_no_time(text) || read_time(text, 0s); }
bool is_span_cell(std::string_view text) { return is_no_limit(text) || parse_clock(text); }
bool is_number_cell(std::string_view text) { return text.empty() || is_digit(text.front()); }

bool is_state_cell(std::string_view text) {
  const std::vector<std::string> words = split_words(text);
  const bool is_whole = words.size() == 1 || (words.size() == 3 && words[1] == "by");
  return is_whole && identify_saved_job("1", text);
}

// "cpu=8,mem=64G", with no name twice.
bool is_tres_cell(std::string_view text) {
  constexpr int64_t kMostItems = 64;
  if (text.empty()) return true;
  if (std::ranges::count(text, ',') >= kMostItems) return false;
  std::vector<std::string_view> names;
  for (const std::string_view item : split(text, ',')) {
    if (!contains(item, '=') || contains(names, before(item, '='))) return false;
    names.push_back(before(item, '='));
  }
  return true;
}

// "a[1,3]", and not "a[1".
bool is_nodes_cell(std::string_view text) {
  return std::ranges::count(text, '[') == std::ranges::count(text, ']') && !contains(text, '=') &&
         !text.starts_with(',') && !text.ends_with(',');
}

struct KnownColumn {
  std::string_view name;
  SavedCell SavedRow::*field;
  bool (*accepts)(std::string_view text) = nullptr;
};

// Of those for one field, the first that a file has is used.
constexpr auto kKnownColumns = std::to_array<KnownColumn>({
    {"jobid", &SavedRow::id, is_id_cell},
    {"jobidraw", &SavedRow::id, is_id_cell},
    {"cluster", &SavedRow::cluster},
    {"jobname", &SavedRow::name},
    {"user", &SavedRow::user},
    {"uid", &SavedRow::user, is_number_cell},
    {"group", &SavedRow::group},
    {"gid", &SavedRow::group, is_number_cell},
    {"account", &SavedRow::account},
    {"partition", &SavedRow::partition},
    {"state", &SavedRow::state, is_state_cell},
    {"submit", &SavedRow::submit, is_time_cell},
    {"eligible", &SavedRow::eligible, is_time_cell},
    {"start", &SavedRow::start, is_time_cell},
    {"end", &SavedRow::end, is_time_cell},
    {"elapsed", &SavedRow::elapsed, is_span_cell},
    {"elapsedraw", &SavedRow::elapsed_seconds, is_number_cell},
    {"timelimit", &SavedRow::limit, is_span_cell},
    {"timelimitraw", &SavedRow::limit, is_span_cell},
    {"reqtres", &SavedRow::requested, is_tres_cell},
    {"alloctres", &SavedRow::allocated, is_tres_cell},
    {"alloccpus", &SavedRow::cpus, is_number_cell},
    {"ncpus", &SavedRow::cpus, is_number_cell},
    {"nodelist", &SavedRow::nodes, is_nodes_cell},
    {"submitline", &SavedRow::submit_line},
});

// We do not use these, but their form shows where the texts before them end.
bool names_digits_with_colons(std::string_view name) {
  return equals_any(name, {"suspended", "cputime", "systemcpu", "totalcpu", "usercpu", "exitcode"});
}

bool is_digits_with_colons(std::string_view text) {
  return contains(text, ':') && text.find_first_not_of("0123456789:.-") == std::string_view::npos;
}

bool names_free_text(std::string_view name) {
  return name.ends_with("comment") ||
         equals_any(name, {"jobname", "constraints", "submitline", "workdir", "extra", "container",
                           "stdin", "stdout", "stderr"});
}

bool may_hold(std::string_view name, std::string_view delimiter) {
  if (names_free_text(name)) return true;
  if (delimiter == " ") return equals_any(name, {"state", "nodelist"});
  return delimiter == "," && (contains_any(name, {"tres", "gres"}) ||
                              equals_any(name, {"jobid", "nodelist", "partition", "flags"}));
}

// The others differ only by where a piece of a name or of a list went.
bool tell_the_same(const SavedRow& a, const SavedRow& b) {
  return std::ranges::all_of(kKnownColumns, [&](const KnownColumn& column) {
    return a.*column.field == b.*column.field ||
           is_one_of(column.field, {&SavedRow::name, &SavedRow::submit_line, &SavedRow::requested,
                                    &SavedRow::allocated});
  });
}

/// Tries each way to share a line's pieces among the columns.
class PieceSearch {
 public:
  PieceSearch(const std::vector<SavedColumns::Column>& columns,
              const std::vector<std::string_view>& pieces)
      : columns_(columns), pieces_(pieces) {}

  std::optional<SavedRow> only_reading() {
    try_from(0, 0);
    return is_in_doubt_ ? std::nullopt : first_reading_;
  }

 private:
  void try_from(size_t place, size_t piece) {
    constexpr int64_t kMostTries = 20'000;
    constexpr size_t kLongestCheckedCell = 16'384;
    if (place == columns_.size()) {
      if (piece == pieces_.size()) {
        add_reading();
      }
      return;
    }

    const SavedColumns::Column& column = columns_[place];
    const size_t spare = pieces_.size() - piece - (columns_.size() - place);
    const size_t last = column.may_hold_delimiter ? piece + spare : piece;
    for (size_t end = piece; end <= last && !is_in_doubt_; ++end) {
      const std::string_view text = text_from_to(pieces_[piece], pieces_[end]);
      is_in_doubt_ = ++tries_ > kMostTries;
      if (column.accepts != nullptr && text.size() > kLongestCheckedCell) return;
      if (column.accepts != nullptr && !column.accepts(text)) continue;
      if (column.field != nullptr) {
        row_.*column.field = text;
      }
      try_from(place + 1, end + 1);
    }
  }

  void add_reading() {
    if (!first_reading_) {
      first_reading_ = row_;
    } else if (!tell_the_same(*first_reading_, row_)) {
      is_in_doubt_ = true;
    }
  }

  const std::vector<SavedColumns::Column>& columns_;
  const std::vector<std::string_view>& pieces_;
  SavedRow row_;
  std::optional<SavedRow> first_reading_;
  bool is_in_doubt_ = false;
  int64_t tries_ = 0;
};

}  // namespace

SavedColumns::SavedColumns(const std::vector<std::string_view>& names, std::string_view delimiter) {
  std::vector<std::string> lower_names;
  for (const std::string_view name : names) {
    // In --format, a width may follow a name.
    const std::string& lower = lower_names.emplace_back(to_lower(before(name, '%')));
    columns_.push_back(
        {.accepts = names_digits_with_colons(lower) ? is_digits_with_colons : nullptr,
         .is_free_text = names_free_text(lower),
         .may_hold_delimiter = may_hold(lower, delimiter)});
  }
  for (const KnownColumn& known : kKnownColumns) {
    const auto found = std::ranges::find(lower_names, known.name);
    if (found == lower_names.end()) continue;
    Column& column = columns_[static_cast<size_t>(found - lower_names.begin())];
    column.accepts = known.accepts;
    if (std::ranges::find(columns_, known.field, &Column::field) == columns_.end()) {
      column.field = known.field;
    }
  }
}

bool SavedColumns::has_free_text() const {
  return std::ranges::any_of(columns_, &Column::is_free_text);
}

SavedRow SavedColumns::row_of(const std::vector<std::string_view>& cells) const {
  SavedRow row;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].field != nullptr) {
      row.*columns_[i].field = cells[i];
    }
  }
  return row;
}

std::optional<SavedRow> SavedColumns::row_of_pieces(
    const std::vector<std::string_view>& pieces) const {
  return PieceSearch(columns_, pieces).only_reading();
}

}  // namespace cs::slurm
