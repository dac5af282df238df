// Who may use a partition, and within which limits.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/refusal.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/model/snapshot.h"

namespace cs {

/// An account and a QOS to submit under. They are null or empty where the site has none, or hides
/// them.
struct AccountChoice {
  const Association* association = nullptr;
  std::string account;
  std::string qos;
  /// Whether the submission has to name them.
  bool must_name_account = false;
  bool must_name_qos = false;
  /// No choice before it is admitted.
  bool is_first = true;
};

struct Admission {
  /// The user's defaults come first.
  std::vector<AccountChoice> choices;
  /// Why there is no choice, where there is none.
  Refusal refusal;
  /// The partition has a rule that cannot be checked with what the site shows.
  bool doubtful = false;

  bool is_granted() const { return !choices.empty(); }
};

/// `account` and `qos` narrow the choice when they are not empty.
Admission admit(const Snapshot& snapshot, const Partition& partition, std::string_view account = "",
                std::string_view qos = "");

bool may_use_reservation(const Snapshot& snapshot, const Reservation& reservation,
                         const AccountChoice& choice);

/// The limits in force. The partition's QOS overrides the job's, and either overrides the
/// account's.
std::vector<const Limit*> limits_for(const Snapshot& snapshot, const Partition& partition,
                                     const AccountChoice& choice);

}  // namespace cs
