#include "bsub_shape.h"

#include <algorithm>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"

namespace cs::lsf {
namespace {

using scheduler::GivenFlag;
using scheduler::require_count;

// bsub's flags are whole words, and nearly all take a value.
GivenFlag take_bsub_flag(std::span<const std::string>& words) {
  GivenFlag flag{.name = words.front().substr(1)};
  words = words.subspan(1);
  if (flag.name.starts_with('I') || equals_any(flag.name, {"B", "H", "K", "N", "Ne", "r", "rn", "x",
                                                           "XF", "ar", "ti", "tty", "ul", "Zs"})) {
    return flag;
  }
  if (flag.name.empty() || !has_only_word_characters(flag.name, "")) {
    throw UsageError(fmt::format("bsub has no flag -{}", excerpt(flag.name)));
  }
  // A short flag may have its number at once, as in -n8.
  if (flag.name.size() > 1 && is_digit(flag.name[1])) {
    return {.name = flag.name.substr(0, 1), .value = flag.name.substr(1)};
  }
  if (words.empty()) throw UsageError(fmt::format("-{} needs a value", excerpt(flag.name)));
  flag.value = words.front();
  words = words.subspan(1);
  return flag;
}

// "-" asks for the site's default, which is one card unless the site says otherwise.
void read_gpu_flag(const GivenFlag& flag, BsubShape& shape) {
  shape.gpus = 1;
  shape.gpus_are_per_slot = false;
  shape.gpu_model.clear();
  std::vector<std::string>& options = shape.gpu_options.emplace();
  for (const std::string& option : split_list(flag.value, ':')) {
    std::string_view value = option;
    const std::string_view name = take_until(value, '=');
    if (name == "num") {
      shape.gpus = require_count(flag, take_until(value, '/'));
      shape.gpus_are_per_slot = value == "task";
    } else if (name == "gmodel") {
      shape.gpu_model = value;
    } else if (option != "-") {
      options.push_back(option);
    }
  }
}

void read_requirement(const GivenFlag& flag, BsubShape& shape) {
  constexpr std::string_view kSpan = "span[";
  std::string rest = flag.value;
  if (const size_t start = rest.find(kSpan); start != std::string::npos) {
    std::string_view span = before(std::string_view(flag.value).substr(start + kSpan.size()), ']');
    const size_t length = kSpan.size() + span.size() + 1;
    if (span == "hosts=1") {
      shape.is_on_one_host = true;
    } else if (consume_prefix(span, "ptile=")) {
      shape.slots_per_host = require_count(flag, span);
    } else {
      throw scheduler::mistake_in(flag, "fit weighs only span[hosts=1] and span[ptile=N]");
    }
    rest.erase(start, length);
  }
  if (!trim(rest).empty()) {
    shape.requirements.emplace_back(trim(rest));
  }
}

}  // namespace

const scheduler::FlagSyntax kBsubSyntax{
    .scheduler = "LSF", .directive = "#BSUB", .take_flag = take_bsub_flag};

std::optional<int64_t> BsubShape::hosts() const {
  if (is_on_one_host || slots.value_or(1) == 1) return 1;
  if (!slots_per_host) return std::nullopt;
  return divide_rounding_up(slots.value_or(1), *slots_per_host);
}

BsubShape shape_of(const scheduler::Submission& submission) {
  const std::vector<GivenFlag> flags = scheduler::own_flags_of(submission);
  // Any -R on the command line takes the place of all the script's.
  const bool line_has_requirement = std::ranges::any_of(flags, [](const GivenFlag& flag) {
    return flag.name == "R" && flag.source == GivenFlag::Source::CommandLine;
  });

  BsubShape shape;
  for (const GivenFlag& flag : flags) {
    if (flag.name == "n") {
      shape.slots = require_count(flag, before(flag.value, ','));
    } else if (flag.name == "gpu") {
      read_gpu_flag(flag, shape);
    } else if (flag.name == "R" &&
               (flag.source == GivenFlag::Source::CommandLine || !line_has_requirement)) {
      read_requirement(flag, shape);
    }
  }
  if (shape.hosts() == 1) {
    shape.slots_per_host.reset();
  }
  return shape;
}

}  // namespace cs::lsf
