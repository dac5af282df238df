#include "stamps.h"

#include <array>
#include <cmath>

#include "cluster_status/text/time.h"

namespace cs::mining {
namespace {

struct Number {
  Int value = -1;
  size_t digits = 0;
};

Number take_number(View& text) {
  size_t digits = 0;
  while (digits < text.size() && is_digit(text[digits])) ++digits;
  const Number number{to_count(text.substr(0, std::min<size_t>(digits, 9))).value_or(-1), digits};
  text.remove_prefix(digits);
  return number;
}

// 1 to 12 for a month, 0 for a weekday, else -1.
Int take_word(View& text) {
  size_t letters = 0;
  while (letters < text.size() && is_alpha(text[letters])) ++letters;
  const size_t at = letters < 3 ? npos
                                : View("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun")
                                      .find(lower(text.substr(0, 3)));
  text.remove_prefix(letters);
  return at == npos || at % 4 != 0 ? -1 : at >= 48 ? 0 : static_cast<Int>(at / 4 + 1);
}

void skip_marks(View& text, View marks) { text.remove_prefix(std::min(text.size(), text.find_first_not_of(marks))); }

// Milliseconds from the date's midnight in UTC.
std::optional<Int> read_time_of_day(View text) {
  skip_marks(text, "T ,");
  if (text.empty()) return 0;
  Int hour = take_number(text).value;
  const Int minute = skip(text, ":") ? take_number(text).value : -1;
  const Int second = skip(text, ":") ? take_number(text).value : 0;
  const Number fraction = skip(text, ".") || skip(text, ",") ? take_number(text) : Number{0, 3};
  skip_marks(text, " ");
  skip(text, "\u202f");
  const bool morning = skip(text, "AM") || skip(text, "am");
  if (morning || skip(text, "PM") || skip(text, "pm"))
    hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (morning ? 0 : 12);
  text = trim(text);
  if (text.size() > 3 && !skip(text, "UTC")) skip(text, "GMT");
  const auto zone = text.empty() ? 0 : parse_zone(text);
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60 || fraction.value < 0 || !zone)
    return std::nullopt;
  Int milliseconds = fraction.value * 1000;
  for (size_t i = 0; i < std::min<size_t>(fraction.digits, 9); ++i) milliseconds /= 10;
  return (hour * kHour + minute * kMinute + second - *zone) * 1000 + milliseconds;
}

}  // namespace

Stamp read_stamp(View text) {
  // Seconds since 1970, or milliseconds where that would be past the year 5000.
  if (const auto number = text.find_first_not_of("0123456789.") == npos ? to_double(text) : std::nullopt;
      number && *number < 1e14) {
    const Int time = std::llround(*number < 1e11 ? *number * 1000 : *number);
    return {time, time};
  }
  std::array<Number, 3> parts;
  size_t named_month = parts.size();
  bool dotted = false;
  for (size_t i = 0; i < parts.size();) {
    dotted = dotted || text.starts_with('.');
    skip_marks(text, " -/.,");
    if (text.empty()) return {};
    parts.at(i) = is_digit(text[0]) ? take_number(text) : Number{take_word(text), 0};
    if (parts.at(i).value < 0) return {};
    if (parts.at(i).digits == 0 && parts.at(i).value > 0) named_month = i;
    if (parts.at(i).digits > 0 || parts.at(i).value > 0) ++i;
  }
  const auto time = read_time_of_day(text);
  const auto at = [&](size_t year, size_t month, size_t day) -> std::optional<Int> {
    const Number& years = parts.at(year);
    const auto date = utc_time(years.value + (years.digits > 2   ? 0
                                              : years.value < 70 ? 2000
                                                                 : 1900),
                               parts.at(month).value, parts.at(day).value);
    return date && time && years.digits > 1 ? std::optional(*date * 1000 + *time) : std::nullopt;
  };
  const auto sure = [](std::optional<Int> value) { return Stamp{value, value}; };
  if (parts[0].digits == 4) return sure(at(0, 1, 2));
  if (named_month == 0) return sure(at(2, 0, 1));
  return named_month == 1 || dotted ? sure(at(2, 1, 0)) : Stamp{at(2, 1, 0), at(2, 0, 1)};
}

}  // namespace cs::mining
