#include "answers.h"

#include <algorithm>
#include <string>

#include "cluster_status/ssh/faults.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "published_answers.h"
#include "schedule.h"

namespace cs::refresh {
namespace {

using scheduler::Answer;
using scheduler::Section;
using scheduler::Topic;

// Null unless the call asked for them.
const Section* nodes_in(const Call& call) {
  const auto found = std::ranges::find(call.query.sections, Topic::Nodes, &Section::topic);
  return found == call.query.sections.end() ? nullptr : &*found;
}

Attempt answered_attempt(const Call& call, const Section& section, const Answer& answer,
                         const Attempt& last) {
  Attempt attempt{
      .at = call.asked_at, .took = answer.took, .lasted = answer.lasted, .note = last.note};
  if (section.topic == Topic::NodeGpus) {
    attempt.note = join(call.query.probe_partitions, ",");
  } else if (const std::string* note = find_value(call.exchange.reply.notes, section.name)) {
    attempt.note = *note;
  }
  attempt.is_owed =
      answer.timed_out() && call.lane == Lane::Main && may_be_read_alone(section.topic);
  return attempt;
}

// What we knew of its speed still holds, unless it has just outlasted even a call of its own.
Attempt unanswered_attempt(const Call& call, const Section& section, Attempt attempt) {
  const ssh::Exchange& exchange = call.exchange;
  attempt.at = call.asked_at;
  attempt.is_published = false;
  attempt.is_owed =
      exchange.timed_out && call.lane == Lane::Main && may_be_read_alone(section.topic);
  if (exchange.reply.complete) {
    attempt.error = "not asked";
  } else if (!exchange.timed_out) {
    attempt.error = in_mid_sentence(exchange.fault.failure.message);
  } else {
    attempt.error = "no answer in time";
    if (call.lane == Lane::Slow) {
      attempt.lasted = call.query.budget;
    }
  }
  return attempt;
}

// Returns whether the text was taken.
bool keep_published_answer(const Call& call, const scheduler::Scheduler& scheduler,
                           const Section& section, const scheduler::Publication& publication,
                           CachedData& data) {
  // Both clocks count whole seconds.
  constexpr seconds kGrainOfAges = 2s;
  const sys_milliseconds read_at = call.asked_at + call.exchange.reply.startup - publication.age;
  const Answer& answer = *call.exchange.reply.find(section.name);
  Attempt& attempt = data.state.attempts[std::string(section.name)];
  const bool is_first_hand = attempt.version.empty();
  attempt = {.at = call.asked_at, .lasted = answer.lasted, .is_published = true};

  // An older list would bring back a job that has just been cancelled.
  const auto* cached = find_value(data.capture.parts, section);
  if (cached != nullptr && is_first_hand && cached->read_at <= call.asked_at &&
      read_at < cached->read_at + kGrainOfAges) {
    return false;
  }
  if (!scheduler.keep_answer(section, answer, read_at, data.capture)) return false;
  data.capture.parts.at(section).is_just_published = true;
  attempt.version = publication.version;
  return true;
}

}  // namespace

Failure failure_of(const Call& call, const scheduler::Scheduler& scheduler) {
  const ssh::Exchange& exchange = call.exchange;
  const Section* nodes = nodes_in(call);
  if (nodes == nullptr) {
    const bool says_all_is_well =
        exchange.reply.begun && (exchange.timed_out || call.lane == Lane::Slow);
    return says_all_is_well ? Failure() : exchange.fault.failure;
  }
  if (exchange.fault.failure && exchange.reply.find(nodes->name) == nullptr) {
    return exchange.fault.failure;
  }
  return scheduler.check_reply(call.query, exchange.reply);
}

void learn_startup(const Call& call, State& state) {
  const ssh::Exchange& exchange = call.exchange;
  if (!exchange.reply.begun) {
    const bool was_under_way = exchange.fault.failure.kind == Failure::Kind::SlowShell ||
                               exchange.fault.sign_in == ssh::Fault::SignIn::Stalled;
    if (exchange.timed_out && was_under_way) {
      state.startup.ran_out = true;
    }
    return;
  }

  state.startup = {.took = exchange.reply.startup, .is_shell_alone = !exchange.dialled};
  const Section* first_of_nodes = nodes_in(call);
  for (const Section& section : call.query.sections) {
    if (section.topic != Topic::Nodes) continue;
    const Answer* answer = exchange.reply.find(section.name);
    if (answer == nullptr ? exchange.timed_out : answer->timed_out()) {
      state.attempts[std::string(first_of_nodes->name)].is_owed = true;
    }
  }
}

std::vector<Section> keep_answers(const Call& call, const scheduler::Scheduler& scheduler,
                                  const std::vector<Section>& wanted, CachedData& data) {
  const sys_milliseconds read_at = call.asked_at + call.exchange.reply.startup;
  std::vector<Section> fresh;
  for (const Section& section : wanted) {
    const Answer* answer = call.exchange.reply.find(section.name);
    if (answer == nullptr && !contains(call.query.sections, section)) continue;

    if (const auto publication = publication_of(call, section); publication && answer != nullptr) {
      if (keep_published_answer(call, scheduler, section, *publication, data)) {
        fresh.push_back(section);
      }
      continue;
    }

    Attempt& attempt = data.state.attempts[std::string(section.name)];
    if (answer == nullptr) {
      attempt = unanswered_attempt(call, section, attempt);
      continue;
    }
    attempt = answered_attempt(call, section, *answer, attempt);
    if (scheduler.keep_answer(section, *answer, read_at, data.capture)) {
      fresh.push_back(section);
    } else {
      attempt.error = answer->cause();
    }
  }
  return fresh;
}

}  // namespace cs::refresh
