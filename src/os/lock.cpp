#include "cluster_status/os/lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <string_view>

#include <fmt/format.h>

#include "cluster_status/os/clock.h"
#include "cluster_status/os/files.h"
#include "cluster_status/os/system.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "descriptor.h"

namespace cs::os {
namespace {

constexpr milliseconds kStaleAfter = 90s;
// An owner names itself right after mkdir, so a folder that stays empty was left by a killed run.
constexpr milliseconds kEmptyStaleAfter = 2s;

// A time far ahead counts too, because the clock may have been set back.
bool is_untouched_for(const std::string& path, milliseconds duration) {
  const auto touched = modified_at(path);
  if (!touched) return false;
  const milliseconds age = now_precise() - *touched;
  return age > duration || age < -kStaleAfter;
}

std::string own_name() { return fmt::format("{}@{}", getpid(), host_name()); }

// An owner's name is PID@HOST.
bool is_gone(std::string_view owner) {
  const int64_t pid = parse_count(take_until(owner, '@')).value_or(0);
  return pid > 0 && owner == host_name() && kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH;
}

}  // namespace

// Only the stale owner's own file is removed, and rmdir fails on a folder with a new owner. So two
// runs that both find the lock stale cannot remove each other's.
bool DirLock::clear_if_stale() const {
  if (exists(path_) && !is_dir(path_)) return unlink(path_.c_str()) == 0;

  const auto owners = list_dir(path_);
  bool cleared = owners.empty() && is_untouched_for(path_, kEmptyStaleAfter);
  for (const auto& owner : owners) {
    const std::string file = path_ + "/" + owner;
    const bool stale = is_gone(owner) || is_untouched_for(file, kStaleAfter);
    if (stale && unlink(file.c_str()) == 0) {
      cleared = true;
    }
  }
  return cleared && rmdir(path_.c_str()) == 0;
}

DirLock::Outcome DirLock::try_take() {
  if (mkdir(path_.c_str(), 0700) != 0) {
    if (errno != EEXIST) return Outcome::Failed;
    if (!clear_if_stale() || mkdir(path_.c_str(), 0700) != 0) return Outcome::HeldByAnother;
  }

  owner_file_ = fmt::format("{}/{}", path_, own_name());
  const bool created =
      Descriptor(open(owner_file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)).is_open();
  const int cause = errno;
  if (created && list_dir(path_).size() == 1) return Outcome::Taken;

  // Another run may have found our folder empty, and removed or replaced it.
  release();
  errno = cause;
  return created || cause == ENOENT ? Outcome::HeldByAnother : Outcome::Failed;
}

void DirLock::touch() const { utimes(owner_file_.c_str(), nullptr); }

void DirLock::release() {
  if (owner_file_.empty()) return;
  unlink(owner_file_.c_str());
  rmdir(path_.c_str());
  owner_file_.clear();
}

void announce_process(const std::string& path) { replace_file(path, {own_name()}); }

bool is_process_announced(const std::string& path, milliseconds within) {
  const std::string owner = read_small_file(path);
  return !owner.empty() && !is_gone(owner) && !is_untouched_for(path, within);
}

}  // namespace cs::os
