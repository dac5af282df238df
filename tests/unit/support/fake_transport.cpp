#include "support/fake_transport.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

using End = os::ProcessResult::End;
using scheduler::Topic;

// As in src/slurm/remote/.
milliseconds limit_of(const scheduler::Section& section, const scheduler::Query& query) {
  if (section.topic == Topic::Nodes) return query.budget + query.extra_for_nodes;
  if (section.topic == Topic::OwnJobs) return query.budget * 2 / 3;
  if (is_one_of(section.topic, {Topic::Rules, Topic::EndedJobs})) return query.budget / 3;
  return query.budget;
}

int place_in_script(const scheduler::Section& section) {
  constexpr std::array kFirst{Topic::Clock,   Topic::Identity, Topic::Nodes,
                              Topic::OwnJobs, Topic::Rules,    Topic::EndedJobs};
  return static_cast<int>(std::ranges::find(kFirst, section.topic) - kFirst.begin());
}

void keep_first_bytes(os::ProcessResult& result, size_t bytes, End end) {
  result.out.resize(bytes);
  result.end = end;
  result.status = 255;
}

}  // namespace

// The VPN never comes up by this.
VpnState FakeTransport::connect_vpn(const VpnState& state, const os::Heartbeat& /*heartbeat*/) {
  ++vpn_connects;
  return state;
}

void FakeTransport::fail_with(std::string words) {
  ssh_error_ = std::move(words);
  is_connected = is_connected && ssh_error_.empty();
}

os::ProcessResult FakeTransport::reply_to(const scheduler::Query& query) const {
  os::ProcessResult result{.end = End::Exited, .status = 0, .err = kSessionOpen};
  milliseconds time = shell_start;
  const auto send = [&](const std::string& text) {
    result.out += text;
    result.arrivals.push_back({.bytes = result.out.size(), .after = time});
  };
  send("\nM hello\n");

  std::vector<scheduler::Section> sections = query.sections;
  std::ranges::stable_sort(sections, {}, place_in_script);
  milliseconds deadline = time + query.budget + query.extra_for_nodes;
  for (const scheduler::Section& section : sections) {
    Output output = outputs.contains(section) ? outputs.at(section) : Output();
    const milliseconds limit = std::max(0ms, std::min(limit_of(section, query), deadline - time));
    if (output.took > limit || limit == 0ms) {
      output = {.status = 124, .took = limit};
    }
    time += output.took + output.transfer;
    send(fmt::format("\nM begin {}\n{}\nM end {} {}\n", section.name, output.text, output.status,
                     output.took / 10ms));
    if (section.topic != Topic::Nodes) continue;
    if (output.status != 0) break;
    deadline = std::min<milliseconds>(deadline, time + query.budget);
  }
  for (size_t i = 0; i < query.files.size(); ++i) {
    const Output* file = find_value(files, query.files[i].path);
    Output output = file == nullptr ? Output{.status = 66} : *file;
    if (output.took > query.file_timeout) {
      output = {.status = 124, .took = query.file_timeout};
    }
    time += output.took;
    send(fmt::format("\nM begin file.{}\n{}\nM end {} 0\n", i, output.text, output.status));
  }
  send("\nM done\n");
  return result;
}

os::ProcessResult FakeTransport::run_script(const scheduler::Query& query, milliseconds timeout) {
  const milliseconds asleep = clock_.time_asleep();
  const auto wait = [&](milliseconds duration) {
    return clock_.sleep(duration) && is_connected && clock_.time_asleep() == asleep;
  };
  if (!wait(std::min(shell_start, timeout))) {
    return {.end = End::Exited, .status = 255, .err = kSessionOpen};
  }
  if (shell_start >= timeout) return {.end = End::TimedOut, .err = kSessionOpen};

  if (on_script) {
    on_script(query);
  }
  os::ProcessResult result = reply_to(query);
  last_reply_size = result.out.size();
  os::Arrival last = result.arrivals.front();
  for (const os::Arrival& arrival : result.arrivals) {
    const milliseconds pause = std::min(arrival.after, timeout) - last.after;
    if (pause > 0ms && !wait(pause)) {
      keep_first_bytes(result, last.bytes, End::Exited);
      break;
    }
    if (arrival.after > timeout) {
      keep_first_bytes(result, last.bytes, End::TimedOut);
      break;
    }
    last = arrival;
  }
  if (cut_after) {
    keep_first_bytes(result, *cut_after, End::Exited);
  }
  return result;
}

os::ProcessResult FakeTransport::dial() {
  is_connected = ssh_error_.empty();
  if (is_connected) {
    failed_in_a_row = 0;
  } else if (contains(ssh_error_, "SERVICE_ACCEPT")) {
    failed_sign_ins.push_back(clock_.true_time());
    ++failed_in_a_row;
  }
  return {.end = End::Exited, .status = 255, .err = ssh_error_};
}

ssh::Exchange FakeTransport::exchange(const scheduler::Query& query,
                                      const ssh::ExchangeOptions& options, ssh::Route& /*route*/) {
  const bool dialled = !is_connected;
  if (dialled && !options.may_dial) {
    return {.fault = {.failure = ssh::no_connection_failure("hpc")}};
  }
  calls.push_back({.at = clock_.true_time(), .sections = query.sections, .files = query.files});

  os::ProcessResult result = dialled ? dial() : os::ProcessResult();
  if (is_connected) {
    result = run_script(query, options.timeout);
  }
  return ssh::read_exchange(std::move(result), "M",
                            {.host = "hpc", .dialled = dialled, .timeout = options.timeout});
}

int64_t FakeTransport::times_asked(const scheduler::Section& section) const {
  return std::ranges::count_if(calls,
                               [&](const Call& call) { return contains(call.sections, section); });
}

}  // namespace cs
