#include "cluster_status/scheduler/scheduler.h"

#include <fmt/format.h>

#include "cluster_status/scheduler/file_answers.h"
#include "cluster_status/text/collections.h"
#include "embedded.h"

namespace cs::scheduler {

std::vector<Section> sections_about(const Scheduler& scheduler, Topic topic) {
  std::vector<Section> sections;
  for (const Section& section : scheduler.sections()) {
    if (section.topic == topic) {
      sections.push_back(section);
    }
  }
  return sections;
}

std::string script_for(const Scheduler& scheduler, const Query& query, std::string_view marker) {
  const std::string budget = std::to_string(query.budget.count());
  Script script;
  script.set_variable("MARKER", marker);
  script.set_variable("BUDGET", budget);
  script.define(embedded::kFrameSh);
  script.call({"open_reply"});
  if (!query.detection.empty()) {
    script.define(embedded::kProfileSh);
    script.define(query.detection);
    script.call({"detect_scheduler", std::string(scheduler.key())});
  }
  scheduler.add_commands(query, script);
  for (const ExtraCommand& extra : query.extras) {
    std::vector<std::string> words{"ask", extra.name, budget};
    append(words, extra.argv);
    script.call(words);
  }
  add_file_commands(query, script);
  script.call({"close_reply"});

  // All is one function, so that a script that is cut short on its way runs nothing, and no command
  // can eat the rest of it.
  return fmt::format("main() {{\n{}}}\nmain </dev/null\n", script.text());
}

}  // namespace cs::scheduler
