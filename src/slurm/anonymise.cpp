#include "anonymise.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "aliases.h"
#include "cluster_status/model/job.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/snapshot_parts.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "queue_row.h"
#include "sacct.h"
#include "sections.h"
#include "site.h"
#include "squeue.h"

namespace cs::slurm {
namespace {

using scheduler::Capture;

struct PrivateField {
  std::string_view name;
  NameKind kind;
};

// scontrol's keys. Any other is harmless.
constexpr auto kPrivateKeys = std::to_array<PrivateField>({
    {"Users", NameKind::User},
    {"UserName", NameKind::User},
    {"Owner", NameKind::User},
    {"Account", NameKind::Account},
    {"Accounts", NameKind::Account},
    {"ParentAccount", NameKind::Account},
    {"AllowAccounts", NameKind::Account},
    {"DenyAccounts", NameKind::Account},
    {"Groups", NameKind::Group},
    {"AllowGroups", NameKind::Group},
    {"MCS_label", NameKind::Group},
    {"NodeName", NameKind::Host},
    {"NodeHostName", NameKind::Host},
    {"Nodes", NameKind::Host},
    {"ReservationName", NameKind::Reservation},
    {"ClusterName", NameKind::Cluster},
    {"PartitionName", NameKind::MaybePersonal},
    {"Partition", NameKind::MaybePersonal},
    {"Partitions", NameKind::MaybePersonal},
    {"AllowedPartitions", NameKind::MaybePersonal},
    {"Alternate", NameKind::MaybePersonal},
    {"QoS", NameKind::MaybePersonal},
    {"QOS", NameKind::MaybePersonal},
    {"AllowQos", NameKind::MaybePersonal},
    {"DenyQos", NameKind::MaybePersonal},
    {"NodeAddr", NameKind::Dropped},
    {"BcastAddr", NameKind::Dropped},
    {"AllocNodes", NameKind::Dropped},
    {"NodeSets", NameKind::Dropped},
    {"Lineage", NameKind::Dropped},
    {"InstanceId", NameKind::Dropped},
    {"Topology", NameKind::Dropped},
    {"BurstBuffer", NameKind::Dropped},
});

// squeue's and sacct's columns. Any other is harmless.
constexpr auto kPrivateColumns = std::to_array<PrivateField>({
    {"User", NameKind::User},
    {"UserName", NameKind::User},
    {"Group", NameKind::Group},
    {"GroupName", NameKind::Group},
    {"Account", NameKind::Account},
    {"NodeList", NameKind::Host},
    {"SchedNodes", NameKind::Host},
    {"Reservation", NameKind::Reservation},
    {"Reason", NameKind::WaitReason},
    {"Partition", NameKind::MaybePersonal},
    {"QOS", NameKind::MaybePersonal},
    {"StdOut", NameKind::Dropped},
    {"WorkDir", NameKind::Dropped},
    {"Command", NameKind::Dropped},
});

NameKind kind_in(std::span<const PrivateField> fields, std::string_view name) {
  const PrivateField* field = find_by_name(fields, name);
  return field == nullptr ? NameKind::Harmless : field->kind;
}

std::vector<NameKind> kinds_of_columns(const std::vector<std::string>& columns) {
  std::vector<NameKind> kinds;
  kinds.reserve(columns.size());
  for (const std::string& column : columns) {
    kinds.push_back(kind_in(kPrivateColumns, column));
  }
  return kinds;
}

// The first is the QOS's name, and the eleventh lists those that it preempts.
std::vector<NameKind> kinds_of_qos_columns() {
  constexpr size_t kUpToPreempt = 11;
  std::vector<NameKind> kinds(kUpToPreempt, NameKind::Harmless);
  kinds.front() = NameKind::MaybePersonal;
  kinds.back() = NameKind::MaybePersonal;
  return kinds;
}

class Anonymiser {
 public:
  Anonymiser(const Capture& original, const Snapshot& snapshot)
      : original_(original), snapshot_(snapshot) {}

  Capture run() {
    using enum NameKind;
    Capture result;
    const auto keep = [&](const Section& section, std::string text) {
      if (!text.empty() || original_.has(section)) {
        result.set(section, std::move(text), {});
      }
    };
    const auto keep_table = [&](const Section& section, char separator,
                                const std::vector<NameKind>& kinds) {
      keep(section, table(original_.text(section), separator, kinds));
    };

    keep(kIdentity, identity());
    keep(kClock, std::string(original_.text(kClock)));
    for (const Section& section : {kNodes, kPartitions, kAllPartitions, kReservations}) {
      keep(section, keyed_text(original_.text(section)));
    }
    std::string_view jobs_at_limits = original_.text(kLimits);
    std::string limits = keyed_text(take_until(jobs_at_limits, kRecordSeparator));
    keep(kConfig, without_other_settings(original_.text(kConfig)));

    keep_table(kQueue, '|', kinds_of_columns(queue_columns()));
    keep_table(kMockPlans, '|',
               {MaybePersonal, Harmless, Harmless, Harmless, Harmless, Harmless, Host, WaitReason});
    keep_table(kFairShares, '|', {Account, User});
    keep_table(kAssociations, '|', {Cluster, Account, MaybePersonal, MaybePersonal, MaybePersonal});
    keep_table(kQos, '|', kinds_of_qos_columns());
    keep_table(scheduler::kNodeGpus, ',', {Host});
    keep_table(scheduler::kJobGpus, '@', {Harmless, Host});
    keep(scheduler::kAgents, agent_lines(original_.text(scheduler::kAgents)));

    keep(kOwnJobs, job_records(original_.text(kOwnJobs), own_jobs_columns(), kRecordSeparator));
    if (!jobs_at_limits.empty()) {
      limits +=
          kRecordSeparator + job_records(jobs_at_limits, own_jobs_columns(), kRecordSeparator);
    }
    keep(kLimits, std::move(limits));
    keep(kEndedJobs, job_records(original_.text(kEndedJobs), accounting_columns(), '\n'));
    if (std::string jobs = mock_jobs(); !jobs.empty()) {
      keep(kMockJobs, std::move(jobs));
    }
    return result;
  }

 private:
  std::string identity() {
    const std::string user = aliases_.alias_of(NameKind::User, snapshot_.user);
    const std::string groups = aliases_.replace_in(NameKind::Group, join(snapshot_.groups, ","));
    return fmt::format("user={}\ngroups={}\nversion={}\n", user, replace_all(groups, ",", " "),
                       scheduler::identity_value(original_.text(kIdentity), "version"));
  }

  // Only Key=Value words survive, and only in the lines that we read.
  std::string keyed_text(std::string_view text) {
    std::string kept;
    bool in_comment = false;
    for (const std::string_view line : split_lines(text)) {
      const bool opens_record = starts_with_any(
          line, {"NodeName=", "PartitionName=", "ReservationName=", "ClusterName=", "QOS="});
      // A comment may go on with a line that begins like a node.
      const bool only_looks_so =
          in_comment && line.starts_with("NodeName=") && !contains(line, " CoresPerSocket=");
      if (opens_record && !only_looks_so) {
        in_comment = false;
      }
      if (in_comment || (!opens_record && !line.starts_with(' '))) continue;

      in_comment = contains_any(line, {" Comment=", " Extra="});
      if (!opens_record) {
        kept += "  ";
      }
      kept += keyed_line(line) + "\n";
    }
    return kept;
  }

  std::string keyed_line(std::string_view line) {
    std::vector<std::string> kept;
    // A QOS lists its accounts and then its users, each as NAME={...}.
    NameKind listed = NameKind::Account;
    for (const std::string& word : split_words(line)) {
      std::string_view value = word;
      const std::string_view key = take_until(value, '=');
      if (key == "Reason") {
        kept.emplace_back("Reason=removed");
      }
      // Free text runs to the end of the line, except for an association's comment.
      if (key == "Reason" || key == "Extra" ||
          (key == "Comment" && !line.starts_with("ClusterName="))) {
        break;
      }

      if (word == "User") {
        listed = NameKind::User;
      }
      if (word == "User" || word == "Account") {
        kept.push_back(word + " Limits");
      }
      const NameKind kind = kind_in(kPrivateKeys, key);
      if (!contains(word, '=') || key == "Limits" || key == "Comment" ||
          kind == NameKind::Dropped) {
        continue;
      }

      if (!value.starts_with('{')) {
        kept.push_back(fmt::format("{}={}", key, aliases_.replace_in(kind, value)));
      } else if (listed == NameKind::User && parse_int(key)) {
        kept.push_back(fmt::format("{}={}", aliases_.alias_of_id(key), value));
      } else {
        kept.push_back(fmt::format("{}={}", aliases_.replace_in(listed, key), value));
      }
    }
    return join(kept, " ");
  }

  // Cells past the last of `kinds` are harmless.
  std::string table_row(std::string_view row, char separator, const std::vector<NameKind>& kinds) {
    std::vector<std::string> cells;
    for (const std::string_view cell : split(row, separator)) {
      const NameKind kind = cells.size() < kinds.size() ? kinds[cells.size()] : NameKind::Harmless;
      cells.push_back(aliases_.replace_in(kind, cell));
    }
    return join(cells, std::string(1, separator)) + "\n";
  }

  std::string table(std::string_view text, char separator, const std::vector<NameKind>& kinds) {
    std::string kept;
    for (const std::string_view line : split_lines(text)) {
      if (contains(line, separator) || contains(line, ',')) {
        kept += table_row(line, separator, kinds);
      }
    }
    return kept;
  }

  std::string agent_lines(std::string_view text) {
    std::string kept;
    for (const std::string_view line : split_lines(text)) {
      const NameKind second = line.starts_with("node") ? NameKind::Host : NameKind::Harmless;
      kept += table_row(line, '\t', {NameKind::Harmless, second});
    }
    return kept;
  }

  // The last column is the job's name. It becomes one alias, and whatever follows it goes.
  std::string job_record(std::string_view record, const std::vector<std::string>& columns) {
    std::string kept;
    for (size_t i = 0; i + 1 < columns.size(); ++i) {
      const std::string_view cell = take_until(record, kFieldSeparator);
      kept += aliases_.replace_in(kind_in(kPrivateColumns, columns[i]), cell) + kFieldSeparator;
    }
    return kept + aliases_.alias_of(NameKind::Job, before(record, kFieldSeparator));
  }

  std::string job_records(std::string_view text, const std::vector<std::string>& columns,
                          char terminator) {
    std::string kept;
    while (!text.empty()) {
      const std::string_view record = take_until(text, terminator);
      const bool is_whole = std::ranges::count(record, kFieldSeparator) + 1 >= std::ssize(columns);
      if (is_whole) {
        kept += job_record(record, columns) + terminator;
      }
    }
    return kept;
  }

  std::string mock_jobs() {
    std::string lines;
    for (const Job& job : snapshot_.jobs) {
      if (job.state != JobState::Running) continue;
      const std::string name = aliases_.alias_of(NameKind::Job, job.name);
      const std::string partition = aliases_.replace_in(NameKind::MaybePersonal, job.partition);
      const std::string nodes = aliases_.replace_in(NameKind::Host, job.nodes);
      lines += fmt::format("{}|{}|{}|{}|{}|{}|{}\n", job.id, name, partition, job.elapsed_text,
                           job.limit_text, nodes, job.gres_text);
    }
    return lines;
  }

  const Capture& original_;
  const Snapshot& snapshot_;
  Aliases aliases_;
};

}  // namespace

Capture anonymise_slurm_capture(const Capture& capture, const Snapshot& snapshot) {
  // The first pass learns everyone's names, which the second then also finds among the partitions
  // and QOS.
  Anonymiser anonymiser(capture, snapshot);
  anonymiser.run();
  return anonymiser.run();
}

}  // namespace cs::slurm
