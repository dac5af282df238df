#include "cluster_status/views/wait_text.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <fmt/format.h>

#include "cluster_status/text/language.h"
#include "cluster_status/text/numbers.h"

namespace cs::views {
namespace {

std::string ordinal_text(const Translator& tr, int64_t number) {
  constexpr std::array kEndings{"th", "st", "nd", "rd"};
  if (tr.language() != Language::English) return std::to_string(number);
  const bool is_regular = number % 10 > 3 || number % 100 / 10 == 1;
  return fmt::format("{}{}", number,
                     kEndings.at(is_regular ? 0 : static_cast<size_t>(number % 10)));
}

}  // namespace

std::string place_in_line_text(const Translator& tr, const PlaceInLine& place) {
  const std::string ordinal = ordinal_text(tr, place.ahead + 1);
  return place.cards.empty() ? tr("{} in line in {}", ordinal, place.partition)
                             : tr("{} in line for {}", ordinal, place.cards);
}

std::string bound_text(seconds bound) {
  seconds step = 1min;
  if (bound > 3h) {
    step = 1h;
  } else if (bound > 10min) {
    step = 5min;
  }
  return format_duration(step *
                         std::max<int64_t>(1, divide_rounding_up(bound.count(), step.count())));
}

std::string forecast_text(const Translator& tr, const WaitForecast& forecast) {
  switch (forecast.kind) {
    case WaitForecast::Kind::Bound:
      return tr("jobs like this started within {}, 9 times in 10", bound_text(forecast.bound));
    case WaitForecast::Kind::Rough:
      return tr("too few jobs were like this to rely on; most of the nearest started within {}",
                bound_text(forecast.bound));
    case WaitForecast::Kind::StillWaiting:
      return tr("similar jobs were still waiting after {}", format_duration(forecast.bound));
    case WaitForecast::Kind::TooFewJobs:
      return tr("the history has too few recent jobs to tell the usual wait");
    case WaitForecast::Kind::NoneSimilar:
      return tr("the history has too few jobs like this to tell the usual wait");
  }
  return "";
}

std::string usual_wait_text(const Translator& tr, const Job& job, const Snapshot& snapshot) {
  if (!job.usual_wait) return "";
  const seconds waited = std::max(0s, snapshot.now - job.submit.value_or(snapshot.now));
  std::string text = forecast_text(tr, *job.usual_wait);
  if (!job.usual_wait->has_bound()) return text;
  return tr("{}; this one has waited {}", text, format_duration(waited));
}

ordered_json forecast_json(const std::optional<WaitForecast>& forecast) {
  if (!forecast || !forecast->has_bound()) return nullptr;
  return forecast->bound;
}

}  // namespace cs::views
