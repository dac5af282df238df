// Why a job cannot start in a partition. views/ puts each into words.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "cluster_status/model/policy.h"
#include "cluster_status/model/rules.h"
#include "cluster_status/text/time.h"

namespace cs {

/// What keeps a job off one node. They are listed for people in this order.
enum class NodeObstacle {
  Excluded,
  NotFreeForExclusiveUse,
  HeldExclusively,
  OutOfService,
  OutsideReservation,
  Planned,
  Reserved,
  Completing,
  TooFewCpus,
  TooFewGpus,
  TooLittleMemory,
  HasMigSlices,
  LacksGpuType,
  LacksFeature,
  LacksExtraResource
};

struct Refusal {
  /// Each comment names the fields that the kind sets.
  enum class Kind {
    NoSuchPartition,
    NoNodes,
    NoGpus,
    OnlySlices,
    /// `name`: the type, if any. `amount`: the least memory of a card in MiB, or 0.
    NoSuchGpuType,
    /// `name`
    NoSuchNode,
    /// `name`: a required node that is in another partition.
    LacksNode,
    PartitionClosed,
    RootOnly,
    NotOnAccessList,
    /// `name`: the groups that may use it.
    OnlyForGroups,
    NoAccountAtAll,
    NoAccountCoversIt,
    /// `name`
    NoSuchAccount,
    /// `name`
    ClosedToAccount,
    /// `name`
    QosNotYours,
    /// `name`
    ClosedToQos,
    ClosedToEveryQos,
    /// It has rules for accounts or QOS, and the user's are hidden.
    AccessUnknown,
    NeedsReservation,
    /// `name`
    ReservationUnusable,

    /// `time`: the partition's limit.
    TooLong,
    /// `amount`: the site's highest index.
    ArrayTooLarge,
    /// `amount`: the partition's most.
    TooManyNodes,
    /// `amount`: the partition's least.
    TooFewNodes,
    /// `amount`: the partition's most for a node, in MiB.
    TooMuchMemory,
    /// `obstacles`, and in `amount` how many nodes have room for only a part of the job.
    NoRoom,
    /// `backfill`. There is room, but jobs ahead keep the main scheduler from giving it.
    PassedOver,
    /// `limit`, and in `amount` how much of it the job needs.
    OverLimit,
    /// `name`: what the scheduler said when it was asked.
    RefusedBySite
  };

  Kind kind = Kind::NoRoom;
  std::string name;
  int64_t amount = 0;
  seconds time = 0s;
  /// How many nodes have each.
  std::map<NodeObstacle, int64_t> obstacles;
  Limit limit;
  BackfillCap backfill;
};

}  // namespace cs
