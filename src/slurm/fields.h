// The pieces that Slurm's formats share.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/resources.h"
#include "cluster_status/text/time.h"

namespace cs::slurm {

/// Empty for Slurm's words for nothing: (null), N/A and None.
std::string_view unless_null(std::string_view text);

/// Seconds since 1970, or a date in the cluster's zone.
std::optional<sys_seconds> read_time(std::string_view text, seconds utc_offset);

/// "gres/gpu" and "gres:gpu" are "gpu".
std::string_view resource_name(std::string_view name);

/// "cpu=8,mem=64G,gres/gpu:a100=2". Typed GPUs add up to the untyped count where that is missing.
Resources read_tres(std::string_view text);

/// One item of a GRES list, such as "gpu:a100:4(S:0-1)" or "gres/gpu=2".
struct Gres {
  std::string_view name;
  std::string_view type;
  int64_t count = 1;
  bool is_consumed = true;
  /// What the last brackets hold.
  std::string_view note;

  bool is_gpu() const { return name == "gpu"; }
  bool is_gpu_share() const { return name == "shard" || name == "mps"; }
};

Gres read_gres(std::string_view item);
std::vector<Gres> read_gres_list(std::string_view list);

/// The GPUs in a GRES list. Nothing when it names none.
std::optional<int64_t> count_gpus(std::string_view list);

/// The places of the cards that carry a share, from a note such as "4/4,0/4".
std::vector<int64_t> cards_with_shares(std::string_view note);

/// A record of Key=Value words, in which the first of each key wins.
class Record {
 public:
  explicit Record(std::string_view text) : text_(text) {}

  /// Up to the next white space. Empty when the key is missing or null.
  std::string_view operator[](std::string_view key) const;
  /// Up to the next word that looks like a key, for a value that may hold spaces.
  std::string_view phrase(std::string_view key) const;
  /// A value that is separated by commas. ALL gives no item.
  std::vector<std::string> list(std::string_view key) const;

 private:
  std::string_view text_after(std::string_view key) const;

  std::string_view text_;
};

/// Splits text into records, each from a line that starts with `first_key`.
std::vector<std::string_view> split_records(std::string_view text, std::string_view first_key);

}  // namespace cs::slurm
