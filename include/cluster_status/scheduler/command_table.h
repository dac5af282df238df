// Asking a scheduler whose sections are one command each, as those of PBS and LSF are.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "cluster_status/model/failure.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/scheduler.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/scheduler/section.h"

namespace cs::scheduler {

struct SectionCommand {
  Section section;
  /// As a message names it.
  std::string_view command;
  /// The shell function that answers it. Empty where that of the section before does.
  std::string_view function;
  /// Whether the text has the form that its reader knows.
  bool (*is_readable)(std::string_view text) = nullptr;
};

/// A scheduler that is asked by such a table.
class TableScheduler : public Scheduler {
 public:
  Failure check_reply(const Query& query, const Reply& reply) const override;
  bool keep_answer(const Section& section, const Answer& answer, sys_milliseconds read_at,
                   Capture& capture) const override;
  std::optional<std::string_view> command_if_unreadable(const Section& section,
                                                        std::string_view text) const override;

 protected:
  /// In the order in which they run, the nodes first.
  virtual std::span<const SectionCommand> commands() const = 0;
  /// What to keep of an answer. Nothing where its command has failed.
  virtual std::optional<os::SharedText> text_of(const Answer& answer) const;

  /// Adds the functions of session.sh, and a call that finds `program`. `variables` are the names,
  /// with spaces between them, of those that a login profile sets for it.
  static void add_session(const Query& query, std::string_view program, std::string_view variables,
                          Script& script);
  /// Adds the calls that tell who the user is, and answer the query's sections.
  void add_calls(const Query& query, Script& script) const;

 private:
  Failure explain_failure(std::string_view command, const Answer& answer) const;
};

}  // namespace cs::scheduler
