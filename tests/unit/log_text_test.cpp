#include "cluster_status/text/log_text.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "cluster_status/text/strings.h"
#include "cluster_status/views/log_printer.h"
#include "support/catch.h"
#include "support/dice.h"

namespace cs {

TEST_CASE("A line of a log is what a terminal would be left with") {
  CHECK(shown_line("10%\r50%\r100%") == "100%");
  CHECK(shown_line("done\r") == "done");
  CHECK(shown_line("90%\r    \r") == "90%");
  CHECK(shown_line("1/3\b\b\b2/3") == "2/3");
  CHECK(shown_line("\x1b[1;31ma\x1b[0m\tb\x1b]52;c;cm0=\a\x1b]8;;http://x\x1b\\c\x1b(B") ==
        "a\tbc");
}

TEST_CASE("No control byte of a log comes through, however it is cut into pieces") {
  Dice dice(1);
  const scheduler::LogFile file{.path = "out"};
  for (int round = 0; round < 500; ++round) {
    const std::string log = dice.mix(
        {"\x1b", "[", "]", "2J", "\a", "\r", "\n", "\xc2\x9b", "\x9b", "\x0e", "训", "a"}, 30);
    views::LogPrinter printer(std::nullopt);
    std::string printed;
    const auto size = static_cast<size_t>(1 + dice.below(5));
    for (size_t at = 0; at < log.size(); at += size) {
      printed += printer.add(file, std::string_view(log).substr(at, size), /*with_heading=*/false);
    }
    printed += printer.finish();
    REQUIRE(printed == shown_text(log));
    REQUIRE_FALSE(contains_any(printed, {"\x1b", "\a", "\r", "\x9b", "\x0e"}));
  }
}

TEST_CASE("On a terminal a bar is redrawn in place, within the width") {
  const scheduler::LogFile file{.path = "out"};
  views::LogPrinter printer(8);
  CHECK(printer.add(file, "10%", /*with_heading=*/false) == "10%");
  CHECK(printer.add(file, "\r50% of many", /*with_heading=*/false) == "\r   \r50% of…");
  CHECK(printer.add(file, "\r100%\n", /*with_heading=*/false) == "\r       \r100%\n");
}

TEST_CASE("The last lines are counted alike with or without a last line feed") {
  CHECK(last_lines("a\nb\nc\n", 2) == "b\nc\n");
  CHECK(last_lines("a\nb\nc", 2) == "b\nc");
  CHECK(last_lines("\n\n", 1) == "\n");
  CHECK(last_lines("a\n", 0).empty());
}

}  // namespace cs
