// Who may use a partition, and within which limits.
#pragma once

#include "cluster_status/model/snapshot.h"

namespace cs {

/// An account and a QOS to submit under. Null or empty where the site has none, or hides them.
struct Ticket {
  const Association* association = nullptr;
  std::string account, qos;
  /// Whether the submission has to name them.
  bool name_account = false, name_qos = false;
};

struct Admission {
  /// The user's defaults first. Empty when the partition is not for this user.
  std::vector<Ticket> tickets;
  std::string refusal;
  /// The partition has a rule that cannot be checked with what the site shows.
  bool doubtful = false;
};

/// `account` and `qos` narrow the choice when they are not empty.
Admission admit(const Snapshot& snapshot, const Partition& partition, View account = "", View qos = "");
bool may_use(const Snapshot& snapshot, const Reservation& reservation, const Ticket& ticket);

/// The limits in force: the partition's QOS overrides the job's, and either overrides the account's.
std::vector<const Limit*> limits_for(const Snapshot& snapshot, const Partition& partition, const Ticket& ticket);
/// Limits are read rarely. Given the jobs of that moment, this notes the user's share of their use.
void note_own_use(Snapshot& snapshot);
/// Given the jobs of now, this replaces that share.
void update_own_use(Snapshot& snapshot);

}  // namespace cs
