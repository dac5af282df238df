#pragma once

#include <span>
#include <string>

#include "cluster_status/views/menu.h"

namespace cs::server {

/// Lines of a menu as tables and paragraphs, in which a submenu opens on a click. `id` tells them
/// from the page's others.
std::string menu_html(std::span<const views::MenuLine> lines, const std::string& id);

}  // namespace cs::server
