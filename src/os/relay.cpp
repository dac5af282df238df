#include "cluster_status/os/relay.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <thread>
#include <utility>

#include "cluster_status/os/files.h"
#include "descriptor.h"
#include "spawn.h"

namespace cs::os {

struct Relay::State {
  Command command;
  Descriptor listener;
  /// Closing its writer ends the wait for a connection.
  Pipe stop;
  std::thread thread;
  pid_t child = -1;

  void hand_over_one_connection() {
    std::array<pollfd, 2> waits{
        {{.fd = listener.get(), .events = POLLIN}, {.fd = stop.reader.get(), .events = POLLIN}}};
    while (poll(waits.data(), waits.size(), -1) < 0 && errno == EINTR) {
    }
    if ((waits[0].revents & POLLIN) == 0) return;

    const Descriptor connection(accept(listener.get(), nullptr, nullptr));
    listener.close();
    if (!connection.is_open()) return;
    fcntl(connection.get(), F_SETFD, FD_CLOEXEC);
    child = spawn(command, Streams{.in = connection.get(), .out = connection.get()});
  }
};

Relay::Relay(Command command) : state_(std::make_unique<State>()) {
  state_->command = std::move(command);
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  state_->listener.adopt(listener);

  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (listener < 0 || fcntl(listener, F_SETFD, FD_CLOEXEC) != 0 ||
      bind(listener, generic, size) != 0 || listen(listener, 1) != 0 ||
      getsockname(listener, generic, &size) != 0) {
    throw std::runtime_error("cannot open a port on loopback: " + last_error().message());
  }
  port_ = ntohs(address.sin_port);
  state_->thread = std::thread(&State::hand_over_one_connection, state_.get());
}

Relay::~Relay() {
  state_->stop.writer.close();
  state_->thread.join();
  if (state_->child > 0 && !reap(state_->child, 0ms)) {
    kill_group(state_->child);
  }
}

}  // namespace cs::os
