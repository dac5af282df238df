#include "fields.h"

#include "cluster_status/text/lists.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {
namespace {

// Slurm shortens round counts: 48G, 2K.
std::optional<Int> read_count(View text) {
  if (const auto plain = to_count(text)) return plain;
  const size_t unit = text.empty() ? npos : View("KMGTP").find(text.back());
  const auto value = to_int(unit == npos ? text : text.substr(0, text.size() - 1));
  if (!value || *value < 0) return std::nullopt;
  constexpr Int kMost = 2'000'000'000;
  Int count = std::min(*value, kMost);
  for (size_t i = 0; unit != npos && i <= unit; ++i) count = std::min(count * 1024, kMost);
  return count;
}

}  // namespace

View unless_null(View text) { return one_of(text, {"(null)", "N/A", "n/a", "None", "None assigned"}) ? View() : text; }

std::optional<Int> read_time(View text, Int zone) {
  const auto seconds = to_int(text);
  if (!seconds) return parse_iso(text, zone);
  return *seconds > 0 && *seconds < 253'402'300'800 ? seconds : std::nullopt;
}

View resource_name(View name) {
  if (!skip(name, "gres/")) skip(name, "gres:");
  return name;
}

Resources read_tres(View text) {
  Resources resources;
  Int typed = 0;
  while (!text.empty()) {
    View value = take(text, ',');
    const View name = resource_name(take(value, '='));
    const auto amount = name == "mem" ? to_mebibytes(value) : read_count(value);
    if (!amount) continue;
    resources.emplace(name, *amount);
    if (name.starts_with("gpu:")) typed += *amount;
  }
  if (typed > 0) resources.emplace("gpu", typed);
  return resources;
}

Gres read_gres(View item) {
  Gres gres;
  item = resource_name(item);
  const size_t open = item.ends_with(')') ? item.rfind('(') : npos;
  if (open != npos && item.substr(open) != "(null)") {
    gres.note = item.substr(open + 1, item.size() - open - 2);
    item = item.substr(0, open);
  }
  for (bool first = true; !item.empty(); first = false) {
    size_t end = 0;
    while (end < item.size() && item[end] != ':' && item[end] != '=') ++end;
    const View word = item.substr(0, end);
    item.remove_prefix(std::min(item.size(), end + 1));
    if (first) {
      gres.name = word;
    } else if (word == "no_consume") {
      gres.consumed = false;
    } else if (const auto count = item.empty() ? read_count(word) : std::nullopt) {
      gres.count = *count;
    } else if (word != "(null)") {
      gres.type = word;
    }
  }
  return gres;
}

std::optional<Int> count_gpus(View list) {
  std::optional<Int> count;
  while (!list.empty()) {
    if (const Gres gres = read_gres(take_item(list)); gres.name == "gpu")
      count = std::min<Int>(count.value_or(0) + gres.count, 1'000'000);
  }
  return count;
}

View Record::after(View key) const {
  for (size_t at = text_.find(key); at != npos; at = text_.find(key, at + 1)) {
    const size_t end = at + key.size();
    if ((at == 0 || is_space(text_[at - 1]) || text_[at - 1] == '{') && end < text_.size() && text_[end] == '=')
      return text_.substr(end + 1);
  }
  return {};
}

View Record::operator[](View key) const {
  const View rest = after(key);
  return unless_null(rest.substr(0, rest.find_first_of(" \r\n}")));
}

View Record::phrase(View key) const {
  const View line = before(after(key), '\n');
  for (size_t at = line.find(' '); at != npos; at = line.find(' ', at + 1)) {
    size_t end = at + 1;
    while (end < line.size() && is_word(line[end])) ++end;
    if (end < line.size() && line[end] == '=' && is_upper(line[at + 1])) return unless_null(trim(line.substr(0, at)));
  }
  return unless_null(trim(line));
}

Strings Record::list(View key) const {
  const View value = (*this)[key];
  return value == "ALL" ? Strings() : split_list(value);
}

std::vector<View> records(View text, View first_key) {
  std::vector<View> found;
  while (!text.empty()) {
    const View line = take(text, '\n');
    if (line.starts_with(first_key)) {
      found.push_back(line);
    } else if (!found.empty()) {
      found.back() = View(found.back().data(), static_cast<size_t>(line.data() - found.back().data()) + line.size());
    }
  }
  return found;
}

}  // namespace cs::slurm
