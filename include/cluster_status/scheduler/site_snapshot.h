// One reading of a cluster that all its users share, as files in a folder on the login node.
// docs/publish.md has their format.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// Its first line names the folder, for every user who has not set SNAPSHOT_DIR.
inline constexpr std::string_view kSiteSnapshotFile = "/etc/cluster-status/snapshot-dir";

/// What may be published of one reply.
struct PublicSections {
  struct Entry {
    Section section;
    /// Empty where the site keeps it private, so that each user has to ask for it.
    std::optional<std::string> text;
  };

  /// Why nothing at all may be.
  std::string refusal;
  /// Those that were asked for and answered.
  std::vector<Entry> entries;
  /// The members of these may use a partition that is left out.
  std::vector<std::string> private_groups;
};

/// What a scheduler must know for its cluster to have a snapshot.
class SiteSharing {
 public:
  virtual ~SiteSharing() = default;

  /// The nodes come before the jobs.
  virtual std::span<const Section> sections() const = 0;
  /// False for one that is made from another.
  virtual bool is_asked_for(const Section& section) const = 0;
  /// The query has `site_token` set, and asks at least for the rules. Partitions
  /// that only groups may use are left out, unless one of them is among `open_groups`.
  virtual PublicSections public_part_of(const Query& query, const Reply& reply,
                                        const std::vector<std::string>& open_groups) const = 0;
};

// Writing.

struct SnapshotHeader {
  std::string_view scheduler;
  sys_seconds read_at;
  /// Until it is read again.
  seconds interval = 0s;
  /// The numbers of `PublicSections::private_groups`.
  std::vector<std::string> private_group_ids;
  /// What cksum prints for the text. Empty for a section that is withheld.
  std::string checksum;
};

/// The first line of a section's file.
std::string header_line(const SnapshotHeader& header);
/// Whether a file that begins so was written by `publish`, of this release or another.
bool is_snapshot_file(std::string_view text);

// Reading.

/// Adds the code that answers what it can of the query's `snapshot`. The scheduler's own code must
/// then ask for each section by `unless_published NAME COMMAND...`.
void add_snapshot_reader(const Query& query, std::string_view scheduler_key, Script& script);

/// How a section of a reply came from the snapshot. Where its version is the one that we knew, the
/// reply has no answer for it.
struct Publication {
  seconds age = 0s;
  seconds interval = 0s;
  std::string version;
};

std::optional<Publication> publication_in(const Reply& reply, const Section& section);
/// Why the cluster was asked although it has a snapshot, as a sentence. Empty if nothing is wrong.
std::string snapshot_trouble_in(const Reply& reply);

}  // namespace cs::scheduler
