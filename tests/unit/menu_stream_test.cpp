#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/language.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/views/menu.h"
#include "cluster_status/views/menu_stream.h"
#include "cluster_status/views/swiftbar.h"
#include "support/catch.h"

namespace cs {
namespace {

// Each of its lines changes with `version`.
views::Menu menu_of(int64_t free, int64_t version, int lines, int node_lines) {
  views::Menu menu{.title = fmt::format("GPU free {}", free)};
  for (int i = 0; i < lines + node_lines; ++i) {
    menu.lines.push_back({.cells = {{.text = fmt::format("line {} of version {}.", i, version)}},
                          .table = views::MenuTable::Nodes,
                          .depth = i < lines ? 0 : 1});
  }
  menu.lines.push_back({.cells = {{.text = "Refresh"}}, .action = {"--refresh"}});
  return menu;
}

}  // namespace

TEST_CASE(
    "Over hours of a stream the title is always true, the rest never long old, and the bytes few") {
  const int node_lines = GENERATE(0, 300);
  const seconds title_interval(GENERATE(15, 3600));
  views::MenuStream stream("/bin/cluster-status");
  std::string shown;
  size_t bytes = 0;
  for (seconds time = 0s; time < 6h; time += 15s) {
    const int64_t free = time / title_interval;
    const int64_t version = time / 15s;
    if (auto frame =
            stream.next_frame(menu_of(free, version, 40, node_lines), Language::English, time)) {
      bytes += frame->size();
      shown = std::move(*frame);
    }

    REQUIRE(shown.starts_with(fmt::format("GPU free {}\n", free)));
    REQUIRE(contains(shown, "param1=--refresh"));
    REQUIRE(contains(shown, fmt::format("line {} of", 39 + node_lines)) !=
            contains(shown, "Shortened"));
    const size_t at = shown.find("version ");
    REQUIRE(at != std::string_view::npos);
    REQUIRE(version -
                parse_int(before(std::string_view(shown).substr(at + 8), '.')).value_or(-99) <=
            2min / 15s);
  }
  CHECK(bytes < 20'000'000 / (24h / 6h));
}

TEST_CASE("A shortened menu is made whole once the budget allows") {
  views::MenuStream stream("/bin/cluster-status");
  std::optional<std::string> frame;
  int64_t free = 0;
  do {
    frame = stream.next_frame(menu_of(++free, 0, 40, 300), Language::English, 0s);
  } while (!contains(frame.value_or("Shortened"), "Shortened"));

  const views::Menu same = menu_of(free, 0, 40, 300);
  CHECK_FALSE(stream.next_frame(same, Language::English, 1s));
  CHECK(stream.next_frame(same, Language::English, 1h) ==
        views::swiftbar_text(same, "/bin/cluster-status"));
}

}  // namespace cs
