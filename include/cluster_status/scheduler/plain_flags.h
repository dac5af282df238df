// Requests for PBS and LSF. On the command line, `fit` takes the same few flags for both as for
// Slurm, so that one request can go to clusters of every kind. All of these throw `UsageError`.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster_status/model/request.h"
#include "cluster_status/scheduler/submission.h"
#include "cluster_status/text/errors.h"
#include "cluster_status/text/time.h"

namespace cs::scheduler {

/// How a submit command's own flags are written.
struct FlagSyntax {
  /// As "PBS" and "#PBS".
  std::string_view scheduler;
  std::string_view directive;
  /// Takes the first flag off the words, with its value. There is a word, and it starts with a
  /// dash.
  GivenFlag (*take_flag)(std::span<const std::string>& words);
};

/// As `Scheduler::read_flags`.
std::vector<std::string> read_plain_flags(const FlagSyntax& syntax,
                                          const std::vector<std::string>& words,
                                          Submission& submission);

/// As `Scheduler::read_script`. A script that is written for another scheduler is refused.
void read_plain_script(const FlagSyntax& syntax, std::string_view text, std::string_view name,
                       Submission& submission);

/// What the flags for every scheduler and the shorthand ask for. They beat the scheduler's own.
struct CommonRequest {
  // These three are for each node. Memory is in MiB.
  std::optional<int64_t> gpus;
  std::optional<int64_t> cpus;
  std::optional<int64_t> memory;
  std::optional<int64_t> nodes;
  std::optional<seconds> time;
  std::string gpu_type;
  std::vector<std::string> partitions;
  std::string account;
  /// A type or a size of card is named, which asks for one where nothing gives the count.
  bool implies_a_gpu = false;
};

CommonRequest common_request_of(const Submission& submission);

/// The scheduler's own flags, in the order in which a later one beats an earlier.
std::vector<GivenFlag> own_flags_of(const Submission& submission);

/// Those of the command line that are not among `written`, as they were given.
std::vector<std::string> flags_to_repeat(const Submission& submission,
                                         const std::vector<std::string_view>& written);

/// Gives the request its time, partitions, account and size of card, and makes it the submission's.
void finish_plain_request(const CommonRequest& common, Request request, Submission& submission);

/// Sets the request's array from a list such as "1-9:2%4".
void set_array(const GivenFlag& flag, std::string_view list, Request& request);

/// One that names the flag, and its line in the script.
UsageError mistake_in(const GivenFlag& flag, std::string_view trouble);
/// A number from `least` up.
int64_t require_count(const GivenFlag& flag, std::string_view text, int64_t least = 1);
/// That `fit` passes this part of a request on, and does not weigh it.
void warn_of_unweighed(std::string_view part, Submission& submission);

}  // namespace cs::scheduler
