#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/os/files.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// The raw text of each command. The cache, a mock folder, the demo and a bug report are all
/// captures.
struct Capture {
  struct Part {
    os::SharedText text;
    /// On this machine's clock.
    sys_milliseconds read_at;
    /// This run took it from the site's snapshot, so it is as new as can be had.
    bool is_just_published = false;
  };

  std::map<Section, Part> parts;
  /// All its parts are of one moment, as in a mock. Otherwise the queue is older than the user's
  /// own jobs, which then correct it.
  bool simultaneous = false;

  bool has(const Section& section) const { return parts.contains(section); }
  /// Empty when it is missing.
  std::string_view text(const Section& section) const;
  void set(const Section& section, std::string text, sys_milliseconds read_at);

  /// The parts that are mapped files take no memory until they are read again.
  void page_out() const;

  /// One of the topic's parts, or null.
  const Part* find(Topic topic) const;
  std::optional<sys_milliseconds> read_at(Topic topic) const;
};

}  // namespace cs::scheduler
