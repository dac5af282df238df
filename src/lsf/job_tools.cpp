#include "job_tools.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "cluster_status/text/lists.h"
#include "cluster_status/text/strings.h"
#include "job_states.h"

namespace cs::lsf {
namespace {

std::string filled_in_path(std::string_view pattern, const Job& job) {
  if (pattern.empty()) return "";
  std::string path = replace_all(pattern, "%J", job.whole_id());
  path = replace_all(path, "%I", first_non_empty({task_list_of(job.id), "0"}));
  if (path.starts_with('/') || job.work_dir.empty()) return path;
  // The folder of submission may be given so. We read files from the user's home.
  std::string_view folder = job.work_dir;
  const bool is_in_home = consume_prefix(folder, "$HOME");
  return fmt::format("{}{}/{}", is_in_home ? "." : "", folder, path);
}

class LsfJobTools final : public scheduler::JobTools {
 public:
  std::vector<scheduler::LogFile> log_files(const Job& job) const override {
    return scheduler::log_files_at(filled_in_path(job.output.out, job),
                                   filled_in_path(job.output.errors, job));
  }

  // These are from the report that LSF adds to a job's output.
  std::optional<SchedulerNotice> read_notice(std::string_view line) const override {
    SchedulerNotice notice{.text = std::string(line)};
    if (starts_with_any(line, {"TERM_RUNLIMIT:", "TERM_MEMLIMIT:", "TERM_PREEMPT:"})) {
      notice.ending = state_of("EXIT", line);
      return notice;
    }
    const bool repeats_the_ending =
        starts_with_any(line, {"Exited with ", "Subject: Job ", "Terminated at ", "Read file <"});
    return repeats_the_ending ? std::optional(notice) : std::nullopt;
  }

  std::vector<std::string> cancel_command(const std::vector<ChosenJob>& jobs) const override {
    std::vector<std::string> command{"bkill"};
    for (const ChosenJob& job : jobs) {
      command.push_back(names_tasks(job.id) ? fmt::format("{}[{}]", whole_id_of(job.id),
                                                          format_range(job.unfinished_tasks()))
                                            : job.id);
    }
    return command;
  }
};

}  // namespace

const scheduler::JobTools& lsf_job_tools() {
  static const LsfJobTools kTools;
  return kTools;
}

}  // namespace cs::lsf
