#include "cluster_status/os/lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <csignal>
#include <cstdlib>

#include "cluster_status/os/files.h"
#include "descriptor.h"

namespace cs::os {
namespace {

constexpr Millis kStaleAfter = 90'000;
// An owner names itself right after mkdir, so a folder that stays empty was left by a killed run.
constexpr Millis kEmptyStaleAfter = 2'000;

// A time far ahead counts too: the clock may have been set back.
bool untouched_for(const std::string& path, Millis span) {
  const auto touched = modified_ms(path);
  return touched && (wall_ms() - *touched > span || *touched - wall_ms() > kStaleAfter);
}

bool owner_gone(const std::string& name) {
  char* rest = nullptr;
  const auto pid = static_cast<pid_t>(std::strtol(name.c_str(), &rest, 10));
  return pid > 0 && rest == "@" + host_name() && kill(pid, 0) != 0 && errno == ESRCH;
}

}  // namespace

// Only the stale owner's own file is removed, and rmdir fails on a folder with a new owner: two runs that both
// find the lock stale cannot remove each other's.
bool DirLock::clear_if_stale() const {
  if (exists(path_) && !is_dir(path_)) return unlink(path_.c_str()) == 0;
  const auto owners = list_dir(path_);
  bool cleared = owners.empty() && untouched_for(path_, kEmptyStaleAfter);
  for (const auto& owner : owners) {
    const std::string file = path_ + "/" + owner;
    if (owner_gone(owner) || untouched_for(file, kStaleAfter)) cleared = unlink(file.c_str()) == 0 || cleared;
  }
  return cleared && rmdir(path_.c_str()) == 0;
}

DirLock::Outcome DirLock::try_take() {
  if (mkdir(path_.c_str(), 0700) != 0) {
    if (errno != EEXIST) return Outcome::Failed;
    if (!clear_if_stale() || mkdir(path_.c_str(), 0700) != 0) return Outcome::Held;
  }
  owner_file_ = path_ + "/" + std::to_string(getpid()) + "@" + host_name();
  const bool named = Descriptor(open(owner_file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)).fd >= 0;
  const int cause = errno;
  if (named && list_dir(path_).size() == 1) return Outcome::Taken;
  release();
  errno = cause;
  return named || cause == ENOENT ? Outcome::Held : Outcome::Failed;
}

void DirLock::touch() const { utimes(owner_file_.c_str(), nullptr); }

void DirLock::release() {
  if (owner_file_.empty()) return;
  unlink(owner_file_.c_str());
  rmdir(path_.c_str());
  owner_file_.clear();
}

}  // namespace cs::os
