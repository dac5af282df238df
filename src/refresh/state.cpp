#include "state.h"

#include <cstdlib>

#include "cluster_status/text/json.h"

namespace cs::refresh {
namespace {

constexpr Int kMinuteMs = 60'000;
constexpr Int kLongestPause = 5 * kMinuteMs;

const std::initializer_list<std::pair<View, Int State::*>> kNumbers{
    {"finished_at", &State::finished_at}, {"forced_at", &State::forced_at}, {"failures", &State::failures},
    {"retry_at", &State::retry_at},       {"refusals", &State::refusals},   {"refused_at", &State::refused_at},
    {"insisted_at", &State::insisted_at}, {"connects", &State::connects},   {"connected_at", &State::connected_at}};

Int doubled(Int base, Int times, Int most) { return std::min(most, base << std::clamp<Int>(times, 0, 10)); }
Int number(JsonView value) { return std::clamp<Int>(value.integer().value_or(0), 0, Int{1} << 50); }

Strings texts(JsonView list, size_t count) {
  Strings found;
  for (const JsonView item : list.items()) found.push_back(item.text());
  if (count > 0) found.resize(count);
  return found;
}

Failure failure_from(JsonView list) {
  const Strings parts = texts(list, 3);
  return {parts[0], parts[1], parts[2]};
}

}  // namespace

void State::succeed() {
  failure = refusal = {};
  failures = retry_at = refusals = refused_at = insisted_at = 0;
  failed_with.clear();
}

void State::fail(const Failure& cause, Int now, Int interval, std::uint64_t chance) {
  failure = cause;
  const Int pause = doubled(std::max<Int>(interval, 5) * 1000, failures++, kLongestPause);
  retry_at = now + pause * (750 + static_cast<Int>(chance % 251)) / 1000;
}

// A time further off than any pause means that the clock was set back.
bool State::backing_off(Int now) const { return failure && now < retry_at && retry_at - now <= kLongestPause; }

bool State::may_dial(Int now, bool forced) const {
  return refusals == 0 || (refusals == 1 && now - refused_at >= 10 * kMinuteMs) ||
         (forced && std::abs(now - insisted_at) >= 5 * kMinuteMs);
}

// Each try may open a window or a password prompt.
bool State::may_connect_vpn(Int now) const {
  return connects == 0 || std::abs(now - connected_at) >= doubled(2 * kMinuteMs, connects - 1, 30 * kMinuteMs);
}

std::string State::text() const {
  Json sections = Json::object();
  for (const auto& [section, attempt] : attempts)
    sections.set(
        name_of(section),
        Json::object(
            {{"at", attempt.at}, {"took", attempt.took}, {"error", attempt.error}, {"covers", attempt.covers}}));
  Json json = Json::object({{"failure", Strings{failure.kind, failure.message, failure.remedy}},
                            {"refusal", Strings{refusal.kind, refusal.message, refusal.remedy}},
                            {"route", Strings{route.own_socket, route.user_socket, route.stamp}},
                            {"vpn", Strings{vpn.state, vpn.doubt}},
                            {"failed_with", failed_with}});
  for (const auto& [name, field] : kNumbers) json.set(name, this->*field);
  return json.set("attempts", std::move(sections)).dump();
}

State State::from(View text) {
  const Json parsed = Json::parse(text);
  const JsonView json = parsed.view();
  State state;
  if (!json.is_object()) return state;
  for (const auto& [name, field] : kNumbers) state.*field = number(json[name]);
  for (const auto section : slurm::all_sections()) {
    const JsonView attempt = json["attempts"][name_of(section)];
    if (attempt.is_object())
      state.attempts[section] = {number(attempt["at"]), number(attempt["took"]), attempt["error"].text(),
                                 attempt["covers"].text()};
  }
  state.failure = failure_from(json["failure"]);
  state.refusal = failure_from(json["refusal"]);
  state.failed_with = texts(json["failed_with"], 0);
  const Strings route = texts(json["route"], 3);
  state.route = {route[0], route[1], route[2]};
  const Strings vpn = texts(json["vpn"], 2);
  state.vpn = {vpn[0].empty() ? "UNKNOWN" : vpn[0], vpn[1]};
  return state;
}

Int paced(const Attempt& attempt, Int seconds) {
  const Int by_cost = std::min(30 * attempt.took, kLongestPause);
  // Below a second the cost is the granularity of the login node's clock.
  return std::max(seconds * 1000, by_cost > 1000 ? by_cost : 0);
}

}  // namespace cs::refresh
