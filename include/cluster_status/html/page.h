// The frame of every HTML page. In this layer, arguments are plain text unless their name has
// "html" in it.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/html/parts.h"
#include "cluster_status/text/time.h"

namespace cs::html {

/// What the reader has to know before they trust the page.
struct Notice {
  enum class Level { Info, Warning, Failure };

  Level level = Level::Warning;
  std::string text;
  /// What to do about it. It may be empty.
  std::string remedy;

  bool operator==(const Notice&) const = default;
};

std::vector<Notice> warnings_of(const std::vector<std::string>& texts);

/// When some of the page's data was current.
struct Age {
  /// What stands before the time, as in "Read at".
  std::string lead;
  sys_seconds time;
  /// From this age on, it is marked as old.
  seconds old_after = 0s;
};

struct Frame {
  std::string title;
  /// The server's pages. A file has none.
  std::vector<Link> pages;
  /// What it is about. It may be empty.
  std::string cluster_name;
  /// The same page for each cluster, where there is a choice.
  std::vector<Link> clusters;
  sys_seconds now;
  std::vector<Age> ages;
  std::vector<Notice> notices;
  /// How often it brings itself up to date, if at all.
  std::optional<seconds> reload;
  /// What only this page needs.
  std::string_view css;
};

/// A file needs nothing else. A served page loads the script at `kScriptPath`, and works without.
std::string page(const Frame& frame, std::string_view body_html);

inline constexpr const char* kScriptPath = "/page.js";
std::string_view page_script();

/// A part of a page that the script replaces when it brings the page up to date.
std::string live_region(std::string_view id, std::string_view html);

}  // namespace cs::html
