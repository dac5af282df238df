#include "limits.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/model/resources.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/numbers.h"
#include "cluster_status/text/strings.h"
#include "cluster_status/text/time.h"
#include "fields.h"
#include "site.h"

namespace cs::slurm {
namespace {

using Scope = Limit::Scope;
using Measure = Limit::Measure;

constexpr int kDeepestAccount = 32;
constexpr int64_t kLargestLimit = int64_t{1} << 50;

// The minutes of GrpWall have a fraction.
int64_t read_use(std::string_view text) {
  return std::clamp<int64_t>(parse_int(before(text, '.')).value_or(0), 0, kLargestLimit);
}

// The use of one resource in a list such as "cpu=N(8),gres/gpu=4(2)".
int64_t use_in(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    std::string_view value = take_until(list, ',');
    if (resource_name(take_until(value, '=')) == name) {
      return read_use(before(after_last(value, '('), ')'));
    }
  }
  return 0;
}

/// Adds one holder's limits to a list. Each is written "CAP(USED)", and a cap of N, or none at all,
/// is no limit.
struct LimitReader {
  std::vector<Limit>& limits;
  LimitHolder holder;
  /// Whose jobs count toward them. Empty for all.
  std::vector<std::string> accounts;

  void add(Scope scope, Measure measure, std::string_view text,
           std::string_view resource_name = "") const {
    const std::string_view cap_text = take_until(text, '(');
    const auto cap =
        resource_name == resource::kMemory ? parse_mebibytes(cap_text) : parse_int(cap_text);
    if (!cap || *cap < 0 || *cap > kLargestLimit) return;
    limits.push_back({.scope = scope,
                      .measure = measure,
                      .resource = std::string(resource_name),
                      .cap = *cap,
                      .used = read_use(before(text, ')')),
                      .accounts = accounts,
                      .holder = holder});
  }

  void add_each_resource(Scope scope, std::string_view list) const {
    while (!list.empty()) {
      std::string_view value = take_until(list, ',');
      const std::string_view name = resource_name(take_until(value, '='));
      // We cannot tell how much of these a job takes.
      if (!equals_any(name, {"energy", "vmem", "pages"})) {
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
    add_each_resource(Scope::RunMinutes, record["GrpTRESRunMins"]);
    add(Scope::Budget, Measure::WallMinutes, record["GrpWall"]);

    const size_t first_budget = limits.size();
    add_each_resource(Scope::Budget, record["GrpTRESMins"]);
    for (size_t i = first_budget; i < limits.size(); ++i) {
      limits[i].promised = use_in(record["GrpTRESRunMins"], limits[i].resource);
    }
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

// The least that it can be, since it was rounded to a multiple of `step`.
double least_fair_share(std::string_view text, double step) {
  return std::clamp(parse_double(text).value_or(0) - step / 2, 0.0, 1.0);
}

Association read_association(const Record& record,
                             const std::vector<std::string_view>& all_entries) {
  const std::string own_account(record["Account"]);
  Association association{
      .account = own_account,
      .partition = std::string(record["Partition"]),
      .is_default = record["DefAssoc"] == "Yes",
      .lineage = {own_account},
      .fair_share = least_fair_share(after_last(record["SharesRaw/Norm/Level/Factor"], '/'), 0.01)};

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
    add_unique(association.lineage, account);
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
  Qos qos{.name = std::string(before(record["QOS"], '(')),
          .priority = parse_int(record["Priority"]).value_or(0)};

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
  reader_for_user_in(qos).add_each_resource(Scope::RunMinutes, user["MaxTRESRunMinsPU"]);

  std::vector<std::string> own_accounts;
  for (const Association& association : snapshot.associations) {
    add_unique(own_accounts, association.account);
  }
  const std::string_view accounts_text = entry.substr(accounts_at, users_at - accounts_at);
  for (const std::string& name : own_accounts) {
    const Record account(block_about(accounts_text, name));
    reader_for_account_in(qos, name).add_shared(Scope::PerAccount, account["MaxJobsPA"],
                                                account["MaxSubmitJobsPA"], account["MaxTRESPA"]);
    reader_for_account_in(qos, name).add_each_resource(Scope::RunMinutes,
                                                       account["MaxTRESRunMinsPA"]);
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
      return limit.holder.kind == reader.holder.kind && limit.accounts == reader.accounts;
    });
    if (known) return;
    reader.add_shared(scope, jobs, submitted, resources);
    reader.add_each_resource(Scope::RunMinutes, run_minutes);
  }

  std::string_view resources;
  std::string_view jobs;
  std::string_view submitted;
  /// Its cell comes later in the row.
  std::string_view run_minutes;
};

// Takes the last four cells.
void read_qos_policy(std::string_view row, Qos& qos) {
  constexpr double kLargestFactor = 1e6;
  qos.preempts = split_list(take_until(row, '|'));
  if (const std::string_view mode = take_until(row, '|');
      !equals_any(mode, {"", "cluster", "within"})) {
    qos.preemption = read_preemption_mode(mode);
  }
  qos.exempt_time = parse_clock(take_until(row, '|'));
  qos.usage_factor =
      std::clamp(parse_double(take_until(row, '|')).value_or(1), 0.0, kLargestFactor);
}

// assoc_mgr shows a QOS's caps for a user or an account only once they have used it. sacctmgr
// always does.
void complete_qos(std::string_view row, Snapshot& snapshot) {
  constexpr int kQosColumns = 8;
  if (std::ranges::count(row, '|') + 1 < kQosColumns) return;
  const std::string_view name = take_until(row, '|');
  const std::string_view flags = take_until(row, '|');
  SharedCaps per_user(row);
  SharedCaps per_account(row);
  per_user.run_minutes = take_until(row, '|');
  per_account.run_minutes = take_until(row, '|');

  Qos* qos = find_by_name(snapshot.qos, name);
  if (qos == nullptr) {
    qos = &snapshot.qos.emplace_back(Qos{.name = std::string(name)});
  }
  qos->overrides_partition_qos = contains(flags, "OverPartQOS");
  qos->overrides_partition_time = contains(flags, "PartitionTimeLimit");
  qos->needs_reservation = contains(flags, "RequiresReservation");
  read_qos_policy(row, *qos);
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

// A row is "ACCOUNT|USER|...|FAIRSHARE". An account has several where the user's membership differs
// by partition, and the least counts.
void read_fair_shares(std::string_view text, Snapshot& snapshot) {
  constexpr double kLastDigit = 1e-6;
  std::map<std::string_view, double> by_account;
  for (const std::string_view row : split_lines(text)) {
    const std::string_view cell = trim(after_last(row, '|'));
    if (!parse_double(cell)) continue;
    const double share = least_fair_share(cell, kLastDigit);
    double& least = by_account.try_emplace(trim(before(row, '|')), share).first->second;
    least = std::min(least, share);
  }
  for (Association& association : snapshot.associations) {
    if (const double* share = find_value(by_account, std::string_view(association.account))) {
      association.fair_share = *share;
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
    snapshot.associations.push_back(read_association(record, entries));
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
  read_fair_shares(text.fair_shares, snapshot);
}

}  // namespace cs::slurm
