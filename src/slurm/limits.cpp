#include "limits.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "fields.h"

namespace cs::slurm {
namespace {

using Scope = Limit::Scope;
using Measure = Limit::Measure;

constexpr int kDeepestAccount = 32;

/// Adds one holder's limits to a list. Each is written "CAP(USED)", and a cap of N, or none at all,
/// is no limit.
struct LimitReader {
  std::vector<Limit>& limits;
  LimitHolder holder;
  /// Whose jobs count toward them. Empty for all.
  std::vector<std::string> accounts;

  void add(Scope scope, Measure measure, std::string_view text,
           std::string_view resource_name = "") const {
    constexpr int64_t kMostUsed = int64_t{1} << 50;
    const std::string_view cap_text = take_until(text, '(');
    const auto cap =
        resource_name == resource::kMemory ? parse_mebibytes(cap_text) : parse_count(cap_text);
    if (!cap) return;
    limits.push_back({.scope = scope,
                      .measure = measure,
                      .resource = std::string(resource_name),
                      .cap = *cap,
                      .used = std::min(parse_int(before(text, ')')).value_or(0), kMostUsed),
                      .accounts = accounts,
                      .holder = holder});
  }

  void add_each_resource(Scope scope, std::string_view list) const {
    while (!list.empty()) {
      std::string_view value = take_until(list, ',');
      const std::string_view name = resource_name(take_until(value, '='));
      // We cannot tell how much of these a job takes.
      if (!equals_any(name, {"billing", "energy", "vmem", "pages"})) {
        add(scope, Measure::Resource, value, name);
      }
    }
  }

  void add_shared(Scope scope, std::string_view jobs, std::string_view submitted,
                  std::string_view resources) const {
    add(scope, Measure::RunningJobs, jobs);
    add(scope, Measure::SubmittedJobs, submitted);
    add_each_resource(scope, resources);
  }

  void add_group_limits(const Record& record) const {
    add_shared(Scope::Group, record["GrpJobs"], record["GrpSubmitJobs"], record["GrpTRES"]);
    add_each_resource(Scope::Budget, record["GrpTRESMins"]);
    add_each_resource(Scope::RunMinutes, record["GrpTRESRunMins"]);
  }

  void add_job_limits(const Record& record) const {
    add(Scope::PerJob, Measure::WallMinutes, record["MaxWallPJ"]);
    add_each_resource(Scope::PerJob, record["MaxTRESPJ"]);
    add_each_resource(Scope::PerNode, record["MaxTRESPN"]);
    add_each_resource(Scope::MinPerJob, record["MinTRESPJ"]);
    add_each_resource(Scope::JobMinutes, record["MaxTRESMinsPJ"]);
  }
};

LimitReader reader_for_user_in(Qos& qos) {
  return {.limits = qos.limits, .holder = {.kind = LimitHolder::Kind::UserInQos, .qos = qos.name}};
}

LimitReader reader_for_account_in(Qos& qos, const std::string& account) {
  return {.limits = qos.limits,
          .holder = {.kind = LimitHolder::Kind::AccountInQos, .account = account, .qos = qos.name},
          .accounts = {account}};
}

// An account's own record is the one without a user.
std::optional<Record> record_of_account(const std::vector<std::string_view>& entries,
                                        std::string_view account) {
  for (const std::string_view entry : entries) {
    const Record record(entry);
    if (record["Account"] == account && record["UserName"].empty()) return record;
  }
  return std::nullopt;
}

Association read_association(const Record& record, const std::vector<std::string_view>& all_entries,
                             const Site& site) {
  const std::string own_account(record["Account"]);
  Association association{.account = own_account,
                          .partition = std::string(record["Partition"]),
                          .is_default = record["DefAssoc"] == "Yes",
                          .known_as = {own_account}};

  LimitReader reader{.limits = association.limits,
                     .holder = {.kind = LimitHolder::Kind::UserInAccount, .account = own_account},
                     .accounts = {own_account}};
  reader.add_group_limits(record);
  reader.add_job_limits(record);
  reader.add_shared(Scope::PerUser, record["MaxJobs"], record["MaxSubmitJobs"], record["MaxTRES"]);

  std::string_view account = own_account;
  for (int depth = 0; depth < kDeepestAccount && !account.empty(); ++depth) {
    const auto above = record_of_account(all_entries, account);
    if (!above) break;
    reader.holder = {.kind = LimitHolder::Kind::Account, .account = std::string(account)};
    reader.add_group_limits(*above);
    if (site.nested_accounts) {
      add_unique(association.known_as, account);
    }
    account = before((*above)["ParentAccount"], '(');
  }
  return association;
}

// The part of a QOS's record that is about one user or account: "NAME={...}" or "NAME(ID)={...}".
std::string_view block_about(std::string_view text, std::string_view name) {
  for (const std::string_view opener : {"={", "("}) {
    const size_t at = text.find(fmt::format(" {}{}", name, opener));
    if (at != std::string_view::npos) return before(text.substr(at), '}');
  }
  return {};
}

Qos read_qos(std::string_view entry, std::string_view uid, const Snapshot& snapshot) {
  const size_t accounts_at = std::min(entry.find("Account Limits"), entry.size());
  const size_t users_at = std::min(entry.find("User Limits"), entry.size());
  const Record record(entry.substr(0, accounts_at));
  Qos qos{.name = std::string(before(record["QOS"], '('))};

  const LimitReader reader{.limits = qos.limits,
                           .holder = {.kind = LimitHolder::Kind::Qos, .qos = qos.name}};
  reader.add_group_limits(record);
  reader.add_job_limits(record);

  // Some versions list a user by name, and others by number.
  const std::string_view users_text = entry.substr(users_at);
  const Record user(
      first_non_empty({block_about(users_text, snapshot.user), block_about(users_text, uid)}));
  reader_for_user_in(qos).add_shared(Scope::PerUser, user["MaxJobsPU"], user["MaxSubmitJobsPU"],
                                     user["MaxTRESPU"]);

  std::vector<std::string> own_accounts;
  for (const Association& association : snapshot.associations) {
    add_unique(own_accounts, association.account);
  }
  const std::string_view accounts_text = entry.substr(accounts_at, users_at - accounts_at);
  for (const std::string& name : own_accounts) {
    const Record account(block_about(accounts_text, name));
    reader_for_account_in(qos, name).add_shared(Scope::PerAccount, account["MaxJobsPA"],
                                                account["MaxSubmitJobsPA"], account["MaxTRESPA"]);
  }
  return qos;
}

// Takes the next three cells: resources, running jobs and submitted jobs.
struct SharedCaps {
  explicit SharedCaps(std::string_view& row)
      : resources(take_until(row, '|')),
        jobs(take_until(row, '|')),
        submitted(take_until(row, '|')) {}

  void add_if_missing(const LimitReader& reader, Scope scope) const {
    const bool known = std::ranges::any_of(reader.limits, [&](const Limit& limit) {
      return limit.scope == scope && limit.accounts == reader.accounts;
    });
    if (!known) {
      reader.add_shared(scope, jobs, submitted, resources);
    }
  }

  std::string_view resources;
  std::string_view jobs;
  std::string_view submitted;
};

// assoc_mgr shows a QOS's caps for a user or an account only once they have used it. sacctmgr
// always does.
void complete_qos(std::string_view row, Snapshot& snapshot) {
  constexpr int kQosColumns = 8;
  if (std::ranges::count(row, '|') + 1 < kQosColumns) return;
  const std::string_view name = take_until(row, '|');
  const std::string_view flags = take_until(row, '|');
  const SharedCaps per_user(row);
  const SharedCaps per_account(row);

  Qos* qos = find_by_name(snapshot.qos, name);
  if (qos == nullptr) {
    qos = &snapshot.qos.emplace_back(Qos{.name = std::string(name)});
  }
  qos->overrides_partition_qos = contains(flags, "OverPartQOS");
  qos->overrides_partition_time = contains(flags, "PartitionTimeLimit");
  qos->needs_reservation = contains(flags, "RequiresReservation");
  per_user.add_if_missing(reader_for_user_in(*qos), Scope::PerUser);
  for (const Association& association : snapshot.associations) {
    per_account.add_if_missing(reader_for_account_in(*qos, association.account), Scope::PerAccount);
  }
}

// Only sacctmgr tells which QOS an association may use.
void complete_association(std::string_view row, std::string_view cluster, Snapshot& snapshot) {
  constexpr int kAssociationColumns = 5;
  if (std::ranges::count(row, '|') + 1 < kAssociationColumns || take_until(row, '|') != cluster) {
    return;
  }
  const std::string_view account = take_until(row, '|');
  const std::string_view partition = take_until(row, '|');
  const std::vector<std::string> qos = split_list(take_until(row, '|'));
  std::string_view default_qos = take_until(row, '|');
  if (default_qos.empty()) {
    default_qos = qos.size() == 1 ? std::string_view(qos.front()) : "normal";
  }

  for (Association& association : snapshot.associations) {
    if (association.account == account && association.partition == partition &&
        association.qos.empty()) {
      association.qos = qos;
      association.default_qos = default_qos;
    }
  }
}

}  // namespace

void read_limits(const LimitsText& text, Snapshot& snapshot) {
  const size_t qos_at = std::min(text.assoc_mgr.find("\nQOS="), text.assoc_mgr.size());
  const auto entries = split_records(text.assoc_mgr.substr(0, qos_at), "ClusterName=");

  std::string_view uid;
  std::string_view cluster;
  for (const std::string_view entry : entries) {
    const Record record(entry);
    // It reads "NAME(UID)".
    std::string_view user = record["UserName"];
    if (take_until(user, '(') != snapshot.user || snapshot.user.empty()) continue;
    uid = before(user, ')');
    cluster = record["ClusterName"];
    snapshot.associations.push_back(read_association(record, entries, snapshot.site));
  }
  for (const std::string_view entry : split_records(text.assoc_mgr.substr(qos_at), "QOS=")) {
    snapshot.qos.push_back(read_qos(entry, uid, snapshot));
  }

  for (const std::string_view row : split_lines(text.associations)) {
    complete_association(row, cluster, snapshot);
  }
  for (const std::string_view row : split_lines(text.qos)) {
    complete_qos(row, snapshot);
  }
}

}  // namespace cs::slurm
