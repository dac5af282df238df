// The pieces that Slurm's formats share.
#pragma once

#include "cluster_status/model/job.h"

namespace cs::slurm {

/// Empty for Slurm's words for nothing: (null), N/A, None.
View unless_null(View text);
/// Seconds since 1970, or a date in the cluster's zone.
std::optional<Int> read_time(View text, Int zone);
/// "cpu=8,mem=64G,gres/gpu:a100=2" as resources. Typed GPUs add up to "gpu" where that is missing.
Resources read_tres(View text);
/// "gres/gpu" and "gres:gpu" are "gpu".
View resource_name(View name);

/// One item of a GRES list, such as "gpu:a100:4(S:0-1)" or "gres/gpu=2".
struct Gres {
  View name, type;
  Int count = 1;
  /// What the last brackets hold.
  View note;
  bool consumed = true;
};
Gres read_gres(View item);
/// The GPUs in a GRES list. Empty when it names none.
std::optional<Int> count_gpus(View list);

/// A record of Key=Value words in which the first of each key wins.
class Record {
 public:
  explicit Record(View text) : text_(text) {}
  /// Up to the next white space. Empty when the key is missing or null.
  View operator[](View key) const;
  /// Up to the next word that looks like a key, for a value that may hold spaces.
  View phrase(View key) const;
  /// A comma-separated value; ALL gives none.
  Strings list(View key) const;

 private:
  View after(View key) const;
  View text_;
};

/// Splits text into records, each from a line that starts with `first_key`.
std::vector<View> records(View text, View first_key);

}  // namespace cs::slurm
