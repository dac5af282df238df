#include <algorithm>
#include <regex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/os/files.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/views/translator.h"
#include "support/catch.h"

namespace cs {

#include "support/catch.h"
namespace {

// The first group of each match in the files that the patterns name.
std::vector<std::string> matches_in(const std::vector<std::string>& file_patterns,
                                    const std::regex& pattern) {
  std::vector<std::string> found;
  for (const std::string& file_pattern : file_patterns) {
    for (const std::string& path : os::glob(PROJECT_DIR + file_pattern)) {
      const std::string source = os::read_file(path).value_or("");
      for (std::sregex_iterator match(source.begin(), source.end(), pattern), end; match != end;
           ++match) {
        add_unique(found, match->str(1));
      }
    }
  }
  return found;
}

bool has_entry(std::span<const views::Translation> translations, std::string_view english) {
  return std::ranges::find(translations, english, &views::Translation::english) !=
         translations.end();
}

}  // namespace

TEST_CASE("Each translation takes as many values as its English") {
  for (const auto translations : {views::card_translations(), views::other_translations()}) {
    REQUIRE_FALSE(translations.empty());
    for (const views::Translation& entry : translations) {
      CAPTURE(entry.english);
      CHECK(std::ranges::count(entry.english, '{') == std::ranges::count(entry.chinese, '{'));
    }
  }
}

TEST_CASE("Each label of the card is sent to it in translation") {
  const std::vector<std::string> labels =
      matches_in({"/widgets/ubersicht/*/*.jsx", "/widgets/ubersicht/*/lib/*.jsx"},
                 std::regex(R"(say\(\s*'([^']+)')"));
  CHECK(labels.size() == views::card_translations().size());
  for (const std::string& label : labels) {
    CAPTURE(label);
    CHECK(has_entry(views::card_translations(), label));
  }
}

TEST_CASE("Each sentence that a view translates is in the catalogue") {
  const std::vector<std::string> sentences =
      matches_in({"/src/views/*.cpp"}, std::regex(R"re(\btr_?\(\s*"([^"]+)"[,)])re"));
  REQUIRE(sentences.size() > 50);
  for (const std::string& sentence : sentences) {
    CAPTURE(sentence);
    CHECK((has_entry(views::card_translations(), sentence) ||
           has_entry(views::other_translations(), sentence)));
  }
}

}  // namespace cs
