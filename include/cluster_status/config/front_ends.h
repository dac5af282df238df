// Where the card and the menu are installed.

#pragma once

#include <string>
#include <vector>

namespace cs {

std::string ubersicht_widget_folder();
/// Empty where SwiftBar has none.
std::string swiftbar_plugin_folder();

/// The scripts that run cluster-status, in this folder or one below it.
std::vector<std::string> find_front_ends(const std::string& folder);

}  // namespace cs
