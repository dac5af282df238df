#include "flag_reader.h"

#include <utility>

#include <fmt/format.h>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/strings.h"

namespace cs::slurm {

std::string FlagReader::peek_flag() const {
  if (!letters_.empty()) return std::string{'-', letters_.front()};
  const std::string_view word = words_[next_];
  return std::string(word.starts_with("--") ? before(word, '=') : word.substr(0, 2));
}

const std::string& FlagReader::skip_flag() {
  if (letters_.empty()) return take_word();
  letters_ = {};
  return words_[next_ - 1];
}

scheduler::GivenFlag FlagReader::take_flag() {
  const SbatchFlag& flag = require_sbatch_flag(peek_flag());
  const auto attached = take_attached_value(flag);
  scheduler::GivenFlag given{.name = std::string(flag.name),
                             .value = std::string(attached.value_or(""))};
  if (attached || flag.value != SbatchFlag::Value::Required) return given;
  if (is_done()) {
    throw UsageError(fmt::format("--{} needs a value", flag.name));
  }
  given.value = take_word();
  return given;
}

std::optional<std::string_view> FlagReader::take_attached_value(const SbatchFlag& flag) {
  if (letters_.empty()) {
    const std::string_view word = take_word();
    if (word.starts_with("--")) {
      if (!contains(word, '=')) return std::nullopt;
      if (flag.value == SbatchFlag::Value::None) {
        throw UsageError(fmt::format("--{} takes no value", flag.name));
      }
      return word.substr(word.find('=') + 1);
    }
    letters_ = word.substr(1);
  }
  letters_.remove_prefix(1);
  if (letters_.empty() || flag.value == SbatchFlag::Value::None) return std::nullopt;
  return std::exchange(letters_, {});
}

}  // namespace cs::slurm
