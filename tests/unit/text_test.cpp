#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/os/process.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/lists.h"
#include "cluster_status/text/quote.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "cluster_status/text/unicode.h"
#include "support/catch.h"
#include "support/dice.h"

namespace cs {

TEST_CASE("Slurm's times are read in each form, and a word is no time") {
  for (const auto& [text, count] : std::map<std::string_view, int64_t>{{"5", 300},
                                                                       {"41:07", 2467},
                                                                       {"1:23:45", 5025},
                                                                       {"2-0", 172800},
                                                                       {"1-02:03", 93780},
                                                                       {"1-02:03:04", 93784}}) {
    CHECK(parse_clock(text) == seconds(count));
  }
  for (const std::string_view text :
       {"", "UNLIMITED", "INVALID", "1:2:3:4", "-5", "1-", "99999999999999999999"}) {
    CHECK_FALSE(parse_clock(text));
  }
  CHECK(parse_iso("2028-02-29T05:30:00", 19800s) == from_unix(1835395200));
  CHECK_FALSE(parse_iso("2027-02-29", 0s));
  Dice dice(1);
  for (int round = 0; round < 2000; ++round) {
    const seconds duration(dice.below(int64_t{1} << dice.below(26)));
    REQUIRE(parse_clock(format_clock(duration)) == duration);
    REQUIRE(parse_clock(format_clock_with_hours(duration)) == duration);
  }
}

TEST_CASE("Host lists and task ranges expand to what they were made from") {
  CHECK(expand_hosts("r[1-2]n[09-10],x") ==
        std::vector<std::string>{"r1n09", "r1n10", "r2n09", "r2n10", "x"});
  CHECK(expand_hosts("a[0-99999][0-99999]").size() == 200'000);
  Dice dice(2);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> ranges;
    std::vector<int64_t> numbers;
    for (int64_t first = dice.below(20); first < 60; first = numbers.back() + 1 + dice.below(30)) {
      const int64_t step = 1 + dice.below(3);
      const int64_t last = first + dice.below(9);
      ranges.push_back(fmt::format("{}-{}:{}", first, last, step));
      for (int64_t number = first; number <= last; number += step) {
        numbers.push_back(number);
      }
    }
    const std::string text = join(ranges, ",") + dice.one({"", "%4"});
    REQUIRE(expand_range(text) == numbers);
    REQUIRE(count_range(text) == count_of(numbers));
  }
}

TEST_CASE("Any word reaches a real shell unchanged") {
  Dice dice(3);
  std::vector<std::string> words{"printf", "%s\\037"};
  std::string expected;
  for (int round = 0; round < 300; ++round) {
    words.push_back(
        dice.mix({"'", "\"", "$(x)", "`", "\\", "\n", " ", "*", "~", "a", "=", ";", "\xff"}, 6));
    expected += words.back() + "\037";
  }
  CHECK(os::run({.argv = {"sh", "-c", shell_line(words)}}).out == expected);
}

TEST_CASE("Outside text stays text in each format") {
  CHECK(escape_markup("<a b='\"'>&\x01") == "&lt;a b=&#39;&quot;&#39;&gt;&amp; ");
  for (const std::string_view formula : {"=1", "+1", "-1", "@x", "\t=1", " =1"}) {
    CHECK(csv_cell(formula).starts_with('\''));
  }
  CHECK(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(trim(to_json_line("a\xff\"")) == "\"a\ufffd\\\"\"");
  CHECK(printable("a\u2028b\xc2\x85\xc0\xafz") == "a b \ufffd\ufffdz");
  CHECK(ellipsize("训练模型", 5) == "训练…");
  CHECK(display_width("e\u0301训") == 3);
}

TEST_CASE("Thai marks take no column, and an emoji takes two however it is composed") {
  CHECK(display_width("น้ำ") == 2);
  CHECK(display_width("ที่นี่") == 2);
  CHECK(display_width("🚀") == 2);
  CHECK(display_width("👍🏽") == 2);
  CHECK(display_width("👩\u200d🔬") == 2);
  CHECK(pad_right("ที่🚀", 5) == "ที่🚀  ");
  CHECK(ellipsize("ที่ที่ที่ที่", 3) == "ที่ที่…");
}

}  // namespace cs
