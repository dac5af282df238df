#include "cluster_status/model/gpu_model.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

constexpr int64_t kGibibyte = 1024;

struct KnownCard {
  /// As `spaced_out` spells it.
  std::string_view pattern;
  std::string_view name;
  /// Roughly its dense half-precision TFLOPS.
  int64_t strength;
  /// In GiB, the smallest first.
  std::array<int64_t, 3> sizes;
};

// The first that matches wins, so a name comes before the shorter ones within it.
constexpr auto kKnownCards = std::to_array<KnownCard>({
    {" gb 200 ", "GB200", 2500, {186}},
    {" b 300 ", "B300", 2300, {288}},
    {" b 200 ", "B200", 2250, {180}},
    {" gh 200 ", "GH200", 1000, {96, 144}},
    {" h 200 ", "H200", 1000, {141}},
    {" h 100 nvl ", "H100 NVL", 835, {94}},
    {" h 100 ", "H100", 990, {80, 94}},
    {" h 800 ", "H800", 980, {80}},
    {" h 20 ", "H20", 148, {96, 141}},
    {" a 100 ", "A100", 312, {40, 80}},
    {" a 800 ", "A800", 310, {40, 80}},
    {" a 40 ", "A40", 150, {48}},
    {" a 30 ", "A30", 165, {24}},
    {" a 16 ", "A16", 18, {16}},
    {" a 10 g ", "A10G", 70, {24}},
    {" a 10 ", "A10", 125, {24}},
    {" a 2 ", "A2", 18, {16}},
    {" l 40 s ", "L40S", 300, {48}},
    {" l 40 ", "L40", 181, {48}},
    {" l 20 ", "L20", 119, {48}},
    {" l 4 ", "L4", 110, {24}},
    {" v 100 s ", "V100S", 130, {32}},
    {" v 100 ", "V100", 125, {16, 32}},
    {" t 4 ", "T4", 65, {16}},
    {" p 100 ", "P100", 19, {12, 16}},
    {" p 40 ", "P40", 12, {24}},
    {" k 80 ", "K80", 4, {12}},
    {" k 40 ", "K40", 4, {12}},
    {" pro 6000 ", "RTX PRO 6000", 500, {96}},
    {" 6000 ada ", "RTX 6000 Ada", 300, {48}},
    {" 5000 ada ", "RTX 5000 Ada", 260, {32}},
    {" a 6000 ", "A6000", 155, {48}},
    {" a 5500 ", "A5500", 136, {24}},
    {" a 5000 ", "A5000", 111, {24}},
    {" a 4500 ", "A4500", 95, {20}},
    {" a 4000 ", "A4000", 77, {16}},
    {" rtx 8000 ", "RTX 8000", 130, {48}},
    {" quadro rtx 6000 ", "RTX 6000", 130, {24}},
    {" rtx 6000 ", "RTX 6000", 130, {24, 48, 96}},
    {" rtx 5000 ", "RTX 5000", 89, {16, 32}},
    {" titan rtx ", "Titan RTX", 130, {24}},
    {" titan v ", "Titan V", 110, {12}},
    {" titan xp ", "Titan Xp", 12, {12}},
    {" titan x ", "Titan X", 11, {12}},
    {" 5090 ", "RTX 5090", 210, {32}},
    {" 4090 ", "RTX 4090", 165, {24}},
    {" 3090 ", "RTX 3090", 71, {24}},
    {" 3080 ", "RTX 3080", 60, {10, 12}},
    {" 2080 ti ", "RTX 2080 Ti", 54, {11}},
    {" 2080 ", "RTX 2080", 40, {8, 11}},
    {" 1080 ti ", "GTX 1080 Ti", 11, {11}},
    {" 1080 ", "GTX 1080", 9, {8, 11}},
    {" mi 325 x ", "MI325X", 1310, {256}},
    {" mi 300 x ", "MI300X", 1300, {192}},
    {" mi 300 a ", "MI300A", 980, {128}},
    // Each of its two halves is a GPU to the scheduler.
    {" mi 250 ", "MI250", 190, {64}},
    {" mi 210 ", "MI210", 181, {64}},
    {" mi 100 ", "MI100", 184, {32}},
    {" mi 50 ", "MI50", 26, {16, 32}},
});

// "Tesla_V100-32GB" is " tesla v 100 32 gb ", however the site separates its parts.
std::string spaced_out(std::string_view name) {
  std::string text = " ";
  for (const char c : to_lower(name)) {
    const bool counts = is_alpha(c) || is_digit(c);
    const bool starts_word = !counts || is_digit(c) != is_digit(text.back());
    if (starts_word && text.back() != ' ') {
      text += ' ';
    }
    if (counts) {
      text += c;
    }
  }
  if (text.back() != ' ') {
    text += ' ';
  }
  return text;
}

const KnownCard* card_named_in(std::string_view spaced) {
  for (const KnownCard& card : kKnownCards) {
    if (contains(spaced, card.pattern)) return &card;
  }
  return nullptr;
}

bool comes_in_size(const KnownCard* card, int64_t gibibytes) {
  return card != nullptr && gibibytes > 0 && contains(card->sizes, gibibytes);
}

// The last number that has a unit, follows the word vram, or is a size of the card that the text
// names. In GiB.
std::optional<int64_t> size_named_in(std::string_view spaced) {
  const KnownCard* card = card_named_in(spaced);
  const std::string rest =
      card == nullptr ? std::string(spaced) : replace_all(spaced, card->pattern, " ");
  const std::vector<std::string> words = split_words(rest);
  std::optional<int64_t> size;
  for (size_t i = 0; i < words.size(); ++i) {
    const int64_t number = parse_count(words[i]).value_or(0);
    const bool has_unit = i + 1 < words.size() && equals_any(words[i + 1], {"g", "gb", "gib"});
    const bool is_introduced = i > 0 && words[i - 1] == "vram";
    if (number > 0 && (has_unit || is_introduced || comes_in_size(card, number))) {
      size = number;
    }
  }
  return size;
}

// A feature may as well give the node's own memory or the speed of its network.
std::optional<int64_t> size_among_features(std::string_view features, const KnownCard* card) {
  for (const std::string_view feature : split(features, ',')) {
    const std::string spaced = spaced_out(feature);
    const auto size = size_named_in(spaced);
    if (!size) continue;
    const bool is_about_gpus = contains_any(spaced, {"vram", "gpu", "gmem"}) ||
                               (card != nullptr && card_named_in(spaced) == card);
    if (is_about_gpus || comes_in_size(card, *size)) return size;
  }
  return std::nullopt;
}

// A card reports up to a sixteenth less than it is sold as: an L40S of 48G has 46,068 MiB.
int64_t nominal_size(int64_t measured, const KnownCard* card) {
  const int64_t least = divide_rounding_up(measured, kGibibyte);
  for (int64_t size = least; size <= least + least / 12; ++size) {
    if (comes_in_size(card, size)) return size * kGibibyte;
  }
  return least * kGibibyte;
}

std::optional<int64_t> vram_from(const GpuClues& clues, const KnownCard* card) {
  if (clues.given_vram) return clues.given_vram;
  if (clues.measured_vram) return nominal_size(*clues.measured_vram, card);
  if (const auto size = size_named_in(spaced_out(clues.type))) return *size * kGibibyte;
  if (clues.mig) return std::nullopt;
  if (const auto size = size_among_features(clues.features, card)) return *size * kGibibyte;
  if (card != nullptr && card->sizes[1] == 0) return card->sizes[0] * kGibibyte;
  return std::nullopt;
}

// In lower case, with an underscore for each separator and at each end.
std::string with_uniform_separators(std::string_view name) {
  std::string text = to_lower(name);
  std::ranges::replace_if(
      text, [](char c) { return !is_alpha(c) && !is_digit(c) && c != '.'; }, '_');
  return "_" + text + "_";
}

}  // namespace

GpuModel recognise_gpu(const GpuClues& clues) {
  const KnownCard* card = nullptr;
  for (const std::string_view name : {clues.measured_name, clues.type, clues.features}) {
    if (card == nullptr && !clues.mig && !name.empty()) {
      card = card_named_in(spaced_out(name));
    }
  }

  GpuModel model{.vram = vram_from(clues, card)};
  if (card != nullptr) {
    model.label = card->name;
    model.least_vram = card->sizes[0] * kGibibyte;
    model.strength = card->strength;
  } else if (clues.mig) {
    model.label = "MIG";
  } else {
    model.label = first_non_empty({clues.type, clues.measured_name, kUnnamedGpu});
  }
  if (model.vram) {
    model.least_vram = *model.vram;
    model.label += fmt::format(" {}G", divide_rounding_up(*model.vram, kGibibyte));
  }
  return model;
}

std::optional<int64_t> parse_vram(std::string_view text) {
  const std::string size = replace_all(replace_all(to_lower(text), " ", ""), "ib", "b");
  const auto mebibytes = parse_mebibytes(parse_double(size) ? size + "g" : size);
  if (mebibytes == 0) return std::nullopt;
  return mebibytes;
}

bool is_mig_type(std::string_view type) {
  for (size_t at = type.find("g."); at != std::string_view::npos; at = type.find("g.", at + 1)) {
    const bool between_digits =
        at > 0 && is_digit(type[at - 1]) && at + 2 < type.size() && is_digit(type[at + 2]);
    if (between_digits) return true;
  }
  return type.starts_with("mig") || contains_any(type, {"_mig", "-mig"});
}

bool has_name_part(std::string_view name, std::string_view part) {
  return contains(with_uniform_separators(name), with_uniform_separators(part));
}

}  // namespace cs
