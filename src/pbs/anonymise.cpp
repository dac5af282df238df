#include "anonymise.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/scheduler/aliases.h"
#include "cluster_status/text/strings.h"
#include "job_states.h"
#include "job_table.h"
#include "records.h"
#include "sections.h"
#include "values.h"
#include "vnodes.h"

namespace cs::pbs {
namespace {

using scheduler::Capture;
using scheduler::NameKind;

constexpr std::string_view kServerAlias = "server";

// These hold numbers, times and PBS's own words. An attribute that is not named in this file is
// left out.
bool is_harmless(std::string_view name) {
  return starts_with_any(name,
                         {"resources_assigned.", "resources_used.", "max_user_", "array_ind"}) ||
         equals_any(name, {"state",
                           "sharing",
                           "queue_type",
                           "state_count",
                           "enabled",
                           "started",
                           "hasnodes",
                           "from_route_only",
                           "acl_user_enable",
                           "acl_group_enable",
                           "max_running",
                           "max_queuable",
                           "scheduling",
                           "query_other_jobs",
                           "job_history_enable",
                           "pbs_version",
                           "reserve_state",
                           "reserve_start",
                           "reserve_end",
                           "job_state",
                           "substate",
                           "Hold_Types",
                           "Exit_status",
                           "ctime",
                           "stime",
                           "mtime",
                           "obittime",
                           "history_timestamp",
                           "Execution_Time",
                           "estimated.start_time",
                           "run_count",
                           "max_run_subjobs",
                           "array_state_count"});
}

bool is_resource(std::string_view name) {
  return starts_with_any(
      name, {kAvailable, "resources_m", "resources_default.", "default_chunk.", "Resource_List."});
}

// The part of a waiting job's comment that is PBS's own.
std::string_view harmless_comment(std::string_view comment) {
  const WaitCause cause = wait_cause_of({.comment = comment});
  if (cause == WaitCause::UserLimit) return "Not Running: per-user limit reached";
  if (cause == WaitCause::GroupLimit) return "Not Running: limit reached";
  if (cause == WaitCause::Unknown) return "";
  return trim(before(comment, '('));
}

class Anonymiser {
 public:
  Anonymiser(const Capture& original, const Snapshot& snapshot)
      : original_(original), snapshot_(snapshot) {}

  Capture run() {
    Capture result = scheduler::anonymise_common_sections(original_, snapshot_, aliases_);
    const auto keep = [&](const Section& section, std::string_view heading) {
      if (original_.has(section)) {
        result.set(section, records(original_.text(section), heading), {});
      }
    };
    keep(kNodes, kVnodeHeading);
    keep(kQueues, kQueueHeading);
    keep(kServer, kServerHeading);
    keep(kReservations, kReservationHeading);
    keep(kOwnJobs, kJobHeading);
    keep(kEndedJobs, kJobHeading);
    if (original_.has(kQueue)) {
      result.set(kQueue, table(original_.text(kQueue)), {});
    }
    return result;
  }

 private:
  using Replacer = std::string (Anonymiser::*)(std::string_view);

  std::string records(std::string_view text, std::string_view heading) {
    std::string kept;
    RecordReader reader(text, heading);
    for (Record record; reader.read(record);) {
      kept += fmt::format("{}{}\n", heading, record_name(record.name, heading));
      for (const Attribute& attribute : record.attributes) {
        if (const std::string value = value_of(attribute, heading); !value.empty()) {
          kept += fmt::format("    {} = {}\n", attribute.name, value);
        }
      }
      kept += '\n';
    }
    return kept;
  }

  std::string record_name(std::string_view name, std::string_view heading) {
    if (heading == kVnodeHeading) return vnode(name);
    if (heading == kQueueHeading) return queue(name);
    return heading == kServerHeading ? std::string(kServerAlias) : id(name);
  }

  // Empty leaves it out.
  std::string value_of(const Attribute& attribute, std::string_view heading) {
    const auto& [name, value] = attribute;
    if (is_harmless(name)) return std::string(value);
    if (name == "Resource_List.select") return each(value, '+', &Anonymiser::chunk);
    if (is_resource(name)) return resource(after_last(name, '.'), value);
    if (equals_any(name, {"exec_vnode", "estimated.exec_vnode", "resv_nodes"}))
      return each(value, '+', &Anonymiser::vnode_share);
    if (name == "exec_host") return each(value, '+', &Anonymiser::vnode);
    if (equals_any(name, {"jobs", "resv"})) return each(value, ',', &Anonymiser::id);
    if (name == "depend") return each(value, ',', &Anonymiser::dependency);
    if (equals_any(name, {"queue", "route_destinations", "partition"}))
      return each(value, ',', &Anonymiser::queue);
    if (equals_any(name,
                   {"acl_users", "acl_groups", "Authorized_Users", "Reserve_Owner", "Job_Owner"}))
      return each(value, ',', &Anonymiser::person);
    if (starts_with_any(name, {"max_run", "max_queued"}))
      return each(value, ',', &Anonymiser::limit);
    if (name == "Job_Name") return aliases_.alias_of(NameKind::Job, value);
    if (name == "comment" && heading == kJobHeading) return std::string(harmless_comment(value));
    return "";
  }

  std::string each(std::string_view list, char separator, Replacer replace) {
    std::vector<std::string> items = split_list(list, separator);
    for (std::string& item : items) {
      item = (this->*replace)(item);
    }
    return join(items, std::string(1, separator));
  }

  // "n1", "n1[0]" or "n1/0*2".
  std::string vnode(std::string_view name) {
    const size_t end = std::min(name.find_first_of("[/"), name.size());
    return aliases_.alias_of(NameKind::Host, name.substr(0, end)).append(name.substr(end));
  }

  std::string queue(std::string_view name) {
    return aliases_.alias_of(NameKind::MaybePersonal, before(name, '@'));
  }

  std::string id(std::string_view text) {
    return fmt::format("{}.{}", without_server(text), kServerAlias);
  }

  std::string person(std::string_view entry) {
    const std::string_view sign = take_while(entry, [](char c) { return c == '+' || c == '-'; });
    if (entry.starts_with('*')) return fmt::format("{}*", sign);
    return fmt::format("{}{}", sign, aliases_.alias_of(NameKind::User, before(entry, '@')));
  }

  // "[u:alice=4]".
  std::string limit(std::string_view entry) {
    const std::string_view kind = take_until(entry, ':');
    const std::string_view name = take_until(entry, '=');
    return fmt::format("{}:{}={}", kind,
                       name.starts_with("PBS_") ? std::string(name) : person(name), entry);
  }

  std::string dependency(std::string_view condition) {
    const std::string_view kind = take_until(condition, ':');
    return fmt::format("{}:{}", kind, each(condition, ':', &Anonymiser::id));
  }

  // A site's own resource may name a host, a rack or an owner, so only the type of the GPUs and
  // amounts stay. Other values are replaced alike wherever they stand, which keeps queues and nodes
  // together.
  std::string resource(std::string_view name, std::string_view value) {
    if (equals_any(name, {"host", "vnode"})) return vnode(value);
    const bool is_amount =
        parse_size(value) || parse_walltime(value) || equals_any(value, {"True", "False"});
    if (is_amount || name == "place" || name == snapshot_.site.gpu_type_resource)
      return std::string(value);
    return each(value, ',', &Anonymiser::site_word);
  }

  std::string site_word(std::string_view word) {
    return aliases_.alias_of(NameKind::Cluster, word);
  }

  std::string chunk_item(std::string_view item) {
    if (!contains(item, '=')) return std::string(item);
    const std::string_view name = take_until(item, '=');
    return fmt::format("{}={}", name, resource(name, item));
  }

  std::string chunk(std::string_view text) { return each(text, ':', &Anonymiser::chunk_item); }

  // "(n1[0]:ngpus=2" or "n1[1]:ngpus=1)".
  std::string vnode_share(std::string_view text) {
    const std::string_view opening = consume_prefix(text, "(") ? "(" : "";
    const std::string_view closing = consume_suffix(text, ")") ? ")" : "";
    const std::string name = vnode(take_until(text, ':'));
    return fmt::format("{}{}:{}{}", opening, name, chunk(text), closing);
  }

  std::string table(std::string_view text) {
    std::string kept;
    for (const std::string_view line : split_lines(text)) {
      const auto row = read_table_row(line);
      if (!row) continue;
      const std::string_view user =
          may_stand_for(row->user, snapshot_.user) ? std::string_view(snapshot_.user) : row->user;
      kept += fmt::format("{} job {} 0 {} {}\n", id(row->id),
                          aliases_.alias_of(NameKind::User, user), row->letter, queue(row->queue));
    }
    return kept;
  }

  const Capture& original_;
  const Snapshot& snapshot_;
  scheduler::NameAliases aliases_;
};

}  // namespace

Capture anonymise_pbs_capture(const Capture& capture, const Snapshot& snapshot) {
  // The first pass learns everyone's names, which the second then also finds among the queues.
  Anonymiser anonymiser(capture, snapshot);
  anonymiser.run();
  return anonymiser.run();
}

}  // namespace cs::pbs
