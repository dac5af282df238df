#pragma once

#include <any>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/failure.h"
#include "cluster_status/model/job.h"
#include "cluster_status/model/request.h"
#include "cluster_status/model/snapshot.h"
#include "cluster_status/model/terms.h"
#include "cluster_status/os/system.h"
#include "cluster_status/scheduler/capture.h"
#include "cluster_status/scheduler/job_tools.h"
#include "cluster_status/scheduler/query.h"
#include "cluster_status/scheduler/script.h"
#include "cluster_status/scheduler/section.h"
#include "cluster_status/scheduler/site_snapshot.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// What the user's side knows, where a capture may not.
struct ReadingHints {
  /// It serves where the capture does not say who that is.
  std::string_view user;
  // The settings GPU_TYPE_RESOURCE and QUEUE_NODES.
  std::string_view gpu_type_resource;
  std::string_view queue_nodes;
  /// Only a front end is to show the user's jobs, so those of a huge sweep may be folded.
  bool may_fold_jobs = false;
  /// Where the reader may leave what spares it work in the caller's next read.
  std::any* memo = nullptr;
};

/// All that differs from one batch system to another. Nothing else knows a scheduler's commands,
/// sections, flags or formats. An implementation has no state, and starts no process. What not
/// every scheduler has comes with a default that does without.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Its name in the setting SCHEDULER.
  virtual std::string_view key() const = 0;
  virtual const SchedulerTerms& terms() const = 0;

  // Asking the cluster.

  /// The environment variable that tells its programs which cluster to talk to.
  virtual std::string_view cluster_variable() const = 0;
  /// Whether this machine has its programs, and they know of a cluster. `exported` is added to our
  /// environment.
  virtual bool is_set_up_here(const os::Environment& exported) const = 0;
  /// All of its sections. A topic may have several or none, but `Nodes` and `OwnJobs` are needed.
  /// The first about the nodes is the one that a mock folder must have.
  virtual std::span<const Section> sections() const = 0;
  /// Whether `Topic::Queue` tells what each job asks for. Otherwise only `Topic::AllJobs` does.
  virtual bool queue_tells_requests() const { return false; }
  /// Adds the code that answers the query's sections, with the functions of frame.sh. The nodes
  /// come first, and wait for no other section. It may answer others too, where it sees that they
  /// have changed.
  virtual void add_commands(const Query& query, Script& script) const = 0;
  /// Why a reply is of no use, if the nodes were asked for and failed. Any other section may fail
  /// alone.
  virtual Failure check_reply(const Query& query, const Reply& reply) const = 0;
  /// Puts a section's answer into the capture, or returns false if the command failed. It is called
  /// in the order of `sections`.
  virtual bool keep_answer(const Section& section, const Answer& answer, sys_milliseconds read_at,
                           Capture& capture) const = 0;

  /// Null where its clusters cannot have a snapshot.
  virtual const SiteSharing* site_sharing() const { return nullptr; }

  // Reading a capture. These accept any bytes, and what they cannot read stays unknown.

  /// The command that should have printed the text, where the text is not of its form.
  virtual std::optional<std::string_view> command_if_unreadable(const Section& /*section*/,
                                                                std::string_view /*text*/) const {
    return std::nullopt;
  }
  /// What nvidia-smi and the agents have measured is added by gpu/.
  virtual Snapshot read_snapshot(const Capture& capture, const ReadingHints& hints) const = 0;
  /// As in the snapshot's `Site`, but without the cost of reading all the rest.
  virtual bool keeps_accounting(const Capture& capture) const = 0;
  /// The jobs in one section, on the snapshot's clock. Empty for a section that lists none.
  virtual std::vector<Job> read_jobs(const Section& section, std::string_view text,
                                     const Snapshot& snapshot) const = 0;
  /// A capture that gives the same counts, with each user, account, group, job, reservation and
  /// host name replaced, and without free text and paths. `snapshot` is the capture's own.
  virtual Capture anonymise(const Capture& capture, const Snapshot& snapshot) const = 0;

  // Submissions, in the flags of its submit command. The first four may throw `UsageError`.

  /// Adds the flags among the words, and returns the other words.
  virtual std::vector<std::string> read_flags(const std::vector<std::string>& words,
                                              Submission& submission) const = 0;
  /// Adds a job script's directives. Errors and warnings name `name` and the line.
  virtual void read_script(std::string_view text, std::string_view name,
                           Submission& submission) const = 0;
  /// Adds the defaults among lines of "NAME=VALUE". A later line beats an earlier one.
  virtual void read_environment(std::string_view /*variables*/, Submission& /*submission*/) const {}
  /// Makes the request of all that was added, and refuses what the submit command would refuse. It
  /// may be called again after more is added.
  virtual void settle_request(Submission& submission) const = 0;
  /// The flags that make the submission's job into `request`, also beside its script.
  virtual std::vector<std::string> flags_for(const Request& request, const Submission& submission,
                                             const Snapshot& snapshot) const = 0;
  /// A line for the user's shell.
  virtual std::string submit_line(const std::vector<std::string>& flags,
                                  const Submission& submission) const = 0;
  /// A command that asks whether the job would be accepted, and submits nothing. Empty where there
  /// is none.
  virtual std::vector<std::string> trial_command(const std::vector<std::string>& /*flags*/,
                                                 const Submission& /*submission*/) const {
    return {};
  }
  virtual Trial read_trial(const Answer& /*answer*/) const { return {}; }

  virtual const JobTools& job_tools() const = 0;
};

std::vector<Section> sections_about(const Scheduler& scheduler, Topic topic);

/// The whole script, for `sh -s`. `marker` tells our lines in the reply from all others.
std::string script_for(const Scheduler& scheduler, const Query& query, std::string_view marker);

}  // namespace cs::scheduler
