#include "cluster_status/model/access.h"

#include <set>

#include "cluster_status/text/format.h"
#include "cluster_status/text/lists.h"

namespace cs {
namespace {

using Kind = Limit::Kind;

bool overlap(const Strings& a, const Strings& b) {
  return any(a, [&](const auto& item) { return has(b, item); });
}

bool permitted(const Strings& allow, const Strings& deny, const Strings& names) {
  return allow.empty() ? !overlap(deny, names) : overlap(allow, names);
}

// An association made for the partition takes the place of the account's general one.
std::vector<const Association*> associations_for(const Snapshot& snapshot, const Partition& partition) {
  std::vector<const Association*> found;
  for (const auto& association : snapshot.associations) {
    const bool replaced = any(snapshot.associations, [&](const Association& other) {
      return other.account == association.account && other.partition == partition.name;
    });
    if (association.partition == (replaced ? partition.name : ""))
      found.insert(association.is_default ? found.begin() : found.end(), &association);
  }
  return found;
}

Admission admit_unknown_user(const Partition& partition, View account, View qos) {
  const Ticket ticket{nullptr, std::string(account), std::string(qos), !account.empty(), !qos.empty()};
  if (!account.empty() && !permitted(partition.allow_accounts, partition.deny_accounts, {ticket.account}))
    return {{}, fill("closed to account {}", account)};
  if (!qos.empty() && !permitted(partition.allow_qos, partition.deny_qos, {ticket.qos}))
    return {{}, fill("closed to QOS {}", qos)};
  const bool doubtful = (account.empty() && !(partition.allow_accounts.empty() && partition.deny_accounts.empty())) ||
                        (qos.empty() && !(partition.allow_qos.empty() && partition.deny_qos.empty()));
  return {{ticket}, "", doubtful};
}

void add_tickets(Admission& admission, const Snapshot& snapshot, const Partition& partition,
                 const Association& association, View account, View qos) {
  Strings choices{association.default_qos};
  for (const auto& name : association.qos) add_unique(choices, name);
  if (!qos.empty()) {
    if (!association.qos.empty() && !has(association.qos, qos)) {
      admission.refusal = fill("you may not use QOS {}", qos);
      return;
    }
    choices = {std::string(qos)};
  }
  for (const auto& name : choices) {
    const Qos* known = named(snapshot.qos, name);
    if (association.qos.empty() && qos.empty()) {
      admission.doubtful = admission.doubtful || !partition.allow_qos.empty() || !partition.deny_qos.empty();
    } else if (!association.qos.empty() && !has(association.qos, name)) {
      continue;
    } else if (!permitted(partition.allow_qos, partition.deny_qos, {name}) ||
               (known != nullptr && known->needs_reservation)) {
      admission.refusal = qos.empty() ? "closed to every QOS that you have" : fill("closed to QOS {}", qos);
      continue;
    }
    admission.tickets.push_back({&association, association.account, name, !account.empty() || !association.is_default,
                                 !qos.empty() || name != association.default_qos});
  }
}

// Whether a list such as "alice,bob" or "-carol" lets one of the names in.
bool listed(const Strings& list, const Strings& names) {
  if (!list.front().starts_with('-')) return overlap(list, names);
  return !any(names, [&](const std::string& name) { return has(list, "-" + name); });
}

template <class Counts>
void update_limit(Limit& limit, const std::vector<Job>& jobs, bool replace, Counts counts) {
  if (limit.kind != Kind::Group && limit.kind != Kind::PerUser && limit.kind != Kind::PerAccount) return;
  Int own = 0;
  std::set<std::string> nodes;
  for (const auto& job : jobs) {
    if (job.state >= JobState::Completing || !(limit.accounts.empty() || has(limit.accounts, job.account)) ||
        !counts(job))
      continue;
    if (limit.resource == "submitted") {
      own += job.tasks;
    } else if (holds_resources(job.state) && limit.resource == "node") {
      for (auto& name : expand_hosts(job.nodes)) nodes.insert(std::move(name));
    } else if (holds_resources(job.state)) {
      own += limit.resource == "jobs" ? 1 : job.amount(limit.resource).value_or(0);
    }
  }
  own += count_of(nodes);
  if (replace) limit.used = std::max<Int>(0, limit.used - limit.own) + own;
  limit.own = own;
}

void update_limits(Snapshot& snapshot, bool replace) {
  for (auto& association : snapshot.associations) {
    for (auto& limit : association.limits) update_limit(limit, snapshot.jobs, replace, [](const Job&) { return true; });
  }
  for (auto& qos : snapshot.qos) {
    const auto counts = [&](const Job& job) {
      const Partition* partition = named(snapshot.partitions, job.partition);
      return job.qos == qos.name || (partition != nullptr && partition->qos == qos.name);
    };
    for (auto& limit : qos.limits) update_limit(limit, snapshot.jobs, replace, counts);
  }
}

}  // namespace

Admission admit(const Snapshot& snapshot, const Partition& partition, View account, View qos) {
  const bool root = snapshot.user == "root";
  if (partition.root_only && !root) return {{}, "only root may submit here"};
  const bool groups_matter = !partition.allow_groups.empty() && !root && !snapshot.groups.empty();
  if (groups_matter && !overlap(partition.allow_groups, snapshot.groups))
    return {{}, "only for group " + join(partition.allow_groups, ", ")};
  if (snapshot.associations.empty()) {
    if (snapshot.site.enforces_accounts && !snapshot.site.hides_usage)
      return {{}, "you have no account on this cluster"};
    return admit_unknown_user(partition, account, qos);
  }
  Admission admission{
      {}, account.empty() ? "none of your accounts covers it" : fill("you have no account {} here", account)};
  for (const Association* association : associations_for(snapshot, partition)) {
    if (!account.empty() && association->account != account) continue;
    if (permitted(partition.allow_accounts, partition.deny_accounts, association->known_as)) {
      add_tickets(admission, snapshot, partition, *association, account, qos);
    } else {
      admission.refusal = "closed to account " + association->account;
    }
  }
  return admission;
}

bool may_use(const Snapshot& snapshot, const Reservation& reservation, const Ticket& ticket) {
  if (reservation.users.empty() && reservation.groups.empty() && reservation.accounts.empty()) return false;
  return (reservation.users.empty() || listed(reservation.users, {snapshot.user})) &&
         (reservation.groups.empty() || listed(reservation.groups, snapshot.groups)) &&
         (reservation.accounts.empty() || (!ticket.account.empty() && listed(reservation.accounts, {ticket.account})));
}

std::vector<const Limit*> limits_for(const Snapshot& snapshot, const Partition& partition, const Ticket& ticket) {
  std::vector<const Limit*> limits;
  if (!snapshot.site.enforces_limits) return limits;
  const auto add = [&](const std::vector<Limit>& level) {
    const std::vector<const Limit*> higher = limits;
    for (const auto& limit : level) {
      if (limit.kind == Kind::PerAccount && !has(limit.accounts, ticket.account)) continue;
      if (!any(higher,
               [&](const Limit* other) { return other->kind == limit.kind && other->resource == limit.resource; }))
        limits.push_back(&limit);
    }
  };
  const Qos* first = named(snapshot.qos, partition.qos);
  const Qos* second = named(snapshot.qos, ticket.qos);
  if (second != nullptr && second->beats_partition_qos) std::swap(first, second);
  for (const Qos* qos : {first, second}) {
    if (qos != nullptr) add(qos->limits);
  }
  if (ticket.association != nullptr) add(ticket.association->limits);
  return limits;
}

void note_own_use(Snapshot& snapshot) { update_limits(snapshot, false); }
void update_own_use(Snapshot& snapshot) { update_limits(snapshot, true); }

}  // namespace cs
