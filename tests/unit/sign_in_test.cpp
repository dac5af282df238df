#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/failure.h"
#include "cluster_status/os/process.h"
#include "cluster_status/refresh/reading.h"
#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "support/catch.h"
#include "support/fake_transport.h"
#include "support/simulation.h"
#include "support/snapshots.h"

namespace cs {
namespace {

ssh::Fault fault_of(std::string err, os::ProcessResult::End end = os::ProcessResult::End::Exited,
                    std::string_view jump_log = "") {
  return ssh::explain_incomplete_reply({.end = end, .status = 255, .err = std::move(err)},
                                       /*reply_begun=*/false,
                                       {.host = "hpc", .dialled = true, .jump_log = jump_log});
}

constexpr const char* kAuthenticating = "debug1: SSH2_MSG_SERVICE_ACCEPT received\r\n";
constexpr const char* kSignedIn = "Authenticated to hpc ([10.0.0.1]:22) using \"publickey\".\r\n";

}  // namespace

TEST_CASE("No route to a host names macOS's Local Network permission, and no other fault does") {
  const auto remedy_for = [](const std::string& cause) {
    return fault_of("ssh: connect to host hpc port 22: " + cause + "\r\n").failure.remedy;
  };
  CHECK(contains(remedy_for("No route to host"), "Privacy & Security, Local Network"));
  CHECK_FALSE(contains(remedy_for("Operation timed out"), "Local Network"));
  CHECK_FALSE(contains(remedy_for("Connection refused"), "Local Network"));
}

TEST_CASE("A close counts as a refusal once authentication has begun, and only then") {
  using SignIn = ssh::Fault::SignIn;
  const std::string closed = "Connection closed by 10.0.0.1 port 22\r\n";
  const std::string before_greeting =
      "kex_exchange_identification: Connection closed by remote host\r\n";

  CHECK(contains(fault_of(kAccountExpired).failure.message, "Your account has expired"));
  CHECK(fault_of(kAccountExpired).sign_in == SignIn::Refused);
  CHECK(fault_of(closed).sign_in == SignIn::Refused);
  CHECK(fault_of(std::string(kAuthenticating) +
                 "Received disconnect from 10.0.0.1 port 22:2: locked\r\n")
            .sign_in == SignIn::Refused);
  CHECK(fault_of("debug1: Connection established.\r\n" + closed).sign_in == SignIn::Unharmed);
  CHECK(fault_of(before_greeting + closed).sign_in == SignIn::Unharmed);
  CHECK(fault_of(kAuthenticating, os::ProcessResult::End::TimedOut).sign_in == SignIn::Stalled);

  const auto behind_jump = [&](const std::string& jump_log) {
    return fault_of(before_greeting, os::ProcessResult::End::Exited, jump_log);
  };
  CHECK(behind_jump(kAccountExpired).sign_in == SignIn::Refused);
  const ssh::Fault target_down = behind_jump(fmt::format(
      "{}{}channel 0: open failed: connect failed: No route to host\r\nstdio forwarding failed\r\n",
      kAuthenticating, kSignedIn));
  CHECK(target_down.sign_in == SignIn::Unharmed);
  CHECK_FALSE(target_down.never_arrived);
}

TEST_CASE("Neither a warning of ssh's nor a site's banner hides the cause") {
  const std::string warning =
      "** WARNING: connection is not using a post-quantum key exchange algorithm.\r\n"
      "** This session may be vulnerable.\r\n** The server may need to be upgraded.\r\n";
  CHECK(fault_of(warning + "exec request failed on channel 0\r\n").failure.message ==
        "ssh failed: exec request failed on channel 0");

  const std::string banner =
      fmt::format("{}We use Duo here\n{}{}", kAuthenticating, kSignedIn, kSessionOpen);
  CHECK(fault_of(banner, os::ProcessResult::End::TimedOut).failure.kind ==
        Failure::Kind::SlowShell);
}

TEST_CASE("A refused sign-in is tried twice in three days, so that no account is locked") {
  Simulation simulation;
  simulation.login.fail_with(GENERATE(kKeyRefused, kAccountExpired));
  const refresh::Reading refused = simulation.poll_for(72h, 2min);

  CHECK(refused.report.failure.kind == Failure::Kind::Auth);
  CHECK_FALSE(refused.report.read_at);
  REQUIRE(simulation.login.failed_sign_ins == std::vector<sys_milliseconds>{kNow, kNow + 1h});

  SECTION("Refresh tries again, but only every five minutes") {
    for (int click = 0; click < 60; ++click) {
      simulation.poll({.force = true});
      simulation.clock.sleep(10s);
    }
    CHECK(simulation.login.calls.size() == 2 + 2);
  }
  SECTION("A new key is tried at once") {
    simulation.login.keys.emplace_back("second key");
    simulation.login.fail_with("");
    CHECK_FALSE(simulation.poll().report.failure);
  }
  SECTION("A key that is taken away is no reason to try") {
    simulation.login.keys.clear();
    simulation.poll_for(1h);
    CHECK(simulation.login.calls.size() == 2);
  }
  SECTION("A connection that the user opens is used at once") {
    simulation.login.is_connected = true;
    CHECK_FALSE(simulation.poll().report.failure);
  }
}

TEST_CASE("Whenever a key is loaded after a refusal, it is tried at once") {
  Simulation simulation;
  simulation.login.fail_with(kKeyRefused);
  simulation.poll_for(minutes(GENERATE(1, 11, 59, 61, 130)));
  simulation.login.keys.emplace_back("loaded key");
  simulation.login.fail_with("");
  CHECK_FALSE(simulation.poll().report.failure);
}

TEST_CASE("Whatever changes or kills us, two sign-ins fail in an hour at most, and five in a row") {
  Simulation simulation;
  simulation.login.fail_with(kKeyRefused);
  const bool is_killed = GENERATE(false, true);
  size_t failures_seen = 0;
  simulation.disk.before_write = [&] {
    const size_t failures = simulation.login.failed_sign_ins.size();
    if (std::exchange(failures_seen, failures) != failures && is_killed) {
      throw Killed();
    }
  };

  for (int minute = 0; minute < 24 * 60; ++minute) {
    simulation.login.keys = {std::to_string(minute)};
    try {
      simulation.poll_for(1min, 1min);
    } catch (const Killed&) {
      simulation.clock.sleep(1min);
    }
  }
  CHECK(
      simulation.login.failed_sign_ins ==
      std::vector<sys_milliseconds>{kNow, kNow + 1min, kNow + 60min, kNow + 61min, kNow + 120min});
  CHECK(simulation.poll().report.failure.needs_sign_in());
}

TEST_CASE("When the network returns there is data within 20 s") {
  Simulation simulation;
  simulation.poll();
  simulation.login.fail_with(
      GENERATE(as<std::string>(), kNoRoute,
               "ssh: Could not resolve hostname hpc: nodename nor servname provided\r\n",
               "ssh: connect to host hpc port 22: Operation timed out\r\n"));
  CHECK(simulation.poll_for(3h).report.failure.kind == Failure::Kind::Network);
  simulation.login.fail_with("");
  CHECK(simulation.time_to_recover() <= 20s);
}

TEST_CASE("Even a short sleep ends a back-off, and the next begins small") {
  Simulation simulation;
  simulation.login.fail_with(kPortClosed);
  simulation.poll_for(1h);
  simulation.poll({.force = true});
  simulation.clock.suspend(30s);

  const size_t calls = simulation.login.calls.size();
  simulation.poll();
  CHECK(simulation.login.calls.size() == calls + 1);
  simulation.login.fail_with("");
  CHECK(simulation.time_to_recover() <= 20s);
}

}  // namespace cs
