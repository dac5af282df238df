#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "cluster_status/model/changes.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/vpn.h"
#include "cluster_status/os/clock.h"
#include "cluster_status/os/process.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/ssh/credentials.h"
#include "cluster_status/ssh/link.h"
#include "cluster_status/text/time.h"
#include "refresh/cache.h"
#include "refresh/cache_format.h"
#include "refresh/state.h"
#include "refresh/transport.h"
#include "slurm/sections.h"
#include "support/dice.h"
#include "support/snapshots.h"

namespace cs {

/// Time passes only when the test says so, or the code under test sleeps.
class FakeClock final : public os::Clock {
 public:
  sys_milliseconds now() const override { return now_; }
  os::steady_time steady() const override { return steady_; }
  bool is_stopping() const override { return false; }

  bool sleep(milliseconds duration) override {
    now_ += duration;
    steady_ += duration;
    return true;
  }

  /// A laptop's sleep, or a correction of its clock, moves the date and not the steady time.
  void jump(milliseconds distance) { now_ += distance; }

 private:
  sys_milliseconds now_ = kNow;
  os::steady_time steady_;
};

/// Holds the text that the files would hold, so that every run goes through the cache's format.
class MemoryCache final : public refresh::Cache {
 public:
  refresh::State load_state() const override { return refresh::state_from_text(state_); }
  JobMemory load_memory() const override { return refresh::memory_from_text(memory_); }
  std::optional<scheduler::Capture::Part> load_part(
      const scheduler::Section& section) const override;
  std::string stamp() const override { return state_; }

  LockAttempt try_lock() override { return {.taken = !locked_by_another}; }
  void touch_lock() override {}
  void unlock() override {}

  std::error_code store_state(const refresh::State& state) override;
  std::error_code store_memory(const JobMemory& memory) override;
  std::error_code store_part(const scheduler::Section& section,
                             const scheduler::Capture::Part& part) override;
  void remove_part(const scheduler::Section& section) override { parts_.erase(section); }
  std::error_code check_space() override { return disk_error; }
  void sweep() override {}

  bool locked_by_another = false;
  std::error_code disk_error;

 private:
  std::string state_;
  std::string memory_;
  std::map<scheduler::Section, scheduler::Capture::Part> parts_;
};

/// A login node that answers with what the test has set, and notes each call.
class FakeTransport final : public refresh::Transport {
 public:
  struct Output {
    std::string text;
    int status = 0;
    milliseconds took = 10ms;
  };

  struct Call {
    sys_milliseconds at;
    std::vector<scheduler::Section> sections;
  };

  explicit FakeTransport(const os::Clock& clock) : clock_(clock) {}

  VpnState check_vpn() override { return vpn; }
  VpnState connect_vpn(const VpnState& state, const os::Heartbeat& heartbeat) override;
  std::string credentials(ssh::KnownHosts /*known_hosts*/) override { return key; }
  bool is_open(ssh::Route& /*route*/) override { return user_has_signed_in; }
  ssh::Exchange exchange(const scheduler::Query& query, const ssh::ExchangeOptions& options,
                         ssh::Route& route) override;
  std::string fetch_agents(const Snapshot& /*snapshot*/, ssh::Route& /*route*/) override {
    return "";
  }

  int64_t times_asked(const scheduler::Section& section) const;

  /// A section that is not here succeeds, and prints nothing.
  std::map<scheduler::Section, Output> outputs{{slurm::kNodes, {.text = node_line("n1")}}};
  /// If set, ssh says this and fails when it dials.
  std::string ssh_error;
  /// If set, the connection breaks after this many bytes of the reply.
  std::optional<size_t> cut_after;
  bool user_has_signed_in = false;
  std::string key = "first key";
  VpnState vpn;

  /// Each exchange that reached the network.
  std::vector<Call> calls;
  int64_t vpn_connects = 0;
  size_t last_reply_size = 0;

 private:
  std::string framed_reply(const scheduler::Query& query) const;

  const os::Clock& clock_;
};

/// One user's front end and cluster. Each poll is a run of its own, as with the real binary.
class Simulation {
 public:
  explicit Simulation(std::string_view config = "");

  refresh::Reading poll(const refresh::ReadOptions& options = {});
  /// Polls every `pause` until `duration` has passed, and gives the last reading.
  refresh::Reading poll_for(seconds duration, seconds pause = 15s);

  FakeClock clock;
  MemoryCache cache;
  FakeTransport login{clock};

 private:
  refresh::Cluster cluster_;
  Dice dice_{1};
};

}  // namespace cs
