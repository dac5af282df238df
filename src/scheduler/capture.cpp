#include "cluster_status/scheduler/capture.h"

#include <utility>

#include "cluster_status/text/collections.h"

namespace cs::scheduler {

std::string_view Capture::text(const Section& section) const {
  const Part* part = find_value(parts, section);
  return part == nullptr ? std::string_view() : part->text.view;
}

void Capture::page_out() const {
  for (const auto& [section, part] : parts) {
    part.text.page_out();
  }
}

void Capture::set(const Section& section, std::string text, sys_milliseconds read_at) {
  parts[section] = {.text = os::SharedText::from(std::move(text)), .read_at = read_at};
}

const Capture::Part* Capture::find(Topic topic) const {
  for (const auto& [section, part] : parts) {
    if (section.topic == topic) return &part;
  }
  return nullptr;
}

std::optional<sys_milliseconds> Capture::read_at(Topic topic) const {
  const Part* part = find(topic);
  if (part == nullptr) return std::nullopt;
  return part->read_at;
}

}  // namespace cs::scheduler
