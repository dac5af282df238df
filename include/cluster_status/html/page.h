// The frame and the small parts of every HTML page. Arguments are plain text, unless their name has
// "html" in it.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"

namespace cs::html {

struct PageHead {
  std::string title;
  std::vector<std::string> notes;
  /// How often the browser reloads it, if at all.
  std::optional<seconds> reload;
  /// It gets links to the server's other pages.
  bool served = false;
};

/// The page needs no outside resource, and runs no script.
std::string page(const PageHead& head, std::string_view body_html);

std::string section(std::string_view heading, std::string_view html);

/// The first row is the header.
std::string table(const TableRows& rows);

/// A name and its value.
using FormFields = std::vector<std::pair<std::string, std::string>>;

/// A form that asks for the same page again.
std::string form(const FormFields& fields);

}  // namespace cs::html
