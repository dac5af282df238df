#include "qsub_resources.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "values.h"

namespace cs::pbs {
namespace {

using scheduler::GivenFlag;
using scheduler::mistake_in;
using scheduler::require_count;

// Letters without a value may come together, as in -Vh. Such a word stays one flag.
GivenFlag take_qsub_flag(std::span<const std::string>& words) {
  constexpr std::string_view kWithValue = "aAcCejJklmMNopPqrRSuvW";
  constexpr std::string_view kWithout = "fGhIVXz";
  const std::string_view word = words.front();
  const std::string_view letters = word.substr(1);
  words = words.subspan(1);
  if (!letters.empty() && letters.find_first_not_of(kWithout) == std::string_view::npos) {
    return {.name = std::string(letters)};
  }
  if (letters.empty() || !contains(kWithValue, letters.front())) {
    throw UsageError(fmt::format("qsub has no flag {}", excerpt(word)));
  }

  GivenFlag flag{.name = std::string(letters.substr(0, 1)),
                 .value = std::string(letters.substr(1))};
  if (flag.value.empty() && !words.empty()) {
    flag.value = words.front();
    words = words.subspan(1);
  }
  if (flag.value.empty()) throw UsageError(fmt::format("{} needs a value", word));
  return flag;
}

class ResourceReader {
 public:
  explicit ResourceReader(std::string_view type_setting)
      : type_names_(gpu_type_resources(type_setting)) {}

  void read(const GivenFlag& flag) {
    for (const std::string& item : split_list(flag.value)) {
      std::string_view value = item;
      const std::string name = to_lower(take_until(value, '='));
      if (value.empty()) throw mistake_in(flag, fmt::format("{} needs a value", excerpt(name)));

      if (name == "select") {
        read_select(flag, value);
      } else if (name == "place") {
        read_place(value);
      } else if (name == "walltime") {
        list_.walltime = parse_walltime(value);
        if (!list_.walltime) throw mistake_in(flag, "a walltime is HOURS:MINUTES:SECONDS");
      } else if (name == "nodes") {
        throw mistake_in(flag,
                         "fit does not read this old form; write select=NODES:ncpus=C:ngpus=G");
      } else if (is_type(name)) {
        list_.gpu_type = value;
        list_.type_is_job_wide = true;
      } else if (read_amount(flag, name, value)) {
        list_.is_job_wide = true;
      } else {
        add_job_wide(flag, item);
      }
      if (list_.is_job_wide && has_select_) {
        throw mistake_in(flag,
                         "qsub takes ncpus, ngpus and mem either inside select or without it");
      }
    }
  }

  ResourceList finish() { return std::move(list_); }

 private:
  bool is_type(const std::string& name) const {
    return std::ranges::any_of(type_names_,
                               [&](std::string_view type) { return to_lower(type) == name; });
  }

  bool read_amount(const GivenFlag& flag, std::string_view name, std::string_view value) {
    if (name == "ngpus") {
      list_.gpus = require_count(flag, value, 0);
    } else if (name == "ncpus") {
      list_.cpus = require_count(flag, value, 0);
    } else if (name == "mem") {
      list_.memory = parse_size(value);
      if (!list_.memory) throw mistake_in(flag, "mem needs a whole number and a unit, as in 64gb");
    } else {
      return false;
    }
    return true;
  }

  // A later one takes the place of an earlier one.
  void read_select(const GivenFlag& flag, std::string_view chunk) {
    if (contains(chunk, '+')) throw mistake_in(flag, "fit cannot weigh chunks of several shapes");
    has_select_ = true;
    list_.chunks = 1;
    list_.gpus = list_.cpus = list_.memory = std::nullopt;
    list_.in_chunk.clear();
    if (!list_.type_is_job_wide) {
      list_.gpu_type.clear();
    }

    if (!contains(before(chunk, ':'), '=')) {
      list_.chunks = require_count(flag, take_until(chunk, ':'));
    }
    for (const std::string& item : split_list(chunk, ':')) {
      std::string_view value = item;
      const std::string name = to_lower(take_until(value, '='));
      if (value.empty()) throw mistake_in(flag, fmt::format("{} needs a value", excerpt(name)));
      if (is_type(name)) {
        list_.gpu_type = value;
      } else if (!read_amount(flag, name, value)) {
        list_.in_chunk.push_back(item);
      }
    }
  }

  void read_place(std::string_view value) {
    list_.arrangement.clear();
    list_.placing.clear();
    for (std::string& word : split_list(value, ':')) {
      if (equals_any(word, {"free", "pack", "scatter", "vscatter"})) {
        list_.arrangement = std::move(word);
      } else {
        list_.placing.push_back(std::move(word));
      }
    }
  }

  void add_job_wide(const GivenFlag& flag, const std::string& item) {
    list_.job_wide.push_back(item);
    if (flag.source == GivenFlag::Source::CommandLine) {
      list_.job_wide_on_line.push_back(item);
    }
  }

  std::vector<std::string_view> type_names_;
  ResourceList list_;
  bool has_select_ = false;
};

}  // namespace

const scheduler::FlagSyntax kQsubSyntax{
    .scheduler = "PBS", .directive = "#PBS", .take_flag = take_qsub_flag};

ResourceList resource_list_of(const scheduler::Submission& submission) {
  ResourceReader reader(submission.gpu_type_resource);
  for (const GivenFlag& flag : scheduler::own_flags_of(submission)) {
    if (flag.name == "l") {
      reader.read(flag);
    }
  }
  return reader.finish();
}

}  // namespace cs::pbs
