#include "user_tags.h"

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::heatmap {
namespace {

using Letters = std::vector<std::string_view>;

Letters letters_of(std::string_view name) {
  Letters letters;
  while (!name.empty()) {
    letters.push_back(take_grapheme(name).text);
  }
  return letters;
}

// All of a name that has no more letters than that.
template <size_t from_start, size_t from_end>
std::string ends_of(std::string_view name) {
  const Letters letters = letters_of(name);
  std::string tag;
  for (size_t i = 0; i < letters.size(); ++i) {
    if (i < from_start || i + from_end >= letters.size()) {
      tag += letters[i];
    }
  }
  return tag;
}

// "js" for "jane.smith". Empty for a name of one part.
std::string initials_of(std::string_view name) {
  const size_t separator = name.find_first_of("._-");
  if (separator == std::string_view::npos) return "";
  return ends_of<1, 0>(name) + ends_of<1, 0>(name.substr(separator + 1));
}

// "u17" for "user017". Empty for a name without a number.
std::string numbered(std::string_view name) {
  return !name.empty() && is_digit(name.back()) ? ends_of<1, 2>(name) : "";
}

// The most telling first.
constexpr auto kWaysToShorten = std::to_array<std::string (*)(std::string_view)>(
    {ends_of<2, 0>, numbered, ends_of<3, 0>, initials_of, ends_of<2, 1>, ends_of<1, 2>,
     ends_of<1, 3>});

}  // namespace

std::map<std::string, std::string> tags_for(const std::set<std::string>& users) {
  std::map<std::string, std::string> tags;
  std::set<std::string> taken;
  for (const auto shorten : kWaysToShorten) {
    // A tag that would suit two users goes to neither.
    std::map<std::string, std::vector<const std::string*>> suitors;
    for (const std::string& user : users) {
      suitors[shorten(user)].push_back(&user);
    }
    for (const auto& [tag, suited] : suitors) {
      const bool is_clear = !tag.empty() && suited.size() == 1 && !taken.contains(tag);
      if (is_clear && tags.try_emplace(*suited.front(), tag).second) {
        taken.insert(tag);
      }
    }
  }

  int64_t number = 0;
  for (const std::string& user : users) {
    while (!tags.contains(user)) {
      const std::string tag = "#" + std::to_string(++number);
      if (!taken.contains(tag)) {
        tags[user] = tag;
      }
    }
  }
  return tags;
}

}  // namespace cs::heatmap
