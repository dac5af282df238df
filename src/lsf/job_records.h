// The output of `bjobs -json`: {"RECORDS": [{"JOBID": "7", ...}, ...]}, in which every value of a
// record is a string.

#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cs::lsf {

struct Field {
  std::string_view name;
  std::string_view value;
};

/// A sweep has a record for each task, so they are read one by one and without building a tree.
class JobRecords {
 public:
  explicit JobRecords(std::string_view text);

  /// Moves to the next record. False at the end, and where the text is damaged.
  bool next();
  /// Whether `next` has reached the proper end of the list.
  bool is_whole() const { return is_whole_; }

  // Of the present record. The views hold until the next.
  const std::vector<Field>& fields() const { return fields_; }
  bool has(std::string_view name) const;
  /// Empty also for the "-" of a value that is not set.
  std::string_view operator[](std::string_view name) const;

 private:
  bool take(char punctuation);
  std::optional<std::string_view> take_string();

  std::string_view rest_;
  bool is_whole_ = false;
  std::vector<Field> fields_;
  /// The values that had escapes in them.
  std::deque<std::string> unescaped_;
};

/// Whether the text is such a list, or says that there is none.
bool lists_jobs(std::string_view text);

}  // namespace cs::lsf
