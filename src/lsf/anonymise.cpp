#include "anonymise.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/aliases.h"
#include "cluster_status/text/json.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "job_records.h"
#include "job_states.h"
#include "queues.h"
#include "sections.h"
#include "table.h"

namespace cs::lsf {
namespace {

using scheduler::Capture;
using scheduler::NameKind;

// The first reason, without its details, which may name hosts and limits.
std::string harmless_reason(std::string_view reasons) {
  return std::string(reasons.substr(0, reasons.find_first_of(";:<(")));
}

class Anonymiser {
 public:
  Anonymiser(const Capture& original, const Snapshot& snapshot)
      : original_(original), snapshot_(snapshot) {}

  Capture run() {
    Capture result = scheduler::anonymise_common_sections(original_, snapshot_, aliases_);
    const auto keep = [&](const Section& section,
                          std::string (Anonymiser::*replace)(std::string_view)) {
      if (original_.has(section)) {
        result.set(section, (this->*replace)(without_notices(original_.text(section))), {});
      }
    };
    keep(kHosts, &Anonymiser::host_table);
    keep(kGpus, &Anonymiser::host_table);
    keep(kGpuLoad, &Anonymiser::host_table);
    keep(kGroups, &Anonymiser::groups);
    keep(kQueue, &Anonymiser::job_rows);
    keep(kOwnJobs, &Anonymiser::jobs);
    keep(kQueues, &Anonymiser::queues);
    keep(kOwnQueues, &Anonymiser::queue_names);
    if (original_.has(kVersion)) {
      result.set(kVersion, fmt::format("{}\n", before(original_.text(kVersion), '\n')), {});
    }
    return result;
  }

 private:
  std::string queue(std::string_view name) {
    return aliases_.alias_of(NameKind::MaybePersonal, name);
  }

  // A word of a list, such as "~rack/", "a1+2" or "4*a1".
  std::string list_word(NameKind kind, std::string_view word) {
    const size_t start = word.starts_with('~') ? 1 : word.find('*') + 1;
    const size_t end = std::min(word.find_first_of("/+!", start), word.size());
    const std::string_view name = word.substr(start, end - start);
    if (equals_any(name, {"all", "others", "none", "-"})) return std::string(word);
    return fmt::format("{}{}{}", word.substr(0, start), aliases_.alias_of(kind, name),
                       word.substr(end));
  }

  std::string list(NameKind kind, std::string_view text, char separator = ' ') {
    std::vector<std::string> words = split_list(text, separator);
    for (std::string& word : words) {
      word = list_word(kind, word);
    }
    return join(words, std::string(1, separator));
  }

  std::string host_table(std::string_view text) {
    if (says_there_is_none(text)) return std::string(text);
    std::string kept;
    for (std::string_view line : split_lines(text)) {
      const std::string_view first = take_until(line, ' ');
      kept += fmt::format(
          "{} {}\n",
          first == "HOST_NAME" ? std::string(first) : aliases_.alias_of(NameKind::Host, first),
          line);
    }
    return kept;
  }

  std::string groups(std::string_view text) {
    std::string kept = "GROUP_NAME HOSTS\n";
    for (const auto& [name, members] : read_host_groups(text)) {
      kept += aliases_.alias_of(NameKind::Host, name);
      for (const std::string_view member : members) {
        kept += " " + list_word(NameKind::Host, member);
      }
      kept += '\n';
    }
    return kept;
  }

  // Descriptions, shares, commands and the like are left out.
  std::string queues(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      std::string_view value = line;
      const std::string_view label = take_word(value);
      if (label == "QUEUE:") {
        kept += fmt::format("\nQUEUE: {}\n", queue(trim(value)));
      } else if (label == "USERS:" || label == "HOSTS:") {
        kept += fmt::format("{} {}\n", label,
                            list(label == "USERS:" ? NameKind::User : NameKind::Host, value));
      } else if (equals_any(trim(line), {"DEFAULT LIMITS:", "MAXIMUM LIMITS:"})) {
        kept += fmt::format("{}\n", line);
      } else if (label == "PRIO" || (label.ends_with("LIMIT") && !contains(line, ':'))) {
        kept += fmt::format("{}\n{}\n", line, without_host_names(take_line(text)));
      }
    }
    return kept;
  }

  // A limit may be "60.0 min of HOST". The columns stay where they are.
  static std::string without_host_names(std::string_view values) {
    std::string kept(values);
    for (size_t at = kept.find(" of "); at != std::string::npos; at = kept.find(" of ", at)) {
      const size_t length = std::min(kept.find(' ', at + 4), kept.size()) - at;
      kept.replace(at, length, length, ' ');
    }
    return kept;
  }

  std::string queue_names(std::string_view text) {
    std::string kept;
    for (const std::string& name : split_words(says_there_is_none(text) ? "" : text)) {
      kept += queue(name) + '\n';
    }
    return kept;
  }

  std::string job_rows(std::string_view text) {
    std::string kept;
    for (std::string_view row : split_lines(text)) {
      const std::string name = queue(take_until(row, '|'));
      const std::string_view stat = take_until(row, '|');
      if (!state_of(stat)) continue;
      const std::string user = aliases_.alias_of(NameKind::User, take_until(row, '|'));
      kept += fmt::format("{}|{}|{}|{}\n", name, stat, user, row);
    }
    return kept;
  }

  std::string field(std::string_view name, std::string_view value) {
    if (name == "JOB_NAME") {
      const size_t index_at =
          value.ends_with(']') ? std::min(value.rfind('['), value.size()) : value.size();
      const std::string_view index = value.substr(index_at);
      const bool is_index = parse_count(task_list_of(index)).has_value();
      return aliases_.alias_of(NameKind::Job, value.substr(0, index_at))
          .append(is_index ? index : "");
    }
    if (name == "QUEUE") return queue(value);
    if (name == "USER") return aliases_.alias_of(NameKind::User, value);
    if (name == "EXEC_HOST") return list(NameKind::Host, value, ':');
    if (name == "PEND_REASON") return harmless_reason(value);
    if (name == "EXIT_REASON") return std::string(before(value, ':'));
    if (name == "RUNTIMELIMIT") return std::string(before(value, '/'));
    const bool is_harmless =
        name.ends_with("_TIME") ||
        equals_any(name, {"JOBID", "JOBINDEX", "STAT", "GPU_NUM", "EXIT_CODE"});
    return is_harmless ? std::string(value) : "";
  }

  std::string jobs(std::string_view text) {
    ordered_json records = ordered_json::array();
    for (JobRecords listed(text); listed.next();) {
      ordered_json kept = ordered_json::object();
      for (const auto& [name, value] : listed.fields()) {
        kept[std::string(name)] = field(name, value);
      }
      records.push_back(std::move(kept));
    }
    return to_json_line({{"COMMAND", "bjobs"}, {"JOBS", records.size()}, {"RECORDS", records}}, 2);
  }

  const Capture& original_;
  const Snapshot& snapshot_;
  scheduler::NameAliases aliases_;
};

}  // namespace

Capture anonymise_lsf_capture(const Capture& capture, const Snapshot& snapshot) {
  // The first pass learns everyone's names, which the second then also finds among the queues.
  Anonymiser anonymiser(capture, snapshot);
  anonymiser.run();
  return anonymiser.run();
}

}  // namespace cs::lsf
