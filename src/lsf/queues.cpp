#include "queues.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/unicode.h"
#include "table.h"
#include "times.h"

namespace cs::lsf {
namespace {

constexpr std::string_view kQueueLabel = "QUEUE:";
constexpr std::string_view kGroupColumn = "GROUP_NAME";

/// Works out a list such as "all ~owned/ ~v1" or "a1+2 rack/".
class HostLists {
 public:
  HostLists(std::string_view groups, Snapshot& snapshot)
      : groups_(read_host_groups(groups)), snapshot_(snapshot) {
    for (size_t i = 0; i < snapshot.nodes.size(); ++i) {
      places_.emplace(snapshot.nodes[i].name, i);
    }
  }

  /// By node, whether the list has it. A group that is not known is told of.
  std::vector<bool> members_of(const std::vector<std::string_view>& words, int depth = 0) {
    std::vector<bool> members(snapshot_.nodes.size());
    for (const bool is_exclusion : {false, true}) {
      for (std::string_view word : words) {
        if (consume_prefix(word, "~") == is_exclusion) {
          // A preference or a mark for the first host may follow the name.
          mark(word.substr(0, word.find_first_of("+!")), !is_exclusion, members, depth);
        }
      }
    }
    return members;
  }

 private:
  void mark(std::string_view name, bool value, std::vector<bool>& members, int depth) {
    const bool is_group = consume_suffix(name, "/");
    if (const size_t* place = is_group ? nullptr : find_value(places_, name)) {
      members[*place] = value;
    } else if (equals_any(name, {"all", "others"})) {
      members.assign(members.size(), value);
    } else if (const std::vector<bool>* group = group_named(name, depth)) {
      for (size_t i = 0; i < members.size(); ++i) {
        members[i] = (*group)[i] ? value : members[i];
      }
    } else if (is_group && !std::exchange(has_warned_, true)) {
      snapshot_.warnings.push_back(
          fmt::format("A queue names the group {}, whose hosts bmgroup does not list; QUEUE_NODES "
                      "can give a queue its nodes",
                      excerpt(name)));
    }
  }

  const std::vector<bool>* group_named(std::string_view name, int depth) {
    constexpr int kDeepestGroup = 8;
    // Without -w, a name is cut to this length.
    constexpr size_t kCutName = 12;
    auto group = groups_.find(name);
    if (group == groups_.end()) {
      group = groups_.find(name.substr(0, kCutName));
    }
    if (group == groups_.end() || depth >= kDeepestGroup) return nullptr;

    // It is empty while it is being worked out, so that a group may name itself.
    const auto [known, is_new] = members_.try_emplace(group->first, snapshot_.nodes.size());
    if (is_new) {
      known->second = members_of(group->second, depth + 1);
    }
    return &known->second;
  }

  std::map<std::string_view, std::vector<std::string_view>> groups_;
  Snapshot& snapshot_;
  std::unordered_map<std::string_view, size_t> places_;
  std::map<std::string_view, std::vector<bool>> members_;
  bool has_warned_ = false;
};

/// Reads the output of `bqueues -l` line by line.
class QueueReader {
 public:
  QueueReader(const QueueTexts& texts, Snapshot& snapshot)
      : rest_(texts.queues), hosts_(texts.groups, snapshot), snapshot_(snapshot) {
    if (texts.own_queues) {
      own_queues_ = split_words(says_there_is_none(*texts.own_queues) ? "" : *texts.own_queues);
    }
  }

  void run() {
    while (!rest_.empty()) {
      const std::string_view line = take_line(rest_);
      std::string_view value = line;
      const std::string_view label = take_word(value);
      if (line.starts_with(kQueueLabel)) {
        begin_queue(take_word(value));
      } else if (!snapshot_.partitions.empty() && label != "--") {
        read_line(line, label, value);
      }
    }
  }

 private:
  Partition& queue() { return snapshot_.partitions.back(); }

  void begin_queue(std::string_view name) {
    snapshot_.partitions.push_back({.name = std::string(name),
                                    .refuses_user = own_queues_ && !contains(*own_queues_, name),
                                    .defaults = {.mem_per_task = 0}});
    is_in_defaults_ = false;
    has_hosts_ = false;
  }

  void read_line(std::string_view line, std::string_view label, std::string_view value) {
    if (label == "PRIO") {
      read_status(line, take_line(rest_));
    } else if (trim(line).ends_with("LIMITS:")) {
      is_in_defaults_ = label == "DEFAULT";
    } else if (label == "USERS:" && !own_queues_) {
      // Who is in a group of users is not known, so no such queue is promised.
      const std::vector<std::string> users = split_words(value);
      queue().refuses_user = !contains(users, "all") && !contains(users, snapshot_.user);
    } else if (label == "HOSTS:" && !std::exchange(has_hosts_, true)) {
      read_hosts(value);
    } else if (const size_t column = line.find("RUNLIMIT");
               column != std::string_view::npos && !contains(line, ':')) {
      read_run_limit(before(rest_, '\n'), column);
    }
  }

  // Its figures count slots.
  void read_status(std::string_view heading, std::string_view row) {
    const std::string text = fmt::format("{}\n{}", trim(heading), trim(row));
    Table table(text, "PRIO");
    if (!table.next_row()) return;
    const auto count = [&](std::string_view column) {
      return parse_count(table.cell(table.column(column)));
    };
    queue().open = table.cell(table.column("STATUS")) == "Open:Active";
    if (const auto most = count("JL/U")) {
      add_slot_limit(Limit::Scope::PerUser, LimitHolder::Kind::UserInPartition, *most, 0);
    }
    if (const auto most = count("MAX")) {
      add_slot_limit(Limit::Scope::Group, LimitHolder::Kind::Partition, *most,
                     count("RUN").value_or(0));
    }
  }

  void add_slot_limit(Limit::Scope scope, LimitHolder::Kind kind, int64_t cap, int64_t used) {
    queue().limits.push_back({.scope = scope,
                              .resource = resource::kCpu,
                              .cap = cap,
                              .used = used,
                              .holder = {.kind = kind, .partition = queue().name}});
  }

  // The value stands under its name, perhaps beside those of other limits.
  void read_run_limit(std::string_view values, size_t column) {
    values.remove_prefix(std::min(column, values.size()));
    const auto limit = parse_minutes(take_word(values));
    if (take_word(values) == "min") {
      (is_in_defaults_ ? queue().default_time : queue().max_time) = limit;
    }
  }

  void read_hosts(std::string_view list) {
    std::vector<std::string_view> words;
    for (std::string_view word = take_word(list); !word.empty(); word = take_word(list)) {
      words.push_back(word);
    }
    const std::vector<bool> members = hosts_.members_of(words);
    for (size_t i = 0; i < members.size(); ++i) {
      if (members[i]) {
        snapshot_.nodes[i].partitions.push_back(snapshot_.partitions.size() - 1);
      }
    }
  }

  std::string_view rest_;
  HostLists hosts_;
  Snapshot& snapshot_;
  std::optional<std::vector<std::string>> own_queues_;
  // Of the queue that is being read.
  bool is_in_defaults_ = false;
  bool has_hosts_ = false;
};

}  // namespace

void add_queues(const QueueTexts& texts, Snapshot& snapshot) { QueueReader(texts, snapshot).run(); }

std::map<std::string_view, std::vector<std::string_view>> read_host_groups(std::string_view text) {
  std::map<std::string_view, std::vector<std::string_view>> groups;
  Table table(text, kGroupColumn);
  while (table.next_row()) {
    const std::vector<std::string_view>& cells = table.cells();
    const auto end =
        std::ranges::find_if(cells.begin() + 1, cells.end(),
                             [](std::string_view cell) { return cell.starts_with('('); });
    std::vector<std::string_view>& members = groups[cells.front()];
    members.insert(members.end(), cells.begin() + 1, end);
  }
  return groups;
}

bool lists_queues(std::string_view text) { return without_notices(text).starts_with(kQueueLabel); }

bool lists_groups(std::string_view text) {
  return without_notices(text).empty() || says_there_is_none(text) ||
         Table(text, kGroupColumn).has_columns({"HOSTS"});
}

bool lists_queue_names(std::string_view text) {
  return says_there_is_none(text) || !contains(trim(before(without_notices(text), '\n')), ' ');
}

}  // namespace cs::lsf
