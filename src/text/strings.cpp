#include "cluster_status/text/strings.h"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "cluster_status/text/format.h"

namespace cs {

void add_unique(Strings& list, View item) {
  if (!has(list, item)) list.emplace_back(item);
}

View trim(View text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

View base_name(View path) { return path.substr(path.rfind('/') + 1); }

std::string lower(View text) {
  std::string out(text);
  for (char& c : out) c = is_upper(c) ? static_cast<char>(c + 32) : c;
  return out;
}

std::string upper(View text) {
  std::string out(text);
  for (char& c : out) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
  return out;
}

std::string repeat(View text, Int times) {
  std::string out;
  for (Int i = 0; i < times; ++i) out += text;
  return out;
}

std::string replace_all(View text, View from, View to) {
  std::string out;
  for (size_t at = text.find(from); at != npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

std::string join(const Strings& parts, View separator) {
  std::string out;
  for (size_t i = 0; i < parts.size(); ++i) out.append(i == 0 ? "" : separator).append(parts[i]);
  return out;
}

std::vector<View> split(View text, char separator) {
  std::vector<View> fields;
  while (text.find(separator) != npos) fields.push_back(take(text, separator));
  fields.push_back(text);
  return fields;
}

Strings split_list(View text, char separator) {
  Strings items;
  while (!text.empty()) {
    const View item = trim(take(text, separator));
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

Strings split_words(View text) {
  std::string spaced(text);
  std::replace_if(spaced.begin(), spaced.end(), is_space, ' ');
  return split_list(spaced, ' ');
}

std::optional<double> to_double(View text) {
  if (text.empty() || text.size() > 40 || text.find_first_not_of("0123456789.eE+-") != npos) return std::nullopt;
  const std::string copy(text);
  char* end = nullptr;
  const double value = std::strtod(copy.c_str(), &end);  // The program never leaves the C locale.
  if (*end != '\0' || !(std::fabs(value) < 1e19)) return std::nullopt;
  return value;
}

std::optional<Int> to_mebibytes(View text) {
  if (text.size() > 2 && is_alpha(text[text.size() - 2]) && (text.back() == 'B' || text.back() == 'b'))
    text.remove_suffix(1);
  double scale = 1;
  if (!text.empty() && is_alpha(text.back())) {
    const size_t unit = View("KMGTP").find(upper(text.substr(text.size() - 1)));
    if (unit == npos) return std::nullopt;
    scale = std::pow(1024.0, static_cast<double>(unit) - 1);
    text.remove_suffix(1);
  }
  const auto value = to_double(text);
  if (!value || *value < 0 || *value * scale > 1e12) return std::nullopt;
  return static_cast<Int>(std::ceil(*value * scale));
}

std::string memory_text(Int mebibytes) {
  if (mebibytes < 1024) return fill("{}M", mebibytes);
  const bool tera = mebibytes >= Int{1024} * 1024;
  const double value = static_cast<double>(mebibytes) / (tera ? 1024.0 * 1024 : 1024.0);
  return replace_all(fill(value >= 100 ? "{:.0f}" : "{:.1f}", value), ".0", "") + (tera ? "T" : "G");
}

size_t edit_distance(View a, View b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

std::string digest(View text) {
  std::uint64_t hash = 0x9e3779b97f4a7c15ULL ^ text.size();
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0xff51afd7ed558ccdULL;
    hash ^= hash >> 32;
  };
  for (std::uint64_t word = 0; text.size() >= 8; text.remove_prefix(8)) {
    std::memcpy(&word, text.data(), 8);
    mix(word);
  }
  for (const char c : text) mix(static_cast<unsigned char>(c));
  mix(0);
  std::string out(16, '0');
  for (size_t i = 0; i < 16; ++i) out[i] = "0123456789abcdef"[(hash >> (4 * i)) & 15];
  return out;
}

}  // namespace cs
