#include <array>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "cluster_status/mining/log.h"
#include "cluster_status/text/format.h"
#include "cluster_status/text/unicode.h"
#include "stamps.h"

namespace cs::mining {
namespace {

// Best first, in lower case and without spaces, dashes or underscores.
const std::array<std::pair<View, std::vector<View>>, 3> kColumns{
    {{"case", {"case:concept:name", "case", "caseid"}},
     {"activity", {"concept:name", "activity", "activityname"}},
     {"timestamp", {"time:timestamp", "timestamp", "completetimestamp", "time"}}}};

constexpr Int kLastHeaderLine = 20;
// Spreadsheets count days from 1899-12-30. These are 1970, and about 1982 and 2119.
constexpr double kDaysAtEpoch = 25569, kFirstLikelyDay = 30000, kLastLikelyDay = 80000;

class Rows {
 public:
  Rows(View text, View name) : rest_(text), name_(name) {}

  /// Skips blank rows. False at the end.
  bool next() {
    while (!rest_.empty()) {
      line_ = next_line_++;
      cells.clear();
      for (bool more = true; more;) more = read_cell();
      if (any(cells, [](View cell) { return !cell.empty(); })) return true;
    }
    return false;
  }

  template <class... Arguments>
  [[noreturn]] void refuse(View pattern, const Arguments&... arguments) const {
    wrong_call("{}", at_line(fill(pattern, arguments...)));
  }
  std::string at_line(View message) const { return fill("{}, line {}: {}", name_, std::max<Int>(1, line_), message); }
  Int line() const { return line_; }

  char separator = ',';
  std::vector<View> cells;

 private:
  View take_quoted() {
    size_t end = rest_.find('"');
    while (end != npos && rest_.substr(end).starts_with("\"\"")) end = rest_.find('"', end + 2);
    if (end == npos) refuse("a quote is not closed");
    const View cell = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    next_line_ += std::count(cell.begin(), cell.end(), '\n');
    return contains(cell, "\"") ? View(unescaped_.emplace_back(replace_all(cell, "\"\"", "\""))) : cell;
  }

  bool read_cell() {
    while (skip(rest_, " ")) continue;
    const bool quoted = skip(rest_, "\"");
    View cell = quoted ? take_quoted() : View();
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != separator && rest_[end] != '\n') ++end;
    if (quoted && !trim(rest_.substr(0, end)).empty()) refuse("text follows a closing quote");
    cell = trim(quoted ? cell : rest_.substr(0, end));
    while (skip(cell, "\u00a0")) continue;
    while (cell.ends_with("\u00a0")) cell.remove_suffix(2);
    // The apostrophe that keeps a spreadsheet from running the cell.
    if (cell.size() > 1 && cell[0] == '\'' && contains("=+-@", cell.substr(1, 1))) cell.remove_prefix(1);
    cells.push_back(cell);
    const bool more = end < rest_.size() && rest_[end] == separator;
    rest_.remove_prefix(std::min(rest_.size(), end + 1));
    return more;
  }

  View rest_, name_;
  Int line_ = 0, next_line_ = 1;
  std::deque<std::string> unescaped_;
};

std::optional<size_t> column_in(const Rows& rows, const std::vector<View>& names) {
  Strings headers;
  for (const View cell : rows.cells)
    std::erase_if(headers.emplace_back(lower(cell)),
                  [](char c) { return c == ' ' || c == '_' || c == '-' || (c & 0x80) != 0; });
  for (const View name : names) {
    if (std::count(headers.begin(), headers.end(), name) > 1) rows.refuse("two columns are named {}", name);
    if (has(headers, name)) return std::find(headers.begin(), headers.end(), name) - headers.begin();
  }
  return std::nullopt;
}

// The first row that has the three columns, under any separator. A title or Excel's "sep=;" may stand above it.
std::array<size_t, 3> read_header(Rows& rows) {
  std::string complaint;
  size_t most = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    Rows trial = rows;
    trial.separator = separator;
    try {
      while (trial.next() && trial.line() <= kLastHeaderLine) {
        std::array<size_t, 3> places{};
        size_t found = 0;
        size_t missing = 0;
        for (size_t i = places.size(); i-- > 0;) {
          const auto place = column_in(trial, kColumns.at(i).second);
          place ? void(++found) : void(missing = i);
          places.at(i) = place.value_or(0);
        }
        if (found == places.size()) {
          rows = std::move(trial);
          return places;
        }
        if (found <= most && !complaint.empty()) continue;
        most = found;
        complaint = trial.at_line(fill("the header has no column named {} or {}", kColumns.at(missing).first,
                                       kColumns.at(missing).second[0]));
      }
    } catch (const UsageError& error) {
      // Under a wrong separator, quotes seem misplaced.
      if (most == 0) complaint = error.what();
    }
  }
  wrong_call("{}", complaint.empty() ? rows.at_line("the file is empty") : complaint);
}

// One date that can be read only one way decides for the whole file.
DateOrder find_order(Rows rows, size_t column, View name) {
  Int doubtful = 0;
  std::string example;
  do {
    const Stamp stamp = column < rows.cells.size() ? read_stamp(rows.cells[column]) : Stamp();
    if (stamp.day_first.has_value() != stamp.month_first.has_value())
      return stamp.day_first ? DateOrder::DayFirst : DateOrder::MonthFirst;
    if (doubtful == 0 && stamp.day_first != stamp.month_first)
      std::tie(doubtful, example) = std::pair(rows.line(), rows.cells[column]);
  } while (rows.next());
  wrong_call("{}, line {}: \"{}\" may have the day or the month first; say which with --dates dmy or --dates mdy", name,
             doubtful, example);
}

// Counts of seconds rarely all fall where a spreadsheet's dates do.
void refuse_day_numbers(const Rows& first, size_t column) {
  Rows rows = first;
  do {
    const double number = column < rows.cells.size() ? to_double(rows.cells[column]).value_or(0) : 0;
    if (number < kFirstLikelyDay || number > kLastLikelyDay) return;
  } while (rows.next());
  first.refuse("{} may be a spreadsheet's date or seconds; say which with --dates days or --dates seconds",
               first.cells[column]);
}

Int time_in(const Rows& rows, size_t column, View name, DateOrder& order) {
  const View cell = rows.cells[column];
  if (const auto days = order == DateOrder::Days ? to_double(cell) : std::nullopt) {
    if (*days < 0 || *days > 1e6) rows.refuse("{} is not a spreadsheet's date", cell);
    return std::llround((*days - kDaysAtEpoch) * 86'400'000);
  }
  const Stamp stamp = read_stamp(cell);
  if (order != DateOrder::DayFirst && order != DateOrder::MonthFirst && stamp.day_first != stamp.month_first)
    order = find_order(rows, column, name);
  const auto time = order == DateOrder::MonthFirst ? stamp.month_first : stamp.day_first;
  if (!time)
    rows.refuse(stamp.day_first || stamp.month_first ? "\"{}\" has its day and month in another order than the rest"
                                                     : "\"{}\" is not a date and time",
                cut(printable(cell), 40));
  return *time;
}

}  // namespace

Log read_csv_log(View bytes, View name, DateOrder order) {
  const bool plain = !contains(bytes, "\r") && (bytes.empty() || (bytes[0] & 0x80) == 0);
  const std::string decoded = plain ? "" : decode_text_file(bytes);
  const View text = plain ? bytes : decoded;
  Rows rows(text, name);
  const auto places = read_header(rows);
  const size_t width = rows.cells.size();
  Log log;
  std::unordered_map<View, int> activities;
  std::unordered_map<View, size_t> cases;
  size_t current = 0;
  while (rows.next()) {
    const auto& cells = rows.cells;
    if (cells.size() > width && std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(width), cells.end(),
                                            [](View cell) { return !cell.empty(); }))
      rows.refuse("it has {} cells, and the header {}", cells.size(), width);
    for (size_t i = 0; i < places.size(); ++i) {
      if (places.at(i) >= cells.size() || cells[places.at(i)].empty())
        rows.refuse("the {} is missing", kColumns.at(i).first);
    }
    if (log.cases.empty() && order != DateOrder::Days && order != DateOrder::Seconds)
      refuse_day_numbers(rows, places[2]);
    const Int time = time_in(rows, places[2], name, order);
    if (log.cases.empty() || log.cases[current].name != cells[places[0]])
      current = cases.try_emplace(cells[places[0]], log.cases.size()).first->second;
    if (current == log.cases.size()) log.cases.push_back({std::string(cells[places[0]])});
    const auto [activity, added] = activities.try_emplace(cells[places[1]], static_cast<int>(activities.size()));
    if (added) log.activities.emplace_back(activity->first);
    log.cases[current].steps.push_back({time, activity->second});
  }
  const auto earlier = [](const Step& a, const Step& b) { return a.time < b.time; };
  for (auto& one : log.cases) {
    if (!std::is_sorted(one.steps.begin(), one.steps.end(), earlier))
      std::stable_sort(one.steps.begin(), one.steps.end(), earlier);
  }
  return log;
}

}  // namespace cs::mining
