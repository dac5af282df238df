#include "support/simulation.h"

#include <algorithm>

#include <fmt/format.h>

#include "cluster_status/config/config.h"
#include "cluster_status/model/failure.h"
#include "cluster_status/os/files.h"
#include "cluster_status/slurm/slurm.h"
#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "refresh/refresher.h"

namespace cs {

std::optional<scheduler::Capture::Part> MemoryCache::load_part(
    const scheduler::Section& section) const {
  const auto* part = find_value(parts_, section);
  if (part == nullptr) return std::nullopt;
  return *part;
}

std::error_code MemoryCache::store_state(const refresh::State& state) {
  state_ = refresh::state_to_text(state);
  return {};
}

std::error_code MemoryCache::store_memory(const JobMemory& memory) {
  memory_ = refresh::memory_to_text(memory);
  return {};
}

std::error_code MemoryCache::store_part(const scheduler::Section& section,
                                        const scheduler::Capture::Part& part) {
  parts_[section] = part;
  return {};
}

// The VPN never comes up by this.
VpnState FakeTransport::connect_vpn(const VpnState& state, const os::Heartbeat& /*heartbeat*/) {
  ++vpn_connects;
  return state;
}

std::string FakeTransport::framed_reply(const scheduler::Query& query) const {
  std::string text = "\nM hello\n";
  for (const scheduler::Section& section : query.sections) {
    const Output output = outputs.contains(section) ? outputs.at(section) : Output();
    text += fmt::format("\nM begin {}\n{}\nM end {} {}\n", section.name, output.text, output.status,
                        output.took / 10ms);
  }
  return text + "\nM done";
}

ssh::Exchange FakeTransport::exchange(const scheduler::Query& query,
                                      const ssh::ExchangeOptions& options, ssh::Route& /*route*/) {
  ssh::Exchange exchange{.dialled = !user_has_signed_in};
  if (exchange.dialled && !options.may_dial) {
    return {.failure = {.kind = Failure::Kind::LoginRequired, .message = "No connection is open"}};
  }
  calls.push_back({.at = clock_.now(), .sections = query.sections});

  os::ProcessResult result{.end = os::ProcessResult::End::Exited, .status = 255};
  if (exchange.dialled && !ssh_error.empty()) {
    result.err = ssh_error;
  } else {
    const std::string whole = framed_reply(query);
    last_reply_size = whole.size();
    result.out = whole.substr(0, cut_after.value_or(whole.size()));
  }

  exchange.reply = scheduler::read_reply(os::SharedText::from(result.out), result.err, "M");
  if (!exchange.reply.complete) {
    exchange.failure = ssh::explain_incomplete_reply(result, exchange.reply.begun,
                                                     {.host = "hpc", .dialled = exchange.dialled});
  }
  return exchange;
}

int64_t FakeTransport::times_asked(const scheduler::Section& section) const {
  return std::ranges::count_if(calls,
                               [&](const Call& call) { return contains(call.sections, section); });
}

Simulation::Simulation(std::string_view config) {
  const Config read =
      read_config(fmt::format("SSH_HOST=hpc\n{}", config), "config", {{"HOME", "/home/me"}});
  cluster_ = {.settings = read.clusters.at(0), .scheduler = &slurm::slurm_scheduler()};
}

refresh::Reading Simulation::poll(const refresh::ReadOptions& options) {
  const auto random = [this] { return static_cast<uint64_t>(dice_.below(1000)); };
  return refresh::Refresher(cluster_, options,
                            {.clock = clock, .transport = login, .cache = cache, .random = random})
      .run();
}

refresh::Reading Simulation::poll_for(seconds duration, seconds pause) {
  refresh::Reading last;
  for (seconds passed = 0s; passed < duration; passed += pause) {
    last = poll();
    clock.sleep(pause);
  }
  return last;
}

}  // namespace cs
