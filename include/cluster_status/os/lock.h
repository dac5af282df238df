#pragma once

#include <string>
#include <utility>

#include "cluster_status/text/time.h"

namespace cs::os {

/// A lock made with mkdir, which is atomic on NFS too. The folder holds one file, named after its
/// owner. The lock is stale at once when that process on this host is gone, and otherwise after 90
/// s without a `touch`.
class DirLock {
 public:
  enum class Outcome { Taken, HeldByAnother, Failed };

  explicit DirLock(std::string path) : path_(std::move(path)) {}
  DirLock(const DirLock&) = delete;
  DirLock& operator=(const DirLock&) = delete;
  ~DirLock() { release(); }

  /// Never waits. After `Failed`, `errno` has the cause.
  Outcome try_take();
  void touch() const;
  void release();

 private:
  bool clear_if_stale() const;

  std::string path_;
  std::string owner_file_;
};

/// Writes into the file that this process runs.
void announce_process(const std::string& path);
/// Whether a process did so within that time, and is not known to be gone.
bool is_process_announced(const std::string& path, milliseconds within);

}  // namespace cs::os
