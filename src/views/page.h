// The frame and the small parts of every HTML page. Arguments are plain text unless they are called `html`.
#pragma once

#include "cluster_status/text/strings.h"

namespace cs::views {

struct PageHead {
  std::string title;
  Strings notes = {};
  /// Seconds; 0 for never.
  Int refresh = 0;
  /// With links to the server's other pages.
  bool served = false;
};

/// Needs no outside resource, and runs no script.
std::string page(const PageHead& head, View html);
std::string section(View heading, View html);
/// The first row is the header.
std::string html_table(const std::vector<Strings>& rows);
/// A form that asks for the same page again; each field is a name and its value.
std::string html_form(const std::vector<std::pair<std::string, std::string>>& fields);

}  // namespace cs::views
