// One call to the login node, and what comes back. src/scheduler/remote/frame.sh has the format.

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster_status/os/files.h"
#include "cluster_status/os/process.h"
#include "cluster_status/scheduler/files.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/text/collections.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// What a script leaves for the next one, by the name of the section that it is about.
using SectionNotes = std::map<std::string, std::string, std::less<>>;

/// The time that `Topic::JobLog` covers.
struct LogSpan {
  /// Without `from`, it begins this long before the cluster's now.
  seconds reach = 0s;
  std::optional<sys_seconds> from;
  /// Empty is now.
  std::optional<sys_seconds> to;
};

/// A command that is not the scheduler's.
struct ExtraCommand {
  std::string name;
  std::vector<std::string> argv;
};

/// What to take from the site's snapshot, if it has one that is sound.
struct SnapshotRequest {
  /// On the login node. Empty leaves it to the site.
  std::string folder;
  /// The sections, each with the version of the text that we have, if we do.
  std::map<Section, std::string> known_versions;
  /// How long to wait before the scheduler is asked instead.
  milliseconds delay = 0ms;
};

struct Query {
  std::vector<Section> sections;
  std::vector<ExtraCommand> extras;
  /// The code of `detection_code`, to run first. It answers `kDetected`, and ends the reply if it
  /// finds another scheduler than the one that is asked.
  std::string_view detection;
  /// These are read last, each within `file_timeout`.
  std::vector<FilePart> files;
  seconds file_timeout = 3s;
  FileWatch watch;
  /// It changes something, so it must not be sent again where it may have arrived.
  bool changes_cluster = false;
  /// For all the commands together.
  seconds budget = 15s;
  /// Time on top of that, which only the nodes may use.
  seconds extra_for_nodes = 0s;

  /// The text of `Topic::Identity` from an earlier reply.
  std::string identity;
  SectionNotes notes;

  /// Whose nodes `Topic::NodeGpus` covers. Empty for all.
  std::vector<std::string> probe_partitions;
  /// For each of those nodes.
  seconds probe_timeout = 6s;
  LogSpan log;
  /// Where it is set, `Topic::EndedJobs` is about this job or array alone, however long ago it
  /// ended.
  std::string only_job;

  std::optional<SnapshotRequest> snapshot;
  /// Where it is set, the query is for a snapshot: `Topic::OwnJobs` covers everyone's jobs, and
  /// this word, which no job's name can guess, ends each.
  std::string site_token;

  bool asks_for(Topic topic) const;
};

bool has_topic(const std::vector<Section>& sections, Topic topic);

/// What one command did.
struct Answer {
  os::SharedText output;
  std::string error;
  int status = 0;
  /// On the login node.
  milliseconds took = 0ms;
  /// That, or the time for which its output was on the way to us if that is longer.
  milliseconds lasted = 0ms;
  /// It is from the site's snapshot, which anyone may have written.
  bool is_published = false;

  bool timed_out() const;
  bool was_not_found() const;
  /// Why it failed, in one line.
  std::string cause() const;
};

struct Reply {
  /// The script ran, so signing in had worked.
  bool begun = false;
  /// How long that took: the sign-in, if there was one, and the start of the user's shell.
  milliseconds startup = 0ms;
  /// The script's last line came.
  bool complete = false;
  /// Those that arrived whole, by the name of the section or of the extra command.
  std::map<std::string, Answer, std::less<>> answers;
  SectionNotes notes;

  /// Null when the command did not run, or its answer was cut short.
  const Answer* find(std::string_view name) const { return find_value(answers, name); }
};

/// `marker` is the one that the script was made with.
Reply read_reply(const os::SharedText& out, std::string_view err, std::string_view marker,
                 std::span<const os::Arrival> arrivals = {});

/// Hands over each answer of a reply as soon as it has arrived whole.
class AnswerStream {
 public:
  using Receiver = std::function<void(std::string_view name, const Answer& answer)>;

  AnswerStream(std::string marker, Receiver receiver)
      : marker_(std::move(marker)), receiver_(std::move(receiver)) {}

  /// `out` is all of the reply so far.
  void read(std::string_view out);

 private:
  std::string marker_;
  Receiver receiver_;
  /// How much of the reply has been handed over.
  size_t done_ = 0;
};

}  // namespace cs::scheduler
