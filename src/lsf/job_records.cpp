#include "job_records.h"

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/strings.h"
#include "table.h"

namespace cs::lsf {

JobRecords::JobRecords(std::string_view text) {
  constexpr std::string_view kListName = R"("RECORDS")";
  text = without_notices(text);
  const size_t list_at = text.find(kListName);
  if (!text.starts_with('{') || list_at == std::string_view::npos) {
    is_whole_ = text.empty() || says_there_is_none(text) ||
                as_integer(member_of(parse_outside_json(text), "JOBS")) == 0;
    return;
  }
  rest_ = text.substr(list_at + kListName.size());
  if (!take(':') || !take('[')) {
    rest_ = {};
  }
}

bool JobRecords::next() {
  fields_.clear();
  unescaped_.clear();
  if (!take('{')) {
    is_whole_ = is_whole_ || take(']');
    rest_ = {};
    return false;
  }
  while (!take('}')) {
    const auto name = take_string();
    const auto value = take(':') ? take_string() : std::nullopt;
    if (!name || !value) {
      rest_ = {};
      return false;
    }
    fields_.push_back({.name = *name, .value = *value});
    take(',');
  }
  take(',');
  return true;
}

bool JobRecords::has(std::string_view name) const { return find_by_name(fields_, name) != nullptr; }

std::string_view JobRecords::operator[](std::string_view name) const {
  const Field* field = find_by_name(fields_, name);
  return field == nullptr || field->value == "-" ? std::string_view() : field->value;
}

bool JobRecords::take(char punctuation) {
  take_while(rest_, [](char c) { return is_space(c); });
  if (!rest_.starts_with(punctuation)) return false;
  rest_.remove_prefix(1);
  return true;
}

std::optional<std::string_view> JobRecords::take_string() {
  if (!take('"')) return std::nullopt;
  size_t length = 0;
  bool has_escapes = false;
  for (; length < rest_.size() && rest_[length] != '"'; ++length) {
    if (rest_[length] == '\\') {
      has_escapes = true;
      ++length;
    }
  }
  if (length >= rest_.size()) return std::nullopt;

  const std::string_view text = rest_.substr(0, length);
  rest_.remove_prefix(length + 1);
  if (!has_escapes) return text;
  // A name that is not UTF-8 is no JSON, and then stays as it is.
  const ordered_json parsed = parse_outside_json(fmt::format(R"("{}")", text));
  if (!parsed.is_string()) return text;
  return unescaped_.emplace_back(as_text(parsed));
}

bool lists_jobs(std::string_view text) {
  JobRecords records(text);
  while (records.next()) {
    if (!records.has("STAT") && !records.has("ERROR")) return false;
  }
  return records.is_whole();
}

}  // namespace cs::lsf
