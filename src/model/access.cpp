#include "cluster_status/model/access.h"

#include <algorithm>
#include <utility>

#include "cluster_status/text/collections.h"
#include "cluster_status/text/strings.h"

namespace cs {
namespace {

bool have_common_name(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::any_of(a, [&](const std::string& name) { return contains(b, name); });
}

bool permits(const AccessList& list, const std::vector<std::string>& names) {
  if (list.allowed.empty()) return !have_common_name(list.denied, names);
  return have_common_name(list.allowed, names);
}

Admission refused(Refusal::Kind kind, std::string_view name = "") {
  return {.refusal = {.kind = kind, .name = std::string(name)}};
}

// The default comes first. An association made for the partition takes the place of the account's
// general one.
std::vector<const Association*> associations_for(const Snapshot& snapshot,
                                                 const Partition& partition) {
  std::vector<const Association*> found;
  for (const Association& association : snapshot.associations) {
    const bool has_special_one =
        std::ranges::any_of(snapshot.associations, [&](const Association& other) {
          return other.account == association.account && other.partition == partition.name;
        });
    const bool applies =
        has_special_one ? association.partition == partition.name : association.partition.empty();
    if (applies) {
      found.insert(association.is_default ? found.begin() : found.end(), &association);
    }
  }
  return found;
}

Admission admit_without_associations(const Partition& partition, std::string_view account,
                                     std::string_view qos) {
  const AccountChoice choice{.account = std::string(account),
                             .qos = std::string(qos),
                             .must_name_account = !account.empty(),
                             .must_name_qos = !qos.empty()};
  if (!account.empty() && !permits(partition.account_access, {choice.account})) {
    return refused(Refusal::Kind::ClosedToAccount, account);
  }
  if (!qos.empty() && !permits(partition.qos_access, {choice.qos})) {
    return refused(Refusal::Kind::ClosedToQos, qos);
  }

  const bool account_in_doubt = account.empty() && partition.account_access.restricts();
  const bool qos_in_doubt = qos.empty() && partition.qos_access.restricts();
  return {.choices = {choice}, .doubtful = account_in_doubt || qos_in_doubt};
}

std::vector<std::string> qos_candidates(const Association& association, std::string_view wanted) {
  if (!wanted.empty()) return {std::string(wanted)};
  std::vector<std::string> names{association.default_qos};
  for (const std::string& name : association.qos) {
    add_unique(names, name);
  }
  return names;
}

bool accepts_qos(const Snapshot& snapshot, const Partition& partition, const std::string& name) {
  const Qos* qos = find_by_name(snapshot.qos, name);
  return permits(partition.qos_access, {name}) && (qos == nullptr || !qos->needs_reservation);
}

void add_choices(Admission& admission, const Snapshot& snapshot, const Partition& partition,
                 const Association& association, std::string_view account, std::string_view qos) {
  const bool qos_hidden = association.qos.empty();
  if (!qos.empty() && !qos_hidden && !contains(association.qos, qos)) {
    admission.refusal = {.kind = Refusal::Kind::QosNotYours, .name = std::string(qos)};
    return;
  }

  for (const std::string& name : qos_candidates(association, qos)) {
    if (qos_hidden && qos.empty()) {
      admission.doubtful = admission.doubtful || partition.qos_access.restricts();
    } else if (!qos_hidden && !contains(association.qos, name)) {
      continue;
    } else if (!accepts_qos(snapshot, partition, name)) {
      const auto kind = qos.empty() ? Refusal::Kind::ClosedToEveryQos : Refusal::Kind::ClosedToQos;
      admission.refusal = {.kind = kind, .name = std::string(qos)};
      continue;
    }
    admission.choices.push_back({.association = &association,
                                 .account = association.account,
                                 .qos = name,
                                 .must_name_account = !account.empty() || !association.is_default,
                                 .must_name_qos = !qos.empty() || name != association.default_qos,
                                 .is_first = admission.choices.empty()});
  }
}

// Whether a list such as "alice,bob" or "-carol" lets one of the names in. An empty list does.
bool lets_in(const std::vector<std::string>& list, const std::vector<std::string>& names) {
  if (list.empty()) return true;
  if (!list.front().starts_with('-')) return have_common_name(list, names);
  return std::ranges::none_of(names,
                              [&](const std::string& name) { return contains(list, "-" + name); });
}

bool is_of_a_group(const Limit& limit) {
  return !is_one_of(limit.holder.kind,
                    {LimitHolder::Kind::UserInQos, LimitHolder::Kind::AccountInQos});
}

// Adds those of `level` that no limit from a higher level overrides.
void add_limits(std::vector<const Limit*>& in_force, const std::vector<Limit>& level,
                const std::string& account) {
  const std::vector<const Limit*> higher = in_force;
  for (const Limit& limit : level) {
    const bool is_for_one_account = limit.holder.kind == LimitHolder::Kind::AccountInQos;
    if (is_for_one_account && !contains(limit.accounts, account)) continue;
    const bool overridden = std::ranges::any_of(higher, [&](const Limit* other) {
      return other->scope == limit.scope && other->measure == limit.measure &&
             other->resource == limit.resource &&
             (limit.scope != Limit::Scope::RunMinutes ||
              is_of_a_group(*other) == is_of_a_group(limit));
    });
    if (!overridden) {
      in_force.push_back(&limit);
    }
  }
}

}  // namespace

Admission admit(const Snapshot& snapshot, const Partition& partition, std::string_view account,
                std::string_view qos) {
  const bool is_root = snapshot.user == "root";
  if (partition.root_only && !is_root) return refused(Refusal::Kind::RootOnly);
  if (partition.refuses_user) return refused(Refusal::Kind::NotOnAccessList);
  const bool groups_matter =
      !partition.allowed_groups.empty() && !is_root && !snapshot.groups.empty();
  if (groups_matter && !have_common_name(partition.allowed_groups, snapshot.groups)) {
    return refused(Refusal::Kind::OnlyForGroups, join(partition.allowed_groups, ", "));
  }

  if (snapshot.associations.empty()) {
    if (snapshot.site.enforces_accounts && !snapshot.site.hides_usage) {
      return refused(Refusal::Kind::NoAccountAtAll);
    }
    return admit_without_associations(partition, account, qos);
  }

  Admission admission = account.empty() ? refused(Refusal::Kind::NoAccountCoversIt)
                                        : refused(Refusal::Kind::NoSuchAccount, account);
  for (const Association* association : associations_for(snapshot, partition)) {
    if (!account.empty() && association->account != account) continue;
    const std::vector<std::string> names = snapshot.site.nested_accounts
                                               ? association->lineage
                                               : std::vector<std::string>{association->account};
    if (permits(partition.account_access, names)) {
      add_choices(admission, snapshot, partition, *association, account, qos);
    } else {
      admission.refusal = {.kind = Refusal::Kind::ClosedToAccount, .name = association->account};
    }
  }
  return admission;
}

bool may_use_reservation(const Snapshot& snapshot, const Reservation& reservation,
                         const AccountChoice& choice) {
  const bool names_nobody =
      reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty();
  const bool account_unknown = !reservation.accounts.empty() && choice.account.empty();
  if (names_nobody || account_unknown) return false;
  const std::vector<std::string> accounts = choice.association == nullptr
                                                ? std::vector<std::string>{choice.account}
                                                : choice.association->lineage;
  return lets_in(reservation.users, {snapshot.user}) &&
         lets_in(reservation.groups, snapshot.groups) && lets_in(reservation.accounts, accounts);
}

std::vector<const Limit*> limits_for(const Snapshot& snapshot, const Partition& partition,
                                     const AccountChoice& choice) {
  std::vector<const Limit*> limits;
  if (!snapshot.site.enforces_limits) return limits;

  const Qos* stronger = find_by_name(snapshot.qos, partition.qos);
  const Qos* weaker = find_by_name(snapshot.qos, choice.qos);
  if (weaker != nullptr && weaker->overrides_partition_qos) {
    std::swap(stronger, weaker);
  }
  for (const Qos* qos : {stronger, weaker}) {
    if (qos != nullptr) {
      add_limits(limits, qos->limits, choice.account);
    }
  }
  if (choice.association != nullptr) {
    add_limits(limits, choice.association->limits, choice.account);
  }
  for (const Limit& limit : partition.limits) {
    limits.push_back(&limit);
  }
  return limits;
}

}  // namespace cs
