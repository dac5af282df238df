#include "cluster_status/os/bell.h"

#include <fcntl.h>
#include <sys/select.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "cluster_status/os/clock.h"
#include "spawn.h"

namespace cs::os {

Bell::Bell() : pipe_(std::make_unique<Pipe>()) {
  fcntl(pipe_->reader.get(), F_SETFL, O_NONBLOCK);
  fcntl(pipe_->writer.get(), F_SETFL, O_NONBLOCK);
}

Bell::~Bell() = default;

int Bell::descriptor() const { return pipe_->reader.get(); }

void Bell::ring() const {
  const int error = errno;
  // A pipe that is full has been rung enough.
  [[maybe_unused]] const ssize_t written = write(pipe_->writer.get(), "", 1);
  errno = error;
}

// macOS cannot poll a terminal, but it can select.
bool Bell::wait(milliseconds longest, int input) const {
  const std::array watched{descriptor(), stop_descriptor(), input};
  if (stop_requested()) return false;
  fd_set readable;
  FD_ZERO(&readable);
  for (const int one : watched) {
    if (one >= 0) {
      FD_SET(one, &readable);
    }
  }
  longest = std::max(longest, 0ms);
  timeval timeout{.tv_sec = longest / 1s,
                  .tv_usec = static_cast<suseconds_t>((longest % 1s).count() * 1000)};
  if (select(std::ranges::max(watched) + 1, &readable, nullptr, nullptr, &timeout) <= 0)
    return false;

  std::array<char, 256> rings;
  [[maybe_unused]] const ssize_t count = read(descriptor(), rings.data(), rings.size());
  return input >= 0 && FD_ISSET(input, &readable);
}

}  // namespace cs::os
