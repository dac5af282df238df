#include "records.h"

#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs::pbs {

std::string_view Record::operator[](std::string_view attribute) const {
  const Attribute* found = find_by_name(attributes, attribute);
  return found == nullptr ? std::string_view() : found->value;
}

bool Record::is_true(std::string_view attribute) const {
  return equals_any((*this)[attribute], {"True", "true", "1"});
}

bool Record::is_false(std::string_view attribute) const {
  return equals_any((*this)[attribute], {"False", "false", "0"});
}

bool RecordReader::is_heading(std::string_view line) const {
  return !line.empty() && !is_space(line.front()) && line.starts_with(heading_);
}

bool RecordReader::read(Record& record) {
  record.attributes.clear();
  record.joined_values.clear();
  std::string_view line;
  while (!is_heading(line)) {
    if (rest_.empty()) return false;
    line = take_line(rest_);
  }
  record.name = trim(line.substr(heading_.size()));

  while (!rest_.empty() && !is_heading(rest_)) {
    line = take_line(rest_);
    take_while(line, [](char c) { return is_space(c); });
    const std::string_view name = take_until(line, ' ');
    if (!consume_prefix(line, "= ")) continue;
    if (name == "Variable_List") {
      skip_environment(line);
      continue;
    }
    record.attributes.push_back({.name = name, .value = line});
    if (rest_.starts_with('\t')) {
      add_wrapped_lines(record);
    }
    record.attributes.back().value = trim(record.attributes.back().value);
  }
  return true;
}

// Without -w, and in old versions, a long value goes on in lines that begin with a tab.
void RecordReader::add_wrapped_lines(Record& record) {
  std::string value(record.attributes.back().value);
  while (consume_prefix(rest_, "\t")) {
    value += take_line(rest_);
  }
  record.joined_values.push_back(std::make_shared<const std::string>(std::move(value)));
  record.attributes.back().value = *record.joined_values.back();
}

// Those same versions print a variable's line feeds as they are, so its lines may look like any of
// ours. The server ends the list with PBS_O_HOST.
void RecordReader::skip_environment(std::string_view first_line) {
  constexpr std::string_view kLastVariable = "PBS_O_HOST=";
  if (!contains(first_line, kLastVariable)) {
    const size_t last_at = rest_.substr(0, rest_.find("Variable_List = ")).find(kLastVariable);
    if (last_at != std::string_view::npos) {
      rest_.remove_prefix(last_at);
      take_line(rest_);
    }
  }
  while (rest_.starts_with('\t')) {
    take_line(rest_);
  }
}

std::vector<Record> read_records(std::string_view text, std::string_view heading) {
  std::vector<Record> records;
  RecordReader reader(text, heading);
  for (Record record; reader.read(record);) {
    records.push_back(record);
  }
  return records;
}

Record first_record(std::string_view text, std::string_view heading) {
  Record record;
  RecordReader(text, heading).read(record);
  return record;
}

}  // namespace cs::pbs
