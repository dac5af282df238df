#pragma once

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace cs::os {

/// Closes a file descriptor at the end of its scope, and leaves `errno` alone in doing so.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  ~Descriptor() {
    const int kept = errno;
    close();
    errno = kept;
  }

  int get() const { return fd_; }
  bool is_open() const { return fd_ >= 0; }

  /// Takes `fd` over. This one must not be open.
  void adopt(int fd) { fd_ = fd; }
  /// Hands the descriptor to the caller.
  int release() { return std::exchange(fd_, -1); }
  /// False when closing reports an error.
  bool close() { return !is_open() || ::close(release()) == 0; }

 private:
  int fd_;
};

}  // namespace cs::os
