#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/submission.h"
#include "sbatch_flags.h"

namespace cs::slurm {

inline bool is_flag_word(std::string_view word) { return word.size() >= 2 && word.front() == '-'; }

/// Reads sbatch's words as getopt does.
class FlagReader {
 public:
  explicit FlagReader(const std::vector<std::string>& words, size_t first = 0)
      : words_(words), next_(first) {}

  bool is_done() const { return letters_.empty() && next_ == words_.size(); }
  bool is_at_flag() const { return !letters_.empty() || is_flag_word(words_[next_]); }
  /// Of the word that is read next.
  size_t position() const { return letters_.empty() ? next_ : next_ - 1; }
  const std::string& take_word() { return words_[next_++]; }

  /// The flag that comes next, as in "-N" or "--nodes".
  std::string peek_flag() const;
  /// Takes the word that `peek_flag` is in.
  const std::string& skip_flag();
  /// Throws `UsageError`.
  scheduler::GivenFlag take_flag();

 private:
  std::optional<std::string_view> take_attached_value(const SbatchFlag& flag);

  const std::vector<std::string>& words_;
  size_t next_;
  /// What is left of a word with several short flags, such as -vN2.
  std::string_view letters_;
};

}  // namespace cs::slurm
