#include "fields.h"

#include <algorithm>

#include "cluster_status/text/lists.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {
namespace {

// A GRES that counts bytes needs more than any other count.
int64_t largest_count_of(std::string_view name) {
  constexpr int64_t kLargestSize = int64_t{1} << 44;
  const bool is_a_size =
      !equals_any(before(name, ':'), {"gpu", "shard", "mps", "cpu", "node", "billing"});
  return is_a_size ? kLargestSize : kLargestCount;
}

// Slurm shortens round counts, as in 48G and 2K, and takes those in either case.
std::optional<int64_t> read_short_count(std::string_view text, std::string_view name) {
  if (text.empty()) return std::nullopt;
  int powers = 0;
  if (const size_t unit = std::string_view("KkMmGgTtPp").find(text.back());
      unit != std::string_view::npos) {
    powers = static_cast<int>(unit / 2) + 1;
    text.remove_suffix(1);
  }
  const auto value = parse_int(text);
  if (!value || *value < 0) return std::nullopt;

  if (powers == 0 && *value <= kLargestCount) return value;

  const int64_t largest = largest_count_of(name);
  int64_t count = std::min(*value, largest);
  for (int i = 0; i < powers; ++i) {
    count = std::min(count * 1024, largest);
  }
  return count;
}

std::string_view take_gres_word(std::string_view& item) {
  const std::string_view word = take_while(item, [](char c) { return c != ':' && c != '='; });
  if (!item.empty()) {
    item.remove_prefix(1);
  }
  return word;
}

bool starts_with_key(std::string_view text) {
  const std::string_view word = take_while(text, is_word);
  return !word.empty() && is_upper(word.front()) && text.starts_with('=');
}

}  // namespace

std::string_view unless_null(std::string_view text) {
  if (equals_any(text, {"(null)", "N/A", "n/a", "None", "None assigned"})) return {};
  return text;
}

std::optional<sys_seconds> read_time(std::string_view text, seconds utc_offset) {
  if (const auto time = parse_unix_time(text)) return time;
  return parse_iso(text, utc_offset);
}

std::string_view resource_name(std::string_view name) {
  if (!consume_prefix(name, "gres/")) {
    consume_prefix(name, "gres:");
  }
  return name;
}

Resources read_tres(std::string_view text) {
  Resources resources;
  int64_t typed_gpus = 0;
  while (!text.empty()) {
    std::string_view value = take_until(text, ',');
    const std::string_view name = resource_name(take_until(value, '='));
    const auto amount =
        name == resource::kMemory ? parse_mebibytes(value) : read_short_count(value, name);
    if (!amount) continue;
    resources.emplace(name, *amount);
    if (name.starts_with("gpu:")) {
      typed_gpus += *amount;
    }
  }
  if (typed_gpus > 0) {
    resources.emplace(resource::kGpu, typed_gpus);
  }
  return resources;
}

Gres read_gres(std::string_view item) {
  Gres gres;
  item = resource_name(item);
  const size_t open = item.ends_with(')') ? item.rfind('(') : std::string_view::npos;
  if (open != std::string_view::npos && item.substr(open) != "(null)") {
    gres.note = item.substr(open + 1, item.size() - open - 2);
    item = item.substr(0, open);
  }

  gres.name = take_gres_word(item);
  while (!item.empty()) {
    const std::string_view word = take_gres_word(item);
    // A type may be a number too, as in gpu:2080:4, so only the last word is the count.
    const auto count = item.empty() ? read_short_count(word, gres.name) : std::nullopt;
    if (count) {
      gres.count = *count;
    } else if (word == "no_consume") {
      gres.is_consumed = false;
    } else if (word != "(null)") {
      gres.type = word;
    }
  }
  return gres;
}

std::vector<Gres> read_gres_list(std::string_view list) {
  std::vector<Gres> items;
  while (!list.empty()) {
    items.push_back(read_gres(take_list_item(list)));
  }
  return items;
}

std::optional<int64_t> count_gpus(std::string_view list) {
  constexpr int64_t kMostGpus = 1'000'000;
  std::optional<int64_t> count;
  for (const Gres& gres : read_gres_list(list)) {
    if (gres.is_gpu()) {
      count = std::min(count.value_or(0) + gres.count, kMostGpus);
    }
  }
  return count;
}

std::vector<int64_t> cards_with_shares(std::string_view note) {
  std::vector<int64_t> cards;
  for (int64_t index = 0; !note.empty(); ++index) {
    const std::string_view used = before(take_until(note, ','), '/');
    if (parse_count(used).value_or(0) > 0) {
      cards.push_back(index);
    }
  }
  return cards;
}

std::string_view Record::text_after(std::string_view key) const {
  for (size_t at = text_.find(key); at != std::string_view::npos; at = text_.find(key, at + 1)) {
    const bool starts_word = at == 0 || is_space(text_[at - 1]) || text_[at - 1] == '{';
    std::string_view rest = text_.substr(at + key.size());
    if (starts_word && consume_prefix(rest, "=")) return rest;
  }
  return {};
}

std::string_view Record::operator[](std::string_view key) const {
  const std::string_view rest = text_after(key);
  return unless_null(rest.substr(0, rest.find_first_of(" \r\n}")));
}

std::string_view Record::phrase(std::string_view key) const {
  const std::string_view line = before(text_after(key), '\n');
  size_t end = line.find(' ');
  while (end != std::string_view::npos && !starts_with_key(line.substr(end + 1))) {
    end = line.find(' ', end + 1);
  }
  return unless_null(trim(line.substr(0, end)));
}

std::vector<std::string> Record::list(std::string_view key) const {
  const std::string_view value = (*this)[key];
  if (value == "ALL") return {};
  return split_list(value);
}

std::vector<std::string_view> split_records(std::string_view text, std::string_view first_key) {
  std::vector<std::string_view> records;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (line.starts_with(first_key)) {
      records.push_back(line);
    } else if (!records.empty()) {
      records.back() = text_from_to(records.back(), line);
    }
  }
  return records;
}

}  // namespace cs::slurm
