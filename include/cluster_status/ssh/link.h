// The way to the login node: the system's ssh over a shared connection, or this machine's own
// shell.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/config/settings.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/process.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/time.h"

namespace cs::ssh {

/// The control sockets that may be alive. Remembering them spares asking ssh at each run.
struct Route {
  std::string own_socket;
  /// The one that `login` opens. It may have cost a second factor, so only ssh itself ends it.
  std::string login_socket;
  /// The one that the user's own ssh config names.
  std::string user_socket;
  /// They hold while ssh's configuration has this stamp.
  std::string stamp;
};

struct ExchangeOptions {
  milliseconds timeout = 0ms;
  /// Without this, and with no connection open, nothing goes out and the failure is
  /// `LoginRequired`.
  bool may_dial = true;
  os::Heartbeat heartbeat;
  /// As in `os::Command`.
  bool is_unhurried = false;
  /// If it is set, it gets each answer as that arrives.
  scheduler::AnswerStream::Receiver on_answer;
};

struct Exchange {
  /// Its failure is set unless the reply is complete.
  Fault fault;
  scheduler::Reply reply;
  /// It tried to sign in.
  bool dialled = false;
  /// We gave up waiting.
  bool timed_out = false;
};

/// What a run of ssh came to. `marker` is the one that its script was made with.
Exchange read_exchange(os::ProcessResult result, std::string_view marker,
                       const FaultContext& context);

class Link {
 public:
  /// It keeps `route` up to date, and puts its small files into `folder`.
  Link(const Settings& settings, std::string folder, Route& route);

  /// Whether a connection is there to be shared. It starts no process.
  bool is_open() const { return !live_socket().empty(); }

  Exchange exchange(const scheduler::Scheduler& scheduler, scheduler::Query query,
                    const ExchangeOptions& options);

  /// A command whose standard streams are a connection from the login node to that address.
  os::Command tunnel(const std::string& host, int64_t port) const;

  /// Opens the shared connection on our terminal, where ssh can prompt. False if that fails.
  bool sign_in();

 private:
  std::string live_socket() const;
  std::string jump_log_path() const { return folder_ + "/jump.log"; }
  /// Asks ssh where its sockets are, and returns the options for a new connection.
  std::vector<std::string> find_route();
  os::Command ssh_command(const std::vector<std::string>& options,
                          const std::vector<std::string>& remote_command) const;
  os::Command attach_command(std::vector<std::string> options,
                             const std::vector<std::string>& remote_command) const;
  void drop_own_connection_if_stuck() const;

  const Settings& settings_;
  std::string folder_;
  Route& route_;
};

/// Where ssh would go for this host. It is the same for an alias, the name behind it, and any user.
std::string address_of(std::string_view host, const os::Environment& environment);

/// Why SSH_HOST cannot be handed to ssh, if it cannot.
Failure check_host(const Settings& settings);

}  // namespace cs::ssh
