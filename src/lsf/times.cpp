#include "times.h"

#include <chrono>
#include <cmath>

#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"

namespace cs::lsf {

std::optional<seconds> parse_minutes(std::string_view text) {
  const auto count = parse_double(text);
  if (!count || *count <= 0 || *count > kLargestCount / 60.0) return std::nullopt;
  return seconds(std::llround(*count * 60));
}

std::optional<seconds> parse_run_limit(std::string_view text) {
  text = before(before(trim(text), '/'), ' ');
  return contains(text, ':') ? parse_clock(text) : parse_minutes(text);
}

std::optional<seconds> parse_run_time(std::string_view text) {
  const std::string_view amount = take_word(text);
  if (contains(amount, ':')) return parse_clock(amount);
  const auto count = parse_count(amount);
  if (!count) return std::nullopt;
  return seconds(*count);
}

std::optional<sys_seconds> parse_moment(std::string_view text, seconds utc_offset,
                                        sys_seconds latest) {
  const auto month = parse_month(take_word(text));
  const auto day = parse_count(take_word(text));
  const auto time = parse_time_of_day(take_word(text));
  if (!month || !day || !time) return std::nullopt;
  const auto in_year = [&](int64_t year) -> std::optional<sys_seconds> {
    const auto date = make_date(year, *month, *day);
    if (!date) return std::nullopt;
    return *date + *time - utc_offset;
  };
  if (const auto year = parse_count(take_word(text))) return in_year(*year);

  const std::chrono::year_month_day last_day(std::chrono::floor<days>(latest + utc_offset));
  const int last_year = static_cast<int>(last_day.year());
  const auto moment = in_year(last_year);
  return moment && *moment <= latest ? moment : in_year(last_year - 1);
}

}  // namespace cs::lsf
