// Reading the user's own files on the login node. src/scheduler/remote/files.sh does it there.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// A part of a file that may be of any size.
struct FilePart {
  enum class End { Head, Tail };

  std::string path;
  End end = End::Tail;
  int64_t most_bytes = 0;
  /// Only for a tail.
  std::optional<int64_t> most_lines;
};

/// What came of asking for one.
struct FileText {
  enum class Outcome {
    Read,
    Missing,
    /// Such as /dev/null.
    NoRegularFile,
    Unreadable,
    /// Its file system gave no answer in time.
    Hung,
    /// The call failed, or had no time left for it.
    NotAsked
  };

  Outcome outcome = Outcome::NotAsked;
  std::string text;
  /// The limit on bytes was reached, so the text may begin in mid-line.
  bool is_cut = false;
  /// Why it was not read, to follow its path.
  std::string trouble;

  bool was_read() const { return outcome == Outcome::Read; }
};

/// How far a growing file has been read.
struct FilePosition {
  std::string path;
  int64_t offset = 0;
  /// A checksum of the bytes just before the offset, which shows whether the file was written anew.
  std::string seam;
};

/// What has been added to one or two files, for some time.
struct FileWatch {
  std::vector<FilePosition> files;
  /// It looks once, and again after each of these.
  seconds duration = 0s;
  /// Of more than this at one look, only the end is sent.
  int64_t most_bytes = 0;
};

/// What one look at one of them found.
struct FileGrowth {
  /// Its place among the watched files.
  size_t file = 0;
  /// Where the text begins in the file. That is the last offset, unless the file was written anew
  /// or grew too fast.
  int64_t from = 0;
  int64_t to = 0;
  std::string seam;
  std::string_view text;
};

}  // namespace cs::scheduler
