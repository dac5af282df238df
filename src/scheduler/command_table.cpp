#include "cluster_status/scheduler/command_table.h"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/scheduler/asking.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "embedded.h"

namespace cs::scheduler {
namespace {

Failure unreadable_answer(std::string_view command, std::string_view text) {
  const std::string said = excerpt(before(trim(text), '\n'), 80);
  return {.kind = Failure::Kind::Scheduler,
          .message = said.empty()
                         ? fmt::format("{} printed nothing", command)
                         : fmt::format("{} printed what we cannot read: {}", command, said),
          .remedy = fmt::format(
              "Run {} on the login node. If it works there, please send us its output.", command)};
}

}  // namespace

Failure TableScheduler::check_reply(const Query& query, const Reply& reply) const {
  if (!query.asks_for(Topic::Nodes)) return {};
  for (const SectionCommand& entry : commands()) {
    if (entry.section.topic != Topic::Nodes) continue;
    const Answer* answer = reply.find(entry.section.name);
    if (answer == nullptr) {
      return {.kind = Failure::Kind::Scheduler,
              .message = fmt::format("{} gave no answer", entry.command),
              .remedy = "Run: cluster-status doctor"};
    }
    const auto text = text_of(*answer);
    if (!text) return explain_failure(entry.command, *answer);
    if (!entry.is_readable(text->view)) return unreadable_answer(entry.command, text->view);
  }
  return {};
}

bool TableScheduler::keep_answer(const Section& section, const Answer& answer,
                                 sys_milliseconds read_at, Capture& capture) const {
  const auto text = text_of(answer);
  if (!text || command_if_unreadable(section, text->view)) return false;
  capture.parts[section] = {.text = *text, .read_at = read_at};
  return true;
}

std::optional<std::string_view> TableScheduler::command_if_unreadable(const Section& section,
                                                                      std::string_view text) const {
  for (const SectionCommand& entry : commands()) {
    if (entry.section == section && entry.is_readable != nullptr && !entry.is_readable(text)) {
      return entry.command;
    }
  }
  return std::nullopt;
}

std::optional<os::SharedText> TableScheduler::text_of(const Answer& answer) const {
  if (answer.status != 0) return std::nullopt;
  return answer.output;
}

void TableScheduler::add_session(const Query& query, std::string_view program,
                                 std::string_view variables, Script& script) {
  set_session_variables(query, script);
  script.set_variable("VARIABLES", variables);
  script.define(embedded::kProfileSh);
  script.define(embedded::kSessionSh);

  std::vector<std::string> call{"find_programs", std::string(program)};
  for (const std::string& name : split_words(fmt::format("PATH {}", variables))) {
    if (const std::string_view value = identity_value(query.identity, name); !value.empty()) {
      call.push_back(fmt::format("{}={}", name, value));
    }
  }
  script.call(call);
}

void TableScheduler::add_calls(const Query& query, Script& script) const {
  script.call({"tell_identity_unless_known"});
  for (const SectionCommand& entry : commands()) {
    if (!entry.function.empty() && contains(query.sections, entry.section)) {
      script.call({std::string(entry.function)});
    }
  }
}

Failure TableScheduler::explain_failure(std::string_view command, const Answer& answer) const {
  const std::string_view name = terms().name;
  if (answer.was_not_found()) {
    return {.kind = Failure::Kind::SchedulerMissing,
            .message = fmt::format("{}'s {} was not found, even on the login PATH", name,
                                   before(command, ' ')),
            .remedy = fmt::format("Point SSH_HOST at a login node of {}, put that on the PATH in "
                                  "your shell profile there, or correct SCHEDULER.",
                                  name)};
  }

  return explain_complaint(
      command, answer,
      {.of_denial = {"unauthorized request", "no permission", "permission denied"},
       .remedy_for_denial = "This site does not let you ask that; ask its administrators.",
       .of_silence = {"cannot connect to", "connection refused", "not responding", "is down",
                      "timed out", "communication failure"},
       .server = fmt::format("{} server", name)});
}

}  // namespace cs::scheduler
