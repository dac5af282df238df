#pragma once

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace cs::os {

/// Closes a file descriptor at the end of its scope, leaving `errno` alone.
struct Descriptor {
  explicit Descriptor(int value = -1) : fd(value) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    const int kept = errno;
    close();
    errno = kept;
  }
  bool close() { return fd < 0 || ::close(std::exchange(fd, -1)) == 0; }
  int fd;
};

}  // namespace cs::os
